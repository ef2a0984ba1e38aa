package sums

import (
	"cmp"
	"time"

	"github.com/reframe/reframe/internal/figure"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// isSettled is false for a block with an item that a robot may finish without a sign in the count of New ones.
func isSettled(t *store.Tx, block int64) (bool, error) {
	s := spanOf(block)
	const inHand = `status = 'InProgress' OR token > 0 AND status NOT IN ('New', 'Retried')` // as while it is verified
	held, err := sqldb.First(t, sqldb.ScanOne[int],
		`SELECT COUNT(CASE WHEN `+inHand+` THEN 1 END) FROM items WHERE id BETWEEN ? AND ?`, s.first, s.last)
	return err == nil && held == 0, err
}

// addUp reads a block's items, and returns the statements that store their sums.
func addUp(t *store.Tx, block int64, days *time.Location) ([]sqldb.Statement, error) {
	s := spanOf(block)
	statuses, statusesErr := s.count(t, query.ByStatus)
	fallouts, falloutsErr := s.count(t, query.ByFailure)
	outcomes, outcomesErr := s.count(t, query.ByOutcome, endedSince(time.UnixMilli(1)))
	inserts, figuresErr := addUpFigures(t, block, days)
	for _, g := range statuses {
		inserts = append(inserts, sqldb.Statement{
			SQL:  `INSERT INTO block_statuses (block, queue_id, status, items) VALUES (?, ?, ?, ?)`,
			Args: []any{block, g.QueueID, string(g.Status), g.Count},
		})
	}
	if len(fallouts) > 0 {
		inserts = append(inserts, (&part[[]query.Group]{block: block, counts: fallouts}).insert(falloutsKind))
	}
	for _, p := range outcomeParts(block, outcomes) {
		inserts = append(inserts, p.insert(outcomesKind))
	}
	return inserts, cmp.Or(statusesErr, falloutsErr, outcomesErr, figuresErr)
}

// addUpFigures makes a part for each queue, bot and day. It cuts at UTC's midnight too, which is often a server's.
func addUpFigures(t *store.Tx, block int64, days *time.Location) (inserts []sqldb.Statement, err error) {
	type key struct {
		queueID     int64
		bot         string
		day, utcDay int
	}
	parts := map[key]*part[figure.Counts]{}
	w := &sqldb.Where{}
	w.Add(`id BETWEEN ? AND ?`, spanOf(block).first, spanOf(block).last)
	err = t.CountItems(w, func(it *figure.Item, when time.Time) *figure.Counts {
		k := key{it.QueueID, it.Bot, dayOf(when, days), dayOf(when, time.UTC)}
		p := parts[k]
		if p == nil {
			p = &part[figure.Counts]{block: block, queueID: it.QueueID, bot: it.Bot}
			parts[k] = p
		}
		p.include(when)
		return &p.counts
	})
	for _, p := range parts {
		p.durations = p.counts.TakeDurations()
		inserts = append(inserts, p.insert(figuresKind))
	}
	return inserts, err
}

// dayOf numbers the days of a zone.
func dayOf(t time.Time, days *time.Location) int {
	t = t.In(days)
	return t.Year()*1000 + t.YearDay()
}
