package table

import (
	"fmt"
	"strconv"

	"github.com/reframe/reframe/internal/wording"
)

// numbering follows two habits of programs that write workbooks themselves: they repeat a row's element
// for each of its cells, or they give a cell a number in place of a name such as B7.
type numbering struct {
	continued bool // this row element has the number of the one before
	filled    int  // the last column of this row that holds something
	counted   bool // a cell had a number
	fromZero  bool // and the first such was 0
}

const irregularNumbering = "its rows or cells are not numbered as Excel numbers them"

// locateRow moves to the row with this number, or to the next one for "".
func (s *sheetReader) locateRow(ref string) (err error) {
	number := s.row + 1
	if ref != "" {
		number, err = strconv.Atoi(ref)
		if err != nil || number < max(s.row, 1) || number > maxRows {
			return fmt.Errorf("row %s is out of order", wording.Quote(ref))
		}
	}
	s.numbering.continued = number == s.row
	if s.numbering.continued {
		s.readOnly = irregularNumbering
		return nil
	}
	s.extent += s.column + number - s.row
	s.row, s.column, s.numbering.filled = number, 0, 0
	return nil
}

// locate moves to the cell called ref, or to the next one for "". In a continued row a cell must stand
// beyond the values before it, or two records with one row number would be read as one.
func (s *sheetReader) locate(ref string) error {
	if ref == "" && !s.numbering.continued {
		s.column++
		return nil
	}
	column, i := 0, 0
	for ; i < len(ref) && i < 3 && ref[i]|0x20 >= 'a' && ref[i]|0x20 <= 'z'; i++ {
		column = column*26 + int(ref[i]|0x20-'a') + 1
	}
	row, err := strconv.Atoi(ref[i:])
	mustAdvance := s.numbering.continued
	if err == nil && column == 0 {
		row, column, mustAdvance = s.row, s.countedColumn(row), true
	}
	if err != nil || row < s.row || row > s.row && s.column > 0 || mustAdvance && column <= s.numbering.filled {
		return fmt.Errorf("cell %s is out of place", wording.Quote(ref))
	}
	s.row, s.column = row, column // a row without a number takes its first cell's
	return nil
}

// countedColumn returns the column of a cell that has a number for a name, or 0 if there is none such.
func (s *sheetReader) countedColumn(number int) int {
	const sheetWidth = 1 << 14
	if !s.numbering.counted {
		s.numbering.counted, s.numbering.fromZero = true, number == 0
		s.readOnly = irregularNumbering
	}
	if number >= sheetWidth {
		return 0
	}
	if s.numbering.fromZero {
		return number + 1
	}
	return number
}
