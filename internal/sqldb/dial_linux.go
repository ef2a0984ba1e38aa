package sqldb

import (
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// limitUnansweredSends applies unansweredLimit to what was sent, which Linux would resend for 15 minutes.
func limitUnansweredSends(network, _ string, socket syscall.RawConn) error {
	if !strings.HasPrefix(network, "tcp") {
		return nil
	}
	return socket.Control(func(fd uintptr) {
		// A system without the option can still connect.
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(unansweredLimit.Milliseconds()))
	})
}
