package libreoffice

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// usualPlaces are where an installer puts LibreOffice without adding it to PATH.
func usualPlaces() []string {
	var places []string
	for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)"} {
		if dir := os.Getenv(variable); dir != "" {
			places = append(places, filepath.Join(dir, "LibreOffice", "program", "soffice"))
		}
	}
	return places
}

// killWithChildren makes the end of cmd's context kill the process that soffice starts, too.
func killWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
}
