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

// SameKeyRequest asks for the other retry chains that have an item's key.
type SameKeyRequest struct {
	Item *item.Item
	// QueueIDs are the batches and queues to look in.
	QueueIDs []int64
	Limit    int
	// AnySpelling reads all the references, as HistoryOf does, even in a large store.
	AnySpelling bool
}

// SameKeyResult holds the last items of the newest chains. More counts the chains beyond the limit.
type SameKeyResult struct {
	Items []*item.Item
	More  int
	// ExactOnly is true if the store is large, so that only the item's own spelling was looked for.
	ExactOnly bool
}

// quickScan is how many items' references can be read without holding up a page.
const quickScan = 50_000

// SameKey finds nothing for an item that has no key.
func SameKey(ctx context.Context, s *store.Store, r SameKeyRequest) (SameKeyResult, error) {
	if !r.Item.HasKey() {
		return SameKeyResult{}, nil
	}
	return store.Reading(ctx, s, func(t *store.Tx) (found SameKeyResult, err error) {
		var span int64
		err = t.One(`SELECT COALESCE((SELECT MAX(id) FROM items) - (SELECT MIN(id) FROM items), 0)`, nil, &span)
		if err != nil {
			return found, err
		}
		found.ExactOnly = span >= quickScan && !r.AnySpelling
		var ids []int64
		if found.ExactOnly {
			ids, err = sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM items WHERE reference = ?`, r.Item.Reference)
		} else {
			ids, err = idsWithKey(t, r.Item.Reference)
		}
		if err != nil {
			return found, err
		}
		// The sum keeps the planner off the queue's indexes.
		const root = `CASE WHEN root_id = 0 THEN id ELSE root_id END`
		last, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT MAX(id) FROM items WHERE id `+sqldb.In(ids)+`
			AND 0 + queue_id `+sqldb.In(r.QueueIDs)+` AND `+root+` <> ? GROUP BY `+root+` ORDER BY 1 DESC`, r.Item.Root())
		if err != nil {
			return found, err
		}
		shown := min(r.Limit, len(last))
		found.More = len(last) - shown
		found.Items, err = t.ItemsWhere(`id ` + sqldb.In(last[:shown]) + ` ORDER BY id DESC`)
		return found, err
	})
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
