package store

import (
	"maps"
	"slices"

	"github.com/reframe/reframe/internal/sqldb"
)

// BlockSize is how many item IDs make a block, of which package sums keeps sums. It is part of the store's format.
const BlockSize = 2048

// DropSums discards the sums of the blocks that hold these items. It must follow, in the same commit, any change to
// what is counted of an item, but for two: adding an item under a new ID, and a robot's claiming and ending one.
func (t *Tx) DropSums(itemIDs ...int64) error {
	blocks := map[int64]bool{}
	for _, id := range itemIDs {
		blocks[id/BlockSize] = true
	}
	for _, block := range slices.Sorted(maps.Keys(blocks)) {
		dropped, err := t.Change(`DELETE FROM blocks WHERE block = ?`, block)
		if err == nil && dropped > 0 {
			err = t.ClearBlock(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ClearBlock deletes what is stored under a block. The caller has changed its row in blocks, which locks it.
func (t *Tx) ClearBlock(block int64) error {
	return t.Run(
		sqldb.Statement{SQL: `DELETE FROM block_statuses WHERE block = ?`, Args: []any{block}},
		sqldb.Statement{SQL: `DELETE FROM block_sums WHERE block = ?`, Args: []any{block}},
	)
}
