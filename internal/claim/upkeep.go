package claim

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/reframe/reframe/internal/store"
)

// How often a busy robot does each part of the upkeep. An idle one does the first two whenever it
// asks for work.
const (
	wakeEvery    = 100 * time.Millisecond
	sweepEvery   = time.Second
	abandonEvery = 15 * time.Second // this one reads every New item
)

// Upkeep remembers when each part was last done, for each queue of one store.
type Upkeep struct{ byQueue sync.Map }

type upkeepTimes struct {
	mu                     sync.Mutex
	woke, swept, abandoned time.Time
}

// upkeep wakes the items that have come due, and applies a queue's limits, so that they hold with
// no server running.
func (s *Source) upkeep(ctx context.Context, idle bool) error {
	now := s.store.Now()
	due := func(last *time.Time, every time.Duration, force bool) bool {
		if force || now.Sub(*last).Abs() >= every {
			*last = now
			return true
		}
		return false
	}
	stored, _ := cmp.Or(s.Upkeep, &s.ownUpkeep).byQueue.LoadOrStore(s.queue.ID, &upkeepTimes{})
	last := stored.(*upkeepTimes)
	last.mu.Lock()
	wake, sweepDue, abandon := due(&last.woke, wakeEvery, idle), due(&last.swept, sweepEvery, idle),
		due(&last.abandoned, abandonEvery, false)
	last.mu.Unlock()
	if s.batch == nil && (sweepDue || abandon) {
		limits := sweep{db: s.store, queueID: s.queue.ID, ownJob: s.job.ID, alsoNew: abandon, server: s.remote, wait: idle}
		if err := limits.run(ctx); err != nil {
			return err
		}
	}
	if !wake {
		return nil
	}
	first, err := s.nextDue(ctx)
	if err != nil || first.IsZero() || first.After(now) {
		return err
	}
	return s.store.Write(ctx, func(t *store.Tx) error {
		return t.Do(`UPDATE items SET turn = place, postponed = FALSE WHERE id IN (SELECT id FROM items WHERE queue_id = ? AND status = 'New'
			AND turn >= ? AND turn <= ?`+t.SkipLocked()+`)`, s.queue.ID, store.NotDueTurn,
			store.NotDueTurn+max(now.UnixMilli(), t.Now.UnixMilli()))
	})
}
