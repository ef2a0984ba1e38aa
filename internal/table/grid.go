package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/xlsx"
)

// grid is a sheet before its header is known. Only the rows and columns that
// hold something take memory, so a far-away cell costs no more than a near one.
type grid struct {
	*Table
	columns      []int       // the sheet column of each slot
	slots        map[int]int // and the reverse
	rows         []gridRow
	merges       []xlsx.Area
	unterminated bool // a text file's last line has no line end
	spaced       bool // in a text file's first lines, a space follows each separator
	framed       bool // a text file's lines begin and end with a bar
	indents      []indent
	joined       []joinedLines

	struck         map[int][]int // by row number: the sheet columns whose text is struck through
	unknownStrikes []unknownStrike
	mismatch       mismatch

	excelTables []xlsx.Table // those on the sheet; or, once it is cut to the one that is named, that one
	titles      []gridRow    // the rows above the header
	unnamed     []bool       // by column: the header leaves its name blank, or repeats it
}

// gridRow is kept small, since there may be a million.
type gridRow struct {
	Row              // with a value for each slot
	fields     int32 // on the line of a text file
	lastFilled int32 // the last of those fields that holds something
	sumsColumn bool  // a formula adds up its own column
	addsCells  bool  // a formula adds single cells of its own column, as a transaction's might too
	// level is greater in a group's lines than in its head. Indents and outlines raise it, and the emphasis of
	// the row's first value and last number lowers it.
	level int32
}

// indentLevel makes one indent outweigh all emphasis.
const indentLevel = 5

func newGrid(file, sheet string) *grid {
	return &grid{Table: &Table{File: file, Sheet: sheet}, slots: map[int]int{}, struck: map[int][]int{}}
}

func (g *grid) cellErrorf(column, row int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", g.CellPlace(column, row), fmt.Sprintf(format, args...))
}

// put stores a value. Rows must come in order.
func (g *grid) put(column, row int, v value.Value) error {
	if len(v.Text) > maxCellChars && utf8.RuneCountInString(v.Text) > maxCellChars {
		return g.cellErrorf(column, row, "the text is longer than the limit of %d characters. Shorten it", maxCellChars)
	}
	slot := column - 1
	if slot >= len(g.columns) || g.columns[slot] != column {
		var known bool
		slot, known = g.slots[column]
		if !known {
			slot = len(g.columns)
			g.slots[column], g.columns = slot, append(g.columns, column)
		}
	}
	if len(g.rows) == 0 || g.rows[len(g.rows)-1].Number != row {
		g.beginRow(row)
	}
	switch {
	case row > maxRows:
		return g.errorf(0, "there are more than the limit of %d rows. Split the file into several", maxRows)
	case len(g.columns) > maxColumns:
		return g.cellErrorf(column, row, "more than the limit of %d columns are in use. "+
			"Delete those that the bot does not need", maxColumns)
	case len(g.columns)*len(g.rows) > maxCells:
		return g.errorf(row, "the table has passed the limit of %d cells (rows times columns). "+
			"Split it, or delete columns that the bot does not need", maxCells)
	}
	g.rows[len(g.rows)-1].Set(slot, v)
	return nil
}

// beginRow packs the last row, which is complete, and adds an empty one.
func (g *grid) beginRow(number int) {
	var cells value.Cells
	if last := len(g.rows) - 1; last >= 0 {
		cells = g.rows[last].Pack()
	}
	g.rows = append(g.rows, gridRow{Row: Row{Number: number, Cells: cells.Cleared(len(g.columns))}})
}

// makeRoom sizes rows for the whole of a large input, by how much of it has been read. If they grew step by step,
// the last step would hold them twice when memory is fullest.
func (g *grid) makeRoom(read, size int64) {
	const large = 10_000
	if n := len(g.rows); n >= large && n == cap(g.rows) && read < size {
		expected := min(int64(n)*size/read*21/20, maxRows+1)
		g.rows = slices.Grow(g.rows, max(int(expected)-n, 1))
	}
}

// keepSlots leaves every row with exactly these slots, in this order.
func (g *grid) keepSlots(slots []int) {
	columns := make([]int, len(slots))
	inPlace := true
	clear(g.slots)
	for i, s := range slots {
		columns[i], g.slots[g.columns[s]] = g.columns[s], i
		inPlace = inPlace && s == i
	}
	g.columns = columns
	for r := range g.rows {
		if inPlace && g.rows[r].Width() == len(slots) {
			continue
		}
		old := g.rows[r].Values()
		values := make([]value.Value, len(slots))
		for i, s := range slots {
			if s < len(old) {
				values[i] = old[s]
			}
		}
		g.rows[r].Cells = value.CellsOf(values).Packed()
	}
}

