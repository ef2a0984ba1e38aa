package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
)

// Search is an exploration of one scenario.
type Search struct {
	// Base gives the items, Config and rules. Its own faults stay in every case.
	Base    *File
	Options Options
	// World is called before each case, for a fresh bot and its invariant. Either may be nil.
	World func() (newBot func() framework.Bot, invariant func(*Played) error)
	// Pairs bounds the cases with two faults.
	Pairs int
	// Output is where a failing case will be kept, from which it must find its workbook.
	Output string
}

// Explored is what a search covered and found.
type Explored struct {
	Singles, Pairs int
	// Untried counts the pairs beyond the bound.
	Untried int
	// Broken is what went wrong in the smallest failing case, or nil. Faults and Scenario tell that case.
	Broken   error
	Faults   []string
	Scenario []byte
}

// strikes lists the faults that are tried at each kind of place.
var strikes = func() map[string][]fault {
	around := []fault{{Do: doError}, {Do: doError, After: true}, {Do: doCrash}, {Do: doCrash, After: true}}
	hook := append(slices.Clone(around), fault{Do: doStop})
	return map[string][]fault{
		atStart: {{Do: doCrash}, {Do: doStop}}, atStep: append(slices.Clone(around), fault{Do: doTimeout, After: true}), atVerify: around,
		atOpen: hook, atClose: hook, atKill: around, atReset: around, atScreenshot: around,
		atFetch: around, atReport: around, atCheckpoint: around,
	}
}()

// Run plays the base with no fault, with each single fault, and then with pairs, until one case
// fails. The error is for a base that cannot be played at all.
func (s Search) Run(ctx context.Context) (e Explored, err error) {
	base, err := s.play(ctx, nil, &e)
	if err != nil || e.Broken != nil {
		return e, err
	}
	var pairs [][]fault
	for _, first := range s.candidates(base, 0) {
		e.Singles++
		played, err := s.play(ctx, []fault{first}, &e)
		if err != nil || e.Broken != nil {
			return e, err
		}
		for _, second := range s.candidates(played, 1) {
			pairs = append(pairs, []fault{first, second})
		}
	}
	// Under a bound, the pairs that are tried are spread evenly over all.
	n := min(max(s.Pairs, 0), len(pairs))
	e.Untried = len(pairs) - n
	for i := 0; i < n && err == nil && e.Broken == nil; i++ {
		e.Pairs++
		_, err = s.play(ctx, pairs[i*len(pairs)/n], &e)
	}
	return e, err
}

// candidates lists the faults for each point that was passed after so many added faults had struck.
func (s Search) candidates(p *Played, struck int) (faults []fault) {
	for _, v := range p.visits {
		if v.struck < struck {
			continue
		}
		for _, f := range strikes[v.at] {
			if f.Do == doTimeout && !p.timesOut {
				continue
			}
			f.At, f.Item, f.Step, f.Call = v.at, v.item, v.step, counts{v.call}
			if v.at == atStep {
				f.At, f.Call = "", nil
			}
			if v.item != "" {
				f.Attempt = counts{v.attempt}
			}
			faults = append(faults, f)
		}
	}
	return faults
}

// play runs one case, and notes it in e if it breaks a promise.
func (s Search) play(ctx context.Context, faults []fault, e *Explored) (*Played, error) {
	f, o := *s.Base, s.Options
	f.Faults, f.Expect = slices.Concat(faults, f.Faults), yaml.Node{}
	var invariant func(*Played) error
	if s.World != nil {
		o.NewBot, invariant = s.World()
	}
	o.Live, o.settle, o.added = true, true, len(faults)
	p, err := f.player(ctx, o)
	if err != nil {
		return nil, err
	}
	defer p.close() // after the invariant, which must see what a crash left
	played, err := p.played()
	if ctx.Err() != nil || err != nil && faults == nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if faults == nil && !slices.ContainsFunc(played.subjects, func(s *subject) bool { return s.attempts > 0 }) {
		return nil, errors.Join(errors.New("no item was worked even with no fault, so there is nothing to explore"), played.jobs[0].err)
	}
	if e.Broken = err; err == nil {
		if e.Broken = played.promises(); e.Broken == nil && invariant != nil {
			e.Broken = invariant(played)
		}
	}
	if e.Broken == nil {
		return played, nil
	}
	for _, fault := range faults {
		when := either(fault.After, "after", "before")
		e.Faults = append(e.Faults, fmt.Sprintf("%s %s %s", fault.Do, when, point{fault.place(), fault.Item, fault.Step, slices.Max(append(fault.Attempt, 0))}))
		if len(fault.Call) > 0 && (fault.Item == "" || fault.Call[0] > 1) {
			e.Faults[len(e.Faults)-1] += fmt.Sprintf(", call %d", fault.Call[0])
		}
	}
	f.Version, f.About = version, "Found by exploration: "+e.Broken.Error()
	if played != nil {
		f.About, f.Faults = played.redact(f.About), nil
		for _, a := range played.faults.all {
			if fault := *a.fault; a.fired[0] != nil {
				fault.Run, fault.Attempt, fault.Call = struck(fault.Run, a.fired[0]), struck(fault.Attempt, a.fired[1]), struck(fault.Call, a.fired[2])
				f.Faults = append(f.Faults, fault)
			}
		}
		f.Runs, f.Expect = played.runs, *played.expectation(&yaml.Node{})
		for i, s := range played.subjects {
			ran := child(played.observe(s), "ran")
			ran.Style = yaml.FlowStyle
			put(child(&f.Expect, "items").Content[2*i+1], "ran", ran)
		}
	}
	if f.Workbook != "" {
		from, _ := filepath.Abs(filepath.Dir(s.Output))
		f.Workbook, _ = filepath.Abs(f.workbookPath())
		if relative, err := filepath.Rel(from, f.Workbook); err == nil {
			f.Workbook = filepath.ToSlash(relative)
		}
	}
	text, err := f.Marshal()
	e.Scenario = append([]byte("# This expects what happens today, which is wrong. Mend the bot, and then update it.\n"), text...)
	return played, err
}

