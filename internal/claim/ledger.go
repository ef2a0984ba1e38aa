package claim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
)

// Policy is how this job treats the keys that the ledger has.
func (s *Source) Policy() ledger.Policy {
	return ledger.Policy{
		Bot: s.job.Bot, OncePer: s.job.OncePer, Queue: s.queue, CarriesOn: s.batch != nil && s.batch.CarriesOn(), Consent: s.Consent,
	}
}

// surveyQueue refuses a job if the ledger would not recognise the next items of its queue.
func (s *Source) surveyQueue(t *store.Tx, bot store.Bot) error {
	const surveyed = 2000
	survey := ledger.Survey{Policy: s.Policy()}
	needed, err := survey.Needed(t)
	if err != nil || !needed || !bot.HasOnce() && s.job.OncePer != ledger.PerKey {
		return err
	}
	next, err := t.ItemsWhere(`queue_id = ? AND status = 'New' ORDER BY turn, id LIMIT ?`, s.queue.ID, surveyed)
	for chunk := range slices.Chunk(next, 400) {
		if err == nil {
			_, err = survey.Add(t, chunk)
		}
	}
	warning, refused := survey.CheckColumns()
	if warning != "" {
		s.tell(&ledger.Notice{Text: warning, Warning: true})
	}
	return cmp.Or(err, refused, survey.CheckName(bot))
}

// usesLedger is false for a job that has nothing to ask it. A client with no job declares no steps.
func (s *Source) usesLedger() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.job.OncePer == ledger.PerKey || s.job.HasOnce || s.job.ID == 0
}

func (s *Source) tell(notice *ledger.Notice) {
	if notice != nil && s.Notify != nil {
		s.Notify(*notice)
	}
}

// lockHeld locks an item that this robot must still hold.
func lockHeld(t *store.Tx, handle Handle) (*item.Item, error) {
	it, err := t.LockItem(handle.ID)
	if errors.Is(err, refusal.ErrNotFound) || err == nil && (it.Token != handle.Token || it.Status != item.InProgress) {
		return nil, framework.ErrLost
	}
	return it, err
}

// askLedger asks the ledger about an item that has just been claimed. It returns the item to be worked,
// or nil if the ledger has ended it or put it back. unrecorded is framework.Item's Unrecorded.
func (s *Source) askLedger(ctx context.Context, it *item.Item) (_ *item.Item, unrecorded bool, err error) {
	policy := s.Policy()
	// Under OncePer=key every item is entered. Otherwise one that the ledger has nothing on needs no write.
	mustWrite := policy.OncePer == ledger.PerKey
	var behindSince time.Time
	err = s.store.Read(ctx, func(t *store.Tx) (err error) {
		behindSince, err = ledger.BehindSince(t)
		unrecorded = it.Unchecked || it.Cleared.Before(behindSince)
		if err != nil || mustWrite || unrecorded {
			return err
		}
		histories, err := policy.LookUp(t, it)
		mustWrite = len(histories) > 0 && len(histories[0].Earlier) > 0
		return err
	})
	if err == nil && !it.HasKey() && !it.IsRow() && policy.OncePer == ledger.PerKey && it.Retry == 0 {
		s.tell(&ledger.Notice{Item: it.ID, Warning: true, Text: fmt.Sprintf("Item %d has no reference, so OncePer cannot tell whether it was done before.", it.ID)})
	}
	if err != nil || !it.HasKey() || !mustWrite && !unrecorded {
		return it, unrecorded, err
	}
	var notice *ledger.Notice
	work, err := store.Writing(ctx, s.store, func(t *store.Tx) (current *item.Item, err error) {
		c, err := policy.Consult(t, it, func() (_ *item.Item, err error) {
			current, err = lockHeld(t, Handle{it.ID, it.Token})
			return current, err
		})
		if err != nil {
			return nil, err
		}
		if notice, err = c.Apply(s.job.ID); err != nil || c.Verdict != ledger.Work {
			return nil, err
		}
		if c.Repeats != nil && !it.IsRow() { // a batch warns of all its rows when it is loaded
			notice = &ledger.Notice{Item: it.ID, Reference: it.Reference, Warning: true, Text: ledger.RepeatWarning(1, []string{it.Reference}, c.Repeats)}
		}
		return current, c.Enter()
	})
	if errors.Is(err, framework.ErrLost) {
		return nil, false, nil
	}
	if err == nil {
		s.tell(notice)
	}
	// The item may have taken over another's need of a check, or a person's word that the step has not happened.
	return work, work != nil && (work.Unchecked || work.Cleared.Before(behindSince)), err
}

// startOnce records the start of a Once step, if the ledger allows it in the same commit. If it does
// not, another robot has reached the key since this item was handed out. The item is then put back, so
// that it is judged again, and the robot has lost it.
func (s *Source) startOnce(ctx context.Context, held *framework.Item) error {
	handle, _ := held.Handle.(Handle)
	var allowed bool
	var note func()
	err := s.store.Write(ctx, func(t *store.Tx) error {
		found, err := t.ItemsWhere(`id = ?`, handle.ID)
		if err != nil || len(found) == 0 || handle.Token == 0 {
			return cmp.Or(err, framework.ErrLost)
		}
		it := found[0]
		lock := func() (_ *item.Item, err error) {
			if it, err = lockHeld(t, handle); err == nil {
				it.Checkpoints = slices.DeleteFunc(slices.Clone(held.Checkpoints), func(c framework.Checkpoint) bool { return !c.Done })
			}
			return it, err
		}
		save := func() error { return t.Save(it) }
		allowed = true
		if it.HasKey() {
			c, err := s.Policy().Consult(t, it, lock)
			if err != nil {
				return err
			}
			allowed = c.MayStart()
			if !allowed {
				it.Release(time.Time{})
				return save()
			}
			key := it.Key // the robot has it already
			if _, err := c.Apply(s.job.ID); err != nil {
				return err
			}
			it.Key, save = key, c.Enter
		} else if _, err := lock(); err != nil {
			return err
		}
		it.Checkpoints, it.OnceJob = held.Checkpoints, it.JobID
		if err := save(); err != nil {
			return err
		}
		note, err = ledger.CountStart(t, s.job.ID)
		return err
	})
	if errors.Is(err, framework.ErrLost) || err == nil && !allowed {
		return framework.ErrLost
	}
	if err == nil {
		note()
	}
	return err
}
