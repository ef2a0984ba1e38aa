//go:build unix

package main

import (
	"os/exec"
	"syscall"
)

// shieldFromCtrlC keeps the terminal's Ctrl-C from the browser, so that the item in hand can finish.
// The browser still ends with the bot, when its pipe closes.
func shieldFromCtrlC(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
