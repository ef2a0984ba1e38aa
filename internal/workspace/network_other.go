//go:build !linux && !darwin && !windows

package workspace

func isOnNetwork(string) bool { return false }
