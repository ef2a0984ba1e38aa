package batch

import (
	"context"
	"fmt"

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

// NoteSkipped tells Load which rows are still in the sheet, though it is not given them.
func (b *Batch) NoteSkipped(s *Sheet) { b.skipped = s.MarkedIdents() }
