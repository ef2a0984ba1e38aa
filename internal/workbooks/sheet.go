// Package workbooks generates workbooks that are pleasant to edit: Config.xlsx
// and sample inputs. The same arguments always give the same bytes.
package workbooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"
)

// WriteSheet writes a workbook of one sheet. A value is nil, a string, a bool,
// a number, a decimal.Decimal or a time.Time; midnight is shown as a date.
func WriteSheet(path, sheet string, header []string, rows [][]any) error {
	b := newBook()
	defer b.file.Close()
	columns := make([]column, len(header))
	for i, name := range header {
		width := utf8.RuneCountInString(name) + 5
		for _, row := range rows {
			if i < len(row) {
				width = max(width, shownWidth(row[i])+3)
			}
		}
		columns[i] = column{name: name, width: min(max(width, 12), 60)}
	}
	b.addSheet(sheet, columns, rows)
	b.keep(b.file.AutoFilter(sheet, "A1:"+b.cell(len(header), len(rows)+1), nil))
	b.keep(b.file.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)})) // AutoFilter resets it
	return b.save(path)
}

func shownWidth(v any) int {
	if t, ok := v.(time.Time); ok {
		return len(dateFormat(t))
	}
	return utf8.RuneCountInString(fmt.Sprint(v))
}

func dateFormat(t time.Time) string {
	if h, m, s := t.Clock(); h+m+s == 0 {
		return "yyyy-mm-dd"
	}
	return "yyyy-mm-dd hh:mm:ss"
}

type column struct {
	name  string
	width int
	look  look
}

// look is what differs between our cell styles.
type look struct {
	format            string
	wrap, bold, faint bool // wrap also aligns left and rules the row
}

// book keeps the first error, so that layout code reads straight.
type book struct {
	file   *excelize.File
	styles map[look]int
	sheets int
	err    error
}

func newBook() *book { return &book{file: excelize.NewFile(), styles: map[look]int{}} }

func (b *book) keep(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *book) cell(column, row int) string { return b.letters(column) + strconv.Itoa(row) }

func (b *book) letters(column int) string {
	name, err := excelize.ColumnNumberToName(column)
	b.keep(err)
	return name
}

func (b *book) style(l look) int {
	if id, ok := b.styles[l]; ok {
		return id
	}
	s := &excelize.Style{Font: &excelize.Font{Family: "Calibri", Size: 11, Bold: l.bold}}
	if l.faint {
		s.Font.Color = "5A6473"
	}
	if l.wrap {
		s.Alignment = &excelize.Alignment{Horizontal: "left", Vertical: "center", WrapText: true}
		s.Border = []excelize.Border{{Type: "bottom", Style: 1, Color: "DDE2E8"}}
	}
	if l.format != "" {
		s.CustomNumFmt = &l.format
	}
	id, err := b.file.NewStyle(s)
	b.keep(err)
	b.styles[l] = id
	return id
}

func (b *book) addSheet(name string, columns []column, rows [][]any) {
	if b.sheets++; b.sheets == 1 {
		b.keep(b.file.SetSheetName("Sheet1", name))
	} else {
		_, err := b.file.NewSheet(name)
		b.keep(err)
	}
	header, err := b.file.NewStyle(&excelize.Style{
		Font:      &excelize.Font{Family: "Calibri", Size: 11, Bold: true, Color: "FFFFFF"},
		Fill:      excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"2F3E53"}},
		Alignment: &excelize.Alignment{Vertical: "center"},
	})
	b.keep(err)
	for i, c := range columns {
		at := b.cell(i+1, 1)
		b.keep(b.file.SetColWidth(name, b.letters(i+1), b.letters(i+1), float64(c.width)))
		b.keep(b.file.SetCellStr(name, at, c.name))
		b.keep(b.file.SetCellStyle(name, at, at, header))
	}
	b.keep(b.file.SetRowHeight(name, 1, 22))
	b.keep(b.file.SetPanes(name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	b.keep(b.file.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	b.keep(b.file.SetPageLayout(name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}))
	for i, row := range rows {
		if len(row) > len(columns) {
			b.keep(fmt.Errorf("row %d of sheet %s has %d values for %d columns", i+2, name, len(row), len(columns)))
			return
		}
		lines := 0
		for j, v := range row {
			b.set(name, b.cell(j+1, i+2), v, columns[j].look)
			if columns[j].look.wrap {
				lines = max(lines, 1+shownWidth(v)/columns[j].width)
			}
		}
		if lines > 0 {
			b.keep(b.file.SetRowHeight(name, i+2, min(float64(15*lines+5), excelize.MaxRowHeight)))
		}
	}
}

func (b *book) set(sheet, at string, v any, l look) {
	switch x := v.(type) {
	case string:
		if x == "" {
			v = nil
		} else if utf8.RuneCountInString(x) > excelize.TotalCellChars {
			b.keep(fmt.Errorf("the text for %s!%s is too long for a cell", sheet, at))
		}
	case bool:
		l.format = `"TRUE";"TRUE";"FALSE"` // or LibreOffice shows 1 and 0
	case time.Duration:
		v = x.String()
	case time.Time:
		l.format = dateFormat(x)
	case decimal.Decimal:
		if v = x.InexactFloat64(); x.NumDigits() > 15 {
			v = x.String()
		} else if x.Exponent() >= -2 {
			l.format = "#,##0.00"
		}
	}
	b.keep(b.file.SetCellValue(sheet, at, v))
	if l != (look{}) {
		b.keep(b.file.SetCellStyle(sheet, at, at, b.style(l)))
	}
}

// dropDown offers choices in a range. Other values are still allowed, since
// the readers take more spellings than a list can show.
func (b *book) dropDown(sheet, cells string, choices ...string) {
	dv := excelize.NewDataValidation(true)
	dv.SetSqref(cells)
	b.keep(dv.SetDropList(choices))
	b.keep(b.file.AddDataValidation(sheet, dv))
}

func (b *book) save(path string) error {
	b.keep(b.file.SetDocProps(&excelize.DocProperties{Creator: "reframe"}))
	data, err := b.file.WriteToBuffer()
	if b.keep(err); b.err != nil {
		return fmt.Errorf("cannot make %s: %w", path, b.err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
