package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/sqldb"
)

// How often a busy robot does each chore. An idle one does the first two whenever it asks for work.
const (
	wakeEvery    = 100 * time.Millisecond
	sweepEvery   = time.Second
	abandonEvery = 15 * time.Second // this one reads every New item
)

// chores is when this process last did each for a queue.
type chores struct{ woke, swept, abandoned time.Time }

// doChores applies time to a queue, so that its limits hold with no server running.
func (d *Desk) doChores(ctx context.Context, idle bool) error {
	s, id, now := d.store, d.queue.ID, d.store.Now()
	due := func(last *time.Time, every time.Duration, force bool) bool {
		if force || now.Sub(*last).Abs() >= every {
			*last = now
			return true
		}
		return false
	}
	s.mu.Lock()
	if s.chores[id] == nil {
		if s.chores == nil {
			s.chores = map[int64]*chores{}
		}
		s.chores[id] = &chores{}
	}
	c := s.chores[id]
	wake, sweep, abandon := due(&c.woke, wakeEvery, idle), due(&c.swept, sweepEvery, idle), due(&c.abandoned, abandonEvery, false)
	s.mu.Unlock()

	if d.batch == nil && (sweep || abandon) {
		if err := s.sweep(ctx, id, d.job.ID, abandon); err != nil {
			return err
		}
	}
	if !wake {
		return nil
	}
	first, err := Reading(ctx, s, func(t *Tx) (time.Time, error) { return t.nextDue(id, `TRUE`) })
	if err != nil || first.IsZero() || first.After(now) {
		return err
	}
	return s.Write(ctx, func(t *Tx) error {
		return t.Do(`UPDATE items SET turn = place, postponed = FALSE WHERE id IN (SELECT id FROM items WHERE queue_id = ? AND status = 'New'
			AND turn >= ? AND turn <= ?`+t.SkipLocked()+`)`, id, asleep, asleep+max(sqldb.Millis(now), sqldb.Millis(t.Now)))
	})
}

// Sweep applies every queue's time limits, and notes the jobs that have died.
func (s *Store) Sweep(ctx context.Context) error {
	queues, err := s.Queues(ctx)
	for _, q := range queues {
		err = errors.Join(err, s.sweep(ctx, q.ID, 0, true))
	}
	return errors.Join(err, s.Write(ctx, func(t *Tx) error {
		jobs, err := sqldb.All(t, scanJob, selectJobs+`WHERE state = 'Running'`)
		for _, j := range jobs {
			if l := s.probe(j); err == nil && t.over(j, l) {
				err = t.bury(j, l)
			}
		}
		return err
	}))
}

// A lapse is an item whose time is up.
type lapse struct {
	id, version int64
	job         *Job // that has died, or nil for an abandonment
	life        life
}

// sweep fails the items of dead jobs, and abandons those past a limit. It writes only if it finds any.
func (s *Store) sweep(ctx context.Context, queueID, ownJob int64, alsoNew bool) error {
	for {
		found, err := Reading(ctx, s, func(t *Tx) ([]lapse, error) { return t.lapses(queueID, ownJob, alsoNew) })
		if err != nil || len(found) == 0 {
			return err
		}
		ended, err := Writing(ctx, s, func(t *Tx) (ended int, err error) {
			// Only now is the time the database's.
			found, err := t.lapses(queueID, ownJob, alsoNew)
			for _, l := range found {
				var items []*Item
				if err == nil {
					items, err = sqldb.All(t, scanItem, selectItems+`WHERE id = ? AND version = ?`+t.SkipLocked(), l.id, l.version)
				}
				if err == nil && len(items) > 0 {
					err = t.lapse(items[0], l)
					ended++
				}
			}
			return ended, err
		})
		if err != nil || ended < maxLapses {
			return err
		}
	}
}

// maxLapses bounds the New items that one commit abandons.
const maxLapses = 500

func (t *Tx) lapses(queueID, ownJob int64, alsoNew bool) ([]lapse, error) {
	q, err := t.queueByID(queueID, "")
	if err != nil {
		return nil, err
	}
	type held struct{ id, version, job, started int64 }
	items, err := sqldb.All(t, func(r sqldb.Row) (h held, err error) {
		err = r.Scan(&h.id, &h.version, &h.job, &h.started)
		return h, err
	},
		`SELECT id, version, job_id, started FROM items WHERE queue_id = ? AND status = 'InProgress'`, queueID)
	if err != nil {
		return nil, err
	}
	var found []lapse
	jobs := map[int64]lapse{0: {}, ownJob: {}}
	for _, h := range items {
		l, known := jobs[h.job]
		if !known {
			j, err := t.job(h.job)
			if err != nil {
				return nil, err
			}
			if l.life = t.store.probe(j); q.FailDead && t.over(j, l.life) {
				l.job = j
			}
			jobs[h.job] = l
		}
		l.id, l.version = h.id, h.version
		if l.job != nil || q.AbandonInProgress > 0 && h.started <= t.minutesAgo(q.AbandonInProgress) {
			found = append(found, l)
		}
	}
	if !alsoNew || q.AbandonNew == 0 {
		return found, nil
	}
	// A postponed item's time in New counts from the end of its postponement.
	old, err := sqldb.All(t, func(r sqldb.Row) (l lapse, err error) {
		err = r.Scan(&l.id, &l.version)
		return l, err
	}, `SELECT id, version FROM items WHERE queue_id = ? AND status = 'New' AND created <= ? AND not_before <= ? LIMIT ?`,
		queueID, t.minutesAgo(q.AbandonNew), t.minutesAgo(q.AbandonNew), maxLapses)
	return append(found, old...), err
}

func (t *Tx) minutesAgo(n int) int64 { return sqldb.Millis(t.Now.Add(-time.Duration(n) * time.Minute)) }

func (t *Tx) lapse(it *Item, l lapse) error {
	r := &framework.Result{Status: framework.SystemException, Code: CodeAbandoned, Message: fmt.Sprintf("it was %s for longer than the queue allows", it.Status)}
	as := Abandoned
	if l.job != nil {
		if err := t.bury(l.job, l.life); err != nil {
			return err
		}
		r, as = interruption(it, l.job, l.life), Failed
	}
	if err := t.decide(it, r, as); err != nil {
		return err
	}
	a := AttemptOf(r)
	a.Job, a.Retry, a.Workflow = it.JobID, it.Retry, it.Workflow
	return t.Finish(it, r, a, as)
}

// interruption is the result of an attempt whose job died. Only a known death ends its Once step.
func interruption(it *Item, j *Job, l life) *framework.Result {
	r := &framework.Result{
		Status: framework.SystemException, Code: CodeInterrupted, Output: framework.Data(it.Output),
		Message: fmt.Sprintf("the attempt was cut off: job %d on %s ended without reporting it", j.ID, j.Host),
	}
	if l != dead && (j.State == Running || j.Reason == "died") {
		r.Message = fmt.Sprintf("the attempt was cut off: job %d on %s went silent", j.ID, j.Host)
	}
	if doubt := it.Doubt(); doubt != nil {
		r.Step = doubt.Step
		doubt.Ended = doubt.Ended || l == dead && it.OnceJob == j.ID
	}
	return r
}
