// Package transfer moves items between files and the store: a sheet or JSON into a queue, and a
// queue or batch out to a workbook or CSV.
package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// maxProblems is how many of an input's problems are spelt out.
const maxProblems = 20

// Options say what, beside its data, an item takes from a row or a JSON object.
type Options struct {
	// Key names the column that gives the reference, or several separated by commas. With it,
	// references that the queue already has are skipped.
	Key string
	// Defaults are every item's settings. Its Data is not used.
	Defaults item.Draft
	// These name columns that replace a default wherever they are not blank.
	PriorityColumn, DeadlineColumn, PostponeColumn string
	// Attach are the paths of files for every item.
	Attach []string
	// AttachColumn names each item's own files, which must lie in or under AttachFolder.
	AttachColumn, AttachFolder string
	// GroupObjects is GroupRows for JSON. A table knows that from its own options.
	GroupObjects bool
	// SkipColumn and SkipValues are for JSON too.
	SkipColumn, SkipValues string
	// Update lets the drafts correct the items that the queue already has.
	Update bool
	// HideBatches leaves out the warning that names a sheet's batch, for a person who may see none.
	HideBatches bool
	// Zone is that of times with no offset. Nil is the local one.
	Zone *time.Location
}

// columns are those that the options name, but for the key's. Any may be empty.
func (o Options) columns() []string {
	return []string{o.PriorityColumn, o.DeadlineColumn, o.PostponeColumn, o.AttachColumn}
}

// ForJSON adds those of a sheet's options that apply to JSON.
func (o Options) ForJSON(sheet table.Options) Options {
	o.GroupObjects, o.SkipColumn, o.SkipValues = sheet.GroupRows, sheet.SkipColumn, sheet.SkipValues
	return o
}

// Input is drafts that have been read and checked, and knows where each came from.
type Input struct {
	// Warnings are for the person who asked. Compare and Add may append to them.
	Warnings []string
	// PassedOver counts the rows or objects that are no transactions.
	PassedOver int
	// Updates is what Add has done with Options.Update.
	Updates Updates
	// Rows are what was read, and Wrong their cells on which a bot would fail. They are added all the same.
	Rows  Rows
	Wrong WrongCells
	// Known are the references that Add has skipped.
	Known []string
	// KeyChange is Add's warning that the queue's references are made of other columns, or empty.
	KeyChange string

	options Options
	// references has each draft's, and draftAt gives the whole of it but for dropping outputs, which are folded names.
	references, outputs []string
	draftAt             func(i int) item.Draft
	// keys is nil until keyIndex has made it.
	keys *keyIndex
	// marked are the references of the rows that SkipColumn passed over.
	marked []string
	// trailing are the columns that may be outputs, until dropOutputs has decided on them.
	trailing  []trailingColumn
	keyed     bool
	fromSheet bool
	// worked holds the drafts whose own result column says that they were done.
	worked map[int]bool
	// files holds what AttachColumn names for each draft.
	files map[int][]namedFile
	// formerReferences are those that the first release would have given the drafts, where they differ.
	formerReferences map[int]string
	// resultColumn caches isResultColumn, and warnedAmbiguous holds the columns that were warned of.
	resultColumn, warnedAmbiguous map[string]bool
	// place names a draft's row or line, or with a column its cell.
	place func(i int, column string) string
}

func newInput(o Options) *Input {
	return &Input{
		options: o, keyed: o.Key != "" || o.Update, files: map[int][]namedFile{},
		worked: map[int]bool{}, resultColumn: map[string]bool{}, warnedAmbiguous: map[string]bool{},
	}
}

// anySpelling is true where one key may be spelt in several ways: in a sheet, and in JSON that is grouped.
func (in *Input) anySpelling() bool { return in.fromSheet || in.options.GroupObjects }

// Read reads a .json, .jsonl or .ndjson file as JSON, and any other as a table.
func Read(path string, sheet table.Options, o Options) (*Input, error) {
	if !IsJSON(path) {
		t, err := table.Read(path, sheet)
		if err != nil {
			return nil, err
		}
		return FromTable(t, o)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return FromJSON(f, path, o.ForJSON(sheet))
}

// IsJSON says whether Read takes a file of this name for JSON.
func IsJSON(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(name)))
}

// FromTable makes a draft of each row. The error names every bad cell, up to a limit.
func FromTable(t *table.Table, o Options) (*Input, error) {
	if o.Update && o.Key == "" {
		return nil, errNoKeyToUpdate
	}
	if slices.Contains(t.Columns, historyColumns[0]) {
		return nil, fmt.Errorf("%s: %w", t.File, errHistory)
	}
	restoreFormulaLike(t)
	if err := t.Skip(o.Key); err != nil {
		return nil, err
	}
	in := newInput(o)
	for _, row := range t.Skipped() {
		if row.Key.ID != "" {
			in.marked = append(in.marked, row.Key.Reference)
		}
	}
	in.formerReferences = map[int]string{}
	in.Warnings, in.fromSheet, in.Rows = slices.Clone(t.Warnings), true, RowsOf(t)
	in.Wrong = in.Rows.WrongCells(o.Key)
	in.PassedOver = len(t.PassedOver)
	in.place = func(i int, column string) string {
		if c, err := t.Column(column); column != "" && err == nil {
			return t.Origin(i).Cell(t.Columns[c])
		}
		return t.Origin(i).String()
	}
	for _, column := range o.columns() {
		if _, err := t.Column(column); column != "" && err != nil {
			return nil, err
		}
	}
	if t.Grouped() && !in.keyed {
		return nil, table.ErrNoKeyToGroup
	}
	var keys *table.Keys
	if in.keyed {
		var err error
		if keys, _, err = t.Keys(o.Key); err != nil {
			return nil, err
		}
	}
	var bad problems
	references := make([]string, len(t.Rows))
	in.references = references
	in.draftAt = func(i int) item.Draft {
		return in.draftOf(references[i], t.Data(i), func(string, error) {}) // checkDraft has found its problems
	}
	for i := range t.Rows {
		references[i] = o.Defaults.Reference
		if in.keyed {
			key := keys.At(i)
			references[i] = cmp.Or(key.Reference, references[i])
			if former := t.FormerKey(i, o.Key); former.ID != "" && former.ID != key.ID {
				in.formerReferences[i] = former.Reference
			}
			if key.ID == "" {
				bad.add(in.place(i, o.Key), errors.New("the key is blank or holds an error; give the row a key, or remove it"))
			}
		}
		in.checkDraft(i, references[i], t.Data(i), &bad)
	}
	if t.Grouped() {
		in.groupRows(t, keys, &bad)
	}
	return in, bad.err()
}

