// Package outcome sums a job up: its counts, its state and its exit code.
package outcome

import (
	"context"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/states"
)

// Counts are items by their last outcome.
type Counts struct {
	Success   int `json:"success"`
	Business  int `json:"business"`
	System    int `json:"system"`
	InDoubt   int `json:"in_doubt"`
	Postponed int `json:"postponed"`
	Pending   int `json:"pending"`
}

func (c *Counts) add(status framework.Status, n int) {
	switch status {
	case framework.Successful:
		c.Success += n
	case framework.BusinessException:
		c.Business += n
	case framework.SystemException:
		c.System += n
	case framework.InDoubt:
		c.InDoubt += n
	case framework.Postponed:
		c.Postponed += n
	default:
		c.Pending += n
	}
}

// Total adds the counts up.
func (c Counts) Total() int {
	return c.Success + c.Business + c.System + c.InDoubt + c.Postponed + c.Pending
}

// Tally is where a job left its work.
type Tally struct {
	// Counts cover the whole of a batch, and otherwise what the job did.
	Counts Counts
	Batch  bool
	// NeedPerson counts the items that need one. Attention holds some of them, if the store has them.
	NeedPerson int
	Attention  []*store.Item
	// Outputs are the names of a batch's outputs.
	Outputs []string
}

// Counter follows a job's events. The zero value is ready.
type Counter struct {
	// Attempts counts all that were reported, and Retried those that another follows.
	Attempts, Retried int
	final             Counts
	open              map[string]framework.Status // items that may come again, by key
}

// Listen is for states.Job.Listen.
func (c *Counter) Listen(event states.Event) {
	e, ok := event.(states.Finished)
	if !ok || e.Err != nil {
		return
	}
	if e.Item.Unverified == nil {
		c.Attempts++
	}
	if c.open == nil {
		c.open = map[string]framework.Status{}
	}
	key := e.Item.Key + "\n" + e.Item.Reference
	switch r := e.Result; {
	case r.Then == framework.RetryNow, r.Then == framework.RetryLater:
		c.Retried++
		c.open[key] = store.Pending
	case r.Then == framework.Verify, r.Status == framework.Postponed:
		c.open[key] = r.Status
	default:
		delete(c.open, key)
		c.final.add(r.Status, 1)
	}
}

// Final counts the items that the job finished.
func (c *Counter) Final() Counts { return c.final }

// Tally reads the truth from the job's desk, or with a nil desk from the events alone.
func (c *Counter) Tally(ctx context.Context, s *store.Store, desk *store.Desk) (Tally, error) {
	t := Tally{Counts: c.final}
	for _, status := range c.open {
		t.Counts.add(status, 1)
	}
	t.NeedPerson = t.Counts.System + t.Counts.InDoubt
	if desk == nil {
		return t, nil
	}
	if desk.Queue().IsBatch() {
		whole, err := OfBatch(ctx, s, desk.Queue().ID)
		if err != nil {
			return t, err
		}
		return whole, nil
	}
	attention, err := s.Attention(ctx, desk.JobID())
	if err != nil {
		return t, err
	}
	t.Attention, t.NeedPerson = attention, len(attention)
	for _, it := range attention {
		if it.JobID != desk.JobID() || it.Code == "UNREADABLE" {
			t.Counts.add(it.Verdict().Status, 1)
		}
	}
	byStatus, err := s.Counts(ctx, desk.Queue().ID)
	t.Counts.Pending = max(0, byStatus[store.New]-t.Counts.Postponed)
	return t, err
}

// OfBatch tallies a batch.
func OfBatch(ctx context.Context, s *store.Store, id int64) (Tally, error) {
	rows, err := s.Tally(ctx, id)
	t := Tally{Batch: true, NeedPerson: rows.NeedPerson, Attention: rows.Attention, Outputs: rows.Outputs}
	for status, n := range rows.Counts {
		t.Counts.add(status, n)
	}
	return t, err
}

// The states in which a job ends.
const (
	Successful = "Successful"
	Stopped    = "Stopped"
	Faulted    = "Faulted"
)

// Outcome is how a job ended.
type Outcome struct {
	State  string
	Reason states.Reason
	Exit   int
}

// Of decides the state and the exit code. Where several codes apply, the first of 2, 1, 5, 3, 4 wins.
func Of(reason states.Reason, settings config.Framework, t Tally) Outcome {
	switch reason {
	case states.Refused:
		return Outcome{Faulted, reason, 2}
	case states.SourceError, states.StepHung:
		return Outcome{Faulted, reason, 1}
	case states.InitFailed, states.ConsecutiveExceptions:
		if settings.ShouldMarkJobAsFaulted {
			return Outcome{Faulted, reason, 1}
		}
		return Outcome{Stopped, reason, 5}
	}
	if reason == states.Stopped && t.Batch && t.Counts.Pending == 0 && t.Counts.Total() > 0 {
		reason = states.NoMoreData // the request came during the last row
	}
	o := Outcome{Successful, reason, 0}
	if reason == states.Stopped {
		o.State, o.Exit = Stopped, 4
	}
	if t.NeedPerson > 0 {
		o.Exit = 3
	} else if t.Batch && (t.Counts.Postponed > 0 || t.Counts.Pending > 0 && reason == states.NoMoreData) {
		o.State, o.Exit = Stopped, 4
	}
	return o
}
