package plugin

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// adoptOrphans does nothing: macOS gives every orphan to launchd.
func adoptOrphans(*syscall.SysProcAttr) {}

func listProcesses() []processInfo {
	const zombie = 5 // SZOMB in sys/proc.h
	var list []processInfo
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, the process group remains
	for _, p := range all {
		if p.Proc.P_stat != zombie {
			list = append(list, processInfo{int(p.Proc.P_pid), int(p.Eproc.Ppid), int(p.Eproc.Pgid)})
		}
	}
	return list
}
