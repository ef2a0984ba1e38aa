package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/host"
	"github.com/reframe/reframe/internal/outcome"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/replay/yamlnode"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/states"
)

// job is one run of a scenario.
type job struct {
	*player
	number  int // from 1
	cfg     *config.Config
	counter outcome.Counter
	end     JobEnd
	current *Item

	stop, abort context.CancelFunc
	// halted is set by a crash. The machine still winds down, and nothing that it does has any effect.
	halted   atomic.Bool
	finished chan struct{}
	// running is true from the bot's real Open until its real Close or Kill has succeeded.
	running atomic.Bool
}

var errHalted = errors.New("the job has crashed")

// runJob does what comes before run i, and then the run.
func (p *player) runJob(i int, r format.Run) error {
	j := &job{player: p, number: i + 1, finished: make(chan struct{})}
	defer close(j.finished)
	if err := j.prepare(r); err != nil {
		return err
	}
	var own framework.Bot
	if p.NewBot != nil && !p.File.Scripted {
		own = p.NewBot()
	}
	name := cmp.Or(p.File.Bot, own.Name, "bot")
	if p.Scripted {
		own = j.scriptedBot(own)
	} else if own.Settings != nil {
		if err := j.cfg.Decode(own.Settings); err != nil {
			return p.File.Errorf(p.File.Node("config"), "the bot's settings: %w\nGive them under config, or in the local Config.xlsx", err)
		}
	}
	own.Name = name
	plan := retry.Local(name, j.cfg.Framework(), p.rules.In(p.zone))
	desk, err := j.open(&host.Host{
		Store: func(context.Context) (*store.Store, error) { return p.Store, nil }, Row: own.Row,
		Job:   store.JobSpec{Bot: name, Config: j.cfg.FrameworkValues()},
		Batch: store.BatchSpec{Name: actor, Plan: plan, RetryFailed: r.RetryFailed},
	}, r)
	if err != nil {
		return err
	}

	p.HasTimeout = j.cfg.Framework().TransactionTimeout > 0
	if p.queue.IsBatch() {
		p.MaxRetries = max(p.MaxRetries, plan.Fallback.MaxRetries)
	} else {
		p.MaxRetries = max(p.MaxRetries, p.queue.MaxRetries)
	}
	for _, policy := range plan.Rules.Policies {
		p.MaxRetries = max(p.MaxRetries, policy.MaxRetries)
	}

	ctx, abort := context.WithCancel(p.ctx)
	defer abort()
	stop, requestStop := context.WithCancel(context.Background())
	defer requestStop()
	j.stop, j.abort = requestStop, abort
	defer j.endApplications(own)
	reason, cause := states.Run(ctx, states.Job{
		Workers: []states.Worker{{Bot: j.wrap(own), Source: &faultySource{desk, j}}},
		Config:  j.cfg, Log: p.Log, Clock: p.clock, Policy: plan, ScreenshotPath: p.screenshotPath,
		Listen: j.listen, Stop: stop, MaxItems: r.MaxItems, Replay: true,
	})
	return j.recordEnd(desk, reason, cause)
}

func (j *job) prepare(r format.Run) (err error) {
	f, i := j.File, j.number-1
	start := cmp.Or(r.Start.In(j.zone), j.clock.Now().Add(time.Duration(r.Wait)))
	if start.Before(j.clock.Now()) {
		return f.Errorf(f.Node("runs", i, "start"), "this run cannot start at %s, since it is already %s", r.Start, format.TimeOf(j.clock.Now()))
	}
	j.clock.advance(start)
	j.config, j.rules = append(j.config, r.Config), cmp.Or(r.Rules, j.rules)
	if err := cmp.Or(j.checkSpelling(f.Config, f.Node("config")), j.checkSpelling(r.Config, f.Node("runs", i, "config"))); err != nil {
		return err
	}
	if j.cfg, err = j.Settings.with(j.config...); err != nil && r.Config != nil {
		return f.Errorf(f.Node("runs", i, "config"), "%w", err)
	} else if err != nil {
		return f.Errorf(f.Node("config"), "%w", err)
	}
	cfg, local := j.cfg, j.Settings.local
	j.Redact = func(text string) string { return cfg.Redact(local.Redact(text)) }
	for k, a := range r.Person {
		if err := j.act(j.ctx, a); err != nil {
			return f.Errorf(f.Node("runs", i, "person", k), "%w", err)
		}
	}
	return nil
}

func (j *job) checkSpelling(values format.Data, n *yaml.Node) error {
	for _, field := range values {
		if meant := j.Settings.misspelt(field.Name); meant != "" {
			return j.File.Errorf(yamlnode.Child(n, field.Name), "%s is not a framework key; did you mean %s?", field.Name, meant)
		}
	}
	return nil
}

