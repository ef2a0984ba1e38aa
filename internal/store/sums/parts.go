package sums

import (
	"time"

	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// The kinds of part.
const (
	falloutsKind = "fallouts"
	outcomesKind = "outcomes"
	figuresKind  = "figures"
)

// A part is a row of block_sums. Its counts are stored as JSON.
type part[T any] struct {
	block, queueID   int64
	bot              string
	earliest, latest time.Time
	counts           T
	durations        []byte
}

// include widens the part's times to cover t.
func (p *part[T]) include(t time.Time) {
	if p.earliest.IsZero() || t.Before(p.earliest) {
		p.earliest = t
	}
	if t.After(p.latest) {
		p.latest = t
	}
}

func (p *part[T]) insert(kind string) sqldb.Statement {
	return sqldb.Statement{
		SQL: `INSERT INTO block_sums (block, kind, queue_id, bot, earliest, latest, counts, durations)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		Args: []any{
			p.block, kind, p.queueID, p.bot, sqldb.Millis(p.earliest), sqldb.Millis(p.latest), sqldb.ToJSON(p.counts),
			append([]byte{}, p.durations...), // nil would be NULL
		},
	}
}

// readParts reads the blocks' parts of a kind that meet a condition.
func readParts[T any](t *store.Tx, blocks summed, kind string, w *sqldb.Where) (parts []part[T], err error) {
	w.Add(`kind = ?`, kind)
	err = t.Each(`SELECT block, bot, earliest, latest, counts, durations FROM block_sums `+w.String(), w.Args,
		func(r sqldb.Row) error {
			var p part[T]
			err := r.Scan(&p.block, &p.bot, sqldb.Time(&p.earliest), sqldb.Time(&p.latest), sqldb.FromJSON(&p.counts),
				&p.durations)
			if blocks[p.block] {
				parts = append(parts, p)
			}
			return err
		})
	return parts, err
}
