package store

import (
	"context"
	"time"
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

func (t *tx) audit(queueID, itemID int64, who, action, detail string) error {
	return t.do(`INSERT INTO audit (queue_id, item_id, at, who, action, detail) VALUES (`+marks(6)+`)`, queueID, itemID, ms(t.now), who, action, cut(detail, maxText))
}

const selectAudit = `SELECT queue_id, item_id, at, who, action, detail FROM audit `

func scanEntry(r scanner) (e Entry, err error) {
	err = r.Scan(&e.QueueID, &e.ItemID, when{&e.At}, &e.Who, &e.Action, &e.Detail)
	return e, err
}

// Trail lists who did what to an item's retry chain, from the oldest.
func (s *Store) Trail(ctx context.Context, it *Item) ([]Entry, error) {
	return reading(ctx, s, func(t *tx) ([]Entry, error) {
		return all(t, scanEntry, selectAudit+`WHERE item_id IN (`+chainIDs+`) ORDER BY id`, it.root(), it.root())
	})
}

// Audit lists the newest entries of the whole store.
func (s *Store) Audit(ctx context.Context, limit int) ([]Entry, error) {
	return reading(ctx, s, func(t *tx) ([]Entry, error) {
		return all(t, scanEntry, selectAudit+`ORDER BY id DESC LIMIT ?`, limit)
	})
}
