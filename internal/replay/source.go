package replay

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/opener"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// actor acts on the store in a scenario, and names its queue or batch.
const actor = "scenario"

// listItems returns the file's items with their references: the one given, the key, or the position.
// The reference is empty where the key is blank.
func listItems(f *format.File, settings config.Framework, row any) ([]format.Item, error) {
	key := cmp.Or(f.Key, settings.KeyColumn)
	t := &table.Table{File: "the scenario"}
	items := slices.Clone(f.Items)
	if f.Workbook != "" {
		options := batch.ReadOptions(settings, row)
		options.Sheet = cmp.Or(f.Sheet, options.Sheet)
		s, err := batch.ReadSheet(f.Locate(f.Workbook), options, key)
		if err != nil {
			return nil, f.Errorf(f.Node("workbook"), "%w", err)
		}
		t = s.Table
	} else {
		fillTable(t, f.Rows, items)
	}
	if f.Workbook == "" && len(items) == 0 {
		t.SetOptions(batch.ReadOptions(settings, row))
		if err := t.Skip(key); err != nil {
			return nil, f.Errorf(f.Node("rows"), "%w", err)
		}
	}
	for i := len(items); i < len(t.Rows); i++ {
		items = append(items, format.Item{Data: format.Data(t.Data(i))})
	}
	var keys *table.Keys
	if key != "" && slices.ContainsFunc(items, func(it format.Item) bool { return it.Reference == "" }) {
		var err error
		if keys, _, err = t.Keys(key); err != nil {
			return nil, f.Errorf(f.Node("key"), "%w", err)
		}
	}
	for i := range items {
		if keys == nil {
			items[i].Reference = cmp.Or(items[i].Reference, strconv.Itoa(i+1))
		} else if keys.At(i).ID != "" {
			items[i].Reference = cmp.Or(items[i].Reference, keys.At(i).Reference)
		}
	}
	if t.Grouped() {
		return groupItems(f, t, keys, key)
	}
	return items, nil
}

// groupItems makes an item of the rows of each key.
func groupItems(f *format.File, t *table.Table, keys *table.Keys, key string) (items []format.Item, err error) {
	if key == "" {
		return nil, f.Errorf(f.Node("rows"), "GroupRows makes one item of the rows that share a key, so give `key`")
	}
	for _, g := range t.Groups(keys, key) {
		if g.ID == "" {
			return nil, f.Errorf(f.Node("key"), "%s: %s", t.Origin(g.Rows[0]), table.KeylessLine)
		}
		it := format.Item{Reference: g.Reference}
		it.SetWhole(t.GroupData(g, t.Data))
		items = append(items, it)
	}
	return items, nil
}

// fillTable makes a table of rows or items, in which every row has every column, as in a sheet.
func fillTable(t *table.Table, rows format.Rows, items []format.Item) {
	rows = slices.Clip(rows)
	for _, it := range items {
		rows = append(rows, it.Data)
	}
	columns := map[string]int{}
	for _, row := range rows {
		for _, f := range row {
			if _, ok := columns[f.Name]; !ok {
				columns[f.Name] = len(t.Columns)
				t.Columns, t.ColumnNumbers = append(t.Columns, f.Name), append(t.ColumnNumbers, len(t.Columns)+1)
			}
		}
	}
	for i, row := range rows {
		values := make([]value.Value, len(t.Columns))
		for _, f := range row {
			values[columns[f.Name]] = f.Value
		}
		t.Rows = append(t.Rows, table.Row{Number: i + 1, Cells: value.CellsOf(values)})
	}
}

// open is the scenario's Bot.Source. It opens its queue or batch, which the first run fills.
func (j *job) open(ctx context.Context, env *framework.Env, row any, r format.Run) (framework.Source, error) {
	f := j.File
	job, err := opener.From(ctx)
	if err != nil {
		return nil, err
	}
	if f.Queue == nil && f.Workbook != "" {
		source, err := job.OpenSheet(ctx, env, f.Locate(f.Workbook), f.Sheet, f.Key)
		if err != nil {
			return nil, f.Errorf(f.Node("workbook"), "%w", err)
		}
		return source, nil
	}
	var items []format.Item
	if f.Queue == nil || j.number == 1 {
		if items, err = listItems(f, j.cfg.Framework(), row); err != nil {
			return nil, err
		}
	}
	if f.Queue == nil {
		for i, it := range j.Items[:min(len(j.Items), len(items))] {
			items[i].Data = format.Data(edited(value.Data(items[i].Data), it.edits))
		}
		return job.OpenRows(ctx, store.Sheet{Key: "position"}, rowsOf(items))
	}
	if err := j.prepareQueue(items, r); err != nil {
		return nil, err
	}
	return job.OpenQueue(ctx, j.queue.Name, claim.Filter{Wait: time.Duration(r.Listen)})
}

