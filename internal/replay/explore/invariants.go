package explore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/store"
)

// checkInvariants checks what must hold of any bot, whatever faults it meets.
func checkInvariants(p *replay.Result) error {
	for i, j := range p.Jobs {
		if !j.Crashed && (j.EndCount != 1 || j.LeftOpen) {
			return fmt.Errorf("in run %d End did not run once and close the applications", i+1)
		}
	}
	for _, s := range p.Items {
		if err := cmp.Or(checkNotRepeated(p, s), checkNotLost(p, s), checkAttempts(p, s)); err != nil {
			return fmt.Errorf("item %s %w", s.Name, err)
		}
	}
	return nil
}

func checkNotRepeated(p *replay.Result, s *replay.Item) error {
	for _, step := range p.Steps {
		allowed := 1
		for _, r := range p.Runs {
			allowed += len(slices.DeleteFunc(slices.Clone(r.Person), func(a format.Action) bool { return a.Item != s.Name || a.Do != "retry_from_start" }))
		}
		if step.Once && s.Ran[step.Name] > allowed {
			return fmt.Errorf("had the effect of the Once step %q %d times", step.Name, s.Ran[step.Name])
		}
	}
	return nil
}

func checkNotLost(p *replay.Result, s *replay.Item) error {
	if len(s.Chain) == 0 {
		return errors.New("is no longer in the store")
	}
	it := s.Last()
	switch v := it.Verdict(); {
	case it.Status == store.Deleted, it.Resolution != "", v.Status == framework.Postponed:
		return nil
	case it.Status == store.New, it.Status == store.InProgress, it.Status == store.Retried:
		return fmt.Errorf("was lost: it is still %s after %d runs", it.Status, len(p.Runs))
	case it.Status != store.Successful && it.Fallout() != store.Waiting:
		return fmt.Errorf("was lost: it ended as %s, and waits for no one", v.Status)
	}
	for _, step := range p.Steps {
		stored := slices.ContainsFunc(it.Checkpoints, func(c framework.Checkpoint) bool { return c.Step == step.Name })
		switch {
		case it.Status == store.Successful && step.Workflow == it.Workflow && s.Ran[step.Name] == 0 && !s.Unsure[step.Name]:
			return fmt.Errorf("is called successful, and the step %q never had its effect", step.Name)
		case step.Once && s.Ran[step.Name] > 0 && !stored:
			return fmt.Errorf("had the effect of the Once step %q, and the store says that it did not", step.Name)
		}
	}
	return nil
}

// checkAttempts allows the largest allowance, the three free resumes of a row with a Once step, and
// whatever was postponed or asked for.
func checkAttempts(p *replay.Result, s *replay.Item) error {
	allowed := 1 + p.MaxRetries
	if p.File.Queue == nil && slices.ContainsFunc(p.Steps, func(s store.StepInfo) bool { return s.Once }) {
		allowed += min(3, len(p.Runs)-1)
	}
	for _, r := range p.Runs {
		if allowed += len(r.Person); r.RetryFailed {
			allowed += 1 + p.MaxRetries
		}
	}
	var outcomes []string
	for _, link := range s.Chain {
		for _, a := range link.Attempts {
			if outcomes = append(outcomes, string(a.Status)); a.Status == framework.Postponed {
				allowed++
			}
		}
	}
	if s.Attempts > allowed {
		return fmt.Errorf("had %d attempts where %d are allowed: %s", s.Attempts, allowed, strings.Join(outcomes, ", "))
	}
	return nil
}
