package batch

import (
	"errors"
	"fmt"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// group gathers the rows that share a key, under GroupRows.
func (s *Sheet) group(key string) error {
	if s.keys == nil {
		return table.ErrNoKeyToGroup
	}
	s.groups = s.Groups(s.keys, key)
	s.groupOf = make([]*table.Group, len(s.Rows))
	for g := range s.groups {
		for _, i := range s.groups[g].Rows {
			s.groupOf[i] = &s.groups[g]
		}
	}
	return nil
}

// linesWith returns the positions in Rows of all the lines of the item that Rows[i] belongs to.
func (s *Sheet) linesWith(i int) []int {
	if s.groupOf == nil {
		return []int{i}
	}
	return s.groupOf[i].Rows
}

// groupRow returns a group for the store. Its first line stands for it, and the others are passed over.
func (s *Sheet) groupRow(i int) Row {
	g := s.groupOf[i]
	if i != g.Rows[0] {
		return Row{Number: s.Rows[i].Number, Reference: g.Reference}
	}
	row := Row{Number: s.Rows[i].Number, Ident: s.idents[i], Reference: g.Reference, Data: s.GroupData(*g, s.data)}
	row.Skipped = s.marked[row.Number]
	for _, line := range g.Rows {
		if mark := s.mark(line); mark != "" && row.Mark != framework.Successful {
			row.Mark = mark
		}
	}
	return row
}

// Items counts what the sheet's rows make: with GroupRows its keys, and else its rows.
func (s *Sheet) Items() int {
	if s.groups == nil {
		return len(s.Rows)
	}
	return len(s.groups)
}

// Check is that of the table, and also lists the cells in which an item's lines must agree and do not.
func (s *Sheet) Check(row any) (fatal error, cells value.CellErrors) { //nolint:staticcheck // both results are errors
	fatal, cells = s.Table.Check(row)
	return fatal, append(cells, s.CheckGroups(s.groups, row)...)
}

// CheckLines refuses a sheet whose groups cannot all be made whole. Identify must come first.
func (s *Sheet) CheckLines() error {
	var problems []string
	for _, g := range s.groups {
		first := g.Rows[0]
		if g.ID == "" && s.idents[first] != "" {
			problems = append(problems, s.Origin(first).String()+": "+table.KeylessLine)
		}
		if len(g.Rows) == 1 {
			continue
		}
		if err := item.CheckSize(g.Reference, s.GroupData(g, s.data)); err != nil {
			problems = append(problems, fmt.Sprintf("%s: %v", s.Origin(first), err))
		}
	}
	if problems == nil {
		return s.CheckHiddenLines(s.groups)
	}
	return errors.New(wording.List(problems, 20, "\n"))
}
