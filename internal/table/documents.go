package table

import (
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

// Once the other rows are found, those that are left show which column numbers the documents.

// keptRows returns the positions of the rows that hold a number and are so far transactions.
func (s *nonDataRows) keptRows() []int {
	return slices.DeleteFunc(slices.Clone(s.amountRows), func(i int) bool { return s.found[i] != "" })
}

// findAmountRows looks from the right, where amounts mostly stand.
func (s *nonDataRows) findAmountRows() {
	s.amountRows = make([]int, 0, len(s.rows))
	for i := range s.rows {
		for _, v := range slices.Backward(s.rows[i].Values()[:s.width]) {
			if isAmount(v) {
				s.amountRows = append(s.amountRows, i)
				break
			}
		}
	}
}

func isAmount(v value.Value) bool {
	_, ok := readAmount(v)
	return ok[0] || ok[1]
}

// isDocument reports a value such as INV-1 or 1901. A row's last number is taken for its amount.
func isDocument(row []value.Value, c int) bool {
	if isInteger(row[c].Text) {
		return len(row[c].Text) > 3 && slices.ContainsFunc(row[c+1:], isAmount)
	}
	return hasDigits(row[c]) && !strings.Contains(value.Trim(row[c].Text), " ") && isLabel(row[c])
}

// documentColumn returns the column in which most of these rows have a document number of their own, or -1.
func (s *nonDataRows) documentColumn(rows []int) int {
	best, most := -1, 0
	step := 1 + len(rows)/200
	for c := range s.width {
		numbers := map[string]bool{}
		for n := 0; n < len(rows); n += step {
			if row := s.cells(rows[n]); isDocument(row, c) {
				numbers[row[c].Text] = true
			}
		}
		if len(numbers) > most && 2*len(numbers)*step >= len(rows) {
			best, most = c, len(numbers)
		}
	}
	return best
}

// lackingIn returns those of the rows that have no digits in column c.
func (s *nonDataRows) lackingIn(c int, rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return hasDigits(s.cells(i)[c]) })
}

// warnOfOddRows names the transactions that lack a document number, where nearly all others have one
// or a row that is no transaction has the same blanks.
func (s *nonDataRows) warnOfOddRows() {
	kept := s.keptRows()
	c := s.documentColumn(kept)
	if c < 0 {
		return
	}
	shapes := map[string]bool{}
	for i, what := range s.found {
		if what != "" {
			shapes[shapeOf(s.cells(i))] = true
		}
	}
	lacking := s.lackingIn(c, kept)
	areFew := len(lacking) <= max(2, len(kept)/20)
	var odd []gridRow
	for _, i := range lacking {
		if s.doubts[i] == "" && (areFew || shapes[shapeOf(s.cells(i))]) {
			odd = append(odd, s.rows[i])
		}
	}
	if odd != nil {
		s.warnf(0, "%s without the %s that the others have, and read as work. Delete any that is a total or a balance",
			rowsAre(odd), s.Columns[c])
	}
}

// shapeOf says which cells of a row are blank.
func shapeOf(row []value.Value) string {
	shape := make([]byte, len(row))
	for c, v := range row {
		if isBlankOrDash(v) {
			shape[c] = 1
		}
	}
	return string(shape)
}
