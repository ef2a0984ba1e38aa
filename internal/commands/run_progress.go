package commands

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/states"
)

// progress owns standard error: lines, and on a terminal a bar below them. It also keeps what each
// worker is doing, for operators.
type progress struct {
	out      io.Writer
	terminal bool

	mu          sync.Mutex
	bar         *progressbar.ProgressBar
	done, total int
	workers     []workerActivity
}

type workerActivity struct {
	state states.State
	item  string
}

func newProgress(out io.Writer) *progress {
	return &progress{out: out, terminal: terminal.IsTerminal(out)}
}

func (p *progress) setTotal(total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = 0, total
	if total == 0 {
		return
	}
	p.bar = progressbar.NewOptions(total,
		progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(30), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(true), progressbar.OptionThrottle(50*time.Millisecond),
		progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
}

func (p *progress) println(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && !p.bar.IsFinished() {
		_ = p.bar.Clear()
		line += "\n" + p.bar.String()
	} else {
		line += "\n"
	}
	_, _ = io.WriteString(p.out, line)
}

func (p *progress) listen(event states.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case states.Entered:
		for len(p.workers) < e.Worker {
			p.workers = append(p.workers, workerActivity{})
		}
		p.workers[e.Worker-1] = workerActivity{state: e.State}
	case states.Started:
		p.workers[e.Worker-1].item = e.Item.Reference
	case states.Finished:
		if p.bar == nil || e.Result.Then == framework.RetryNow || e.Result.Then == framework.Verify {
			return
		}
		// A queue may hand out more than it held at the start.
		p.done++
		if p.done <= p.total {
			_ = p.bar.Add(1)
		}
	}
}

func (p *progress) activity() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var parts []string
	for _, w := range p.workers[:min(len(p.workers), 8)] {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %.60s", w.state, w.item)))
	}
	return strings.Join(parts, ", ")
}

func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
