// Package batch is a sheet's life: a file or a list becomes rows with identities, and the store's
// items become a results file, columns in the input, or a report.
package batch

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// Sheet is an input file that has been read whole.
type Sheet struct {
	*table.Table
	keys   *table.Keys // nil without a key column
	key    string
	own    []int // positions in Columns
	status int   // the position of Bot Status, or -1
	idents []string
	// groups is nil without GroupRows. groupOf gives the group of each of Rows.
	groups  []table.Group
	groupOf []*table.Group
	// keyColumn is as it was given, and key its canonical spelling.
	keyColumn string
	// skippedIdents are those of Skipped. marked holds the numbers of the rows that KeepWorked took back.
	skippedIdents []string
	marked        map[int]bool
}

// ReadSheet reads a file and its keys. key may be empty.
func ReadSheet(path string, o table.Options, key string) (*Sheet, error) {
	o.Key = key
	t, err := table.Read(path, o)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkSkipColumn(o.SkipColumn), t.Skip(key)); err != nil {
		return nil, err
	}
	t.Warnings = append(t.Warnings, t.SpoiltCells()...)
	s := &Sheet{Table: t, keyColumn: key, status: position(t.Columns, report.BotColumns[0])}
	return s, s.readKeys()
}

func (s *Sheet) readKeys() (err error) {
	if strings.TrimSpace(s.keyColumn) != "" {
		s.keys, s.key, err = s.Keys(s.keyColumn)
	}
	if s.Grouped() && err == nil {
		err = s.group(s.keyColumn)
	}
	return err
}

func position(names []string, name string) int {
	name = value.Fold(name)
	return slices.IndexFunc(names, func(n string) bool { return value.Fold(n) == name })
}

// BatchName is the default batch: the file's base name, its sheet, and the table that InputTable names.
func (s *Sheet) BatchName() string {
	name := strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File))
	if s.Sheet != "" {
		name += "/" + s.Sheet
	}
	if s.Range != "" {
		name += "/" + s.Range
	}
	return name
}

// Identify sets aside the columns that a bot wrote, and must come before Row. Those are the Bot
// columns, and any after them that is among the bot's outputs and was not input to this batch.
func (s *Sheet) Identify(outputs, inputs []string) {
	s.own = s.own[:0]
	for i, name := range s.Columns {
		output := s.status >= 0 && i > s.status && position(outputs, name) >= 0 && position(inputs, name) < 0
		if !output && position(report.BotColumns, name) < 0 {
			s.own = append(s.own, i)
		}
	}
	s.identifyRows()
}

func (s *Sheet) identifyRows() {
	var identities identifier
	s.idents, s.skippedIdents = make([]string, len(s.Rows)), nil
	for i := range s.Rows {
		s.identifySkipped(&identities, s.Rows[i].Number)
		if key := s.keyAt(i); key.ID != "" {
			s.idents[i] = identities.identify(key.ID, nil)
		} else if data := s.data(i); slices.ContainsFunc(data, func(f value.Field) bool { return !f.Value.Blank() }) {
			s.idents[i] = identities.identify("", data)
		}
	}
	s.identifySkipped(&identities, math.MaxInt)
}

// keyAt is the key of Rows[i], which is blank without a key column.
func (s *Sheet) keyAt(i int) table.Key {
	if s.keys == nil {
		return table.Key{}
	}
	return s.keys.At(i)
}

func (s *Sheet) data(i int) value.Data { return s.dataOf(s.Rows[i]) }

func (s *Sheet) dataOf(row table.Row) value.Data {
	data := make(value.Data, len(s.own))
	for j, column := range s.own {
		data[j] = value.Field{Name: s.Columns[column], Value: s.Value(row, column)}
	}
	return data
}

// Ident is what Rows[i] is known by. It is empty for a row with nothing but old results in it.
func (s *Sheet) Ident(i int) string { return s.idents[i] }

// Row returns Rows[i] for the store.
func (s *Sheet) Row(i int) Row {
	if len(s.linesWith(i)) > 1 {
		return s.groupRow(i)
	}
	row := Row{Number: s.Rows[i].Number, Ident: s.idents[i], Data: s.data(i)}
	if key := s.keyAt(i); key.ID != "" {
		row.Reference = key.Reference
	} else {
		row.Reference, row.Problem = fmt.Sprintf("row %d", row.Number), s.Problem(i)
	}
	row.Mark, row.Skipped = s.mark(i), s.marked[row.Number]
	return row
}

// Problem says why Rows[i] cannot be worked at all, or is empty.
func (s *Sheet) Problem(i int) string {
	if s.keys == nil || s.keys.At(i).ID != "" || s.Grouped() { // CheckLines refuses a line without a key
		return ""
	}
	where := s.Origin(i).String()
	if column := position(s.Columns, s.key); column >= 0 {
		where = s.Origin(i).Cell(s.Columns[column])
	}
	return where + ": the key is blank, so this row cannot be told from others; fill it in"
}

// Describe is what the batch remembers of the sheet. Its results go beside it.
func (s *Sheet) Describe(namedSheet bool) (store.Sheet, error) {
	path, err := filepath.Abs(s.File)
	d := store.Sheet{File: path, Name: s.Sheet, Key: s.key, PassedOver: groupPassed(s.PassedOver)}
	for _, column := range s.own {
		d.Columns, d.ColumnNumbers = append(d.Columns, s.Columns[column]), append(d.ColumnNumbers, s.ColumnNumbers[column])
	}
	d.Results = strings.TrimSuffix(path, filepath.Ext(path))
	if namedSheet && s.Sheet != "" {
		d.Results += "." + FileName(s.Sheet)
	}
	if s.Range != "" {
		d.Results += "." + FileName(s.Range)
	}
	d.Results += ".results.xlsx"
	return d, err
}

// CheckLater checks the columns of a bot that declares them only once it is open, as a plugin does.
// The check then lets go of the sheet.
func (s *Sheet) CheckLater() func(framework.Bot) error {
	var once sync.Once
	var err error
	return func(bot framework.Bot) error {
		once.Do(func() {
			err, _ = s.Check(bot.Row)
			s = nil
		})
		return err
	}
}

// FileName makes text safe as part of a file's name on any system.
func FileName(text string) string {
	safe := []rune(strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune(`<>:"/\|?*.`, r) {
			return '_'
		}
		return r
	}, text))
	return string(safe[:min(len(safe), 40)])
}
