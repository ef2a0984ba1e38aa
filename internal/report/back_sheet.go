package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/table"
)

// sheet is the XML of the worksheet that is written back.
type sheet struct {
	doc      []byte
	plan     *plan
	calendar calendar
	styles   []int // by style; nil if the workbook has no styles

	dimension, cols, data, filter element
	widths                        []element
	rows                          []sheetRow // from the header down
	headerStyle                   int
	hasTables                     bool
}

type sheetRow struct {
	element
	number int
	cells  []sheetCell // from the first column that we might write
}

type sheetCell struct {
	column, start, end int
	formula            bool
}

// survey finds what write will change, and places the new columns after
// everything that the sheet holds from the header down.
func (s *sheet) survey() error {
	t, first := s.plan.table, s.plan.firstColumn()
	row, column, used := 0, 0, 0
	var cells []sheetCell
	var filled, formula bool
	err := walk(s.doc, func(e *element, parents []element) {
		switch {
		case len(parents) == 4 && parents[3].name.Local == "c":
			formula = formula || e.name.Local == "f"
			filled = filled || formula || e.shut > e.open
		case e.is(parents, 3, "row", "c"):
			column++
			if c, err := excelize.ColumnNameToNumber(strings.TrimRight(e.attr("r"), "0123456789")); err == nil {
				column = c
			}
			number := parents[2].number("r", row+1)
			if filled && number >= t.HeaderRow {
				used = max(used, column)
			}
			if filled && number == t.HeaderRow {
				s.headerStyle = e.number("s", 0)
			}
			if column >= first {
				cells = append(cells, sheetCell{column, e.start, e.end, formula})
			}
			filled, formula = false, false
		case e.is(parents, 2, "sheetData", "row"):
			if row = e.number("r", row+1); row >= t.HeaderRow {
				s.rows = append(s.rows, sheetRow{*e, row, cells})
			}
			column, cells = 0, nil
		case e.is(parents, 2, "mergeCells", "mergeCell"):
			if a, ok := parseArea(e.attr("ref")); ok && a.bottom >= t.HeaderRow && a.top <= s.plan.lastRow() {
				used = max(used, a.right)
			}
		case e.is(parents, 2, "cols", "col"):
			s.widths = append(s.widths, *e)
		case len(parents) == 1:
			switch e.name.Local {
			case "dimension":
				s.dimension = *e
			case "cols":
				s.cols = *e
			case "sheetData":
				s.data = *e
			case "autoFilter":
				s.filter = *e
			case "tableParts":
				s.hasTables = e.shut > e.open
			}
		}
	})
	if err != nil {
		return fmt.Errorf("the sheet cannot be read: %w", err)
	}
	if len(s.rows) == 0 || !slices.IsSortedFunc(s.rows, func(a, b sheetRow) int { return a.number - b.number }) ||
		s.dimension.end > s.data.start || s.cols.end > s.data.start || s.cols.end > 0 && s.dimension.end > s.cols.start {
		return errors.New("the sheet is not laid out as Excel saves it; open it in Excel, save it and try again")
	}
	if s.plan.place(used) > excelize.MaxColumns {
		return errors.New("the sheet has no room for the result columns")
	}
	return nil
}

type area struct{ left, top, right, bottom int }

func parseArea(ref string) (a area, ok bool) {
	from, to, isRange := strings.Cut(ref, ":")
	if !isRange {
		to = from
	}
	var err1, err2 error
	a.left, a.top, err1 = excelize.CellNameToCoordinates(from)
	a.right, a.bottom, err2 = excelize.CellNameToCoordinates(to)
	return a, err1 == nil && err2 == nil
}

func (a area) String() string {
	return table.CellName(a.left, a.top) + ":" + table.CellName(a.right, a.bottom)
}

// widen stretches a range over the new columns, if it starts at the header and ends just before them.
func (s *sheet) widen(ref string) (string, bool) {
	a, ok := parseArea(ref)
	added := s.plan.added()
	if !ok || len(added) == 0 || a.top != s.plan.table.HeaderRow || a.right != added[0].number-1 {
		return "", false
	}
	a.right += len(added)
	return a.String(), true
}

