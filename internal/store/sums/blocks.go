// Package sums counts a whole store exactly, in a time that hardly grows with its items.
//
// Items fall into blocks by their IDs. [Update] stores what each block adds up to. A count takes the stored sums of
// the blocks for which they still hold, and reads the items of all other blocks. So it is right whenever Update last
// ran, and Update only makes it quick.
//
// Sums stop holding in two ways. Most changes delete them, by store.Tx.DropSums. But a robot that claims an item and
// ends it writes nothing here, since it must be quick. That shows in the index of statuses: the block has more items
// that are not New than its sums say. A block with an item in a robot's hands gets no sums.
package sums

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// A span is the items with IDs from first to last.
type span struct{ first, last int64 }

func spanOf(block int64) span { return span{block * store.BlockSize, (block+1)*store.BlockSize - 1} }

// count counts the span's items that meet the conditions.
func (s span) count(t *store.Tx, by query.Grouping, conditions ...query.Expr) ([]query.Group, error) {
	conditions = append(conditions,
		query.Expr{Op: query.AtLeast, Column: query.ItemID, Values: []any{s.first}},
		query.Expr{Op: query.AtMost, Column: query.ItemID, Values: []any{s.last}})
	return query.CountIn(t, query.Filter{Where: query.Expr{Op: query.And, Exprs: conditions}}, by)
}

// summed is a set of blocks whose sums hold.
type summed map[int64]bool

// findSummed reads of the items only the index entries of those that were taken from among New ones.
func findSummed(t *store.Tx) (summed, error) {
	var taken []string
	for _, status := range item.Statuses {
		if status != item.New {
			taken = append(taken, `'`+string(status)+`'`)
		}
	}
	items, size := `items INDEXED BY items_turn`, strconv.Itoa(store.BlockSize)
	if t.Postgres {
		items = `items`
	}
	blocks, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT block FROM blocks WHERE summing = 0 EXCEPT
		SELECT block FROM block_statuses n WHERE status = 'New' AND
			(SELECT SUM(s.items) FROM block_statuses s WHERE s.block = n.block AND s.queue_id = n.queue_id) - n.items <>
			(SELECT COUNT(*) FROM `+items+` WHERE queue_id = n.queue_id AND status IN (`+strings.Join(taken, ", ")+`)
				AND turn = 0 AND id >= n.block * `+size+` AND id < (n.block + 1) * `+size+`)`)
	found := summed{}
	for _, block := range blocks {
		found[block] = true
	}
	return found, err
}

// rest lists the spans of all the IDs that are in none of the blocks.
func (blocks summed) rest() []span {
	var spans []span
	var next int64
	for _, block := range slices.Sorted(maps.Keys(blocks)) {
		s := spanOf(block)
		if s.first > next {
			spans = append(spans, span{next, s.first - 1})
		}
		next = s.last + 1
	}
	return append(spans, span{next, math.MaxInt64})
}

// countRest counts the items that are in none of the blocks. Several of the groups may be alike.
func (blocks summed) countRest(t *store.Tx, by query.Grouping, conditions ...query.Expr) ([]query.Group, error) {
	var all []query.Group
	for _, s := range blocks.rest() {
		groups, err := s.count(t, by, conditions...)
		if err != nil {
			return nil, err
		}
		all = append(all, groups...)
	}
	return all, nil
}