// isResultColumn is true for the columns of a results file or an export, which are not data.
func (in *Input) isResultColumn(f value.Field) bool {
	if _, seen := in.resultColumn[f.Name]; !seen {
		sameName := func(column string) bool { return value.Fold(column) == value.Fold(f.Name) }
		in.resultColumn[f.Name] = slices.ContainsFunc(slices.Concat(report.BotColumns, itemColumns), sameName)
	}
	return in.resultColumn[f.Name]
}

// checkDraft returns the draft of row or object i, and notes what is wrong with it. It uses data up.
func (in *Input) checkDraft(i int, reference string, data value.Data, bad *problems) item.Draft {
	if status, _ := data.Get(report.BotColumns[0]); report.Mark(status) != "" {
		in.worked[i] = true
	}
	in.noteTrailing(data, in.worked[i])
	var attached value.Value
	if column := in.options.AttachColumn; column != "" {
		attached, _ = data.Get(column)
	}
	d := in.draftOf(reference, data, func(column string, err error) { bad.add(in.place(i, column), in.remedy(err)) })
	in.noteFiles(i, attached, bad)
	if err := d.Validate(); err != nil {
		bad.add(in.place(i, ""), err)
	}
	in.warnOfAmbiguous(i, d.Data)
	return d
}

// draftOf uses data up. It calls unreadable for a cell that cannot be the setting that its column gives.
func (in *Input) draftOf(reference string, data value.Data, unreadable func(column string, err error)) item.Draft {
	o, d := in.options, in.options.Defaults
	d.Reference = cmp.Or(reference, d.Reference)
	read := func(column string, set func(value.Value) error) {
		if column == "" {
			return
		}
		if v, _ := data.Get(column); !v.Blank() {
			if err := set(v); err != nil {
				unreadable(column, err)
			}
		}
	}
	zone := cmp.Or(o.Zone, time.Local)
	read(o.PriorityColumn, func(v value.Value) (err error) {
		d.Priority, err = refusal.Choose("priority", v.Text, item.Priorities)
		return err
	})
	read(o.DeadlineColumn, func(v value.Value) (err error) { d.Deadline, err = timeOf(v, zone); return err })
	read(o.PostponeColumn, func(v value.Value) (err error) { d.NotBefore, err = timeOf(v, zone); return err })
	d.Data = slices.DeleteFunc(data, in.isResultColumn)
	return d
}

// warnOfAmbiguous names the first text of a column that could be two dates or two numbers. Only a bot
// knows whether it is either, and by then the item no longer has its column.
func (in *Input) warnOfAmbiguous(i int, data value.Data) {
	for _, f := range data {
		if f.Value.Kind != value.Text || in.warnedAmbiguous[f.Name] || !hasTwoReadings(f.Value.Text) {
			continue
		}
		for _, target := range []any{new(time.Time), new(decimal.Decimal)} {
			if err := f.Value.Decode(target); value.IsAmbiguous(err) && !in.warnedAmbiguous[f.Name] {
				in.warnedAmbiguous[f.Name] = true
				in.Warnings = append(in.Warnings, fmt.Sprintf(
					"%s: %v. That is settled when an item is added, and a bot that needs this value will fail the item",
					in.place(i, f.Name), in.remedy(err)))
			}
		}
	}
}

// hasTwoReadings spares most texts the decoding, which is slow where it fails.
func hasTwoReadings(text string) bool {
	if !strings.ContainsAny(text, "-./, ") {
		return false
	}
	if dmy, mdy := value.ParseDate(text); !dmy.Equal(mdy) {
		return true
	}
	if !strings.ContainsAny(text, ".,．，") {
		return false
	}
	point, comma := value.ParseNumber(text)
	return point != "" && comma != "" && point != comma
}

// remedy replaces the advice to set DateOrder or DecimalMark for JSON, to which they do not apply.
func (in *Input) remedy(err error) error {
	if cell, ok := errors.AsType[value.CellError](err); ok && !in.fromSheet {
		return cell.Advising(`In JSON, write a date like "2026-03-04" and a number like 1234.5`)
	}
	return err
}

// problems is what is wrong with an input, a line each.
type problems []string

func (p *problems) add(place string, err error) {
	*p = append(*p, place+": "+strings.TrimPrefix(err.Error(), ": "))
}

func (p *problems) err() error {
	if len(*p) == 0 {
		return nil
	}
	text := wording.List(*p, maxProblems, "\n")
	return &refusal.Error{Kind: refusal.ErrInvalid, Message: text + "\nNothing was added."}
}