// struck narrows a selector to where its fault fired.
func struck(wanted, fired counts) counts { return either(wanted == nil, nil, fired) }

// promises checks what must hold of any bot, whatever strikes it.
func (p *Played) promises() error {
	for i, j := range p.jobs {
		if !j.crashed && (j.ends != 1 || j.open) {
			return fmt.Errorf("in run %d End did not run once and close the applications", i+1)
		}
	}
	for _, s := range p.subjects {
		if err := cmp.Or(p.notRepeated(s), p.notLost(s), p.bounded(s)); err != nil {
			return fmt.Errorf("item %s %w", s.name, err)
		}
	}
	return nil
}

func (p *Played) notRepeated(s *subject) error {
	for _, step := range p.steps {
		allowed := 1
		for _, r := range p.runs {
			allowed += len(slices.DeleteFunc(slices.Clone(r.Person), func(a action) bool { return a.Item != s.name || a.Do != "retry_from_start" }))
		}
		if step.Once && s.ran[step.Name] > allowed {
			return fmt.Errorf("had the effect of the Once step %q %d times", step.Name, s.ran[step.Name])
		}
	}
	return nil
}

func (p *Played) notLost(s *subject) error {
	if len(s.chain) == 0 {
		return errors.New("is no longer in the store")
	}
	it := s.last()
	switch v := it.Verdict(); {
	case it.Status == store.Deleted, it.Resolution != "", v.Status == framework.Postponed:
		return nil
	case it.Status == store.New, it.Status == store.InProgress, it.Status == store.Retried:
		return fmt.Errorf("was lost: it is still %s after %d runs", it.Status, len(p.runs))
	case it.Status != store.Successful && it.Fallout() != store.Waiting:
		return fmt.Errorf("was lost: it ended as %s, and waits for no one", v.Status)
	}
	for _, step := range p.steps {
		c := checkpointOf(it, step.Name)
		switch {
		case it.Status == store.Successful && step.Workflow == it.Workflow && s.ran[step.Name] == 0 && !s.unsure[step.Name]:
			return fmt.Errorf("is called successful, and the step %q never had its effect", step.Name)
		case step.Once && s.ran[step.Name] > 0 && c.Step == "":
			return fmt.Errorf("had the effect of the Once step %q, and the store says that it did not", step.Name)
		}
	}
	return nil
}

// bounded allows the largest allowance, the three free resumes of a row with a Once step, and
// whatever was postponed or asked for.
func (p *Played) bounded(s *subject) error {
	allowed := 1 + p.allowance
	if p.file.Queue == nil && slices.ContainsFunc(p.steps, func(s store.StepInfo) bool { return s.Once }) {
		allowed += min(3, len(p.runs)-1)
	}
	for _, r := range p.runs {
		if allowed += len(r.Person); r.RetryFailed {
			allowed += 1 + p.allowance
		}
	}
	var outcomes []string
	for _, link := range s.chain {
		for _, a := range link.Attempts {
			if outcomes = append(outcomes, string(a.Status)); a.Status == framework.Postponed {
				allowed++
			}
		}
	}
	if s.attempts > allowed {
		return fmt.Errorf("had %d attempts where %d are allowed: %s", s.attempts, allowed, strings.Join(outcomes, ", "))
	}
	return nil
}

// Item is how an item ended.
type Item struct {
	Reference string
	Status    framework.Status
	Code      string
	Attempts  int
	Data      framework.Data
	Output    framework.Data
}

// Items lists the items in the scenario's order.
func (p *Played) Items() (items []Item) {
	for _, s := range p.subjects {
		it, v := s.last(), s.last().Verdict()
		items = append(items, Item{s.name, v.Status, v.Code, s.attempts, framework.Data(it.Data), framework.Data(it.Output)})
	}
	return items
}
