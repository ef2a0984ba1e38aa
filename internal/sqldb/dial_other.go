//go:build !linux

package sqldb

import "syscall"

// limitUnansweredSends leaves the resending of what was sent to the system's own limit.
func limitUnansweredSends(string, string, syscall.RawConn) error { return nil }
