//go:build unix

package plugin

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// On Unix the runtime starts a copy of itself, the watchdog, which starts the plugin. The runtime
// holds the only writing end of a control pipe, so the watchdog sees that pipe close however the
// runtime ends. It then kills the plugin's tree, as it does when the plugin exits. It reports two
// lines: the plugin's pid or why it did not start, and how it ended.
const (
	watchdogFlag = "--plugin-watchdog"
	controlFD    = 3
	reportFD     = 4
)

var supervised bool

// Supervise must be the first call in main. It returns at once, unless this process was started as
// a plugin's watchdog.
func Supervise() {
	supervised = true
	if len(os.Args) > 3 && os.Args[1] == watchdogFlag {
		runWatchdog(os.Args[2], os.Args[3:])
		syscall.Exit(0) // at once, even in a build with the race detector
	}
}

func startTree(path string, argv []string, stdin, stdout, stderr *os.File) (*tree, error) {
	if !supervised {
		return nil, errors.New("main did not call plugin.Supervise")
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	controlR, controlW, errControl := os.Pipe()
	reportR, reportW, errReport := os.Pipe()
	watchdog := &exec.Cmd{
		Path: self, Args: append([]string{os.Args[0], watchdogFlag, path}, argv...),
		Stdin: stdin, Stdout: stdout, Stderr: stderr, ExtraFiles: []*os.File{controlR, reportW},
		// A session of its own keeps the terminal's Ctrl-C away.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = errors.Join(errControl, errReport)
	if err == nil {
		err = watchdog.Start()
	}
	closeAll(controlR, reportW)
	if err != nil {
		closeAll(controlW, reportR)
		return nil, err
	}
	report := bufio.NewScanner(reportR)
	report.Scan()
	pid, err := strconv.Atoi(report.Text())
	if err != nil {
		closeAll(controlW, reportR)
		if err := watchdog.Wait(); err != nil {
			return nil, fmt.Errorf("its watchdog failed: %w", err)
		}
		return nil, errors.New(report.Text())
	}

	t := &tree{kill: func() { controlW.Close() }, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		defer closeAll(controlW, reportR)
		if report.Scan() {
			t.status = report.Text()
		} else {
			t.status = "its watchdog was killed"
			killTree(pid, pid)
		}
		_ = watchdog.Wait() // its report has said all
	}()
	return t, nil
}

func runWatchdog(path string, argv []string) {
	syscall.CloseOnExec(controlFD)
	syscall.CloseOnExec(reportFD)
	control, report := os.NewFile(controlFD, "control"), os.NewFile(reportFD, "report")
	// Caught, since the plugin would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)

	// A parent-death signal comes when the starting thread ends, so this one must last.
	runtime.LockOSThread()
	attr := &syscall.SysProcAttr{Setpgid: true}
	adoptOrphans(attr)
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attr})
	if err != nil {
		fmt.Fprintln(report, strings.ReplaceAll(path, "\n", " ")+": "+err.Error())
		return
	}
	closeAll(os.Stdin, os.Stdout)
	fmt.Fprintln(report, pid)

	exited, closed := make(chan string, 1), make(chan struct{})
	go reap(pid, exited)
	go func() {
		_, _ = io.Copy(io.Discard, control)
		close(closed)
	}()
	var status string
	select {
	case status = <-exited:
	case <-closed:
	}
	left := killTree(os.Getpid(), pid)
	if status == "" {
		status = <-exited
	}
	// A process that forks and exits can slip between two looks at the process table.
	for try := 0; hasChildren() && len(left) == 0 && try < 100; try++ {
		left = killTree(os.Getpid(), pid)
	}
	for _, pid := range left {
		fmt.Fprintf(os.Stderr, "Process %d, which the plugin started, belongs to another user and is still running.\n", pid)
	}
	fmt.Fprintln(report, status)
}

// hasChildren collects the children that have exited, and says whether any is alive.
func hasChildren() bool {
	for {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return err == nil
		}
	}
}

// reap collects the watchdog's children, adopted ones too, until the plugin is among them.
func reap(plugin int, exited chan<- string) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR), err == nil && pid != plugin:
			continue
		case err != nil:
			exited <- err.Error()
		case status.Signaled():
			exited <- "signal: " + status.Signal().String()
		default:
			exited <- "exit status " + strconv.Itoa(status.ExitStatus())
		}
		return
	}
}

// processInfo is a live process.
type processInfo struct{ pid, parent, group int }

// killTree kills the members of a process group and the descendants of root or of a member, until
// none is left. It returns those that it may not kill.
func killTree(root, group int) (forbidden []int) {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		// Stopped processes start no others, and their children can still be traced to them.
		_ = syscall.Kill(-group, syscall.SIGSTOP)
		children := map[int][]int{}
		var targets []int
		for _, p := range listProcesses() {
			if p.group == group || p.parent == root {
				targets = append(targets, p.pid)
			} else {
				children[p.parent] = append(children[p.parent], p.pid)
			}
		}
		forbidden = nil
		for i := 0; i < len(targets); i++ {
			targets = append(targets, children[targets[i]]...)
			delete(children, targets[i])
			if errors.Is(syscall.Kill(targets[i], syscall.SIGKILL), syscall.EPERM) {
				forbidden = append(forbidden, targets[i])
			}
		}
		_ = syscall.Kill(-group, syscall.SIGKILL)
		if len(targets) == len(forbidden) {
			return forbidden
		}
		time.Sleep(pause)
	}
}
