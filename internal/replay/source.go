package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/host"
	"github.com/reframe/reframe/internal/sheet"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/sources/excel"
)

// who acts on the store in a scenario, and names its queue or batch.
const who = "scenario"

func (f *File) workbookPath() string {
	path := filepath.FromSlash(strings.ReplaceAll(f.Workbook, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}

// listed returns the file's items with their references: the one given, the key, or the position.
// The reference is empty where the key is blank.
func (f *File) listed(settings config.Framework, row any) ([]item, error) {
	key := cmp.Or(f.Key, settings.KeyColumn)
	t := &table.Table{File: "the scenario"}
	items := slices.Clone(f.Items)
	if f.Workbook != "" {
		options := sheet.Options(settings, row)
		options.Sheet = cmp.Or(f.Sheet, options.Sheet)
		s, err := sheet.Read(f.workbookPath(), options, key)
		if err != nil {
			return nil, f.placed(f.at("workbook"), "%w", err)
		}
		t = s.Table
	} else {
		fill(t, f.Rows, items)
	}
	for i := len(items); i < len(t.Rows); i++ {
		items = append(items, item{Data: Data(t.Data(i))})
	}
	var keys []table.Key
	if key != "" && slices.ContainsFunc(items, func(it item) bool { return it.Reference == "" }) {
		var err error
		if keys, _, err = t.Keys(key); err != nil {
			return nil, f.placed(f.at("key"), "%w", err)
		}
	}
	for i := range items {
		if keys == nil {
			items[i].Reference = cmp.Or(items[i].Reference, strconv.Itoa(i+1))
		} else if keys[i].ID != "" {
			items[i].Reference = cmp.Or(items[i].Reference, keys[i].Reference)
		}
	}
	return items, nil
}

// fill makes a table of rows or items, in which every row has every column, as in a sheet.
func fill(t *table.Table, rows Rows, items []item) {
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
		values := make([]table.Value, len(t.Columns))
		for _, f := range row {
			values[columns[f.Name]] = f.Value
		}
		t.Rows = append(t.Rows, table.Row{Number: i + 1, Values: values})
	}
}

// open starts a job on the scenario's queue or batch, which the first run fills.
func (j *job) open(h *host.Host, r run) (*store.Desk, error) {
	f := j.file
	var items []item
	var err error
	if (f.Queue == nil && f.Workbook == "") || (f.Queue != nil && j.number == 1) {
		if items, err = f.listed(j.cfg.Framework(), h.Row); err != nil {
			return nil, err
		}
	}
	switch {
	case f.Queue != nil:
		if err := j.prepareQueue(items, r); err != nil {
			return nil, err
		}
		_, err = h.OpenQueue(j.ctx, j.queue.Name, store.Want{Wait: time.Duration(r.Listen)})
	case f.Workbook != "":
		env := &framework.Env{Config: j.cfg, Log: cmp.Or(j.Log, zap.NewNop()), Replay: true}
		if _, err = excel.Source(f.workbookPath(), excel.Options{Sheet: f.Sheet, Key: f.Key})(host.With(j.ctx, h), env); err != nil {
			err = f.placed(f.at("workbook"), "%w", err)
		}
	default:
		err = j.loadRows(h, items)
	}
	if err != nil {
		return nil, err
	}
	if j.queue = h.Desk.Queue(); j.number > 1 {
		return h.Desk, nil
	}
	if err := j.readBack(); err != nil {
		return nil, err
	}
	return h.Desk, cmp.Or(j.setEarlier(), j.checkNames())
}

func (j *job) loadRows(h *host.Host, items []item) error {
	if _, err := h.OpenBatch(j.ctx, who); err != nil {
		return err
	}
	return h.Load(j.ctx, store.Sheet{Key: "position"}, len(items), func(i int) store.Row {
		row := store.Row{Number: i + 1, Ident: "row " + strconv.Itoa(i+1), Reference: items[i].Reference, Data: table.Data(items[i].Data)}
		if row.Reference == "" {
			row.Reference, row.Problem = row.Ident, "the key is blank, so this row cannot be told from others"
		}
		return row
	})
}

func (j *job) prepareQueue(items []item, r run) (err error) {
	f := j.file
	if j.number == 1 {
		j.queue, err = j.store.CreateQueue(j.ctx, who, store.Queue{Name: cmp.Or(f.Queue.Name, who), Settings: f.Queue.over(store.DefaultSettings())})
		if err != nil {
			return f.placed(f.at("queue"), "%w", err)
		}
		drafts := make([]store.Draft, len(items))
		for i, it := range items {
			drafts[i] = store.Draft{
				Reference: it.Reference, Data: table.Data(it.Data), Priority: store.Priority(it.Priority),
				Deadline: it.Deadline.in(j.zone), NotBefore: it.NotBefore.in(j.zone),
			}
			if err := drafts[i].Validate(); err != nil {
				return f.placed(f.at("items", i), "%w", err)
			}
		}
		if _, err := j.store.Add(j.ctx, who, j.queue.ID, drafts, store.AllOrNothing); err != nil {
			return err
		}
	}
	if r.Queue != nil {
		changed := *j.queue
		changed.Settings = r.Queue.over(changed.Settings)
		if j.queue, err = j.store.UpdateQueue(j.ctx, who, changed); err != nil {
			return f.placed(f.at("runs", j.number-1, "queue"), "%w", err)
		}
	}
	if j.rules == nil || j.number > 1 && r.Rules == nil {
		return nil
	}
	_, version, err := j.store.Rules(j.ctx)
	if err != nil {
		return err
	}
	return j.store.SetRules(j.ctx, who, j.rules.in(j.zone), version, "")
}

// subjectOf finds or makes the subject of a stored item.
func (p *player) subjectOf(it *store.Item) *subject {
	s := p.byID[cmp.Or(it.RootID, it.ID)]
	if s == nil {
		s = &subject{position: len(p.subjects) + 1, id: it.ID, ran: map[string]int{}, unsure: map[string]bool{}, effects: map[string]Data{}}
		s.name = freeName(it.Reference, s.position, func(name string) bool { return p.byName[name] != nil })
		p.subjects, p.byName[s.name] = append(p.subjects, s), s
	}
	p.byID[it.ID] = s
	return s
}

// freeName is an item's reference or else its position, or both where the reference repeats: INV-1#7.
func freeName(reference string, position int, taken func(string) bool) string {
	name := cmp.Or(reference, strconv.Itoa(position))
	for taken(name) {
		name += "#" + strconv.Itoa(position)
	}
	return name
}

func (j *job) setEarlier() error {
	for i, it := range j.file.Items {
		if it.Earlier == nil {
			continue
		}
		e := store.Earlier{Retry: it.Earlier.Retries, Spent: valueOr(it.Earlier.Spent, it.Earlier.Retries), Workflow: it.Earlier.Workflow}
		for _, s := range it.Earlier.Steps {
			e.Checkpoints = append(e.Checkpoints, framework.Checkpoint{
				Step: s.Name, Done: s.State == stepDone, Ended: s.State != stepSilent, Output: framework.Data(s.Outputs),
				Verifiable: !slices.Contains(j.file.Steps, step{Name: s.Name, Once: true}),
			})
			if s.State == stepDone {
				j.subjects[i].ran[s.Name]++
			}
		}
		if err := j.store.SetEarlier(j.ctx, j.subjects[i].id, e); err != nil {
			return err
		}
	}
	return nil
}

func (p *Played) unknownItem(name string) error {
	var names []string
	for _, s := range p.subjects {
		names = append(names, s.name)
	}
	return fmt.Errorf("there is no item %q; %s", name, suggest(name, names))
}

// checkNames refuses a result for an item that does not exist, which nothing else would notice.
func (j *job) checkNames() error {
	for i, r := range j.file.Results {
		if r.Item != "" && j.byName[r.Item] == nil {
			return j.file.placed(j.file.at("results", i), "%w", j.unknownItem(r.Item))
		}
	}
	return nil
}

// act does what a person does before a run.
func (p *player) act(ctx context.Context, a action) error {
	s := p.byName[a.Item]
	if s == nil && len(p.jobs) == 0 {
		return errors.New("a person can act only from the second run on")
	} else if s == nil {
		return p.unknownItem(a.Item)
	}
	if err := cmp.Or(p.store.Sweep(ctx), p.readBack()); err != nil {
		return err
	}
	act := store.Action{Verb: verbs[a.Do], Who: who, Workflow: a.Workflow, Data: table.Data(a.Outputs)}
	if a.Workflow != "" {
		act.Verb = store.RetryWorkflow
	}
	if a.Data != nil {
		act.Verb, act.Data = store.RetryEdited, s.last().Data
		for _, f := range a.Data {
			act.Data = act.Data.With(f.Name, f.Value)
		}
	}
	_, err := p.store.Act(ctx, act, store.Target{ID: s.last().ID})
	return err
}
