package store

import (
	"cmp"
	"slices"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
)

// A batch is marked idle once nothing is left to do for it, so that an inbox's runs and the watchers need not look at
// years of them. Any other is active, and one with a row that is New or in progress always is.
//
// A change to a batch's Sheet or to one of its rows makes it active in the same commit: SaveSheet, Save and Insert see
// to that. Any other statement that adds a row or changes a finished one needs SaveSheet or ActivateAll beside it.

// BatchName is what an inbox's run must know of every batch, and is quick to read for years of them.
type BatchName struct {
	ID         int64
	Name       string
	Generation int
	Idle       bool
	// Inbox and Dated are those of an idle batch's Arrival, and zero if it has none.
	Inbox string
	Dated int64
}

// BatchNames lists all of a bot's batches, in no order.
func (t *Tx) BatchNames(bot string) ([]BatchName, error) {
	return sqldb.All(t, func(r sqldb.Row) (b BatchName, err error) {
		err = r.Scan(&b.ID, &b.Name, &b.Generation, &b.Idle, &b.Inbox, &b.Dated)
		return b, err
	}, `SELECT id, name, generation, idle, inbox, dated FROM queues WHERE bot = ?`, bot)
}

// ActiveBatches lists the IDs of a bot's batches that are not idle.
func (t *Tx) ActiveBatches(bot string) ([]int64, error) {
	return sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM queues WHERE bot = ? AND idle = FALSE`, bot)
}

// MarkIdle marks a batch. The caller has locked it, and only then found that nothing is left to do.
func (t *Tx) MarkIdle(q *Queue) error {
	t.active = nil
	a := cmp.Or(q.Sheet.Arrival, &Arrival{})
	return t.Do(`UPDATE queues SET idle = TRUE, inbox = ?, dated = ? WHERE id = ?`, a.Inbox, a.Dated, q.ID)
}

// ActivateAll makes every batch active.
func (t *Tx) ActivateAll() error { return t.Do(`UPDATE queues SET idle = FALSE WHERE bot <> ''`) }

// activateBatchOf writes even to a batch that is active, since the lock keeps MarkIdle from missing this commit.
func (t *Tx) activateBatchOf(it *item.Item) error {
	if !it.IsRow() || slices.Contains(t.active, it.QueueID) {
		return nil
	}
	t.noteActive(it.QueueID)
	return t.Do(`UPDATE queues SET idle = FALSE WHERE id = ?`, it.QueueID)
}

// noteActive spares activateBatchOf its write for a batch that cannot become idle before this commit.
func (t *Tx) noteActive(id int64) {
	if !slices.Contains(t.active, id) {
		t.active = append(t.active, id)
	}
}