func (s *sheet) write(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	out := &splicer{doc: s.doc, w: buffered}
	p := s.plan
	if a, ok := parseArea(s.dimension.attr("ref")); ok {
		a.right = max(a.right, p.columns[len(p.columns)-1].number)
		out.retag(&s.dimension, "ref", a.String())
	}
	s.writeWidths(out)

	added := p.added()
	headers := make([]cell, len(added))
	for i, c := range added {
		headers[i] = cell{value: fit(c.header)}
	}
	if err := s.writeRow(out, p.table.HeaderRow, added, headers); err != nil {
		return err
	}
	cells := make([]cell, len(p.columns))
	for i, row := range p.table.Rows {
		values := p.values(i)
		for j, c := range p.columns {
			switch v := values[c.index]; {
			case c.index == 0:
				cells[j] = statusCell(v.Text)
			case s.styles == nil && (v.Kind == table.Date || v.Kind == table.DateTime || v.Kind == table.Time):
				cells[j] = textCell(v.Text)
			default:
				cells[j] = s.calendar.cell(v)
			}
		}
		if err := s.writeRow(out, row.Number, p.columns, cells); err != nil {
			return err
		}
	}
	if ref, ok := s.widen(s.filter.attr("ref")); ok && s.filter.start >= s.data.end {
		out.retag(&s.filter, "ref", ref)
	}
	return errors.Join(out.finish(), buffered.Flush())
}

// writeWidths sizes the new columns, cutting them out of any range that covered them.
func (s *sheet) writeWidths(out *splicer) {
	added := s.plan.added()
	if len(added) == 0 {
		return
	}
	x := s.data.prefix()
	from, to := added[0].number, added[len(added)-1].number
	var before, ours, after strings.Builder
	for _, e := range s.widths {
		if e.number("min", 0) < from {
			before.WriteString(e.startTag("max", strconv.Itoa(min(e.number("max", 0), from-1))) + e.endTag())
		}
		if e.number("max", 0) > to {
			after.WriteString(e.startTag("min", strconv.Itoa(max(e.number("min", 0), to+1))) + e.endTag())
		}
	}
	for _, c := range added {
		width := min(max(headerWidth(c.header), 20), maxWidth)
		if c.index < len(botWidths) {
			width = botWidths[c.index]
		}
		fmt.Fprintf(&ours, `<%scol min="%d" max="%[2]d" width="%d" customWidth="1"/>`, x, c.number, width)
	}
	start, end := s.cols.start, s.cols.end
	if end == 0 {
		start, end = s.data.start, s.data.start
	}
	out.replace(start, end, "<"+x+"cols>"+before.String()+ours.String()+after.String()+"</"+x+"cols>")
}

// writeRow sets cells of one row. Rows must come in order.
func (s *sheet) writeRow(out *splicer, number int, columns []column, cells []cell) error {
	for len(s.rows) > 0 && s.rows[0].number < number {
		s.rows = s.rows[1:]
	}
	x := s.data.prefix()
	if len(s.rows) == 0 || s.rows[0].number > number {
		// A row that only a merged cell reaches into has no element of its own.
		at := s.data.shut
		if len(s.rows) > 0 {
			at = s.rows[0].start
		}
		out.replace(at, at, "<"+x+`row r="`+strconv.Itoa(number)+`">`)
		for i, c := range columns {
			out.replace(at, at, s.cellXML(c.number, number, cells[i]))
		}
		out.replace(at, at, "</"+x+"row>")
		return nil
	}
	row := s.rows[0]
	out.replace(row.start, row.open, row.startTag("spans", ""))
	there := row.cells
	for i, c := range columns {
		for len(there) > 0 && there[0].column < c.number {
			there = there[1:]
		}
		start, end := row.shut, row.shut
		if len(there) > 0 {
			start, end = there[0].start, there[0].start
			if there[0].column == c.number {
				if there[0].formula {
					return fmt.Errorf("cell %s, under %s, holds a formula that would be lost; move it to a column of its own", table.CellName(c.number, number), c.header)
				}
				end = there[0].end
			}
		}
		if start < out.at {
			return fmt.Errorf("the cells of row %d are out of order; open the file in Excel, save it and try again", number)
		}
		if cells[i].value != nil || end > start {
			out.replace(start, end, s.cellXML(c.number, number, cells[i]))
		}
	}
	if row.selfClosing() {
		out.replace(row.end, row.end, row.endTag())
	}
	return nil
}

func (s *sheet) cellXML(column, row int, c cell) string {
	x := s.data.prefix()
	tag := "<" + x + `c r="` + table.CellName(column, row) + `"`
	switch {
	case row == s.plan.table.HeaderRow && s.headerStyle != 0:
		tag += ` s="` + strconv.Itoa(s.headerStyle) + `"`
	case c.style != stylePlain && s.styles != nil:
		tag += ` s="` + strconv.Itoa(s.styles[c.style]) + `"`
	}
	var content string
	switch v := c.value.(type) {
	case string:
		return tag + ` t="inlineStr"><` + x + "is><" + x + `t xml:space="preserve">` + escape(guardEscapes(v)) + "</" + x + "t></" + x + "is></" + x + "c>"
	case float64:
		content = strconv.FormatFloat(v, 'g', -1, 64)
	case bool:
		if tag, content = tag+` t="b"`, "0"; v {
			content = "1"
		}
	default:
		return tag + "/>"
	}
	return tag + "><" + x + "v>" + content + "</" + x + "v></" + x + "c>"
}
