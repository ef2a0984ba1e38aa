package main

import "os/exec"

// shieldFromCtrlC has nothing to do on Windows, where the browser is not attached to the console.
func shieldFromCtrlC(*exec.Cmd) {}
