package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/xlsx"
)

// sheet is the XML of the worksheet that is written back.
type sheet struct {
	doc      []byte
	layout   *layout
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

// scan finds what write will change, and places the new columns after
// everything that the sheet holds from the header down.
func (s *sheet) scan() error {
	t, first := s.layout.table, s.layout.firstColumn()
	row, column, used := 0, 0, 0
	var cells []sheetCell
	var filled, formula bool
	err := walk(s.doc, func(e *element, parents []element) {
		switch {
		case len(parents) == 4 && parents[3].name.Local == "c":
			formula = formula || e.name.Local == "f"
			filled = filled || formula || e.contentEnd > e.contentStart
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
			row = e.number("r", row+1)
			if row >= t.HeaderRow {
				s.rows = append(s.rows, sheetRow{*e, row, cells})
			}
			column, cells = 0, nil
		case e.is(parents, 2, "mergeCells", "mergeCell"):
			if a, err := xlsx.ParseArea(e.attr("ref")); err == nil && a.Bottom >= t.HeaderRow && a.Top <= s.layout.lastRow() {
				used = max(used, a.Right)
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
				s.hasTables = e.contentEnd > e.contentStart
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
	if s.layout.place(used) > excelize.MaxColumns {
		return errors.New("the sheet has no room for the result columns")
	}
	return nil
}

// widen stretches a range over the new columns, if it starts at the header and ends just before them.
func (s *sheet) widen(ref string) (string, bool) {
	a, err := xlsx.ParseArea(ref)
	added := s.layout.added()
	if err != nil || len(added) == 0 || a.Top != s.layout.table.HeaderRow || a.Right != added[0].number-1 {
		return "", false
	}
	a.Right += len(added)
	return a.String(), true
}

func (s *sheet) write(w io.Writer) error {
	out := newSplicer(s.doc, w)
	l := s.layout
	if a, err := xlsx.ParseArea(s.dimension.attr("ref")); err == nil {
		a.Right = max(a.Right, l.columns[len(l.columns)-1].number)
		out.setRange(&s.dimension, a.String())
	}
	s.writeWidths(out)

	added := l.added()
	headers := make([]cell, len(added))
	for i, c := range added {
		headers[i] = cell{value: fitCell(c.header)}
	}
	if err := s.writeRow(out, l.table.HeaderRow, added, headers); err != nil {
		return err
	}
	cells := make([]cell, len(l.columns))
	for i, row := range l.table.Rows {
		if l.keeps(i) {
			continue
		}
		values := l.values(i)
		for j, c := range l.columns {
			switch v := values[c.index]; {
			case c.index == 0:
				cells[j] = statusCell(v.Text)
			case s.styles == nil && (v.Kind == value.Date || v.Kind == value.DateTime || v.Kind == value.Time):
				cells[j] = textCell(v.Text)
			default:
				cells[j] = s.calendar.cell(v)
			}
		}
		if err := s.writeRow(out, row.Number, l.columns, cells); err != nil {
			return err
		}
	}
	if ref, ok := s.widen(s.filter.attr("ref")); ok && s.filter.start >= s.data.end {
		out.setRange(&s.filter, ref)
	}
	return out.finish()
}

// writeWidths sizes the new columns, cutting them out of any range that covered them.
func (s *sheet) writeWidths(out *splicer) {
	added := s.layout.added()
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
		at := s.data.contentEnd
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
	out.replace(row.start, row.contentStart, row.startTag("spans", ""))
	existing := row.cells
	for i, c := range columns {
		for len(existing) > 0 && existing[0].column < c.number {
			existing = existing[1:]
		}
		start, end := row.contentEnd, row.contentEnd
		if len(existing) > 0 {
			start, end = existing[0].start, existing[0].start
			if existing[0].column == c.number {
				if existing[0].formula {
					return fmt.Errorf("cell %s, under %s, holds a formula that would be lost; "+
						"move it to a column of its own", value.CellName(c.number, number), c.header)
				}
				end = existing[0].end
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
	tag := "<" + x + `c r="` + value.CellName(column, row) + `"`
	switch {
	case row == s.layout.table.HeaderRow && s.headerStyle != 0:
		tag += ` s="` + strconv.Itoa(s.headerStyle) + `"`
	case c.style != stylePlain && s.styles != nil:
		tag += ` s="` + strconv.Itoa(s.styles[c.style]) + `"`
	}
	var content string
	switch v := c.value.(type) {
	case string:
		const inline = `%s t="inlineStr"><%[2]sis><%[2]st xml:space="preserve">%[3]s</%[2]st></%[2]sis></%[2]sc>`
		return fmt.Sprintf(inline, tag, x, escape(xlsx.Escape(v)))
	case float64:
		content = strconv.FormatFloat(v, 'g', -1, 64)
	case bool:
		tag, content = tag+` t="b"`, "0"
		if v {
			content = "1"
		}
	default:
		return tag + "/>"
	}
	return tag + "><" + x + "v>" + content + "</" + x + "v></" + x + "c>"
}