func (j *job) recordEnd(desk *store.Desk, reason states.Reason, cause error) (err error) {
	j.mu.Lock()
	problem := j.problem
	j.mu.Unlock()
	ctx := context.WithoutCancel(j.ctx)
	if j.end.Crashed = j.halted.Load(); j.end.Crashed {
		j.end.State = "Crashed"
		j.Jobs = append(j.Jobs, j.end)
		return cmp.Or(problem, desk.Crash(ctx))
	}
	if reason == states.Refused {
		return j.File.Errorf(nil, "the job was refused: %w", cause)
	}
	tally, err := j.counter.Tally(ctx, j.Store, desk)
	if err != nil {
		return err
	}
	j.end.Outcome, j.end.Err = outcome.Of(reason, j.cfg.Framework(), tally), cause
	j.Jobs = append(j.Jobs, j.end)
	if err := desk.End(ctx, j.end.State, string(j.end.Reason), ""); err != nil {
		return err
	}
	return desk.Crash(ctx) // its process exits, which a later job on this machine can tell
}

// endApplications ends what the run left open. A real crash takes a plugin's process with it. A Go bot's
// applications stay as they are until the scenario is over, for the next run to meet.
func (j *job) endApplications(own framework.Bot) {
	if !j.running.Load() {
		return
	}
	hook := own.Kill
	if hook == nil {
		hook = own.Close
	}
	end := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(j.ctx), max(j.realTimeLimit(), 15*time.Second))
		defer cancel()
		go func() {
			defer func() { _ = recover(); cancel() }() // nothing that it does can change the result
			_ = hook(ctx, j.env())
		}()
		<-ctx.Done()
	}
	if hook != nil && own.Describe != nil {
		end()
	} else if hook != nil {
		j.leftOpen = append(j.leftOpen, end)
	}
}

func (j *job) crash() {
	j.Trace, j.states = append(j.Trace, "crash"), append(j.states, "crash")
	j.halted.Store(true)
	j.abort()
}

// fail ends the scenario.
func (j *job) fail(err error) error {
	j.mu.Lock()
	j.problem = cmp.Or(j.problem, err)
	j.mu.Unlock()
	j.halted.Store(true)
	j.abort()
	return errHalted
}

// A trace shows these calls: the first always, and the second only when they fail.
var (
	traceLetters  = map[string]string{"Open": "O", "Close": "X", "Kill": "K"}
	traceFailures = map[string]string{"Reset": "reset", "Screenshot": "screenshot", "Next": "fetch", "Report": "report", "SaveCheckpoints": "checkpoint"}
)

func (j *job) listen(event states.Event) {
	if j.halted.Load() {
		return
	}
	j.counter.Listen(event)
	switch e := event.(type) {
	case states.Entered:
		if j.states = append(j.states, string(e.State)); e.State == states.End {
			j.end.EndCount++
		}
	case states.Called:
		j.end.LeftOpen = e.Name == "Open" || j.end.LeftOpen && e.Name != "Close"
		if e.Err != nil {
			j.Trace = append(j.Trace, cmp.Or(traceLetters[e.Name], traceFailures[e.Name])+"!")
		} else if traceLetters[e.Name] != "" && e.Worker > 0 {
			j.Trace = append(j.Trace, traceLetters[e.Name])
		}
	case states.Waiting:
		j.Trace = append(j.Trace, "("+format.Duration(e.For).String()+")")
	case states.Started:
		j.started(e.Item)
	case states.Finished:
		if e.Err == nil && e.Result.Status == framework.Successful {
			j.current.followUps = e.Result.FollowUps
		}
	}
}

func (j *job) started(item *framework.Item) {
	id := item.Handle.(store.Claim).ID
	if j.current = j.byID[id]; j.current == nil {
		it, err := j.Store.Item(j.ctx, id)
		if err != nil {
			_ = j.fail(err)
			return
		}
		j.current = j.itemOf(it)
	}
	s, letter := j.current, "V"
	if item.Unverified == nil {
		letter = "P"
		s.Attempts++
	}
	j.Trace = append(j.Trace, fmt.Sprint(letter, s.Position))
	if s.Attempts > maxAttempts || len(j.Items) > 2*format.MaxItems {
		_ = j.fail(j.File.Errorf(nil, "this scenario does not end: item %s has had %d attempts, among %d items", s.Name, s.Attempts, len(j.Items)))
	}
	_ = j.withFaults(j.ctx, j.pointAt(format.AtStart, ""), nil, func() error { return nil })
}

// pointAt is a point in the attempt in hand.
func (j *job) pointAt(at, step string) Point {
	if j.halted.Load() {
		return Point{}
	}
	return Point{At: at, Item: j.current.Name, Attempt: j.current.Attempts, Step: step}
}
