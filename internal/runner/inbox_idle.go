package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/reframe/reframe/internal/inbox"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// Of an idle batch a run knows only the name and the date, until something calls for more.

// listBatches fills idle and byName, and returns the batches that the run must look at, from the oldest.
// taken are the files in working.
func (r *inboxRun) listBatches(ctx context.Context, taken []*inbox.File) ([]*store.Queue, error) {
	names, err := store.Reading(ctx, r.db, func(t *store.Tx) ([]store.BatchName, error) {
		return t.BatchNames(r.Bot.Name)
	})
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for _, f := range taken {
		needed[store.NameKey(f.Name)] = true
	}
	for _, b := range names {
		r.folder.Reserve(b.Name)
		isRestart, mayHaveMoved := b.Generation > 1, b.Inbox != "" && b.Inbox != r.folder.Folder
		if !b.Idle || isRestart || mayHaveMoved {
			needed[store.NameKey(b.Name)] = true
		}
	}
	var ids []int64
	for _, b := range names {
		if r.RetryFailed || needed[store.NameKey(b.Name)] {
			ids = append(ids, b.ID)
		} else if b.Inbox != "" {
			r.idle = append(r.idle, b)
		}
	}
	queues, err := r.readBatches(ctx, ids)
	r.byName = map[string]*store.Queue{}
	for _, q := range queues {
		r.byName[store.NameKey(q.Name)] = q
	}
	return queues, err
}

// readIdle moves the batches that pick chooses from idle to batches.
func (r *inboxRun) readIdle(ctx context.Context, pick func(store.BatchName) bool) error {
	var ids []int64
	for _, b := range r.idle {
		if pick(b) {
			ids = append(ids, b.ID)
		}
	}
	queues, err := r.readBatches(ctx, ids)
	if err != nil || len(ids) == 0 {
		return err
	}
	r.idle = slices.DeleteFunc(r.idle, pick)
	for _, q := range queues {
		if q.Sheet.Arrival != nil {
			r.proven = r.proven || q.Sheet.Arrival.Reading == r.reading()
			r.batches = append(r.batches, &inboxBatch{queue: q})
		}
	}
	slices.SortFunc(r.batches, func(a, b *inboxBatch) int { return cmp.Compare(a.queue.ID, b.queue.ID) })
	return nil
}

// readAllIdle makes batches complete.
func (r *inboxRun) readAllIdle(ctx context.Context) error {
	return r.readIdle(ctx, func(store.BatchName) bool { return true })
}

// readIdleAmong is readIdle for the batches with these IDs.
func (r *inboxRun) readIdleAmong(ctx context.Context, ids []int64) error {
	ids = slices.Sorted(slices.Values(ids))
	return r.readIdle(ctx, func(b store.BatchName) bool {
		_, found := slices.BinarySearch(ids, b.ID)
		return found
	})
}

func (r *inboxRun) readBatches(ctx context.Context, ids []int64) ([]*store.Queue, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return store.Reading(ctx, r.db, func(t *store.Tx) ([]*store.Queue, error) {
		return t.QueuesWhere(`id ` + sqldb.In(ids) + ` ORDER BY id`)
	})
}

// readReopened reads the idle batches whose rows have changed during the run.
func (r *inboxRun) readReopened(ctx context.Context) error {
	active, err := store.Reading(ctx, r.db, func(t *store.Tx) ([]int64, error) { return t.ActiveBatches(r.Bot.Name) })
	if err != nil {
		return err
	}
	return r.readIdleAmong(ctx, active)
}
