package store

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/table"
)

// room stands in a new item's attempts until its first result. Without it every result would
// overfill its page, and SQLite would write three pages for one.
var room = strings.Repeat(" ", 280)

const setSuccessful = `UPDATE items SET status = 'Successful', token = 0, outcome = 'Successful', step = '', code = '', cause = '', message = '',
	exhausted = FALSE, postponed = FALSE, fallout = '', version = version + 1, `

// succeed is finish for a plain success. A Once step has stored its checkpoint already, but one
// that was verified as not done has not removed it.
func (d *Desk) succeed(item *framework.Item, r *framework.Result, now time.Time, changed *int64) statement {
	claim := item.Handle.(Claim)
	output, checkpoints, attempt := d.success(item, r)
	return statement{
		sql: setSuccessful + `output = ?, checkpoints = ?, attempts = CASE WHEN attempts LIKE ' %' THEN '' ELSE attempts END || ?, ended = ?, updated = ?
			WHERE id = ? AND token = ? AND status = 'InProgress'`,
		args: []any{output, checkpoints, attempt, ms(now), ms(now), claim.ID, claim.Token}, changed: changed,
	}
}

func (d *Desk) success(item *framework.Item, r *framework.Result) (output, checkpoints, attempt string) {
	return table.Data(r.Output).Encode(), EncodeCheckpoints(item.Checkpoints), jsonOf(d.attempt(item, r)) + "\n"
}

// succeedAll is succeed for each report. PostgreSQL gets one statement, since starting one costs it
// more than changing a row.
func (d *Desk) succeedAll(reports []*exchange, now time.Time, changed []int64) []statement {
	statements := make([]statement, 0, 3)
	if !d.store.postgres || len(reports) < 2 {
		for i, e := range reports {
			statements = append(statements, d.succeed(e.item, e.result, now, &changed[i]))
		}
		return statements
	}
	var ids, tokens []int64
	var outputs, checkpoints, attempts []string
	for _, e := range reports {
		claim := e.item.Handle.(Claim)
		o, c, a := d.success(e.item, e.result)
		ids, tokens = append(ids, claim.ID), append(tokens, claim.Token)
		outputs, checkpoints, attempts = append(outputs, o), append(checkpoints, c), append(attempts, a)
	}
	// Subscripts, unlike a join, leave the planner no choice.
	const own = `[array_position($1, id)]`
	// Else it plans each group anew, and finds a few rows by way of a bitmap. Both end with the commit.
	tune := statement{sql: `SELECT set_config('plan_cache_mode', 'force_generic_plan', TRUE), set_config('enable_bitmapscan', 'off', TRUE)`}
	return append(statements, tune, statement{
		sql: setSuccessful + `output = ($3::text[])` + own + `, checkpoints = ($4::text[])` + own + `, attempts = attempts || ($5::text[])` + own + `,
			ended = $6, updated = $6 WHERE id = ANY ($1) AND token = ($2::bigint[])` + own + ` AND status = 'InProgress' RETURNING id`,
		args: []any{ids, tokens, outputs, checkpoints, attempts, ms(now)},
		row: func(r scanner) error {
			id, err := scanOne[int64](r)
			if err == nil {
				changed[slices.Index(ids, id)]++
			}
			return err
		},
	})
}

// claim takes up to n items that are due. It reads only what an ordinary attempt needs.
func (d *Desk) claim(n int, token int64, now time.Time, into *[]*Item) []statement {
	const columns = `id, chain_key, reference, workflow, retry, spent, sheet_row, data, once`
	const take = `UPDATE items SET status = 'InProgress', turn = 0, job_id = ?, bot = ?, token = ?, started = ?, updated = ?,
		version = version + 1 WHERE id = `
	var w where
	w.add(`queue_id = ? AND status = 'New' AND turn < `+strconv.FormatInt(asleep, 10), d.queue.ID)
	w.addIf(d.batch == nil, `EXISTS (SELECT 1 FROM queues WHERE queues.id = ? AND NOT paused)`, d.queue.ID)
	w.addIf(d.want.Reference != "", `reference = ?`, d.want.Reference)
	w.addPrefix(`reference`, d.want.Prefix)
	w.addTags(d.want.Tags)
	due := ` FROM items ` + w.String() + ` ORDER BY turn, id LIMIT ` + strconv.Itoa(n)
	set := []any{d.job.ID, d.job.Bot, token, ms(now), ms(now)}
	row := func(r scanner) error {
		it := &Item{Token: token}
		var data string
		err := r.Scan(&it.ID, &it.Key, &it.Reference, &it.Workflow, &it.Retry, &it.Spent, &it.Row, &data, &it.partial)
		if err == nil {
			it.Data, err = table.ParseData(data)
		}
		if err != nil && it.ID == 0 {
			return err
		}
		it.partial = it.partial || err != nil
		*into = append(*into, it)
		return nil
	}
	if d.store.postgres {
		// Unlike an IN, neither form lets the planner run the inner query more than once.
		chosen := `(SELECT id` + due + d.store.skipLocked() + `)`
		if n > 1 {
			chosen = `ANY (ARRAY ` + chosen + `)`
		}
		return []statement{{sql: take + chosen + ` RETURNING ` + columns, args: append(set, w.args...), row: row}}
	}
	// In SQLite both RETURNING and IN make a temporary table, which costs more than asking twice.
	return []statement{{sql: `SELECT ` + columns + due, args: w.args, row: row, then: func(c session) error {
		for _, it := range *into {
			if _, err := c.exec(take+`?`, append(set, it.ID)...); err != nil {
				return err
			}
		}
		return nil
	}}}
}
