package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

var errChanged = errors.New("the file changed while the results were being written, so it was left as it is; try again")

// WriteBack puts the result columns in the input itself, a workbook or a text
// file, and changes nothing else in it. The file is replaced whole or not at all.
//
// t is the input, freshly read. lookup gives the result for t.Rows[i], or false
// to clear that row's result cells. r.Columns are the input's own columns,
// which are never written to, and r.Rows is not used.
func WriteBack(t *table.Table, r Results, lookup func(i int) (Row, bool)) error {
	if err := t.CheckWritable(); err != nil {
		return err
	}
	l, err := newLayout(t, r, lookup)
	var data []byte
	if err == nil {
		err = refuseIfOpen(t.File)
	}
	if err == nil {
		data, err = os.ReadFile(t.File)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", t.File, explainLocked(err))
	}
	patch := patchWorkbook
	if t.Sheet == "" {
		patch = patchCSV
	}
	write := func(w io.Writer) error {
		return t.KeepPassword(w, data, func(w io.Writer, plain []byte) error { return patch(w, plain, l) })
	}
	return replaceFile(t.File, write, func(written string) error {
		if err := l.verify(written); err != nil {
			return err
		}
		if now, err := os.ReadFile(t.File); err != nil || !bytes.Equal(now, data) {
			return errChanged
		}
		return refuseIfOpen(t.File)
	})
}

func refuseIfOpen(path string) error {
	if lock, open := lockFile(path); open {
		return fmt.Errorf("it is open in Excel or LibreOffice; close it and try again (if it is not, delete %s)", lock)
	}
	return nil
}

// layout says which result goes in which column of the input.
type layout struct {
	table   *table.Table
	results Results
	lookup  func(int) (Row, bool)
	columns []column // in the sheet's order
	reused  int      // how many of columns, from the first, the sheet has already
	own     []int    // positions in table.Columns of all the others
	scratch []value.Value
}

type column struct {
	header string
	index  int // in resultHeaders
	number int // in the sheet, from 1
}

func newLayout(t *table.Table, r Results, lookup func(int) (Row, bool)) (*layout, error) {
	for _, name := range r.Columns {
		if indexFold(BotColumns, name) >= 0 {
			return nil, fmt.Errorf("the input's own column %q would be overwritten; rename it", name)
		}
	}
	// Whatever stands before our first column is the user's, even if it was added during the run.
	first := slices.IndexFunc(t.Columns, func(c string) bool { return indexFold(BotColumns, c) >= 0 })
	if first < 0 {
		first = len(t.Columns)
	}
	r.Columns = slices.Concat(r.Columns, t.Columns[:first])

	l := &layout{table: t, results: r, lookup: lookup}
	headers := r.resultHeaders()
	taken := make([]bool, len(headers))
	for i, name := range t.Columns {
		if h := indexFold(headers, name); h >= 0 && !taken[h] {
			l.columns = append(l.columns, column{headers[h], h, t.ColumnNumbers[i]})
			taken[h] = true
		} else {
			l.own = append(l.own, i)
		}
	}
	l.reused = len(l.columns)
	for h, header := range headers {
		if !taken[h] {
			l.columns = append(l.columns, column{header: header, index: h})
		}
	}
	l.place(0)
	return l, nil
}

// place puts the new columns after the table and after the column used, and returns the last one's number.
func (l *layout) place(used int) int {
	used = slices.Max(append([]int{used}, l.table.ColumnNumbers...))
	for i := range l.added() {
		l.added()[i].number = used + 1 + i
	}
	return l.columns[len(l.columns)-1].number
}

func (l *layout) added() []column { return l.columns[l.reused:] }

func (l *layout) firstColumn() int { return l.columns[0].number }

func (l *layout) lastRow() int {
	if n := len(l.table.Rows); n > 0 {
		return l.table.Rows[n-1].Number
	}
	return l.table.HeaderRow
}

// values are the results of Rows[i], in the order of resultHeaders. The next call reuses them.
func (l *layout) values(i int) []value.Value {
	row, found := l.lookup(i)
	l.scratch = l.results.appendResults(l.scratch[:0], row)
	if !found {
		clear(l.scratch)
	}
	return l.scratch
}

// verify reads the new file as the next run would. Each row must still hold
// what the caller matched, or its result would stand beside the wrong data.
func (l *layout) verify(path string) error {
	t := l.table
	got, err := t.Reread(path)
	if err != nil {
		return fmt.Errorf("with the results in it the file would not be readable, so it was left as it is: %w", err)
	}
	if got.HeaderRow != t.HeaderRow {
		return errChanged
	}
	for _, c := range l.columns {
		if i := slices.Index(got.ColumnNumbers, c.number); i < 0 || value.Fold(got.Columns[i]) != value.Fold(c.header) {
			return fmt.Errorf("the column %q would not stand where it should, so the file was left as it is; "+
				"save it again from a spreadsheet", c.header)
		}
	}
	at := make([]int, len(l.own))
	for i, c := range l.own {
		at[i] = slices.Index(got.ColumnNumbers, t.ColumnNumbers[c])
		if at[i] < 0 || got.Columns[at[i]] != t.Columns[c] {
			return errChanged
		}
	}
	rows := got.Rows
	for _, row := range t.Rows {
		for len(rows) > 0 && rows[0].Number < row.Number {
			rows = rows[1:]
		}
		for i, c := range l.own {
			var now value.Value // a row that held only results is gone once they are cleared
			if len(rows) > 0 && rows[0].Number == row.Number {
				now = rows[0].Values[at[i]]
			}
			if was := row.Values[c]; now.Text != was.Text {
				return errChanged
			}
		}
	}
	return nil
}
