package value

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/wording"
)

// Origin says where a row came from. With the zero Origin, as for a queue
// item, messages name the field only.
type Origin struct {
	File, Sheet string
	Row         int
	Columns     map[string]int // name to 1-based sheet column
}

// String returns a place such as "invoices.xlsx, sheet Invoices, row 7".
func (o Origin) String() string {
	if o.Row == 0 {
		return o.place("")
	}
	return o.place("row " + strconv.Itoa(o.Row))
}

// Cell returns a place such as "invoices.xlsx, sheet Invoices, cell C7 (Amount)".
func (o Origin) Cell(column string) string {
	n := o.Columns[column]
	if n == 0 {
		for name, number := range o.Columns {
			if Fold(name) == Fold(column) && (n == 0 || number < n) {
				n = number
			}
		}
	}
	switch {
	case o.Row == 0:
		return o.place("field " + column)
	case n == 0:
		return o.place(fmt.Sprintf("row %d (%s)", o.Row, column))
	}
	return o.place(fmt.Sprintf("cell %s (%s)", CellName(n, o.Row), column))
}

func (o Origin) place(last string) string {
	var parts []string
	if o.File != "" {
		parts = append(parts, o.File)
	}
	if o.Sheet != "" {
		parts = append(parts, "sheet "+o.Sheet)
	}
	if last != "" {
		parts = append(parts, last)
	}
	return strings.Join(parts, ", ")
}

// CellName returns a name such as C7 for a 1-based column and row.
func CellName(column, row int) string { return ColumnLetters(column) + strconv.Itoa(row) }

// ColumnLetters returns a name such as AB for a 1-based column.
func ColumnLetters(n int) string {
	s := ""
	for ; n > 0; n = (n - 1) / 26 {
		s = string(rune('A'+(n-1)%26)) + s
	}
	return s
}

// CellError is a value that cannot be what the bot asks for.
type CellError struct {
	Where, Problem string
	Ambiguous      bool // DateOrder or DecimalMark would decide it
}

func (e CellError) Error() string {
	if e.Where == "" {
		return e.Problem
	}
	return e.Where + ": " + e.Problem
}

// Advising gives an ambiguous value another remedy, where it comes from no sheet, so that neither
// DateOrder nor DecimalMark applies.
func (e CellError) Advising(remedy string) CellError {
	if e.Ambiguous {
		problem, _, _ := strings.Cut(e.Problem, ". Set ")
		e.Problem = problem + ". " + remedy
	}
	return e
}

// CellErrors is every bad cell of a row or table, in order.
type CellErrors []CellError

func (es CellErrors) Error() string {
	texts := make([]string, len(es))
	for i, e := range es {
		texts[i] = e.Error()
	}
	return wording.List(texts, 20, "\n")
}

func badCell(format string, args ...any) error {
	return CellError{Problem: fmt.Sprintf(format, args...)}
}
