package claim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// Sweep applies every queue's time limits, and notes the jobs that have died.
func Sweep(ctx context.Context, db *store.Store) error {
	queues, err := db.Queues(ctx)
	for _, q := range queues {
		err = errors.Join(err, sweepQueue(ctx, db, q.ID, 0, true))
	}
	return errors.Join(err, db.Write(ctx, func(t *store.Tx) error {
		jobs, err := t.JobsWhere(`state = 'Running'`)
		for _, j := range jobs {
			if l := db.Liveness(j); err == nil && l.Over {
				err = t.MarkDead(j, l)
			}
		}
		return err
	}))
}

// expired is an item whose time is up.
type expired struct {
	id, version int64
	job         *store.Job // that has died, or nil for an abandonment
	liveness    store.Liveness
}

// sweepQueue fails the items of dead jobs, and abandons those past a limit. It writes only if it finds any.
func sweepQueue(ctx context.Context, db *store.Store, queueID, ownJob int64, alsoNew bool) error {
	for {
		found, err := store.Reading(ctx, db, func(t *store.Tx) ([]expired, error) { return findExpired(db, t, queueID, ownJob, alsoNew) })
		if err != nil || len(found) == 0 {
			return err
		}
		ended, err := store.Writing(ctx, db, func(t *store.Tx) (ended int, err error) {
			// Only now is the time the database's.
			found, err := findExpired(db, t, queueID, ownJob, alsoNew)
			for _, l := range found {
				var items []*item.Item
				if err == nil {
					items, err = t.ItemsWhere(`id = ? AND version = ?`+t.SkipLocked(), l.id, l.version)
				}
				if err == nil && len(items) > 0 {
					err = expire(t, items[0], l)
					ended++
				}
			}
			return ended, err
		})
		if err != nil || ended < maxExpired {
			return err
		}
	}
}

// maxExpired bounds the New items that one commit abandons.
const maxExpired = 500

func findExpired(db *store.Store, t *store.Tx, queueID, ownJob int64, alsoNew bool) ([]expired, error) {
	q, err := t.QueueByID(queueID, "")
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
	var found []expired
	jobs := map[int64]expired{0: {}, ownJob: {}}
	for _, h := range items {
		l, known := jobs[h.job]
		if !known {
			j, err := t.Job(h.job)
			if err != nil {
				return nil, err
			}
			l.liveness = db.Liveness(j)
			if q.FailDead && l.liveness.Over {
				l.job = j
			}
			jobs[h.job] = l
		}
		l.id, l.version = h.id, h.version
		if l.job != nil || q.AbandonInProgress > 0 && h.started <= minutesAgo(t, q.AbandonInProgress) {
			found = append(found, l)
		}
	}
	if !alsoNew || q.AbandonNew == 0 {
		return found, nil
	}
	// A postponed item's time in New counts from the end of its postponement.
	old, err := sqldb.All(t, func(r sqldb.Row) (l expired, err error) {
		err = r.Scan(&l.id, &l.version)
		return l, err
	}, `SELECT id, version FROM items WHERE queue_id = ? AND status = 'New' AND created <= ? AND not_before <= ? LIMIT ?`,
		queueID, minutesAgo(t, q.AbandonNew), minutesAgo(t, q.AbandonNew), maxExpired)
	return append(found, old...), err
}

func minutesAgo(t *store.Tx, n int) int64 {
	return sqldb.Millis(t.Now.Add(-time.Duration(n) * time.Minute))
}

func expire(t *store.Tx, it *item.Item, l expired) error {
	r := &framework.Result{Status: framework.SystemException, Code: item.CodeAbandoned, Message: fmt.Sprintf("it was %s for longer than the queue allows", it.Status)}
	as := item.Abandoned
	if l.job != nil {
		if err := t.MarkDead(l.job, l.liveness); err != nil {
			return err
		}
		r, as = store.Interrupt(it, l.job, l.liveness), item.Failed
	}
	if err := decide(t, it, r, as); err != nil {
		return err
	}
	a := item.AttemptOf(r)
	a.Job, a.Retry, a.Workflow = it.JobID, it.Retry, it.Workflow
	return t.Finish(it, r, a, as)
}
