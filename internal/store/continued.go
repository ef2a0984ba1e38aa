package store

import (
	"cmp"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
)

// A row can leave its sheet at any time. A queue's item that a row has continued therefore stays
// answerable for the work until that row is finished.

// continuation is a queue's item with the row that has its work.
type continuation struct{ item, row *item.Item }

// continuedByOpenRows finds the queues' items that meet a condition, and whose work an unfinished row has.
func (t *Tx) continuedByOpenRows(condition string, args ...any) (open []continuation, err error) {
	items, err := t.ItemsWhere(`fallout <> '' AND fallout = 'continued' AND ident = '' AND `+condition+
		` AND EXISTS (SELECT 1 FROM items next
		WHERE next.id = items.related_id AND next.ident <> '' AND next.status <> 'Successful') ORDER BY id + 0`+
		t.SkipLocked(), args...)
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		row, err := t.lastRowAfter(it)
		if err != nil {
			return nil, err
		}
		if row != nil && row.Status != item.Successful && row.Resolution == "" {
			open = append(open, continuation{it, row})
		}
	}
	return open, nil
}

// lastRowAfter follows the rows that continue an item. It is nil if the work went on to a queue.
func (t *Tx) lastRowAfter(it *item.Item) (*item.Item, error) {
	for it.Resolution == item.Continued {
		found, err := t.ItemsWhere(`id = ?`, it.RelatedID)
		if err != nil || len(found) == 0 || !found[0].IsRow() {
			return nil, err
		}
		it = found[0]
	}
	return it, nil
}

// TakeBackWithdrawn makes a bot's queue items wait for a person, where the rows that continued them
// have left their sheets unfinished.
func (t *Tx) TakeBackWithdrawn(bot string) error {
	open, err := t.continuedByOpenRows(`queue_id IN (SELECT id FROM queues WHERE queues.bot = '') AND bot = ?`, bot)
	if err != nil {
		return err
	}
	for _, c := range open {
		if c.row.Counted() {
			continue
		}
		it := c.item
		if err := it.TakeBack(c.row); err != nil {
			return err
		}
		err := cmp.Or(t.Save(it), t.Enter(it, it.BusinessKey("")), t.Audit(it.QueueID, it.ID, bot, "take back", it.Message))
		if err != nil {
			return err
		}
	}
	return nil
}

// OutsideOpenContinuations is a condition that leaves out the retry chains which a queue may have to take back.
func (t *Tx) OutsideOpenContinuations(queueID int64) (string, error) {
	open, err := t.continuedByOpenRows(`queue_id = ?`, queueID)
	roots := []int64{0}
	for _, c := range open {
		roots = append(roots, c.item.Root())
	}
	return `NOT (CASE WHEN root_id = 0 THEN id ELSE root_id END ` + sqldb.In(roots) + `)`, err
}