func rowsOf(items []format.Item) (rows []batch.Row) {
	for i, it := range items {
		row := batch.Row{Number: i + 1, Ident: "row " + strconv.Itoa(i+1), Reference: it.Reference, Data: it.Whole()}
		if row.Reference == "" {
			row.Reference, row.Problem = row.Ident, "the key is blank, so this row cannot be told from others"
		}
		rows = append(rows, row)
	}
	return rows
}

func (j *job) prepareQueue(items []format.Item, r format.Run) (err error) {
	f := j.File
	if j.number == 1 {
		queue := store.Queue{Name: cmp.Or(f.Queue.Name, actor), Settings: f.Queue.Apply(store.DefaultSettings())}
		j.queue, err = j.Store.CreateQueue(j.ctx, actor, queue)
		if err != nil {
			return f.Errorf(f.Node("queue"), "%w", err)
		}
		drafts := make([]item.Draft, len(items))
		for i, it := range items {
			drafts[i] = item.Draft{
				Reference: it.Reference, Data: it.Whole(), Priority: item.Priority(it.Priority),
				Deadline: it.Deadline.In(j.zone), NotBefore: it.NotBefore.In(j.zone),
			}
			if err := drafts[i].Validate(); err != nil {
				return f.Errorf(f.Node("items", i), "%w", err)
			}
		}
		if _, err := j.Store.Add(j.ctx, actor, j.queue.ID, drafts, store.AllOrNothing); err != nil {
			return err
		}
	}
	if r.Queue != nil {
		changed := *j.queue
		changed.Settings = r.Queue.Apply(changed.Settings)
		if j.queue, err = j.Store.UpdateQueue(j.ctx, actor, changed); err != nil {
			return f.Errorf(f.Node("runs", j.number-1, "queue"), "%w", err)
		}
	}
	if j.rules == nil || j.number > 1 && r.Rules == nil {
		return nil
	}
	_, version, err := j.Store.Rules(j.ctx)
	if err != nil {
		return err
	}
	return j.Store.SetRules(j.ctx, actor, j.rules.In(j.zone), version, "")
}

// setEarlier stores what jobs before the scenario left on its items.
func (j *job) setEarlier() error {
	for i, it := range j.File.Items {
		if it.Earlier == nil {
			continue
		}
		var checkpoints []framework.Checkpoint
		for _, s := range it.Earlier.Steps {
			lacksVerify := func(step format.Step) bool { return step.Name == s.Name && step.Once && !step.Verify }
			checkpoints = append(checkpoints, framework.Checkpoint{
				Step: s.Name, Done: s.State == format.StepDone, Ended: s.State != format.StepSilent,
				Output:     framework.Data(s.Outputs),
				Verifiable: !slices.ContainsFunc(j.File.Steps, lacksVerify),
			})
			if s.State == format.StepDone {
				j.Items[i].Ran[s.Name]++
			}
		}
		err := j.Store.Write(j.ctx, func(t *store.Tx) error {
			return t.Amend(j.Items[i].id, func(stored *item.Item) error {
				stored.Retry, stored.Spent = it.Earlier.Retries, it.Earlier.SpentRetries()
				stored.Workflow, stored.Checkpoints = it.Earlier.Workflow, checkpoints
				j.setAnswers(stored, it.Earlier.Answers)
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkNames refuses a result for an item that does not exist, which nothing else would notice.
func (j *job) checkNames() error {
	for i, r := range j.File.Results {
		if r.Item != "" && j.ByName[r.Item] == nil {
			return j.File.Errorf(j.File.Node("results", i), "%w", j.unknownItem(r.Item))
		}
	}
	return nil
}
