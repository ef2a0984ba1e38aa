package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
)

// Entry is one line of the audit trail.
type Entry struct {
	// ItemID is 0 for an action on a queue, and QueueID too for one on the whole store.
	QueueID int64     `json:"queue_id,omitempty"`
	ItemID  int64     `json:"item_id,omitempty"`
	At      time.Time `json:"at"`
	Who     string    `json:"who"`
	Action  string    `json:"action"`
	Detail  string    `json:"detail,omitempty"`
}

// Audit adds a line to the audit trail. Either ID may be 0.
func (t *Tx) Audit(queueID, itemID int64, who, action, detail string) error {
	return t.Do(`INSERT INTO audit (queue_id, item_id, at, who, action, detail) VALUES (`+sqldb.Marks(6)+`)`, queueID,
		itemID, sqldb.Millis(t.Now), who, action, sqldb.Cut(detail, item.MaxText))
}

const selectAudit = `SELECT queue_id, item_id, at, who, action, detail FROM audit `

func scanEntry(r sqldb.Row) (e Entry, err error) {
	err = r.Scan(&e.QueueID, &e.ItemID, sqldb.Time(&e.At), &e.Who, &e.Action, &e.Detail)
	return e, err
}

// Trail lists who did what to an item's retry chain, from the oldest.
func (s *Store) Trail(ctx context.Context, it *item.Item) ([]Entry, error) {
	return Reading(ctx, s, func(t *Tx) ([]Entry, error) {
		return sqldb.All(t, scanEntry, selectAudit+`WHERE item_id IN (`+chainIDs+`) ORDER BY id`, it.Root(), it.Root())
	})
}

// Audit lists the newest entries of the whole store.
func (s *Store) Audit(ctx context.Context, limit int) ([]Entry, error) {
	return Reading(ctx, s, func(t *Tx) ([]Entry, error) {
		return sqldb.All(t, scanEntry, selectAudit+`ORDER BY id DESC LIMIT ?`, limit)
	})
}

// AuditMark stands for the end of the audit trail, for AuditSince.
func (s *Store) AuditMark(ctx context.Context) (int64, error) {
	return Reading(ctx, s, func(t *Tx) (int64, error) {
		return sqldb.First(t, sqldb.ScanOne[int64], `SELECT COALESCE(MAX(id), 0) FROM audit`)
	})
}

// AuditSince lists the entries after a mark, from the oldest, that have the IDs of like. Their action and their
// detail begin as its own do.
func (s *Store) AuditSince(ctx context.Context, mark int64, like Entry) ([]Entry, error) {
	entries, err := Reading(ctx, s, func(t *Tx) ([]Entry, error) {
		const where = `WHERE id > ? AND queue_id = ? AND item_id = ? ORDER BY id`
		return sqldb.All(t, scanEntry, selectAudit+where, mark, like.QueueID, like.ItemID)
	})
	return slices.DeleteFunc(entries, func(e Entry) bool {
		return !strings.HasPrefix(e.Action, like.Action) || !strings.HasPrefix(e.Detail, like.Detail)
	}), err
}
