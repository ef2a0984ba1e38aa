package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/reframe/reframe/internal/table"
)

var errChanged = errors.New("the file changed while the results were being written, so it was left as it is; try again")

// WriteBack puts the result columns in the input itself, a workbook or a text
// file, and changes nothing else in it. The file is replaced whole or not at all.
//
// t is the input, freshly read. lookup gives the result for t.Rows[i], or false
// to clear that row's result cells. r.Columns are the input's own columns,
// which are never written to, and r.Rows is not used.
func WriteBack(t *table.Table, r Results, lookup func(i int) (Row, bool)) error {
	p, err := newPlan(t, r, lookup)
	var data []byte
	if err == nil {
		err = refuseOpen(t.File)
	}
	if err == nil {
		data, err = os.ReadFile(t.File)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", t.File, explainHeld(err))
	}
	patch := patchWorkbook
	if t.Sheet == "" {
		patch = patchText
	}
	return replaceFile(t.File, func(w io.Writer) error { return patch(w, data, p) }, func(written string) error {
		if err := p.verify(written); err != nil {
			return err
		}
		if now, err := os.ReadFile(t.File); err != nil || !bytes.Equal(now, data) {
			return errChanged
		}
		return refuseOpen(t.File)
	})
}

func refuseOpen(path string) error {
	if lock, open := lockFile(path); open {
		return fmt.Errorf("it is open in Excel or LibreOffice; close it and try again (if it is not, delete %s)", lock)
	}
	return nil
}

// plan says which result goes in which column of the input.
type plan struct {
	table   *table.Table
	results Results
	lookup  func(int) (Row, bool)
	columns []column // in the sheet's order
	reused  int      // the first so many of columns are in the sheet already
	own     []int    // positions in table.Columns of all the others
	scratch []table.Value
}

type column struct {
	header string
	index  int // in resultHeaders
	number int // in the sheet, from 1
}

func newPlan(t *table.Table, r Results, lookup func(int) (Row, bool)) (*plan, error) {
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

	p := &plan{table: t, results: r, lookup: lookup}
	headers := r.resultHeaders()
	taken := make([]bool, len(headers))
	for i, name := range t.Columns {
		if h := indexFold(headers, name); h >= 0 && !taken[h] {
			p.columns, taken[h] = append(p.columns, column{headers[h], h, t.ColumnNumbers[i]}), true
		} else {
			p.own = append(p.own, i)
		}
	}
	p.reused = len(p.columns)
	for h, header := range headers {
		if !taken[h] {
			p.columns = append(p.columns, column{header: header, index: h})
		}
	}
	p.place(0)
	return p, nil
}

// place puts the new columns after the table and after the column used, and returns the last one's number.
func (p *plan) place(used int) int {
	used = slices.Max(append([]int{used}, p.table.ColumnNumbers...))
	for i := range p.added() {
		p.added()[i].number = used + 1 + i
	}
	return p.columns[len(p.columns)-1].number
}

func (p *plan) added() []column { return p.columns[p.reused:] }

func (p *plan) firstColumn() int { return p.columns[0].number }

func (p *plan) lastRow() int {
	if n := len(p.table.Rows); n > 0 {
		return p.table.Rows[n-1].Number
	}
	return p.table.HeaderRow
}

// values are the results of Rows[i], in the order of resultHeaders. The next call reuses them.
func (p *plan) values(i int) []table.Value {
	row, found := p.lookup(i)
	if p.scratch = p.results.appendResults(p.scratch[:0], row); !found {
		clear(p.scratch)
	}
	return p.scratch
}

// verify reads the new file as the next run would. Each row must still hold
// what the caller matched, or its result would stand beside the wrong data.
func (p *plan) verify(path string) error {
	t := p.table
	got, err := table.Read(path, table.Options{Sheet: t.Sheet, HiddenRows: "include", TotalsRows: "include", Expect: t.Columns})
	if err != nil {
		return fmt.Errorf("with the results in it the file would not be readable, so it was left as it is: %w", err)
	}
	if got.HeaderRow != t.HeaderRow {
		return errChanged
	}
	for _, c := range p.columns {
		if i := slices.Index(got.ColumnNumbers, c.number); i < 0 || table.Fold(got.Columns[i]) != table.Fold(c.header) {
			return fmt.Errorf("the column %q would not stand where it should, so the file was left as it is; save it again from a spreadsheet", c.header)
		}
	}
	at := make([]int, len(p.own))
	for i, c := range p.own {
		if at[i] = slices.Index(got.ColumnNumbers, t.ColumnNumbers[c]); at[i] < 0 || got.Columns[at[i]] != t.Columns[c] {
			return errChanged
		}
	}
	rows := got.Rows
	for _, row := range t.Rows {
		for len(rows) > 0 && rows[0].Number < row.Number {
			rows = rows[1:]
		}
		for i, c := range p.own {
			var now table.Value // a row that held only results is gone once they are cleared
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
