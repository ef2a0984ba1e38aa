package batch

import (
	"context"
	"maps"
	"slices"

	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// MarkIdle marks those of a bot's batches that have no job, no row that is due or open, and no results that an inbox
// has yet to write. If it fails, later runs only have more batches to look at.
func MarkIdle(ctx context.Context, db *store.Store, bot string) error {
	settled, err := store.Reading(ctx, db, func(t *store.Tx) (Settled, error) {
		active, err := t.ActiveBatches(bot)
		if err != nil {
			return nil, err
		}
		return SettledOf(t, active, false)
	})
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(settled)), 200) { // so that no robot waits long for the store
		if err := db.Write(ctx, func(t *store.Tx) error { return markIdleAmong(t, ids) }); err != nil {
			return err
		}
	}
	return nil
}

func markIdleAmong(t *store.Tx, ids []int64) error {
	// The lock comes first, so that a change to a row is either seen here or makes the batch active afterwards.
	queues, err := t.QueuesWhere(`id ` + sqldb.In(ids) + t.SkipLocked())
	if err != nil {
		return err
	}
	settled, err := SettledOf(t, ids, false)
	if err != nil {
		return err
	}
	for _, q := range queues {
		idle, err := isIdle(t, q, settled[q.ID])
		if err == nil && idle {
			err = t.MarkIdle(q)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isIdle takes the batch's version in Settled.
func isIdle(t *store.Tx, q *store.Queue, version string) (bool, error) {
	if version == "" {
		return false, nil
	}
	if q.Sheet.Arrival != nil {
		if owed, err := OwesResults(t, q, version); err != nil || owed {
			return false, err
		}
	}
	// A failed row with a token is one that a job has yet to clear.
	busy, err := t.Exists(`SELECT id FROM jobs WHERE queue_id = ? AND state = 'Running'
		UNION ALL SELECT id FROM items WHERE queue_id = ? AND status = 'Failed' AND token <> 0`, q.ID, q.ID)
	return !busy, err
}
