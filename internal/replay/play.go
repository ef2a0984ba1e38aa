package replay

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/outcome"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// Options say how a scenario is played.
type Options struct {
	// NewBot is called for each run. Nil scripts the steps.
	NewBot func() framework.Bot
	// Scripted runs nothing of the bot. Live runs its Once steps and their Verify too.
	Scripted, Live bool
	Settings       Settings
	// Patience is the real time that a real step or hook may take. It is 30 s if zero.
	Patience time.Duration
	Log      *zap.Logger
	// Announce, if set, is told what will really run, before it does.
	Announce func(string)

	// settle adds runs until no work is left, and notes the points that were passed.
	settle bool
	// added counts the first faults, which exploration put there.
	added int
}

const (
	// defaultStart is a Monday morning.
	defaultStart moment = "2026-01-05 09:00"
	// maxRuns and maxAttempts end a scenario that would go on for ever. The store keeps 200 attempts.
	maxRuns, maxAttempts = 100, 200
)

// Played is what happened.
type Played struct {
	file          *File
	trace, states []string
	runs          []run
	jobs          []ended
	subjects      []*subject
	byName        map[string]*subject
	faults        armoury
	visits        []visit
	zone          *time.Location
	redact        func(string) string
	steps         []store.StepInfo
	// unmasked holds the outputs that observed shows masked.
	unmasked map[*yaml.Node]table.Value
	// allowance is the most retries that any run could give, and timesOut whether steps have a limit.
	allowance int
	timesOut  bool
}

// ended is how one job ended.
type ended struct {
	outcome.Outcome
	err     error
	crashed bool
	// ends counts the times that End was entered, and open is true if no Close followed the last Open.
	ends int
	open bool
}

// visit is a point that was passed, for the how-manieth time, and after how many added faults.
type visit struct {
	point
	call, struck int
}

// subject is an item as the scenario knows it: a row, or a queue's retry chain.
type subject struct {
	name     string
	position int
	id       int64 // of the first in its chain
	attempts int
	// ran counts the times that each step had its effect.
	ran map[string]int
	// unsure holds the real steps that failed in a way that leaves their effect unknown.
	unsure map[string]bool
	// effects holds the outputs of the steps whose last start had its effect.
	effects   map[string]Data
	followUps []framework.FollowUp
	chain     []*store.Item // when all runs are over
}

func (s *subject) last() *store.Item { return s.chain[len(s.chain)-1] }

// player plays one scenario once.
type player struct {
	Played
	Options
	ctx     context.Context
	clock   *clock
	store   *store.Store
	queue   *store.Queue
	byID    map[int64]*subject
	results armoury
	config  []Data
	rules   *rules
	calls   map[point]int
	struck  int
	folder  string // for screenshots
	// leftOpen ends the applications of the runs that did not close them.
	leftOpen []func()

	mu      sync.Mutex
	problem error // the scenario cannot go on
}

// Play runs a scenario's jobs. The error is for one that could not be played to its end.
func (f *File) Play(ctx context.Context, o Options) (*Played, error) {
	p, err := f.player(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close()
	return p.played()
}

func (p *player) played() (*Played, error) {
	if err := p.play(); err != nil {
		return nil, errors.New(p.redact(err.Error()))
	}
	return &p.Played, nil
}

func (f *File) player(ctx context.Context, o Options) (*player, error) {
	zone, err := f.zone()
	if err != nil {
		return nil, err
	}
	o.Scripted = o.Scripted || f.Scripted || o.NewBot == nil
	p := &player{
		Played:  Played{file: f, zone: zone, byName: map[string]*subject{}, faults: arm(f.Faults), unmasked: map[*yaml.Node]table.Value{}},
		Options: o, ctx: ctx, byID: map[int64]*subject{}, results: arm(f.Results), calls: map[point]int{},
		clock:  &clock{now: cmp.Or(f.Start, defaultStart).in(zone), timers: map[*timer]bool{}},
		config: []Data{f.Config}, rules: f.Rules,
	}
	p.redact = o.Settings.local.Redact
	p.store, err = store.OpenMemory(p.clock.Now)
	return p, err
}

func (p *player) close() {
	for _, end := range p.leftOpen {
		end()
	}
	_ = p.store.Close()
	if p.folder != "" {
		_ = os.RemoveAll(p.folder)
	}
}

func (p *player) play() error {
	for i := 0; ; i++ {
		r, more, err := p.next(i)
		if err != nil || !more {
			return cmp.Or(err, p.readBack())
		}
		if i > 0 {
			p.trace, p.states = append(p.trace, "|"), append(p.states, "|")
		}
		p.runs = append(p.runs, r)
		if err := cmp.Or(p.job(i, r), p.ctx.Err()); err != nil {
			return err
		}
	}
}

// next returns run i: the file's, or with none listed, one more after each crash.
func (p *player) next(i int) (r run, more bool, err error) {
	f := p.file
	switch {
	case i < len(f.Runs):
		return f.Runs[i], true, nil
	case i == 0:
		return r, true, nil
	case p.settle:
		return p.leftOver(i)
	case f.Runs != nil || !p.jobs[i-1].crashed:
		return r, false, nil
	case i >= maxRuns+len(f.Faults):
		return r, false, f.placed(f.at("faults"), "the job crashed in each of %d runs; limit the crash with attempt, call or run", i)
	}
	return r, true, nil
}

// leftOver returns a run for the work that is left, as a scheduler would start one.
func (p *player) leftOver(i int) (r run, more bool, err error) {
	const enough = 12
	if err := p.readBack(); err != nil || i >= enough+len(p.file.Runs) {
		return r, false, err
	}
	var due []time.Time
	for _, s := range p.subjects {
		switch it := s.last(); {
		case it.Status == store.New:
			due = append(due, it.NotBefore)
		case it.Status == store.InProgress && p.file.Queue != nil && !p.queue.FailDead:
			due = append(due, it.Started.Add(time.Duration(p.queue.AbandonInProgress)*time.Minute))
		case it.Status == store.InProgress, it.IsRow() && len(it.Attempts) > 0 && it.Attempts[len(it.Attempts)-1].Then == framework.Verify:
			due = append(due, time.Time{})
		}
	}
	if due == nil {
		return r, p.jobs[i-1].crashed, nil
	}
	r.Wait = span(max(0, slices.MinFunc(due, time.Time.Compare).Sub(p.clock.Now())))
	return r, true, nil
}

// readBack gives each subject its stored items.
func (p *player) readBack() error {
	for _, s := range p.subjects {
		s.chain = nil
	}
	if p.queue == nil {
		return nil
	}
	for it, err := range p.store.Items(context.WithoutCancel(p.ctx), store.Filter{QueueIDs: []int64{p.queue.ID}}) {
		if err != nil {
			return err
		}
		s := p.subjectOf(it)
		s.chain = append(s.chain, it)
	}
	return nil
}

func (p *player) screenshotPath(*framework.Item) (path string, err error) {
	if p.folder == "" && !p.Scripted {
		p.folder, err = os.MkdirTemp("", "reframe-replay-")
	}
	return filepath.Join(cmp.Or(p.folder, os.DevNull), "screenshot.png"), err
}
