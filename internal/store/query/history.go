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
	identity := item.KeyIdentity(reference)
	return store.Reading(ctx, s, func(t *store.Tx) (h History, err error) {
		var ids []int64
		err = t.Each(`SELECT id, reference FROM items WHERE reference <> ''`, nil, func(r sqldb.Row) error {
			var id int64
			var found string
			err := r.Scan(&id, &found)
			if found == reference || item.KeyIdentity(found) == identity {
				ids = append(ids, id)
			}
			return err
		})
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