// sortColumns puts the slots in the sheet's order, once all values are in.
func (g *grid) sortColumns() {
	if last := len(g.rows) - 1; last >= 0 {
		g.rows[last].Pack() // or it would keep all of a workbook's texts in memory
	}
	var slots []int
	for _, column := range slices.Sorted(slices.Values(g.columns)) {
		slots = append(slots, g.slots[column])
	}
	g.keepSlots(slots)
}

func (g *grid) rowIndex(number int) (int, bool) {
	return slices.BinarySearchFunc(g.rows, number, func(r gridRow, n int) int { return r.Number - n })
}

// spreadMerges gives a merged value to each row that holds something of its
// own. A record that merely spans two rows therefore stays one record.
func (g *grid) spreadMerges() error {
	var fills []func()
	work := 0
	for _, m := range g.merges {
		top, anchored := g.rowIndex(m.Top)
		end, _ := g.rowIndex(m.Bottom + 1)
		left, inUse := slices.BinarySearch(g.columns, m.Left)
		right, _ := slices.BinarySearch(g.columns, m.Right+1)
		work += (end - top) * max(right-left, 1)
		if work > 2*maxCells {
			return g.errorf(0, "its merged cells overlap, so the workbook is damaged. Open it in Excel and save it again")
		}
		var v value.Value
		if anchored && inUse {
			v = g.rows[top].At(left)
		}
		// Some programs keep the values that a merge hides.
		for i := top; i < end; i++ {
			for c := left; c < right; c++ {
				g.rows[i].Set(c, value.Value{})
			}
		}
		if v.Kind != value.Empty {
			g.rows[top].Set(left, v)
			fills = append(fills, func() {
				for i := top; i < end; i++ {
					if g.rows[i].Width() > 0 {
						g.rows[i].Set(left, v)
					}
				}
			})
		}
	}
	for i, r := range g.rows {
		if filled(r.Values()) == 0 {
			g.rows[i].Cells = value.Cells{}
		}
	}
	for _, fill := range fills {
		fill()
	}
	g.rows = slices.DeleteFunc(g.rows, func(r gridRow) bool { return r.Width() == 0 || isDashedLine(r.Values()) })
	return g.checkSize()
}

// checkSize counts a shared or merged text each time, as it will be stored.
func (g *grid) checkSize() error {
	total := 0
	for _, r := range g.rows {
		size := 0
		for _, v := range r.Values() {
			size += len(v.Text) + len(value.Link(v))
		}
		if size > maxRowBytes {
			return g.errorf(r.Number, "the row holds more than the limit of %d KB. "+
				"Keep large content in a file, and put its path in the sheet", maxRowBytes>>10)
		}
		total += size
		if total > xlsx.MaxTextBytes {
			return g.errorf(r.Number, "the table has passed the limit of %d MB of text. "+
				"Split it, or delete columns that the bot does not need", xlsx.MaxTextBytes>>20)
		}
	}
	return nil
}

// isDashedLine reports a line drawn with dashes or equals signs.
func isDashedLine(values []value.Value) bool {
	isDrawn := func(v value.Value) bool { return dashedLine.MatchString(v.Text) }
	isOther := func(v value.Value) bool { return strings.Trim(value.Trim(v.Text), "-=") != "" && !isDrawn(v) }
	return !slices.ContainsFunc(values, isOther) && (filled(values) == 0 || slices.ContainsFunc(values, isDrawn))
}

func filled(values []value.Value) int { return len(values) - countFunc(values, value.Value.Blank) }

func countFunc[T any](list []T, test func(T) bool) int {
	n := 0
	for _, x := range list {
		if test(x) {
			n++
		}
	}
	return n
}

func quoteRow(values []value.Value) string {
	var texts []string
	for _, v := range values {
		if !v.Blank() {
			texts = append(texts, wording.Quote(value.Trim(v.Text)))
		}
	}
	return wording.List(texts, 4, ", ")
}

// rowNumbers lists the first few rows for a message.
func rowNumbers(rows []gridRow) string {
	numbers := make([]string, len(rows))
	for i, r := range rows {
		numbers[i] = strconv.Itoa(r.Number)
	}
	return wording.List(numbers, 8, ", ")
}
