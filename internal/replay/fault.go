package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
)

// fault is an entry of faults or of results: where, and what happens there. A selector that is left
// out matches everything.
type fault struct {
	At      string `yaml:"at,omitempty"`
	Run     counts `yaml:"run,omitempty"`
	Item    string `yaml:"item,omitempty"`
	Attempt counts `yaml:"attempt,omitempty"`
	Step    string `yaml:"step,omitempty"`
	// Call counts the times that the other selectors have matched.
	Call counts `yaml:"call,omitempty"`

	Do string `yaml:"do,omitempty"`
	// After lets the call have its effect first.
	After   bool   `yaml:"after,omitempty"`
	Code    string `yaml:"code,omitempty"`
	Message string `yaml:"message,omitempty"`
	For     span   `yaml:"for,omitempty"`
	Until   moment `yaml:"until,omitempty"`
	Outputs Data   `yaml:"outputs,omitempty"`
}

// The places.
const (
	atStep, atVerify, atStart                      = "step", "verify", "start"
	atOpen, atClose, atKill, atReset, atScreenshot = "open", "close", "kill", "reset", "screenshot"
	atFetch, atReport, atCheckpoint                = "fetch", "report", "checkpoint"
)

// What can happen.
const (
	doError, doBusiness, doNotDone, doPostpone = "error", "business", "not_done", "postpone"
	doPanic, doTimeout, doHang                 = "panic", "timeout", "hang"
	doCrash, doStop, doWait                    = "crash", "stop", "wait"
	doOK, doDone                               = "ok", "done"
)

var (
	anywhere = []string{doCrash, doStop, doWait}
	inStore  = append([]string{doError, doPanic}, anywhere...)
	inCode   = append([]string{doTimeout, doHang, doBusiness}, inStore...)
	faultsAt = map[string][]string{
		atStep: append([]string{doNotDone, doPostpone}, inCode...), atVerify: inCode, atStart: anywhere,
		atOpen: inCode, atClose: inCode, atKill: inCode, atReset: inCode, atScreenshot: inCode,
		atFetch: inStore, atReport: inStore, atCheckpoint: inStore,
	}
	resultsAt = map[string][]string{atStep: {doOK, doBusiness, doPostpone, doError, doNotDone}, atVerify: {doDone, doNotDone, doError}}
)

func (f *fault) place() string { return cmp.Or(strings.ToLower(f.At), atStep) }

func (f *fault) validate(isResult bool) error {
	allowed, at := faultsAt, f.place()
	if isResult {
		if allowed = resultsAt; at == atStep {
			f.Do = cmp.Or(f.Do, doOK)
		}
	}
	inSteps := at == atStep || at == atVerify
	timed := f.Do == doWait || f.Do == doPostpone
	switch {
	case allowed[at] == nil:
		return fmt.Errorf("`at: %s` is not a place for this; %s", f.At, suggest(f.At, slices.Sorted(maps.Keys(allowed))))
	case f.Do == "":
		return fmt.Errorf("say what happens with `do`: %s", suggest("", allowed[at]))
	case !slices.Contains(allowed[at], f.Do):
		return fmt.Errorf("`do: %s` cannot happen here; %s", f.Do, suggest(f.Do, allowed[at]))
	case !inSteps && (f.Step != "" || f.Outputs != nil):
		return errors.New("step and outputs go with a step or its verify")
	case !inSteps && !slices.Contains([]string{atStart, atReport, atCheckpoint}, at) && (f.Item != "" || f.Attempt != nil):
		return fmt.Errorf("%s belongs to no item; choose one of its calls with `call: 2`", at)
	case timed && (f.For == 0) == (f.Until == ""):
		return fmt.Errorf("`do: %s` needs either `for: 10m` or `until: 2026-01-09 17:30`", f.Do)
	case !timed && (f.For != 0 || f.Until != ""):
		return errors.New("for and until go with `do: wait` or `do: postpone`")
	case f.After && (isResult || at == atStart):
		return errors.New("after cannot be used here")
	}
	return nil
}

// point is one call at which a fault can strike.
type point struct {
	at, item, step string
	attempt        int
}

func (p point) String() string {
	s := p.at
	if p.step != "" {
		s += " " + p.step
	}
	if p.item != "" {
		s += fmt.Sprintf(" of item %s, attempt %d", p.item, p.attempt)
	}
	return s
}

// armed is a fault in one playing of its file.
type armed struct {
	*fault
	index, calls int
	// fired holds the runs, attempts and calls in which it struck.
	fired [3]counts
}

// armoury finds the faults of a point without reading those of other items.
type armoury struct {
	all    []*armed
	byItem map[string][]*armed
}

func arm(faults []fault) armoury {
	a := armoury{byItem: map[string][]*armed{}}
	for i := range faults {
		f := &armed{fault: &faults[i], index: i}
		a.all, a.byItem[f.Item] = append(a.all, f), append(a.byItem[f.Item], f)
	}
	return a
}

func (c counts) has(n int) bool { return len(c) == 0 || slices.Contains(c, n) }

// matches lists the entries that strike at p, those that name its item first. Unless it only
// peeks, it counts the call.
func (a armoury) matches(p point, run int, peek bool) (found []*armed) {
	candidates := a.byItem[p.item]
	if p.item != "" {
		candidates = slices.Concat(candidates, a.byItem[""])
	}
	for _, f := range candidates {
		if f.place() != p.at || f.Step != "" && f.Step != p.step || !f.Attempt.has(p.attempt) || !f.Run.has(run) {
			continue
		}
		if f.Call.has(f.calls + 1) {
			found = append(found, f)
		}
		if !peek {
			f.calls++
		}
	}
	return found
}

func (f *armed) fire(p point, run int) {
	for i, n := range []int{run, p.attempt, f.calls} {
		if !slices.Contains(f.fired[i], n) {
			f.fired[i] = append(f.fired[i], n)
		}
	}
}

// unfired says which part of a fault never struck, or "".
func (f *armed) unfired() string {
	if f.fired[0] == nil {
		return "never fired"
	}
	for i, wanted := range []counts{f.Run, f.Attempt, f.Call} {
		for _, n := range wanted {
			if !slices.Contains(f.fired[i], n) {
				return fmt.Sprintf("never fired in %s %d", []string{"run", "attempt", "call"}[i], n)
			}
		}
	}
	return ""
}

// exception is the error that the entry stands for, or nil.
func (f *fault) exception() error {
	message := cmp.Or(f.Message, "injected by the scenario")
	switch f.Do {
	case doBusiness:
		return framework.Business(f.Code, "%s", message)
	case doError:
		return framework.System(f.Code, "%s", message)
	case doNotDone:
		return framework.NotDone(framework.System(f.Code, "%s", message))
	}
	return nil
}
