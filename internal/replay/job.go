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
	end     ended
	current *subject

	stop, abort context.CancelFunc
	// dead is set by a crash. The machine still winds down, and nothing that it does has any effect.
	dead atomic.Bool
	over chan struct{}
	// running is true from the bot's real Open until its real Close or Kill has succeeded.
	running atomic.Bool
}

var errDead = errors.New("the job has crashed")

// job does what comes before run i, and then the run.
func (p *player) job(i int, r run) error {
	j := &job{player: p, number: i + 1, over: make(chan struct{})}
	defer close(j.over)
	if err := j.before(r); err != nil {
		return err
	}
	var own framework.Bot
	if p.NewBot != nil && !p.file.Scripted {
		own = p.NewBot()
	}
	name := cmp.Or(p.file.Bot, own.Name, "bot")
	if p.Scripted {
		own = j.script(own)
	} else if own.Settings != nil {
		if err := j.cfg.Decode(own.Settings); err != nil {
			return p.file.placed(p.file.at("config"), "the bot's settings: %w\nGive them under config, or in the local Config.xlsx", err)
		}
	}
	own.Name = name
	plan := retry.Local(name, j.cfg.Framework(), p.rules.in(p.zone))
	desk, err := j.open(&host.Host{
		Store: func(context.Context) (*store.Store, error) { return p.store, nil }, Row: own.Row,
		Job:   store.JobSpec{Bot: name, Config: j.cfg.FrameworkValues()},
		Batch: store.BatchSpec{Name: who, Plan: plan, RetryFailed: r.RetryFailed},
	}, r)
	if err != nil {
		return err
	}

	p.timesOut = j.cfg.Framework().TransactionTimeout > 0
	p.allowance = max(p.allowance, either(p.queue.IsBatch(), plan.Fallback.MaxRetries, p.queue.MaxRetries))
	for _, policy := range plan.Rules.Policies {
		p.allowance = max(p.allowance, policy.MaxRetries)
	}

	ctx, abort := context.WithCancel(p.ctx)
	defer abort()
	stop, requestStop := context.WithCancel(context.Background())
	defer requestStop()
	j.stop, j.abort = requestStop, abort
	defer j.tidy(own)
	reason, cause := states.Run(ctx, states.Job{
		Workers: []states.Worker{{Bot: j.wrap(own), Source: &faultyDesk{desk, j}}},
		Config:  j.cfg, Log: p.Log, Clock: p.clock, Policy: plan, ScreenshotPath: p.screenshotPath,
		Listen: j.listen, Stop: stop, MaxItems: r.MaxItems, Replay: true,
	})
	return j.conclude(desk, reason, cause)
}

func (j *job) before(r run) (err error) {
	f, i := j.file, j.number-1
	start := cmp.Or(r.Start.in(j.zone), j.clock.Now().Add(time.Duration(r.Wait)))
	if start.Before(j.clock.Now()) {
		return f.placed(f.at("runs", i, "start"), "this run cannot start at %s, since it is already %s", r.Start, momentOf(j.clock.Now()))
	}
	j.clock.advance(start)
	j.config, j.rules = append(j.config, r.Config), cmp.Or(r.Rules, j.rules)
	if err := cmp.Or(j.checkSpelling(f.Config, f.at("config")), j.checkSpelling(r.Config, f.at("runs", i, "config"))); err != nil {
		return err
	}
	if j.cfg, err = j.Settings.with(j.config...); err != nil && r.Config != nil {
		return f.placed(f.at("runs", i, "config"), "%w", err)
	} else if err != nil {
		return f.placed(f.at("config"), "%w", err)
	}
	cfg, local := j.cfg, j.Settings.local
	j.redact = func(text string) string { return cfg.Redact(local.Redact(text)) }
	for k, a := range r.Person {
		if err := j.act(j.ctx, a); err != nil {
			return f.placed(f.at("runs", i, "person", k), "%w", err)
		}
	}
	return nil
}

