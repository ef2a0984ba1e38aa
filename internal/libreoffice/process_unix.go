//go:build unix

package libreoffice

import (
	"os/exec"
	"runtime"
	"syscall"
)

// usualPlaces are where an installer puts LibreOffice without adding it to PATH.
func usualPlaces() []string {
	if runtime.GOOS == "darwin" {
		return []string{"/Applications/LibreOffice.app/Contents/MacOS/soffice"}
	}
	return nil
}

// killWithChildren makes the end of cmd's context kill the process that soffice starts, too.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
