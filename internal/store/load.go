package store

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/google/uuid"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/table"
)

// Row is one row of a sheet or list.
type Row struct {
	// Number is its place in the sheet, from 1.
	Number int
	// Ident is what it is known by from run to run; see Identify. A row with none is passed over.
	Ident, Reference string
	Data             table.Data
	// Problem, if set, fails the row as a business exception, MISSING_KEY.
	Problem string
	// Marked is true when the row's own result column says that it was worked.
	Marked bool
}

// Identifier gives rows their identity, and must see them in order.
type Identifier struct{ seen map[string]int }

// Identify returns a row's identity: its key, or with none its content and which occurrence it is.
func (i *Identifier) Identify(key string, data table.Data) string {
	if key != "" {
		ident := "key " + sqldb.Clean(key)
		if len(ident) > 500 { // an index entry has a limit
			return "long " + table.Data{{Value: table.TextValue(key)}}.Hash()
		}
		return ident
	}
	if i.seen == nil {
		i.seen = map[string]int{}
	}
	hash := data.Hash()
	i.seen[hash]++
	return fmt.Sprintf("row %s %d", hash, i.seen[hash])
}

// known is the little that Load keeps in memory of each stored row.
type known struct {
	id        int64
	row       int
	print     uint64 // of its stored data
	plain     bool   // nothing about it calls for a look, if its data is the same
	mayRepeat bool
}

// Load brings the batch in line with its sheet in one commit, or refuses and changes nothing. rows
// returns the same n rows each time that it is asked, with distinct identities.
func (d *Desk) Load(ctx context.Context, sheet Sheet, n int, rows func(i int) Row) error {
	sheet.Rules = d.batch.Plan.Rules
	before := d.queue.Sheet
	err := d.store.Write(ctx, func(t *Tx) error {
		if err := t.lockBot(d.job.Bot); err != nil {
			return err
		}
		if err := d.checkKey(t, before, sheet); err != nil {
			return err
		}
		d.queue.Sheet = sheet
		if err := t.Do(`UPDATE queues SET sheet = ? WHERE id = ?`, sqldb.ToJSON(sheet), d.queue.ID); err != nil {
			return err
		}
		if err := d.merge(t, n, rows); err != nil {
			return err
		}
		return d.checkRepeats(t)
	})
	if err != nil {
		d.queue.Sheet = before
		return err
	}
	d.batch.loaded, d.batch.columns = true, map[string]int{}
	for i, number := range sheet.ColumnNumbers {
		d.batch.columns[sheet.Columns[i]] = number
	}
	return nil
}

