package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/table"
)

// maxResumes is how often a row of a bot with a Once step may resume after a crash for free.
const maxResumes = 3

// Sheet is what a batch remembers of its input. Its JSON is a stored format.
type Sheet struct {
	// File is absolute, and empty for a list that is no file. Name is empty for CSV.
	File string `json:"file,omitempty"`
	Name string `json:"name,omitempty"`
	// Key names the key columns. It is empty when rows are known by their content.
	Key           string   `json:"key,omitempty"`
	Columns       []string `json:"columns,omitempty"`
	ColumnNumbers []int    `json:"column_numbers,omitempty"`
	// Results is where the results file goes.
	Results string `json:"results,omitempty"`
	// Rules are those of Config at the last run.
	Rules retry.Rules `json:"rules,omitzero"`
}

func (s Sheet) origin(columns map[string]int, row int) table.Origin {
	if s.File == "" {
		return table.Origin{}
	}
	return table.Origin{File: s.File[strings.LastIndexAny(s.File, `/\`)+1:], Sheet: s.Name, Row: row, Columns: columns}
}

// BatchSpec says which batch a job works, and how.
type BatchSpec struct {
	Name string
	// Plan decides on attempts that a crash cut off.
	Plan retry.Plan
	// Restart begins a new generation of the batch.
	Restart bool
	// MayRepeat accepts that a Once step ran for the same keys in another batch.
	MayRepeat bool
	// RetryFailed gives failed rows a new allowance.
	RetryFailed bool
}

type batchState struct {
	BatchSpec
	fresh   bool // this job made it
	loaded  bool
	columns map[string]int
	// marked counts new rows whose own result column says that they were worked.
	marked int
	vet    func(framework.Bot) error
}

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

// OpenBatch starts a job of this process on a batch, which it makes if need be, and takes over from
// a job that has died. It refuses while another job works the batch. Load gives it its rows.
func (s *Store) OpenBatch(ctx context.Context, batch BatchSpec, spec JobSpec) (*Desk, error) {
	if strings.TrimSpace(batch.Name) == "" || spec.Bot == "" {
		return nil, refusal.New(refusal.ErrInvalid, "a batch needs a name, and so does its bot")
	}
	d := &Desk{store: s, batch: &batchState{BatchSpec: batch}}
	return d.start(ctx, spec, func(t *Tx) error {
		if err := t.lockBot(spec.Bot); err != nil {
			return err
		}
		q, err := sqldb.First(t, scanQueue, selectQueues+`WHERE bot = ? AND name_key = ? ORDER BY generation DESC LIMIT 1`, spec.Bot, nameKey(batch.Name))
		generation := 1
		if err == nil {
			generation = q.Generation + 1
			err = t.takeOver(q, batch.Plan)
		}
		if d.batch.fresh = errors.Is(err, sql.ErrNoRows) || err == nil && batch.Restart; d.batch.fresh {
			q = &Queue{Bot: spec.Bot, Name: strings.TrimSpace(batch.Name), Generation: generation}
			err = t.insertQueue(q)
		}
		d.queue = q
		return err
	})
}

// takeOver clears what earlier jobs left of a batch, unless one of them still lives.
func (t *Tx) takeOver(q *Queue, plan retry.Plan) error {
	jobs, err := sqldb.All(t, scanJob, selectJobs+`WHERE queue_id = ? AND state = 'Running'`, q.ID)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		l := t.store.probe(j)
		if l == alive || !t.over(j, l) {
			return refusal.New(refusal.ErrState, "the batch %q is being worked by job %d on %s, which started at %s; let it end, or stop it",
				q.Name, j.ID, j.Host, j.Started.Format(time.DateTime))
		}
		if err := t.bury(j, l); err != nil {
			return err
		}
	}
	items, err := sqldb.All(t, scanItem, selectItems+`WHERE queue_id = ? AND status = 'InProgress'`+t.ForUpdate(), q.ID)
	for _, it := range items {
		if err == nil {
			err = t.interruptRow(it, plan)
		}
	}
	if err != nil {
		return err
	}
	return t.releaseRows(q.ID, 0)
}

func (t *Tx) interruptRow(it *Item, plan retry.Plan) error {
	j, err := t.job(it.JobID)
	if err != nil {
		return err
	}
	r := interruption(it, j, t.store.probe(j))
	doubt := it.Doubt()
	free := j.hasOnce && it.Resumes < maxResumes && (doubt == nil || doubt.Verifiable) && it.Unreadable == ""
	if free {
		it.Resumes++
	}
	switch item := (&framework.Item{Spent: it.Spent, Checkpoints: it.Checkpoints}); {
	case it.Unverified && doubt != nil:
		r = &framework.Result{Status: framework.InDoubt, Step: it.Step, Code: it.Code, Cause: it.Cause, Message: it.Message, Exhausted: it.Exhausted, Output: r.Output}
		if free {
			r.Then = framework.Verify
		}
	case free:
		r.Then, it.Unverified = framework.RetryNow, false
	default:
		r.Final, it.Unverified = it.Unreadable != "", false
		plan.Apply(item, r, t.Now)
	}
	a := AttemptOf(r)
	a.Job, a.Retry, a.Workflow = j.ID, it.Retry, it.Workflow
	if it.Token = 0; free && r.Then == framework.RetryNow {
		it.Retry-- // conclude counts a retry, and this is none
		it.Spent--
	}
	return t.Finish(it, r, a, Failed)
}

// releaseRows lets go of the rows that a job, or with 0 any job, kept for a retry or a Verify.
func (t *Tx) releaseRows(queueID, jobID int64) error {
	w := sqldb.Where{}
	w.Add(`fallout <> '' AND fallout IN ('retrying', 'waiting') AND queue_id = ? AND status <> 'InProgress' AND token <> 0`, queueID)
	w.AddIf(jobID != 0, `job_id = ?`, jobID)
	items, err := sqldb.All(t, scanItem, selectItems+w.String()+t.ForUpdate(), w.Args...)
	for _, it := range items {
		if it.Token = 0; err == nil {
			err = t.save(it)
		}
	}
	return err
}

// Ready says whether a batch has work. If all of it is retries whose short wait is not over, the
// error is a postponement. A queue, and a batch that is not loaded yet, are always ready.
func (d *Desk) Ready(ctx context.Context) (bool, error) {
	if d.batch == nil || !d.batch.loaded {
		return true, nil
	}
	var due time.Time
	ready, err := Reading(ctx, d.store, func(t *Tx) (bool, error) {
		ids, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM items WHERE queue_id = ? AND status = 'New' AND turn <= ? LIMIT 1`, d.queue.ID, asleep+sqldb.Millis(t.Now))
		if err == nil && len(ids) == 0 {
			due, err = t.nextDue(d.queue.ID, `NOT postponed`)
		}
		return len(ids) > 0, err
	})
	if err == nil && !due.IsZero() {
		err = framework.Postpone(d.robotTime(due))
	}
	return ready, err
}

