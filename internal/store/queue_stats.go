package store

import (
	"context"
	"time"

	"github.com/reframe/reframe/internal/sqldb"
)

// QueueFigures describe a queue now.
type QueueFigures struct {
	Counts map[Status]int
	// Postponed counts the New items that are not due yet. Waiting counts the failures that wait
	// for a person, and InDoubt those of them with a step in doubt.
	Postponed, Waiting, InDoubt int
	// OldestNew is when the oldest New item was added.
	OldestNew time.Time
	// Failures are the waiting ones by bot, step and code, from the commonest.
	Failures []FailureCount
}

// FailureCount is how many items wait with one kind of failure.
type FailureCount struct {
	Bot   string `json:"bot"`
	Step  string `json:"step"`
	Code  string `json:"code"`
	Count int    `json:"count"`
}

// QueueFigures sums a queue up. It reads every New and waiting item.
func (s *Store) QueueFigures(ctx context.Context, queueID int64) (QueueFigures, error) {
	counts, err := s.Counts(ctx, queueID)
	if err != nil {
		return QueueFigures{}, err
	}
	return Reading(ctx, s, func(t *Tx) (QueueFigures, error) {
		f := QueueFigures{Counts: counts}
		err := t.One(`SELECT COUNT(CASE WHEN not_before > ? THEN 1 END), COALESCE(MIN(created), 0) FROM items WHERE queue_id = ? AND status = 'New'`,
			[]any{sqldb.Millis(t.Now), queueID}, &f.Postponed, sqldb.Time(&f.OldestNew))
		if err != nil {
			return f, err
		}
		f.Failures, err = sqldb.All(t, func(r sqldb.Row) (c FailureCount, err error) {
			err = r.Scan(&c.Bot, &c.Step, &c.Code, &c.Count)
			return c, err
		}, `SELECT bot, step, code, COUNT(*) FROM items WHERE fallout <> '' AND fallout = 'waiting' AND queue_id = ?
			GROUP BY bot, step, code ORDER BY 4 DESC, 1, 2, 3`, queueID)
		for _, c := range f.Failures {
			if f.Waiting += c.Count; c.Code == CodeInDoubt {
				f.InDoubt += c.Count
			}
		}
		return f, err
	})
}

// EachReference calls visit, which must not use the store, with every reference that SkipKnown
// would pass over. After a lost connection it may see one twice.
func (s *Store) EachReference(ctx context.Context, queueID int64, visit func(reference string)) error {
	return s.Read(ctx, func(t *Tx) error {
		return t.Each(`SELECT reference FROM items WHERE queue_id = ? AND status <> 'Deleted' AND status <> 'Retried'`, []any{queueID}, func(r sqldb.Row) error {
			reference, err := sqldb.ScanOne[string](r)
			visit(reference)
			return err
		})
	})
}

// EachOnceRow visits every batch's rows for which a Once step has started.
func (s *Store) EachOnceRow(ctx context.Context, visit func(batch, reference string)) error {
	return s.Read(ctx, func(t *Tx) error {
		return t.Each(`SELECT q.name, i.reference FROM items i CROSS JOIN queues q WHERE i.once AND i.ident > '' AND q.id = i.queue_id`, nil, func(r sqldb.Row) error {
			var batch, reference string
			err := r.Scan(&batch, &reference)
			visit(batch, reference)
			return err
		})
	})
}
