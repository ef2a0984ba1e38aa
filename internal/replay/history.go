package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// history is all that the store knows of one row or retry chain.
type history struct {
	chain []*store.Item
	tries []try
	trail []store.Entry // of a row with more than one try, or that has changed since
}

// try is an attempt, with the item that it was made at.
type try struct {
	store.Attempt
	link *store.Item
	// cutOff is true when its job never reported it. Its Steps are then those of a later Verify.
	cutOff bool
}

func readHistory(ctx context.Context, s *store.Store, it *store.Item) (h *history, err error) {
	h = &history{chain: []*store.Item{it}}
	if it.RootID != 0 || it.Status == store.Retried {
		if h.chain, err = s.Chain(ctx, it); err != nil {
			return nil, err
		}
	}
	for _, link := range h.chain {
		if link.Unreadable != "" {
			return nil, fmt.Errorf("item %d cannot be recorded. %s", link.ID, link.Unreadable)
		}
		for _, a := range link.Attempts {
			if !a.Refused {
				cutOff := a.Worker == 0 && (strings.Contains(a.Message, "the attempt was cut off") || len(a.Steps) > 0 && isVerify(a.Steps[0]))
				h.tries = append(h.tries, try{a, link, cutOff})
			}
		}
		if link.Status != store.InProgress || link.JobID == 0 {
			continue
		}
		// An attempt that is still going on is no crash, and has no result yet.
		j, err := s.Job(ctx, link.JobID)
		if err != nil {
			return nil, err
		}
		if j.State != store.Running || s.Died(j) {
			a := store.Attempt{Job: link.JobID, Retry: link.Retry, Workflow: link.Workflow, Started: link.Started, Ended: link.Started}
			if doubt := link.Doubt(); doubt != nil {
				a.Step = doubt.Step
			}
			h.tries = append(h.tries, try{a, link, true})
		}
	}
	if it.IsRow() && (len(h.tries) > 1 || len(h.tries) == 1 && (it.Retry > 0 || it.Resolution != "")) {
		h.trail, err = s.Trail(ctx, it)
	}
	return h, err
}

func isVerify(r framework.StepRun) bool { return strings.HasPrefix(r.Outcome, "verif") }

// doubted is the Once step that was running when a try was cut off, or "".
func (t try) doubted() string {
	if len(t.Steps) > 0 {
		return t.Steps[0].Name
	}
	return t.Step
}

// next is how a step is first mentioned from run k of try i on, or "". Run 0 is the crash, if any.
func (h *history) next(step string, i, k int) string {
	for ; i < len(h.tries); i, k = i+1, 0 {
		t := h.tries[i]
		if t.cutOff && k == 0 && t.doubted() == step {
			return "cut off"
		}
		for _, r := range t.Steps[min(max(k-1, 0), len(t.Steps)):] {
			if r.Name == step {
				return r.Outcome
			}
		}
	}
	return ""
}

// happened says whether a step is known to have been done before run k of try i.
func (h *history) happened(step string, i, k int) bool {
	switch h.next(step, i, k) {
	case "skipped", "verified":
		return true
	case "":
		return h.chain[len(h.chain)-1].Status != store.Deleted && checkpointOf(h.chain[len(h.chain)-1], step).Done
	}
	return false
}

func checkpointOf(it *store.Item, step string) framework.Checkpoint {
	if i := slices.IndexFunc(it.Checkpoints, func(c framework.Checkpoint) bool { return c.Step == step }); i >= 0 {
		return it.Checkpoints[i]
	}
	return framework.Checkpoint{}
}