// Vet gives a batch's Admit a further check. Several workers may call it at once.
func (d *Desk) Vet(check func(framework.Bot) error) { d.batch.vet = check }

// Admit registers the bot's steps and workflows, and refuses a batch that its Once steps could
// work twice.
func (d *Desk) Admit(ctx context.Context, bot framework.Bot) error {
	if d.batch != nil && d.batch.vet != nil {
		if err := d.batch.vet(bot); err != nil {
			return err
		}
	}
	info := Describe(bot)
	summary := sqldb.ToJSON(info)
	d.mu.Lock()
	known := d.admitted == summary
	d.mu.Unlock()
	if known {
		return nil
	}
	err := d.store.Write(ctx, func(t *Tx) error {
		info.Name = d.job.Bot
		if err := t.register(info); err != nil {
			return err
		}
		if err := t.Do(`UPDATE jobs SET has_once = ? WHERE id = ?`, info.hasOnce(), d.job.ID); err != nil {
			return err
		}
		if d.batch == nil || !d.batch.loaded || !info.hasOnce() {
			return nil
		}
		if d.queue.Sheet.Key == "" {
			return refusal.New(refusal.ErrInvalid, "this bot has a step that must not repeat, so its rows need a key: without one, an edited row would count as new and be done again. "+
				"Give --key COLUMN, or KeyColumn in Config, naming a column that is unique, such as an invoice number")
		}
		if d.batch.marked > 0 && !d.batch.MayRepeat {
			return &RepeatError{Count: d.batch.marked}
		}
		return d.checkRepeats(t)
	})
	if err == nil {
		d.mu.Lock()
		d.admitted = summary
		d.mu.Unlock()
	}
	return err
}

// checkRepeats looks for this batch's unfinished keys in the bot's other batches: where a Once step
// ran, or in one that is being worked. The bot must be locked.
func (d *Desk) checkRepeats(t *Tx) error {
	if d.batch.MayRepeat || d.queue.Sheet.Key == "" {
		return nil
	}
	const unfinished = `queue_id = ? AND status = 'New' AND NOT may_repeat AND NOT once`
	var found *RepeatError
	note := func(batch, reference string, running bool) {
		if found == nil {
			found = &RepeatError{Batch: batch, Running: running}
		}
		if found.Batch == batch && !slices.Contains(found.Examples, reference) {
			if found.Count++; len(found.Examples) < 3 {
				found.Examples = append(found.Examples, reference)
			}
		}
	}
	err := t.Each(`SELECT reference, earlier FROM (SELECT reference, sheet_row, (SELECT q.name FROM items o CROSS JOIN queues q
		WHERE o.once AND o.ident = n.ident AND q.id = o.queue_id AND q.bot = ? AND q.id <> n.queue_id LIMIT 1) AS earlier
		FROM items n WHERE `+unfinished+`) AS candidates WHERE earlier IS NOT NULL ORDER BY sheet_row`, []any{d.job.Bot, d.queue.ID}, func(r sqldb.Row) error {
		var reference, batch string
		err := r.Scan(&reference, &batch)
		note(batch, reference, false)
		return err
	})
	if err != nil {
		return err
	}
	rivals, err := sqldb.All(t, scanJob, selectJobs+`WHERE state = 'Running' AND bot = ? AND has_once AND queue_id <> ?`, d.job.Bot, d.queue.ID)
	if err != nil {
		return err
	}
	for _, j := range rivals {
		if l := t.store.probe(j); found != nil || l != alive && t.over(j, l) {
			continue
		}
		q, err := t.queueByID(j.QueueID, "")
		if err != nil {
			return err
		}
		shared, err := sqldb.All(t, sqldb.ScanOne[string], `SELECT reference FROM items WHERE `+unfinished+`
			AND ident IN (SELECT ident FROM items WHERE queue_id = ? AND status <> 'Deleted') ORDER BY sheet_row`, d.queue.ID, q.ID)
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
