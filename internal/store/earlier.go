package store

import (
	"context"
	"errors"

	"github.com/reframe/reframe/framework"
)

// Earlier is what past jobs left on an item.
type Earlier struct {
	Retry, Spent int
	Workflow     string
	Checkpoints  []framework.Checkpoint
}

// SetEarlier gives a new item a past, so that a scenario can begin in the middle of its life. Only a
// store in memory takes it.
func (s *Store) SetEarlier(ctx context.Context, id int64, e Earlier) error {
	if s.LockDir != "" {
		return errors.New("only a store in memory can be given a past")
	}
	return s.Write(ctx, func(t *Tx) error {
		return t.amend(id, func(it *Item) error {
			it.Retry, it.Spent, it.Workflow, it.Checkpoints = e.Retry, e.Spent, e.Workflow, e.Checkpoints
			return nil
		})
	})
}

// Died says whether a job ended without recording how, even if no one has noticed yet.
func (s *Store) Died(j *Job) bool {
	if j.State != Running {
		return j.Reason == "died"
	}
	l := s.probe(j)
	return l == dead || l == unseen && s.Now().Sub(j.Heartbeat) > j.Patience
}
