package store

import (
	"context"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/sqldb"
)

// Census counts a whole store's items.
type Census struct {
	// Counts holds each queue's and batch's counts by status.
	Counts map[int64]map[Status]int
	Groups []FalloutGroup
}

// FalloutGroup is one queue's fallouts that share a state, bot, step and code.
type FalloutGroup struct {
	QueueID         int64
	Fallout         Fallout
	Bot, Step, Code string
	// Of Count, Changed are rows whose sheet changed too late.
	Count, Exhausted, InDoubt, Business, Changed int
	// Message is that of one of them, Latest their last change, and Next the first attempt to come.
	Message      string
	Latest, Next time.Time
}

// Census reads an index entry for every item, and every fallout.
func (s *Store) Census(ctx context.Context) (Census, error) {
	return Reading(ctx, s, func(t *Tx) (Census, error) {
		c := Census{Counts: map[int64]map[Status]int{}}
		err := t.Each(`SELECT queue_id, status, COUNT(*) FROM items GROUP BY queue_id, status`, nil, func(r sqldb.Row) error {
			var id int64
			var status string
			var n int
			err := r.Scan(&id, &status, &n)
			if c.Counts[id] == nil {
				c.Counts[id] = map[Status]int{}
			}
			c.Counts[id][Status(status)] = n
			return err
		})
		if err != nil {
			return c, err
		}
		c.Groups, err = sqldb.All(t, func(r sqldb.Row) (g FalloutGroup, err error) {
			err = r.Scan((*string)(&g.Fallout), &g.QueueID, &g.Bot, &g.Step, &g.Code, &g.Count, &g.Exhausted, &g.InDoubt, &g.Business, &g.Changed,
				&g.Message, sqldb.Time(&g.Latest), sqldb.Time(&g.Next))
			return g, err
		}, `SELECT fallout, queue_id, bot, step, code, COUNT(*), COUNT(CASE WHEN exhausted THEN 1 END),
			COUNT(CASE WHEN outcome = ? THEN 1 END), COUNT(CASE WHEN outcome = ? THEN 1 END), COUNT(CASE WHEN new_data <> '' THEN 1 END),
			MAX(substr(message, 1, 300)), MAX(updated), MIN(not_before)
			FROM items WHERE fallout <> '' GROUP BY fallout, queue_id, bot, step, code`, string(framework.InDoubt), string(framework.BusinessException))
		return c, err
	})
}

// Outcomes counts the items of a queue that ended alike in one quarter of an hour, which fits the
// hours and days of every time zone.
type Outcomes struct {
	QueueID int64
	From    time.Time
	Status  framework.Status
	Count   int
}

// OutcomesSince reads every item.
func (s *Store) OutcomesSince(ctx context.Context, since time.Time) ([]Outcomes, error) {
	return Reading(ctx, s, func(t *Tx) ([]Outcomes, error) {
		return sqldb.All(t, func(r sqldb.Row) (o Outcomes, err error) {
			err = r.Scan(&o.QueueID, sqldb.Time(&o.From), (*string)(&o.Status), &o.Count)
			return o, err
		}, `SELECT queue_id + 0, ended / 900000 * 900000, outcome, COUNT(*) FROM items WHERE ended >= ? GROUP BY 1, 2, 3`, max(sqldb.Millis(since), 1))
	})
}

// HasMoreThan says whether the store holds more than n items, and reads at most n + 1 to tell.
func (s *Store) HasMoreThan(ctx context.Context, n int) (bool, error) {
	return Reading(ctx, s, func(t *Tx) (bool, error) {
		var found int
		err := t.One(`SELECT COUNT(*) FROM (SELECT 1 AS one FROM items LIMIT ?) AS some_items`, []any{n + 1}, &found)
		return found > n, err
	})
}
