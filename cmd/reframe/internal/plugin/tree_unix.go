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
// holds the only writing end of the watchdog's lifeline, so the watchdog sees it close however the
// runtime ends. It then kills the plugin's tree, as it does when the plugin exits. It reports two
// lines: the plugin's pid or why it did not start, and how it ended.
const (
	watchdogFlag = "--plugin-watchdog"
	lifelineFD   = 3
	reportFD     = 4
)

var supervised bool

// Supervise must be the first call in main. It returns at once, unless this process was started as
// a plugin's watchdog.
func Supervise() {
	supervised = true
	if len(os.Args) > 3 && os.Args[1] == watchdogFlag {
		watch(os.Args[2], os.Args[3:])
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
	lifeR, lifeW, errLife := os.Pipe()
	reportR, reportW, errReport := os.Pipe()
	watchdog := &exec.Cmd{
		Path: self, Args: append([]string{os.Args[0], watchdogFlag, path}, argv...),
		Stdin: stdin, Stdout: stdout, Stderr: stderr, ExtraFiles: []*os.File{lifeR, reportW},
		// A session of its own keeps the terminal's Ctrl-C away.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err = errors.Join(errLife, errReport); err == nil {
		err = watchdog.Start()
	}
	if closeAll(lifeR, reportW); err != nil {
		closeAll(lifeW, reportR)
		return nil, err
	}
	report := bufio.NewScanner(reportR)
	report.Scan()
	pid, err := strconv.Atoi(report.Text())
	if err != nil {
		closeAll(lifeW, reportR)
		if err := watchdog.Wait(); err != nil {
			return nil, fmt.Errorf("its watchdog failed: %w", err)
		}
		return nil, errors.New(report.Text())
	}

	t := &tree{kill: func() { lifeW.Close() }, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		defer closeAll(lifeW, reportR)
		if report.Scan() {
			t.status = report.Text()
		} else {
			t.status = "its watchdog was killed"
			sweep(pid, pid)
		}
		_ = watchdog.Wait() // its report has said all
	}()
	return t, nil
}

func watch(path string, argv []string) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	lifeline, report := os.NewFile(lifelineFD, "lifeline"), os.NewFile(reportFD, "report")
	// Caught, since the plugin would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)

	// A parent-death signal comes when the starting thread ends, so this one must last.
	runtime.LockOSThread()
	attr := &syscall.SysProcAttr{Setpgid: true}
	adopt(attr)
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attr})
	if err != nil {
		fmt.Fprintln(report, strings.ReplaceAll(path, "\n", " ")+": "+err.Error())
		return
	}
	closeAll(os.Stdin, os.Stdout)
	fmt.Fprintln(report, pid)

	exited, cut := make(chan string, 1), make(chan struct{})
	go reap(pid, exited)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		close(cut)
	}()
	var status string
	select {
	case status = <-exited:
	case <-cut:
	}
	left := sweep(os.Getpid(), pid)
	if status == "" {
		status = <-exited
	}
	// A process that forks and exits can slip between two looks at the process table.
	for try := 0; hasChildren() && len(left) == 0 && try < 100; try++ {
		left = sweep(os.Getpid(), pid)
	}
	for _, pid := range left {
		fmt.Fprintf(os.Stderr, "Process %d, which the plugin started, belongs to another user and is still running.\n", pid)
	}
	fmt.Fprintln(report, status)
}

// hasChildren collects the dead ones, and says whether any is alive.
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

// entry is a live process.
type entry struct{ pid, parent, group int }

// sweep kills the members of a process group and the descendants of root or of a member, until
// none is left. It returns those that it may not kill.
func sweep(root, group int) (forbidden []int) {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		// Stopped processes start no others, and their children can still be traced to them.
		_ = syscall.Kill(-group, syscall.SIGSTOP)
		children := map[int][]int{}
		var doomed []int
		for _, p := range processes() {
			if p.group == group || p.parent == root {
				doomed = append(doomed, p.pid)
			} else {
				children[p.parent] = append(children[p.parent], p.pid)
			}
		}
		forbidden = nil
		for i := 0; i < len(doomed); i++ {
			doomed = append(doomed, children[doomed[i]]...)
			delete(children, doomed[i])
			if errors.Is(syscall.Kill(doomed[i], syscall.SIGKILL), syscall.EPERM) {
				forbidden = append(forbidden, doomed[i])
			}
		}
		_ = syscall.Kill(-group, syscall.SIGKILL)
		if len(doomed) == len(forbidden) {
			return forbidden
		}
		time.Sleep(pause)
	}
}
