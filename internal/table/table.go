// Package table reads workbooks and delimited text files into typed rows.
package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// Options are the settings that say how to read a file. Letter case does not matter.
type Options struct {
	Sheet       string   // "" is the first visible sheet that holds a table
	HiddenRows  string   // "skip" or "include"; "" refuses a table with hidden rows
	DateOrder   string   // "DMY" or "MDY", for columns that do not show their order
	DecimalMark string   // "." or ",", for columns that do not show their mark
	TotalsRows  string   // "skip" or "include"; "" refuses totals, units, notes and repeated headers
	Expect      []string // column names that help to find the sheet and its header
}

// EveryRow returns the options that read a sheet whole, with its hidden rows and those that look like totals.
func EveryRow(sheet string, expect ...string) Options {
	return Options{Sheet: sheet, HiddenRows: "include", TotalsRows: "include", Expect: expect}
}

// checked returns o with its settings spelt canonically.
func (o Options) checked() (Options, error) {
	var errs []error
	choose := func(name string, setting *string, a, b string) {
		switch s := value.Trim(*setting); {
		case s == "":
			*setting = ""
		case strings.EqualFold(s, a):
			*setting = a
		case strings.EqualFold(s, b):
			*setting = b
		default:
			errs = append(errs, fmt.Errorf("%s is %s. Set it to %q or %q, or leave it empty", name, wording.Quote(s), a, b))
		}
	}
	choose("HiddenRows", &o.HiddenRows, "skip", "include")
	choose("TotalsRows", &o.TotalsRows, "skip", "include")
	choose("DateOrder", &o.DateOrder, "DMY", "MDY")
	choose("DecimalMark", &o.DecimalMark, ".", ",")
	return o, errors.Join(errs...)
}

// Row is one row of data.
type Row struct {
	Number int           // as a spreadsheet shows it, from 1
	Values []value.Value // one for each of the table's Columns
	Hidden bool
}

// Table is the header and data rows of one sheet or text file.
type Table struct {
	File          string // the path as given
	Sheet         string // "" for a text file
	HeaderRow     int
	Columns       []string // trimmed and distinct
	ColumnNumbers []int    // 1-based, in the sheet
	Rows          []Row
	Warnings      []string // each names its place
	Separator     rune     // of a text file

	numbers    map[string]int // ColumnNumbers by name, shared by every Origin
	repeatedAt map[int]int    // a column whose header is repeated, to the sheet column that repeats it
}

// Read returns the table in a workbook or delimited text file. The whole sheet
// is read and checked; an error names the place and the remedy.
func Read(path string, o Options) (*Table, error) {
	b, err := Open(path)
	if err != nil {
		return nil, err
	}
	return b.Table(o)
}

// Data returns the named values of Rows[i].
func (t *Table) Data(i int) value.Data {
	d := make(value.Data, len(t.Columns))
	for c, name := range t.Columns {
		d[c] = value.Field{Name: name, Value: t.Rows[i].Values[c]}
	}
	return d
}

// Origin returns the place of Rows[i]. Its Columns must not be changed.
func (t *Table) Origin(i int) value.Origin { return t.at(t.Rows[i].Number) }

func (t *Table) at(row int) value.Origin {
	numbers := t.numbers
	if numbers == nil { // a Table that was not read from a file
		numbers = t.columnNumbers()
	}
	return value.Origin{File: t.File, Sheet: t.Sheet, Row: row, Columns: numbers}
}

func (t *Table) columnNumbers() map[string]int {
	numbers := make(map[string]int, len(t.Columns))
	for c, n := range t.ColumnNumbers {
		numbers[t.Columns[c]] = n
	}
	return numbers
}

// CellPlace returns a place such as "Config.xlsx, sheet Settings, cell B7", for a column and row of the sheet.
func (t *Table) CellPlace(column, row int) string {
	return value.Origin{File: t.File, Sheet: t.Sheet}.String() + ", cell " + value.CellName(column, row)
}

func (t *Table) errorf(row int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", value.Origin{File: t.File, Sheet: t.Sheet, Row: row}, fmt.Sprintf(format, args...))
}

func (t *Table) warnf(row int, format string, args ...any) {
	t.Warnings = append(t.Warnings, t.errorf(row, format, args...).Error())
}

// Column returns the position in Columns of a name in any case or spacing.
// A header that the sheet has twice is an error.
func (t *Table) Column(name string) (int, error) {
	found := value.Match(value.Trim(name), t.Columns)
	if len(found) != 1 {
		return -1, t.errorf(t.HeaderRow, "%s", value.NoMatch("column", name, t.Columns, found))
	}
	if repeat, ok := t.repeatedAt[found[0]]; ok {
		return -1, t.errorf(t.HeaderRow, "columns %s and %s are both headed %s. Rename one of them",
			value.ColumnLetters(t.ColumnNumbers[found[0]]), value.ColumnLetters(repeat), wording.Quote(t.Columns[found[0]]))
	}
	return found[0], nil
}

// Check tries every row against a Row struct. A missing column, one whose date
// order or decimal mark is ambiguous, or an unusable struct is fatal. Cells
// lists every other bad cell. A nil row or a map checks nothing.
func (t *Table) Check(row any) (fatal error, cells value.CellErrors) { //nolint:staticcheck // both results are errors
	fields, err := value.RowFields(row)
	if err != nil {
		return err, nil
	}
	var fatals []error
	columns := make([]int, len(fields))
	for i, f := range fields {
		columns[i], err = t.Column(f.Name)
		if err != nil && (!f.Optional || value.Match(f.Name, t.Columns) != nil) {
			fatals = append(fatals, err)
		}
	}
	reported := map[int]bool{}
	for r := range t.Rows {
		for i, c := range columns {
			if c < 0 {
				continue
			}
			switch err := fields[i].Check(t.Rows[r].Values[c]); {
			case err == nil:
			case !value.IsAmbiguous(err):
				cells = append(cells, value.ErrorAt(err, t.Origin(r).Cell(t.Columns[c])))
			case !reported[c]:
				reported[c] = true
				fatals = append(fatals, value.ErrorAt(err, t.Origin(r).Cell(t.Columns[c])))
			}
		}
	}
	return errors.Join(fatals...), cells
}
