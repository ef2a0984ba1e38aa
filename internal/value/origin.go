package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	parts := []string{o.File, "", last}
	if o.Sheet != "" {
		parts[1] = "sheet " + o.Sheet
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", ")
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
