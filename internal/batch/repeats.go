package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// RepeatError refuses a batch whose keys a Once step has already seen elsewhere.
type RepeatError struct {
	// Batch is where, and is empty when only the sheet's own result column says so.
	Batch string
	// Running is true when that batch has not reached the keys yet, but is being worked.
	Running bool
	Count   int
	// Examples are a few of the references.
	Examples []string
}

// Unwrap makes it a refusal.
func (e *RepeatError) Unwrap() error { return &refusal.Error{Kind: refusal.ErrState} }

func (e *RepeatError) Error() string {
	rows := fmt.Sprintf("%d of these rows", e.Count)
	if len(e.Examples) > 0 {
		rows += " (such as " + strings.Join(e.Examples, ", ") + ")"
	}
	switch {
	case e.Batch == "":
		return "the column Bot Status says that " + rows + " were already worked, but this store has no record of them"
	case e.Running:
		return fmt.Sprintf("%s are being worked right now in the batch %q", rows, e.Batch)
	}
	return fmt.Sprintf("a step that must not repeat has already run for %s in the batch %q", rows, e.Batch)
}

// checkRepeats looks for this batch's unfinished keys in the bot's other batches: where a Once step
// ran, or in one that is being worked. The bot must be locked.
func (b *Batch) checkRepeats(t *store.Tx) error {
	if b.MayRepeat || b.queue.Sheet.Key == "" {
		return nil
	}
	const unfinished = `queue_id = ? AND status = 'New' AND NOT may_repeat AND NOT once`
	var found *RepeatError
	note := func(batch, reference string, running bool) {
		if found == nil {
			found = &RepeatError{Batch: batch, Running: running}
		}
		if found.Batch == batch && !slices.Contains(found.Examples, reference) {
			found.Count++
			if len(found.Examples) < 3 {
				found.Examples = append(found.Examples, reference)
			}
		}
	}
	err := t.Each(`SELECT reference, earlier FROM (SELECT reference, sheet_row, (SELECT q.name FROM items o CROSS JOIN queues q
		WHERE o.once AND o.ident = n.ident AND q.id = o.queue_id AND q.bot = ? AND q.id <> n.queue_id LIMIT 1) AS earlier
		FROM items n WHERE `+unfinished+`) AS candidates WHERE earlier IS NOT NULL ORDER BY sheet_row`, []any{b.queue.Bot, b.queue.ID}, func(r sqldb.Row) error {
		var reference, batch string
		err := r.Scan(&reference, &batch)
		note(batch, reference, false)
		return err
	})
	if err != nil {
		return err
	}
	rivals, err := t.JobsWhere(`state = 'Running' AND bot = ? AND has_once AND queue_id <> ?`, b.queue.Bot, b.queue.ID)
	if err != nil {
		return err
	}
	for _, j := range rivals {
		if found != nil || b.store.Liveness(j).Stopped() {
			continue
		}
		q, err := t.QueueByID(j.QueueID, "")
		if err != nil {
			return err
		}
		shared, err := sqldb.All(t, sqldb.ScanOne[string], `SELECT reference FROM items WHERE `+unfinished+`
			AND ident IN (SELECT ident FROM items WHERE queue_id = ? AND status <> 'Deleted') ORDER BY sheet_row`, b.queue.ID, q.ID)
		if err != nil {
			return err
		}
		for _, reference := range shared {
			note(q.Name, reference, true)
		}
	}
	if found != nil {
		return found
	}
	return nil
}
