package store

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/table"
)

// room stands in a new item's attempts until its first result. Without it every result would
// overfill its page, and SQLite would write three pages for one.
var room = strings.Repeat(" ", 280)

const setSuccessful = `UPDATE items SET status = 'Successful', token = 0, outcome = 'Successful', step = '', code = '', cause = '', message = '',
	exhausted = FALSE, postponed = FALSE, fallout = '', version = version + 1, `

// succeed is finish for a plain success. A Once step has stored its checkpoint already, but one
// that was verified as not done has not removed it.
func (d *Desk) succeed(item *framework.Item, r *framework.Result, now time.Time, changed *int64) sqldb.Statement {
	claim := item.Handle.(Claim)
	output, checkpoints, attempt := d.success(item, r)
	return sqldb.Statement{
		SQL: setSuccessful + `output = ?, checkpoints = ?, attempts = CASE WHEN attempts LIKE ' %' THEN '' ELSE attempts END || ?, ended = ?, updated = ?
			WHERE id = ? AND token = ? AND status = 'InProgress'`,
		Args: []any{output, checkpoints, attempt, sqldb.Millis(now), sqldb.Millis(now), claim.ID, claim.Token}, Changed: changed,
	}
}

func (d *Desk) success(item *framework.Item, r *framework.Result) (output, checkpoints, attempt string) {
	return table.Data(r.Output).Encode(), EncodeCheckpoints(item.Checkpoints), sqldb.ToJSON(d.attempt(item, r)) + "\n"
}

// succeedAll is succeed for each report. PostgreSQL gets one statement, since starting one costs it
// more than changing a row.
func (d *Desk) succeedAll(reports []*exchange, now time.Time, changed []int64) []sqldb.Statement {
	statements := make([]sqldb.Statement, 0, 3)
	if !d.store.Postgres || len(reports) < 2 {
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
	tune := sqldb.Statement{SQL: `SELECT set_config('plan_cache_mode', 'force_generic_plan', TRUE), set_config('enable_bitmapscan', 'off', TRUE)`}
	return append(statements, tune, sqldb.Statement{
		SQL: setSuccessful + `output = ($3::text[])` + own + `, checkpoints = ($4::text[])` + own + `, attempts = attempts || ($5::text[])` + own + `,
			ended = $6, updated = $6 WHERE id = ANY ($1) AND token = ($2::bigint[])` + own + ` AND status = 'InProgress' RETURNING id`,
		Args: []any{ids, tokens, outputs, checkpoints, attempts, sqldb.Millis(now)},
		Row: func(r sqldb.Row) error {
			id, err := sqldb.ScanOne[int64](r)
			if err == nil {
				changed[slices.Index(ids, id)]++
			}
			return err
		},
	})
}

// claim takes up to n items that are due. It reads only what an ordinary attempt needs.
func (d *Desk) claim(n int, token int64, now time.Time, into *[]*Item) []sqldb.Statement {
	const columns = `id, chain_key, reference, workflow, retry, spent, sheet_row, data, once`
	const take = `UPDATE items SET status = 'InProgress', turn = 0, job_id = ?, bot = ?, token = ?, started = ?, updated = ?,
		version = version + 1 WHERE id = `
	var w sqldb.Where
	w.Add(`queue_id = ? AND status = 'New' AND turn < `+strconv.FormatInt(asleep, 10), d.queue.ID)
	w.AddIf(d.batch == nil, `EXISTS (SELECT 1 FROM queues WHERE queues.id = ? AND NOT paused)`, d.queue.ID)
	w.AddIf(d.want.Reference != "", `reference = ?`, d.want.Reference)
	w.AddIf(d.want.Prefix != "", `substr(reference, 1, ?) = ?`, utf8.RuneCountInString(d.want.Prefix), d.want.Prefix)
	w.AddTags(d.want.Tags)
	due := ` FROM items ` + w.String() + ` ORDER BY turn, id LIMIT ` + strconv.Itoa(n)
	set := []any{d.job.ID, d.job.Bot, token, sqldb.Millis(now), sqldb.Millis(now)}
	row := func(r sqldb.Row) error {
		it := &Item{Token: token}
		var data string
		var partial bool
		err := r.Scan(&it.ID, &it.Key, &it.Reference, &it.Workflow, &it.Retry, &it.Spent, &it.Row, &data, &partial)
		if err == nil {
			it.Data, err = table.ParseData(data)
		}
		if err != nil && it.ID == 0 {
			return err
		}
		if partial || err != nil {
			it.OnceJob = -1
		}
		*into = append(*into, it)
		return nil
	}
	if d.store.Postgres {
		// Unlike an IN, neither form lets the planner run the inner query more than once.
		chosen := `(SELECT id` + due + ` FOR UPDATE SKIP LOCKED)`
		if n > 1 {
			chosen = `ANY (ARRAY ` + chosen + `)`
		}
		return []sqldb.Statement{{SQL: take + chosen + ` RETURNING ` + columns, Args: append(set, w.Args...), Row: row}}
	}
	// In SQLite both RETURNING and IN make a temporary table, which costs more than asking twice.
	return []sqldb.Statement{{SQL: `SELECT ` + columns + due, Args: w.Args, Row: row, Then: func() (takes []sqldb.Statement) {
		for _, it := range *into {
			takes = append(takes, sqldb.Statement{SQL: take + `?`, Args: append(slices.Clip(set), it.ID)})
		}
		return takes
	}}}
}
