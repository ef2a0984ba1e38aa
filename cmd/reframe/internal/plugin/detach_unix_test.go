//go:build unix

package plugin

import (
	"os/exec"
	"runtime"
	"syscall"
)

// adopts is true where a daemon whose parent has exited stays in the tree.
const adopts = runtime.GOOS == "linux"

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
