package table

import (
	"encoding/csv"
	"slices"
	"strings"
	"unicode"

	"github.com/reframe/reframe/internal/value"
)

// indent is the spaces that lead an unquoted value of a text file. The CSV reader drops them, so that it
// sees a quote after them, and they play no part in finding the table.
type indent struct {
	position
	spaces string
}

// noteIndents takes the record that r has just read from source, which begins with its first line.
func (g *grid) noteIndents(r *csv.Reader, record []string, source string, row int) {
	if !r.TrimLeadingSpace {
		return
	}
	isPadding := func(c rune) bool { return unicode.IsSpace(c) && c != g.Separator }
	current, _ := r.FieldPos(0)
	for c, field := range record {
		line, column := r.FieldPos(c)
		for ; current < line; current++ {
			_, source, _ = strings.Cut(source, "\n")
		}
		start := column - 1
		if field == "" || start >= len(source) || source[start] == '"' || strings.HasPrefix(field, `="`) {
			continue
		}
		if spaces := source[len(strings.TrimRightFunc(source[:start], isPadding)):start]; spaces != "" {
			g.indents = append(g.indents, indent{position{c + 1, row}, strings.Clone(spaces)})
		}
	}
}

// restoreIndents notes on the finished table's values their leading spaces, for untrimmed fields. In a file
// whose header has such spaces too, as in "Name, City", they are layout and stay dropped.
func (g *grid) restoreIndents() {
	if g.framed || slices.ContainsFunc(g.indents, func(in indent) bool { return in.row == g.HeaderRow }) {
		return
	}
	for _, in := range g.indents {
		i, hasRow := slices.BinarySearchFunc(g.Rows, in.row, func(r Row, number int) int { return r.Number - number })
		c, hasColumn := slices.BinarySearch(g.ColumnNumbers, in.column)
		if hasRow && hasColumn && !g.Rows[i].At(c).Blank() {
			g.Rows[i].Set(c, value.WithIndent(g.Rows[i].At(c), in.spaces))
		}
	}
}