func (j *job) checkSpelling(values Data, n *yaml.Node) error {
	for _, field := range values {
		if meant := j.Settings.misspelt(field.Name); meant != "" {
			return j.file.placed(child(n, field.Name), "%s is not a framework key; did you mean %s?", field.Name, meant)
		}
	}
	return nil
}

func (j *job) conclude(desk *store.Desk, reason states.Reason, cause error) (err error) {
	j.mu.Lock()
	problem := j.problem
	j.mu.Unlock()
	ctx := context.WithoutCancel(j.ctx)
	if j.end.crashed = j.dead.Load(); j.end.crashed {
		j.end.State = "Crashed"
		j.jobs = append(j.jobs, j.end)
		return cmp.Or(problem, desk.Crash(ctx))
	}
	if reason == states.Refused {
		return j.file.placed(nil, "the job was refused: %w", cause)
	}
	tally, err := j.counter.Tally(ctx, j.store, desk)
	if err != nil {
		return err
	}
	j.end.Outcome, j.end.err = outcome.Of(reason, j.cfg.Framework(), tally), cause
	j.jobs = append(j.jobs, j.end)
	if err := desk.End(ctx, j.end.State, string(j.end.Reason), ""); err != nil {
		return err
	}
	return desk.Crash(ctx) // its process exits, which a later job on this machine can tell
}

// tidy ends what the run left open. A real crash takes a plugin's process with it. A Go bot's
// applications stay as they are until the scenario is over, for the next run to meet.
func (j *job) tidy(own framework.Bot) {
	if !j.running.Load() {
		return
	}
	hook := own.Kill
	if hook == nil {
		hook = own.Close
	}
	end := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(j.ctx), max(j.patience(), 15*time.Second))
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
	j.trace, j.states = append(j.trace, "crash"), append(j.states, "crash")
	j.dead.Store(true)
	j.abort()
}

// fail ends the scenario.
func (j *job) fail(err error) error {
	j.mu.Lock()
	j.problem = cmp.Or(j.problem, err)
	j.mu.Unlock()
	j.dead.Store(true)
	j.abort()
	return errDead
}

// A trace shows these calls: the first always, and the second only when they fail.
var (
	letters = map[string]string{"Open": "O", "Close": "X", "Kill": "K"}
	failing = map[string]string{"Reset": "reset", "Screenshot": "screenshot", "Next": "fetch", "Report": "report", "SaveCheckpoints": "checkpoint"}
)

func (j *job) listen(event states.Event) {
	if j.dead.Load() {
		return
	}
	j.counter.Listen(event)
	switch e := event.(type) {
	case states.Entered:
		if j.states = append(j.states, string(e.State)); e.State == states.End {
			j.end.ends++
		}
	case states.Called:
		j.end.open = e.Name == "Open" || j.end.open && e.Name != "Close"
		if e.Err != nil {
			j.trace = append(j.trace, cmp.Or(letters[e.Name], failing[e.Name])+"!")
		} else if letters[e.Name] != "" && e.Worker > 0 {
			j.trace = append(j.trace, letters[e.Name])
		}
	case states.Waiting:
		j.trace = append(j.trace, "("+span(e.For).String()+")")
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
		it, err := j.store.Item(j.ctx, id)
		if err != nil {
			_ = j.fail(err)
			return
		}
		j.current = j.subjectOf(it)
	}
	s, letter := j.current, "V"
	if item.Unverified == nil {
		letter = "P"
		s.attempts++
	}
	j.trace = append(j.trace, fmt.Sprint(letter, s.position))
	if s.attempts > maxAttempts || len(j.subjects) > 2*maxItems {
		_ = j.fail(j.file.placed(nil, "this scenario does not end: item %s has had %d attempts, among %d items", s.name, s.attempts, len(j.subjects)))
	}
	_ = j.pass(j.ctx, j.here(atStart, ""), nil, func() error { return nil })
}

// here is a point in the attempt in hand.
func (j *job) here(at, step string) point {
	if j.dead.Load() {
		return point{}
	}
	return point{at: at, item: j.current.name, attempt: j.current.attempts, step: step}
}
