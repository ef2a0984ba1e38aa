// Package plugin makes a framework.Bot of a program in any language, which it starts with [Command]
// or calls with [HTTP]. docs/plugins.md describes the protocol.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

// grace is how long a plugin may take to answer once its context has ended. The machine waits 12 s.
const grace = 10 * time.Second

// transport carries one worker's requests, one at a time.
type transport interface {
	// start makes it ready for an open request.
	start(env *framework.Env) error
	// running is false before start, after stop, and after an exchange that ended the plugin.
	running() bool
	// exchange numbers the request, sends it, and returns a reply that has passed its check.
	exchange(ctx context.Context, c *call) (*reply, error)
	// stop ends the plugin, after waiting up to timeout for it to exit by itself.
	stop(timeout time.Duration)
}

// call is a request and what its transport needs to know around it.
type call struct {
	request
	env *framework.Env
	tx  *framework.Transaction // nil for a hook
	// cancellable is true when the plugin asked to be told that a request's time is up.
	cancellable bool
}

// session is one worker's plugin.
type session struct {
	name      string
	transport transport
	declared  declaration
	columns   *columns
}

func newBot(name string, t transport) framework.Bot {
	return (&session{name: name, transport: t}).hooks()
}

func (s *session) hooks() framework.Bot {
	return framework.Bot{Name: s.name, Open: s.open, Close: s.close, Kill: s.kill, Alive: s.transport.running, Describe: s.describe}
}

// describe returns the bot as the plugin declared it in its reply to open.
func (s *session) describe() framework.Bot {
	bot := s.hooks()
	bot.Row = s.columns.row()
	bot.Steps = s.steps("", s.declared.Steps)
	if len(bot.Steps) == 0 {
		bot.Steps = s.steps("", []declaredStep{{Name: "process"}})
	}
	if len(s.declared.Workflows) > 0 {
		bot.Workflows = map[string][]framework.Step{}
	}
	for name, steps := range s.declared.Workflows {
		bot.Workflows[name] = s.steps(name, steps)
	}
	if s.declared.Reset {
		bot.Reset = func(ctx context.Context, env *framework.Env) error { return s.hook(ctx, env, request{Op: "reset"}) }
	}
	if s.declared.Screenshot {
		bot.Screenshot = func(ctx context.Context, env *framework.Env, path string) error {
			return s.hook(ctx, env, request{Op: "screenshot", Path: path})
		}
	}
	return bot
}

func (s *session) steps(workflow string, declared []declaredStep) []framework.Step {
	var steps []framework.Step
	for _, d := range declared {
		step := framework.Step{Name: d.Name, Once: d.Once}
		step.Run = func(ctx context.Context, tx *framework.Transaction) error {
			_, err := s.runStep(ctx, tx, request{Op: "step", Step: d.Name, Workflow: workflow})
			return err
		}
		if d.Verify {
			step.Verify = func(ctx context.Context, tx *framework.Transaction) (bool, error) {
				r, err := s.runStep(ctx, tx, request{Op: "verify", Step: d.Name, Workflow: workflow})
				return err == nil && *r.Done, err
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (s *session) open(ctx context.Context, env *framework.Env) error {
	declared, err := s.sendOpen(ctx, env)
	if err != nil {
		return err
	}
	columns, err := columnsOf(declared.Columns, declared.LineColumns)
	if err != nil {
		return framework.System(codeProtocol, "the plugin's columns: %w", err)
	}
	s.declared, s.columns = declared, columns
	return nil
}

// sendOpen starts the plugin afresh, and returns what it declares.
func (s *session) sendOpen(ctx context.Context, env *framework.Env) (declaration, error) {
	s.transport.stop(0)
	s.declared.Cancel = false
	if err := s.transport.start(env); err != nil {
		return declaration{}, err
	}
	r, err := s.send(ctx, env, nil, request{Op: "open", Protocol: 1, Config: configFor(env.Config), Replay: env.Replay})
	if err != nil {
		return declaration{}, err
	}
	return r.declaration, r.outcome(env)
}

// restart replaces a plugin that ended just after a proper reply, which called for no Init.
func (s *session) restart(ctx context.Context, env *framework.Env) error {
	before := s.declared
	declared, err := s.sendOpen(ctx, env)
	s.declared = before
	if err == nil && !reflect.DeepEqual(declared, before) {
		err = errors.New("it now declares other steps")
	}
	if err == nil {
		return nil
	}
	s.transport.stop(0)
	// The item is not at fault, whatever kind of failure open gave.
	return framework.System(codeStart, "the plugin could not be started again: %s", err)
}

func (s *session) close(ctx context.Context, env *framework.Env) error {
	if !s.transport.running() {
		return nil
	}
	err := s.hook(ctx, env, request{Op: "close"})
	s.transport.stop(exitTimeout)
	return err
}

func (s *session) kill(context.Context, *framework.Env) error {
	s.transport.stop(0)
	return nil
}

func (s *session) hook(ctx context.Context, env *framework.Env, req request) error {
	if !s.transport.running() {
		return framework.System(codeExited, "the plugin is not running")
	}
	r, err := s.send(ctx, env, nil, req)
	if err != nil {
		return err
	}
	return r.outcome(env)
}

// runStep runs a step or its Verify, and gives tx what the reply sets, even if it is a failure.
func (s *session) runStep(ctx context.Context, tx *framework.Transaction, req request) (*reply, error) {
	data, err := s.columns.convert(tx)
	if err != nil {
		return nil, framework.NotDone(err)
	}
	lines, err := s.linesOf(tx)
	if err != nil {
		return nil, framework.NotDone(err)
	}
	if !s.transport.running() {
		if err := s.restart(ctx, &tx.Env); err != nil {
			return nil, framework.NotDone(err)
		}
	}
	data, dayStarts := withOffsets(data, tx.Config.Framework().TimeZone)
	output := value.Data(tx.Output)
	if s.declared.Dates {
		data, output = tagDates(data), tagDates(output)
	}
	req.IdempotencyKey = idempotencyKey(tx, req.Step)
	req.Transaction = &transaction{
		Number: tx.Number, Reference: tx.Reference, Key: tx.Key, Retry: tx.Retry,
		Worker: tx.Worker, Workflow: tx.Workflow, Data: data, Output: output,
		Links: linksOf(value.Data(tx.Data), data), DayStarts: dayStarts, Lines: lines,
	}
	r, err := s.send(ctx, &tx.Env, tx, req)
	if err != nil {
		return nil, err
	}
	r.apply(tx)
	return r, r.outcome(&tx.Env)
}

func (s *session) send(ctx context.Context, env *framework.Env, tx *framework.Transaction, req request) (*reply, error) {
	if err := ctx.Err(); err != nil {
		return nil, framework.NotDone(err)
	}
	req.Worker = env.Worker
	if deadline, ok := ctx.Deadline(); ok && !env.Replay { // a replay's time is virtual
		req.Deadline = deadline.UTC().Format(time.RFC3339)
	}
	return s.transport.exchange(ctx, &call{request: req, env: env, tx: tx, cancellable: s.declared.Cancel})
}

// label names a request in a message.
func (r *request) label() string {
	if r.Step != "" {
		return fmt.Sprintf("%s %q", r.Op, r.Step)
	}
	return r.Op
}
