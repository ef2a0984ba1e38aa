package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// ErrNoKeyToGroup is the error for GroupRows without a key.
var ErrNoKeyToGroup = errors.New("GroupRows makes one item of the rows that share a key, and no key column is named. " +
	"Give --key COLUMN, or set GroupRows to FALSE")

// KeylessLine is what is wrong with a row that has no key, where rows are grouped.
const KeylessLine = "the key is blank or holds an error, so an item may lack this line. " +
	"With GroupRows every line needs its key: fill it in, or remove the row"

// Group is the rows that make one item.
type Group struct {
	// Key is spelt as it is in one of the rows, whichever way they are sorted.
	Key
	// Rows are positions in the table's Rows, in order.
	Rows []int

	spelling   int   // the row that Key is from
	keyColumns []int // positions in Columns
}

// Grouped says whether t was read with GroupRows, so that a key may be repeated.
func (t *Table) Grouped() bool { return t.options.GroupRows }

// SetOptions gives GroupRows and SkipColumn to a table that was not read from a file.
func (t *Table) SetOptions(o Options) { t.options = o }

// CheckHiddenLines refuses a group of which HiddenRows has passed over some lines, as a filter on an amount would.
func (t *Table) CheckHiddenLines(groups []Group) error {
	if len(t.hidden) == 0 || len(groups) == 0 {
		return nil
	}
	shown := make(map[string]bool, len(groups))
	for _, g := range groups {
		shown[g.ID] = g.ID != ""
	}
	var lines []string
	for _, row := range t.hidden {
		if key := t.keyOf(row, groups[0].keyColumns); shown[key.ID] {
			lines = append(lines, fmt.Sprintf("row %d (%s)", row.Number, key.Reference))
		}
	}
	if lines == nil {
		return nil
	}
	return t.errorf(0, "some lines of an item are hidden and others are not: %s. Show or hide all the lines of an item, "+
		"or remove those that it should not have", wording.List(lines, 5, ", "))
}

// Groups gathers the rows by the keys that Keys returned for keyColumn, in the order of their first rows.
// A row without a key is a group of its own.
func (t *Table) Groups(keys *Keys, keyColumn string) []Group {
	keyColumns, _ := t.keyColumns(keyColumn) // Keys has reported a wrong one
	var groups []Group
	position := make(map[string]int, len(t.Rows))
	for i := range t.Rows {
		key := keys.At(i)
		at, seen := position[key.ID]
		if !seen || key.ID == "" {
			position[key.ID] = len(groups)
			groups = append(groups, Group{Key: key, Rows: []int{i}, spelling: i, keyColumns: keyColumns})
			continue
		}
		g := &groups[at]
		g.Rows = append(g.Rows, i)
		if key.Reference < g.Reference {
			g.Key, g.spelling = key, i
		}
	}
	return groups
}

// GroupData returns the data of a group's item. data gives the values of one of its rows.
// All lines spell the key alike, so that it is among the values on which they agree.
func (t *Table) GroupData(g Group, data func(i int) value.Data) value.Data {
	lines := make([]value.Line, len(g.Rows))
	for n, i := range g.Rows {
		lines[n] = value.Line{Row: t.Rows[i].Number, Data: data(i)}
		for _, c := range g.keyColumns {
			spelt := t.Rows[g.spelling].At(c)
			if !value.Agree(t.Rows[i].At(c), spelt) {
				lines[n].Data = lines[n].Data.With(t.Columns[c], spelt)
			}
		}
	}
	return value.Group(lines)
}

// CheckGroups lists, for each value that a Row struct wants once for an item, the first cell of a group
// that differs from its first line.
func (t *Table) CheckGroups(groups []Group, row any) (cells value.CellErrors) {
	fields, _ := value.RowFields(row) // Check reports an unusable struct, and a missing column
	for _, f := range fields {
		c, err := t.Column(f.Name)
		if f.OfLine || err != nil {
			continue
		}
		for _, g := range groups {
			first := t.Rows[g.Rows[0]].At(c)
			at := slices.IndexFunc(g.Rows, func(i int) bool { return !value.Agree(first, t.Rows[i].At(c)) })
			if at >= 0 && !slices.Contains(g.keyColumns, c) {
				where := t.Origin(g.Rows[at]).Cell(t.Columns[c])
				cells = append(cells, value.CellError{Where: where, Problem: value.LinesDiffer})
			}
		}
	}
	return cells
}