// state is where a Once step stood when try n began: stepDone, stepInDoubt, stepSilent or "".
func (h *history) state(step string, n int) (state string) {
	if n == 0 && h.tries[0].Retry == 0 {
		return ""
	}
	// What the try itself saw is the best evidence, since a person may have settled the step.
	if t := h.tries[n]; !t.cutOff {
		switch i := slices.IndexFunc(t.Steps, func(r framework.StepRun) bool { return r.Name == step }); {
		case i < 0:
		case t.Steps[i].Outcome == "skipped":
			return stepDone
		case t.Steps[i].Outcome == "verified_not_done" && strings.Contains(t.Message, "went silent"):
			return stepSilent
		case isVerify(t.Steps[i]):
			return stepInDoubt
		default:
			return ""
		}
	}
	for i, t := range h.tries[:n] {
		if t.cutOff && t.doubted() == step {
			state = stepInDoubt
		} else if t.cutOff && h.happened(step, i, 1) {
			state = stepDone
		}
		for _, r := range t.Steps {
			if r.Name == step {
				state = map[string]string{"ok": stepDone, "skipped": stepDone, "verified": stepDone, "system": stepInDoubt, "verify_failed": stepInDoubt}[r.Outcome]
			}
		}
	}
	return state
}

// spent is how much of its allowance the item had used when try n began.
func (h *history) spent(n int) (spent int) {
	if link := h.tries[n].link; !link.IsRow() {
		return link.Spent
	}
	for i, t := range h.tries[:n] {
		after := h.tries[i+1]
		if (t.Then == framework.RetryNow || t.Then == framework.RetryLater) && after.Retry > t.Retry {
			spent++
		}
		if slices.ContainsFunc(h.trail, func(e store.Entry) bool {
			fresh := e.Detail == "--retry-failed" || e.Detail == corrected
			return fresh && t.Then == "" && !e.At.Before(t.Ended) && !e.At.After(after.Started)
		}) {
			spent = 0
		}
	}
	return spent
}

// corrected is the audit trail's word for a failed row whose data changed.
const corrected = "its row was corrected"

// data is what tries[from:to] saw. The store keeps only a row's newest.
func (h *history) data(from, to int) (table.Data, bool) {
	first := h.tries[from]
	for _, t := range h.tries[from:to] {
		if t.link != first.link && t.link.Data.Hash() != first.link.Data.Hash() {
			return nil, false
		}
	}
	for _, e := range h.trail {
		if (e.Detail == corrected || e.Action == string(store.RetryEdited)) && e.At.After(first.Started) {
			return nil, false
		}
	}
	if c := first.link.Checkpoints; len(c) > 0 && c[0].Data != nil && !c[0].Accepted {
		return table.Data(c[0].Data), true
	}
	return first.link.Data, true
}

// window returns the tries that belong to some jobs: theirs, and those that other robots made
// between or alongside them.
func (h *history) window(jobs []*store.Job) (from, to int) {
	ours := func(t try) bool { return slices.ContainsFunc(jobs, func(j *store.Job) bool { return j.ID == t.Job }) }
	if from = slices.IndexFunc(h.tries, ours); from < 0 {
		return 0, 0
	}
	last := jobs[len(jobs)-1]
	for i, t := range h.tries {
		if ours(t) || i == to && i > from && !t.link.IsRow() && t.Started.Before(cmp.Or(last.Ended, last.Heartbeat)) {
			to = i + 1
		}
	}
	return from, to
}

// output is what an attempt had set by its end.
func (t try) output() table.Data {
	if t.Status == framework.Successful {
		return t.link.Output
	}
	return t.Output
}

// describe is what must be the same in an attempt and its replay.
func describe(a store.Attempt) string {
	s := string(a.Status)
	if a.Step != "" || a.Code != "" {
		s += fmt.Sprintf(" %s at step %q", a.Code, a.Step)
	}
	s += map[framework.Sequel]string{framework.RetryNow: ", then a retry", framework.RetryLater: ", then a later retry", framework.Verify: ", then Verify"}[a.Then]
	var runs []string
	for _, r := range a.Steps {
		if r.Outcome == "ok" || r.Outcome == "skipped" || isVerify(r) {
			runs = append(runs, r.Name+" "+r.Outcome)
		}
	}
	return fmt.Sprintf("%s (retry %d; %s)", s, a.Retry, cmp.Or(strings.Join(runs, ", "), "no step finished"))
}