// checkKey refuses a change of key once any row has been tried, since all would look new.
func (d *Desk) checkKey(t *Tx, was, is Sheet) error {
	if table.Fold(was.Key) == table.Fold(is.Key) {
		return nil
	}
	tried, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM items WHERE queue_id = ? AND job_id <> 0 LIMIT 1`, d.queue.ID)
	if err != nil {
		return err
	}
	if len(tried) == 0 {
		_, err := t.remove(`queue_id = ?`, d.queue.ID)
		return err
	}
	name := func(s Sheet) string {
		if s.Key == "" {
			return "no key column"
		}
		return fmt.Sprintf("the key column %q", table.KeyHeaders(s.Key, s.Columns))
	}
	return refusal.New(refusal.ErrInvalid, "the batch %q was begun with %s, and this run has %s, so its finished rows would not be recognised. "+
		"Set --key or KeyColumn as before, or give --restart to work every row again", d.queue.Name, name(was), name(is))
}

func (d *Desk) merge(t *Tx, n int, rows func(i int) Row) error {
	seed := maphash.MakeSeed()
	stored := map[string]known{}
	err := t.Each(`SELECT id, ident, sheet_row, data, may_repeat, new_data = '' AND NOT unverified AND (status <> 'Failed' OR NOT ?)
		FROM items WHERE queue_id = ?`, []any{d.batch.RetryFailed, d.queue.ID}, func(r sqldb.Row) error {
		var k known
		var ident, data string
		err := r.Scan(&k.id, &ident, &k.row, &data, &k.mayRepeat, &k.plain)
		k.print = maphash.String(seed, data)
		stored[ident] = k
		return err
	})
	d.batch.marked = 0
	var fresh []*Item
	for i := 0; i < n && err == nil; i++ {
		row := rows(i)
		if row.Ident == "" {
			continue
		}
		k, exists := stored[row.Ident]
		delete(stored, row.Ident)
		switch {
		case !exists:
			fresh, err = d.addRow(t, fresh, row)
		case !k.plain || k.row == 0 || k.print != maphash.String(seed, row.Data.Encode()) || row.Problem != "":
			err = t.amend(k.id, func(it *Item) error { return d.mergeRow(t, it, row) })
		case k.row != row.Number || d.batch.MayRepeat && !k.mayRepeat:
			err = t.Do(`UPDATE items SET sheet_row = ?, place = ?, reference = ?, may_repeat = may_repeat OR ?,
				turn = CASE WHEN status = 'New' AND turn < ? THEN ? ELSE turn END WHERE id = ?`,
				row.Number, row.Number, row.Reference, d.batch.MayRepeat, asleep, row.Number, k.id)
		}
	}
	if err == nil {
		err = t.insertAll(fresh)
	}
	for _, k := range stored {
		if err == nil && (k.row != 0 || !k.plain) {
			err = t.amend(k.id, withdraw)
		}
	}
	return err
}

func (t *Tx) amend(id int64, change func(*Item) error) error {
	it, err := t.lockItem(id)
	if err != nil || it.Unreadable != "" {
		return err
	}
	if err := change(it); err != nil {
		return err
	}
	return t.save(it)
}

// addRow adds a new row, by way of pending, which it flushes now and then.
func (d *Desk) addRow(t *Tx, pending []*Item, row Row) ([]*Item, error) {
	guid := uuid.NewString()
	it := &Item{
		QueueID: d.queue.ID, Status: New, GUID: guid, Key: guid, Priority: Normal, Bot: d.job.Bot,
		Ident: row.Ident, Row: row.Number, Reference: sqldb.Cut(row.Reference, 500), Data: row.Data, MayRepeat: d.batch.MayRepeat,
	}
	if row.Marked {
		d.batch.marked++
	}
	if row.Problem == "" {
		if pending = append(pending, it); len(pending) < 1000 {
			return pending, nil
		}
		return nil, t.insertAll(pending)
	}
	if err := t.insertAll(pending); err != nil {
		return nil, err
	}
	it.Status, it.Outcome, it.Code, it.Message, it.Ended = Failed, framework.BusinessException, CodeMissingKey, row.Problem, t.Now
	return nil, t.insert(it)
}

// mergeRow reconciles a stored row with what its sheet holds now.
func (d *Desk) mergeRow(t *Tx, it *Item, row Row) error {
	it.Row, it.Reference, it.MayRepeat = row.Number, sqldb.Cut(row.Reference, 500), it.MayRepeat || d.batch.MayRepeat
	if row.Problem != "" {
		it.Message, it.Data = row.Problem, row.Data
		return nil
	}
	if it.Status == Deleted {
		if err := it.Become(New); err != nil {
			return err
		}
	}
	hash := row.Data.Hash()
	corrected := false
	switch it.NewData = nil; {
	case hash == it.EditedFrom: // a person's edit stands until the sheet itself changes
	case hash == it.Data.Hash():
		// The same text may now be read another way, as when DateOrder has been set.
		corrected = it.Code == CodeInvalidData && slices.ContainsFunc(row.Data, func(f table.Field) bool {
			old, _ := it.Data.Get(f.Name)
			return old != f.Value
		})
		it.Data, it.EditedFrom = row.Data, ""
	case it.Status == Successful, it.Resolution != "", len(it.Checkpoints) > 0:
		it.NewData = row.Data
		return nil
	default:
		it.Data, it.EditedFrom, it.Key, corrected = row.Data, "", uuid.NewString(), true
	}
	switch {
	case it.Status != Failed, it.Resolution != "":
	case it.Unverified:
		return it.Become(New)
	case it.Doubt() == nil && (corrected || d.batch.RetryFailed):
		it.Spent, it.Resumes, it.Workflow = 0, 0, ""
		if err := t.Audit(it.QueueID, it.ID, d.job.Bot, "retry", map[bool]string{true: "its row was corrected", false: "--retry-failed"}[corrected]); err != nil {
			return err
		}
		return it.Reopen()
	}
	return nil
}

// withdraw handles a row that has left its sheet. One whose Once step started stays to be finished,
// but a step in doubt is only verified, never run.
func withdraw(it *Item) error {
	it.Row, it.NewData = 0, nil
	doubt := it.Doubt()
	switch {
	case it.Status == New && len(it.Checkpoints) == 0:
		return it.Become(Deleted)
	case it.Status == New && doubt != nil && !it.Unverified:
		it.Unverified, it.Step, it.Cause = true, doubt.Step, it.Code
	case it.Status == Failed && it.Unverified && it.Resolution == "":
		return it.Become(New)
	}
	return nil
}

// AllowRepeats sets BatchSpec.MayRepeat, after a person has been asked.
func (d *Desk) AllowRepeats() { d.batch.MayRepeat = true }
