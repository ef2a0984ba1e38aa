package plugin

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// adopt does nothing: macOS gives every orphan to launchd.
func adopt(*syscall.SysProcAttr) {}

func processes() []entry {
	const zombie = 5 // SZOMB in sys/proc.h
	var list []entry
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, the process group remains
	for _, p := range all {
		if p.Proc.P_stat != zombie {
			list = append(list, entry{int(p.Proc.P_pid), int(p.Eproc.Ppid), int(p.Eproc.Pgid)})
		}
	}
	return list
}
