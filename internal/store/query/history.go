package query

import (
	"context"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// History is all that a store has of one reference.
type History struct {
	// Items are from the oldest.
	Items []*item.Item
	// Purged are the ledger's entries for items that are gone.
	Purged []*store.LedgerEntry
}

// HistoryOf finds a reference in every batch and queue, in any spelling that is the same key. It reads
// all the store's references.
func HistoryOf(ctx context.Context, s *store.Store, reference string) (History, error) {
	reference = strings.TrimSpace(reference)
	return store.Reading(ctx, s, func(t *store.Tx) (h History, err error) {
		ids, err := idsWithKey(t, reference)
		if err == nil {
			h.Items, err = t.ItemsWhere(`id ` + sqldb.In(ids) + ` ORDER BY id`)
		}
		if err != nil {
			return h, err
		}
		key := (&item.Item{Reference: reference}).BusinessKey("")
		entries, err := t.LedgerEntries([]any{key.Hash}, []any{""}, false)
		h.Purged = slices.DeleteFunc(entries, func(e *store.LedgerEntry) bool { return !e.Removed })
		return h, err
	})
}

// SameKey finds the other retry chains that have an item's key, in the batches and queues that are given. It
// returns the last item of at most limit of them, from the newest, and counts them all. Like HistoryOf, it
// reads all the store's references.
func SameKey(ctx context.Context, s *store.Store, it *item.Item, queueIDs []int64, limit int) ([]*item.Item, int, error) {
	if !it.HasKey() {
		return nil, 0, nil
	}
	var total int
	items, err := store.Reading(ctx, s, func(t *store.Tx) ([]*item.Item, error) {
		ids, err := idsWithKey(t, it.Reference)
		if err != nil {
			return nil, err
		}
		const root = `CASE WHEN root_id = 0 THEN id ELSE root_id END`
		last, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT MAX(id) FROM items WHERE id `+sqldb.In(ids)+`
			AND 0 + queue_id `+sqldb.In(queueIDs)+` AND `+root+` <> ? GROUP BY `+root+` ORDER BY 1 DESC`, it.Root())
		if err != nil {
			return nil, err
		}
		total = len(last)
		return t.ItemsWhere(`id ` + sqldb.In(last[:min(limit, total)]) + ` ORDER BY id DESC`)
	})
	return items, total, err
}

// idsWithKey finds the items whose reference is this one in any spelling.
func idsWithKey(t *store.Tx, reference string) (ids []int64, err error) {
	identity := item.KeyIdentity(reference)
	err = t.Each(`SELECT id, reference FROM items WHERE reference <> ''`, nil, func(r sqldb.Row) error {
		var id int64
		var found string
		err := r.Scan(&id, &found)
		if found == reference || item.KeyIdentity(found) == identity {
			ids = append(ids, id)
		}
		return err
	})
	return ids, err
}
