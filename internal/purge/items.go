package purge

import (
	"slices"
	"time"

	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// isInUse says whether a batch is being worked, or has been since a time.
func isInUse(t *store.Tx, q *store.Queue, before time.Time) (bool, error) {
	if !q.IsBatch() {
		return false, nil
	}
	at := sqldb.Millis(before)
	jobs, err := t.JobsWhere(`queue_id = ? AND (state = 'Running' OR ended > ?)`, q.ID, at)
	return slices.ContainsFunc(jobs, func(j *store.Job) bool {
		return j.Ended.After(before) || j.Heartbeat.After(before) || !t.Store().Liveness(j).Stopped()
	}), err
}

// oldChains finds the retry chains that may go, and counts their items. among is a condition on items
// that takes the queue's ID. A chain stays whole if any of its items is open, has changed since before, is what
// an open item is held for, may get its work back from a row, or is a row of a sheet that is in use and
// would only be loaded again.
func oldChains(t *store.Tx, q *store.Queue, before time.Time, among string) (chains []int64, items int, err error) {
	inUse, err := isInUse(t, q, before)
	if err != nil {
		return nil, 0, err
	}
	settled := `TRUE`
	if !q.IsBatch() {
		if settled, err = t.OutsideOpenContinuations(q.ID); err != nil {
			return nil, 0, err
		}
	}
	err = t.Each(`SELECT CASE WHEN root_id = 0 THEN id ELSE root_id END, COUNT(*) FROM items i WHERE `+among+` GROUP BY 1
		HAVING MAX(CASE WHEN `+store.OpenItem+` OR updated > ? OR ? AND sheet_row > 0 OR NOT (`+settled+`)
			OR EXISTS (SELECT 1 FROM items WHERE related_id <> 0 AND related_id = i.id AND `+store.OpenItem+`)
		THEN 1 ELSE 0 END) = 0 ORDER BY 1`, []any{q.ID, sqldb.Millis(before), inUse}, func(r sqldb.Row) error {
		var root int64
		var n int
		err := r.Scan(&root, &n)
		chains = append(chains, root)
		items += n
		return err
	})
	return chains, items, err
}

// inChains is the condition that an item is of one of these retry chains.
func inChains(roots []int64) string {
	return `id IN (SELECT id FROM items WHERE id ` + sqldb.In(roots) +
		` UNION ALL SELECT id FROM items WHERE root_id <> 0 AND root_id ` + sqldb.In(roots) + `)`
}

// removeChains removes those of the chains that may still go, and counts their items.
func removeChains(t *store.Tx, q *store.Queue, before time.Time, chains []int64) (int, store.Removal, error) {
	var none store.Removal
	if err := lock(t, q, chains); err != nil {
		return 0, none, err
	}
	chains, _, err := oldChains(t, q, before, inChains(chains)+` AND queue_id + 0 = ?`)
	if err != nil {
		return 0, none, err
	}
	items, err := t.ItemsWhere(inChains(chains) + ` ORDER BY id`)
	if err != nil {
		return 0, none, err
	}
	for _, it := range items {
		if err := t.RememberPurged(it); err != nil {
			return 0, none, err
		}
	}
	screenshots, err := t.Forget(items)
	return len(items), screenshots, err
}

// lock keeps out whatever could change the chains: a job that loads the batch, an addition to the queue, a person.
func lock(t *store.Tx, q *store.Queue, chains []int64) (err error) {
	if !t.Postgres {
		return nil
	}
	if q.IsBatch() {
		err = t.LockBot(q.Bot)
	} else {
		err = t.Do(`SELECT id FROM queues WHERE id = ? FOR UPDATE`, q.ID)
	}
	if err != nil {
		return err
	}
	return t.Do(`SELECT id FROM items WHERE ` + inChains(chains) + ` ORDER BY id FOR UPDATE`)
}
