package xlsx

import (
	"cmp"

	"github.com/xuri/excelize/v2"
)

// Builder makes a new workbook. It remembers the first error, so that layout code need not check each call.
type Builder struct {
	File *excelize.File
	Err  error
}

// Record sets Err, unless there was an earlier error.
func (b *Builder) Record(err error) { b.Err = cmp.Or(b.Err, err) }

// Style adds a style, and returns its number.
func (b *Builder) Style(s excelize.Style) int {
	id, err := b.File.NewStyle(&s)
	b.Record(err)
	return id
}

// FitToPage has a sheet printed in landscape, one page wide.
func (b *Builder) FitToPage(sheet string) {
	b.Record(b.File.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	b.Record(b.File.SetPageLayout(sheet, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}))
}

// FrozenHeader keeps the first row in view.
func FrozenHeader() *excelize.Panes {
	return &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
}

// Fill is a solid background.
func Fill(colour string) excelize.Fill {
	return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
}

// Font is the usual font, in a colour such as "FFFFFF".
func Font(colour string, bold bool) *excelize.Font {
	return &excelize.Font{Family: "Calibri", Size: 11, Color: colour, Bold: bold}
}
