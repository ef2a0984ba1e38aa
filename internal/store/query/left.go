package query

import (
	"context"
	"slices"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
)

const (
	leftSheet  = `sheet_row = 0 AND ident <> ''`
	noOpenWork = `NOT (once AND status <> 'Successful' AND resolution = '')`
	// uncounted is the condition that item.Item.Counted is false. The inner query reads only the index of such rows.
	uncounted = `id IN (SELECT id FROM items WHERE ` + leftSheet + `) AND ` + noOpenWork
)

// AsCounted reads the filter's Status as CountByStatus does, so that a list agrees with the count that led to it.
// Rows that left are listed as Deleted only inBatch, since no index finds the two together.
func (f Filter) AsCounted(inBatch bool) Filter {
	const left = `(` + leftSheet + ` AND ` + noOpenWork + `)`
	switch {
	case f.Status == item.Deleted && inBatch:
		f.Status, f.only = "", `(status = 'Deleted' OR `+left+`)`
	case f.Status != item.Deleted && f.Status != "":
		f.only = `NOT ` + left
	}
	return f
}

// CountByStatus counts the items of some queues and batches, or with nil of all. A row that has left its sheet is
// in no results file, so it counts as Deleted, whatever its status.
func CountByStatus(ctx context.Context, s *store.Store, queueIDs []int64) (map[int64]map[item.Status]int, error) {
	return store.Reading(ctx, s, func(t *store.Tx) (map[int64]map[item.Status]int, error) {
		stored, err := CountIn(t, Filter{QueueIDs: queueIDs}, ByStatus)
		if err != nil {
			return nil, err
		}
		return AsShown(t, stored)
	})
}

// AsShown turns groups ByStatus, of which several may be alike, into the counts that CountByStatus gives.
func AsShown(t *store.Tx, stored []Group) (map[int64]map[item.Status]int, error) {
	left, err := CountIn(t, Filter{only: uncounted}, ByStatus)
	counts := map[int64]map[item.Status]int{}
	for _, g := range stored {
		if counts[g.QueueID] == nil {
			counts[g.QueueID] = map[item.Status]int{}
		}
		counts[g.QueueID][g.Status] += g.Count
	}
	left = slices.DeleteFunc(left, func(g Group) bool { return counts[g.QueueID][g.Status] < g.Count })
	for _, g := range left {
		counts[g.QueueID][g.Status] -= g.Count
		counts[g.QueueID][item.Deleted] += g.Count
	}
	return counts, err
}
