package plugin

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// executable still names this program after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes the watchdog the parent of every orphan in the plugin's tree, so that not even a
// daemon leaves it, and makes the plugin die with the watchdog.
func adoptOrphans(attr *syscall.SysProcAttr) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, the process group remains
	attr.Pdeathsig = syscall.SIGKILL
}

func listProcesses() []processInfo {
	var list []processInfo
	names, _ := os.ReadDir("/proc")
	for _, name := range names {
		pid, err := strconv.Atoi(name.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + name.Name() + "/stat") // empty if it has just ended
		// After "pid (name)" come the state, the parent and the group; the 18th counts threads.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 18 || fields[0] == "Z" && fields[17] == "1" {
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		group, _ := strconv.Atoi(fields[2])
		list = append(list, processInfo{pid, parent, group})
	}
	return list
}
