package batch

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/wording"
)

// checkSkipColumn refuses a column that the bot writes, whose Pending would pass over all that is left.
func checkSkipColumn(name string) error {
	if position(report.BotColumns, name) < 0 {
		return nil
	}
	return fmt.Errorf("SkipColumn is %s, which the bot writes, and by which it needs to skip nothing. "+
		"Name a column that people fill in", wording.Quote(name))
}

// identifySkipped gives an identity to the skipped rows that stand before a row's number and have none yet.
// They take part so that, in a sheet without a key, skipping one of two equal rows does not turn the other into it.
func (s *Sheet) identifySkipped(identities *identifier, before int) {
	for _, row := range s.Skipped()[len(s.skippedIdents):] {
		if row.Number >= before {
			return
		}
		ident := ""
		if row.Key.ID != "" {
			ident = identities.identify(row.Key.ID, nil)
		} else if s.keys == nil {
			ident = identities.identify("", s.dataOf(row.Row))
		}
		s.skippedIdents = append(s.skippedIdents, ident)
	}
}

// KeepWorked takes back the skipped rows that the batch has done, or for which a Once step has started.
// A mark cannot undo that, so they stay in the counts and the results. Identify must come first.
func (s *Sheet) KeepWorked(ctx context.Context, db *store.Store, batchID int64) error {
	if len(s.Skipped()) == 0 {
		return nil
	}
	worked := map[string]bool{}
	err := db.Read(ctx, func(t *store.Tx) error {
		return t.Each(`SELECT ident FROM items WHERE queue_id = ? AND (status = 'Successful' OR once OR resolution = 'resolved')`,
			[]any{batchID}, func(r sqldb.Row) error {
				ident, err := sqldb.ScanOne[string](r)
				worked[ident] = true
				return err
			})
	})
	if err != nil {
		return err
	}
	for _, ident := range s.idents { // a row that is not skipped stands for its key
		delete(worked, ident)
	}
	s.marked = map[int]bool{}
	for i, row := range s.Skipped() {
		if ident := s.skippedIdents[i]; worked[ident] {
			s.marked[row.Number] = true
			worked[ident] = s.Grouped() // only a group has several rows
		}
	}
	s.Unskip(s.marked)
	if err := s.readKeys(); err != nil {
		return err
	}
	s.identifyRows()
	return nil
}

// SkippedIdents are the identities of the rows that SkipColumn passes over. Identify must come first.
func (s *Sheet) SkippedIdents() []string { return s.skippedIdents }

// NoteSkipped tells Load which rows are still in the sheet, though it is not given them.
func (b *Batch) NoteSkipped(s *Sheet) {
	b.skipped = make(map[string]bool, len(s.skippedIdents))
	for _, ident := range s.skippedIdents {
		b.skipped[ident] = true
	}
	for _, ident := range s.idents { // a row that is not skipped stands for its key
		delete(b.skipped, ident)
	}
}

// withdrawMarkedEarlier applies the marks of an inbox's file to the open rows of the files before it,
// which later runs would otherwise work from the store.
func (b *Batch) withdrawMarkedEarlier(t *store.Tx) error {
	arrival := b.queue.Sheet.Arrival
	if arrival == nil || len(b.skipped) == 0 || b.queue.Sheet.Key == "" {
		return nil
	}
	earlier, err := t.QueuesWhere(`bot = ? AND id < ? ORDER BY id`, b.queue.Bot, b.queue.ID)
	for _, q := range earlier {
		if err == nil && q.Sheet.Arrival != nil && q.Sheet.Arrival.Inbox == arrival.Inbox {
			err = b.withdrawMarked(t, q)
		}
	}
	return err
}

func (b *Batch) withdrawMarked(t *store.Tx, q *store.Queue) error {
	var ids []int64
	err := t.Each(`SELECT id, ident FROM items WHERE queue_id = ? AND status IN ('New', 'Failed') AND sheet_row > 0
		AND resolution = '' ORDER BY sheet_row`, []any{q.ID}, func(r sqldb.Row) error {
		var id int64
		var ident string
		err := r.Scan(&id, &ident)
		if b.skipped[ident] {
			ids = append(ids, id)
		}
		return err
	})
	if err != nil {
		return err
	}
	passed := store.PassedRows{Reason: fmt.Sprintf("SkipColumn marks it in the later file %s", b.queue.Name)}
	for _, id := range ids {
		err := t.Amend(id, func(it *item.Item) error {
			if len(it.Checkpoints) > 0 {
				verifyOnly(it)
				return nil
			}
			passed.Rows, passed.Holds = append(passed.Rows, it.Row), append(passed.Holds, wording.Quote(it.Reference))
			return cmp.Or(withdraw(it), t.Audit(q.ID, id, b.queue.Bot, "pass over", passed.Reason+"."))
		})
		if err != nil {
			return err
		}
	}
	if passed.Rows == nil {
		return nil
	}
	q.Sheet.PassedOver = append(q.Sheet.PassedOver, passed)
	return SaveSheet(t, q)
}
