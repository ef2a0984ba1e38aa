// Package workbooks generates workbooks that are pleasant to edit: Config.xlsx
// and sample inputs. The same arguments always give the same bytes.
package workbooks

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/xlsx"
)

// WriteSheet writes a workbook of one sheet. A value is nil, a string, a bool,
// a number, a decimal.Decimal or a time.Time; midnight is shown as a date.
func WriteSheet(path, sheet string, header []string, rows [][]any) error {
	b := newBook()
	defer b.File.Close()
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
	b.Record(b.File.AutoFilter(sheet, "A1:"+value.CellName(len(header), len(rows)+1), nil))
	b.Record(b.File.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)})) // AutoFilter resets it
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
	style cellStyle
}

// cellStyle is what differs between our cell styles.
type cellStyle struct {
	format            string
	wrap, bold, faint bool // wrap also aligns left and rules the row
}

// book is a workbook that is being made.
type book struct {
	xlsx.Builder
	styles map[cellStyle]int
	sheets int
}

func newBook() *book {
	return &book{Builder: xlsx.Builder{File: excelize.NewFile()}, styles: map[cellStyle]int{}}
}

func (b *book) style(style cellStyle) int {
	if id, ok := b.styles[style]; ok {
		return id
	}
	s := excelize.Style{Font: xlsx.Font("", style.bold)}
	if style.faint {
		s.Font.Color = "5A6473"
	}
	if style.wrap {
		s.Alignment = &excelize.Alignment{Horizontal: "left", Vertical: "center", WrapText: true}
		s.Border = []excelize.Border{{Type: "bottom", Style: 1, Color: "DDE2E8"}}
	}
	if style.format != "" {
		s.CustomNumFmt = &style.format
	}
	b.styles[style] = b.Style(s)
	return b.styles[style]
}

func (b *book) addSheet(name string, columns []column, rows [][]any) {
	b.sheets++
	if b.sheets == 1 {
		b.Record(b.File.SetSheetName("Sheet1", name))
	} else {
		_, err := b.File.NewSheet(name)
		b.Record(err)
	}
	header := b.Style(excelize.Style{
		Font:      xlsx.Font("FFFFFF", true),
		Fill:      xlsx.Fill("2F3E53"),
		Alignment: &excelize.Alignment{Vertical: "center"},
	})
	for i, c := range columns {
		at := value.CellName(i+1, 1)
		b.Record(b.File.SetColWidth(name, value.ColumnLetters(i+1), value.ColumnLetters(i+1), float64(c.width)))
		b.Record(b.File.SetCellStr(name, at, c.name))
		b.Record(b.File.SetCellStyle(name, at, at, header))
	}
	b.Record(b.File.SetRowHeight(name, 1, 22))
	b.Record(b.File.SetPanes(name, xlsx.FrozenHeader()))
	b.FitToPage(name)
	for i, row := range rows {
		if len(row) > len(columns) {
			b.Record(fmt.Errorf("row %d of sheet %s has %d values for %d columns", i+2, name, len(row), len(columns)))
			return
		}
		lines := 0
		for j, v := range row {
			b.set(name, value.CellName(j+1, i+2), v, columns[j].style)
			if columns[j].style.wrap {
				lines = max(lines, 1+shownWidth(v)/columns[j].width)
			}
		}
		if lines > 0 {
			b.Record(b.File.SetRowHeight(name, i+2, min(float64(15*lines+5), excelize.MaxRowHeight)))
		}
	}
}

func (b *book) set(sheet, at string, v any, style cellStyle) {
	switch x := v.(type) {
	case string:
		if x == "" {
			v = nil
		} else if utf8.RuneCountInString(x) > excelize.TotalCellChars {
			b.Record(fmt.Errorf("the text for %s!%s is too long for a cell", sheet, at))
		}
	case bool:
		style.format = `"TRUE";"TRUE";"FALSE"` // or LibreOffice shows 1 and 0
	case time.Duration:
		v = x.String()
	case time.Time:
		style.format = dateFormat(x)
	case decimal.Decimal:
		v = x.InexactFloat64()
		if x.NumDigits() > 15 {
			v = x.String()
		} else if x.Exponent() >= -2 {
			style.format = "#,##0.00"
		}
	}
	b.Record(b.File.SetCellValue(sheet, at, v))
	if style != (cellStyle{}) {
		b.Record(b.File.SetCellStyle(sheet, at, at, b.style(style)))
	}
}

// dropDown offers choices in a range. Other values are still allowed, since
// the readers take more spellings than a list can show.
func (b *book) dropDown(sheet, cells string, choices ...string) {
	dv := excelize.NewDataValidation(true)
	dv.SetSqref(cells)
	b.Record(dv.SetDropList(choices))
	b.Record(b.File.AddDataValidation(sheet, dv))
}

func (b *book) save(path string) error {
	b.Record(b.File.SetDocProps(&excelize.DocProperties{Creator: "reframe"}))
	data, err := b.File.WriteToBuffer()
	b.Record(err)
	if b.Err != nil {
		return fmt.Errorf("cannot make %s: %w", path, b.Err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
