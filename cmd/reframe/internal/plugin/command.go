package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/reframe/reframe/framework"
)

const (
	// exitPatience is how long a plugin may take to exit after it has answered close.
	exitPatience = 5 * time.Second
	// settle is how long the pipes may stay open after the plugin's exit, or it after they closed.
	settle = time.Second
	// secondThought is how long a proper reply may take to follow a line that looks like a broken one.
	secondThought = 2 * time.Second
)

// Command returns a constructor of bots that each run argv in a process of their own. The program's
// main must begin with [Supervise].
func Command(name string, argv []string) func() framework.Bot {
	return func() framework.Bot { return newBot(name, &command{argv: argv, grace: grace}) }
}

// command is the transport over a process's standard input and output.
type command struct {
	argv  []string
	grace time.Duration

	// mu lets Kill wait its turn behind a step that the machine has left behind.
	mu   sync.Mutex
	proc *process
}

// tree is a process and all that it starts. They end together, and with the runtime.
type tree struct {
	// kill starts to end them. It may be called at any time, and again.
	kill func()
	// ended is closed when none of them is left. Status then says how the first one ended.
	ended  chan struct{}
	status string
}

const cleanExit = "exit status 0"

type process struct {
	*tree
	*output
	stdin *os.File
	// unread is the plugin's end of stdin. What is left in it shows what the plugin never saw.
	unread *os.File
	lastID int
}

func (t *command) running() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.proc != nil
}

func (t *command) start(env *framework.Env) error {
	if len(t.argv) == 0 {
		return framework.System(codeStart, "there is no plugin to run; name its command after --")
	}
	proc, err := startProcess(t.argv, env)
	if err != nil {
		return framework.System(codeStart, "the plugin could not be started: %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.proc = proc
	return nil
}

func startProcess(argv []string, env *framework.Env) (*process, error) {
	path, err := exec.LookPath(argv[0])
	if errors.Is(err, exec.ErrDot) {
		return nil, fmt.Errorf("%s is in the working folder, so write it as .%c%[1]s", argv[0], os.PathSeparator)
	} else if err != nil {
		return nil, fmt.Errorf("%w. Name a program on the PATH or by its path, and a script after its interpreter, as in -- python3 bot.py", err)
	}
	inR, inW, errIn := os.Pipe()
	outR, outW, errOut := os.Pipe()
	errR, errW, errErr := os.Pipe()
	defer closeAll(outW, errW)
	var started *tree
	if err = errors.Join(errIn, errOut, errErr); err == nil {
		started, err = startTree(path, argv, inR, outW, errW)
	}
	if err != nil {
		closeAll(inR, inW, outR, errR)
		return nil, err
	}
	return &process{tree: started, output: readOutput(env, outR, errR), stdin: inW, unread: inR}, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func (t *command) stop(patience time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.proc; p != nil {
		p.stdin.Close()
		t.end(patience)
		p.unread.Close()
	}
}

// end returns once the process and all that it started are gone, and their output has been read.
func (t *command) end(patience time.Duration) {
	p := t.proc
	t.proc = nil
	select {
	case <-p.ended:
	case <-time.After(patience):
	}
	p.kill()
	<-p.ended
	p.finish(settle)
}

// exchange returns an error only after the plugin's whole tree has ended, so that no step goes on
// behind the machine's back.
func (t *command) exchange(ctx context.Context, c *call) (*reply, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.proc
	p.lastID++
	c.ID = p.lastID
	line, err := c.encode()
	if err != nil {
		return nil, err
	}
	inbox := p.expect(c)
	defer p.forget()
	out := &outbox{pipe: p.stdin}
	out.post(line)

	var (
		failure       error
		patience      time.Duration
		done          = ctx.Done()
		overdue, give <-chan time.Time
		suspect       error
	)
	for waiting := true; waiting; {
		select {
		case text := <-inbox.progress:
			setProgress(ctx, c, text)
		case a := <-inbox.answer:
			if failure = a.err; failure == nil {
				if len(inbox.progress) > 0 {
					setProgress(ctx, c, <-inbox.progress)
				}
				return a.reply, nil
			}
			waiting = false
		case suspect = <-inbox.suspect:
			if give == nil {
				give = time.After(secondThought)
			}
		case <-give:
			failure, waiting = suspect, false
		case <-done:
			done, overdue = nil, time.After(t.grace)
			if c.cancellable {
				out.post(fmt.Appendf(nil, "{\"op\":\"cancel\",\"request\":%d}\n", c.ID))
			}
		case <-overdue:
			failure = framework.System(codeKilled, "the plugin had not answered %s %s later, and was killed", c.subject(), t.grace)
			waiting = false
		case <-p.stdoutClosed:
			patience, waiting = settle, false
		case <-p.ended:
			waiting = false
		}
	}

	t.end(patience)
	// Without its closing brace and newline, a request cannot have been understood.
	reached := out.recall(p.unread) < out.posted-len(line)+2
	if len(inbox.answer) > 0 {
		a := <-inbox.answer
		if a.err == nil {
			return a.reply, nil
		}
		failure = a.err
	}
	if failure == nil {
		failure = suspect
	}
	if failure == nil && len(inbox.suspect) > 0 {
		failure = <-inbox.suspect
	}
	switch {
	case failure != nil:
	case c.Op == "close" && p.status == cleanExit:
		return &reply{Status: "ok"}, nil
	default:
		failure = framework.System(codeExited, "the plugin ended (%s) before it answered %s", p.status, c.subject())
	}
	if !reached {
		failure = framework.NotDone(fmt.Errorf("%w. It had not read the request", failure))
	}
	if tail := p.stderrTail(); tail != "" {
		failure = fmt.Errorf("%w. Its standard error ended with:\n%s", failure, tail)
	}
	return nil, failure
}

func setProgress(ctx context.Context, c *call, text string) {
	if c.tx == nil || ctx.Err() != nil {
		return
	}
	if err := c.tx.SetProgress(ctx, text); err != nil {
		c.env.Log.Warn("The plugin's progress was not stored: " + err.Error())
	}
}

// outbox writes lines in order, and never makes its caller wait for a plugin that does not read.
type outbox struct {
	pipe    *os.File
	posted  int
	written chan struct{} // closed when the last line has gone
}

func (o *outbox) post(line []byte) {
	before, written := o.written, make(chan struct{})
	o.written, o.posted = written, o.posted+len(line)
	go func() {
		defer close(written)
		if before != nil {
			<-before
		}
		_, _ = o.pipe.Write(line) // the runtime holds both ends, so this fails only after stop
	}()
}

// recall closes the pipe of a plugin that has ended, and counts the bytes that it never read.
func (o *outbox) recall(unread *os.File) int {
	defer unread.Close()
	go func() {
		<-o.written
		o.pipe.Close()
	}()
	n, _ := io.Copy(io.Discard, unread) // a short count errs toward doubt
	return int(n)
}
