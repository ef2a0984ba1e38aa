package report

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/table"
)

const (
	resultsSheet = "Results"
	summarySheet = "Summary"

	// sampleRows is how many rows are held back to size the columns, which a stream needs first.
	sampleRows = 500

	inputColour  = "2F3E53"
	resultColour = "1F6F78"
)

// WriteXLSX writes the results workbook: the rows, then a summary sheet.
func WriteXLSX(w io.Writer, r Results) error {
	b := &workbook{file: excelize.NewFile()}
	defer b.file.Close()
	b.file.SetZipWriter(func(w io.Writer) excelize.ZipWriter { return fastZip(w) })
	b.keep(b.file.SetSheetName("Sheet1", resultsSheet))
	_, err := b.file.NewSheet(summarySheet)
	b.keep(err)
	b.keep(b.file.SetDocProps(&excelize.DocProperties{Creator: "reframe", Title: r.Title}))
	b.addStyles()
	counts, err := b.writeRows(r.withoutBotColumns())
	if err != nil {
		return err
	}
	b.writeSummary(r, counts)
	if b.err != nil {
		return b.err
	}
	return b.file.Write(w)
}

// fastZip compresses at the lowest level, since compression is much of the time that a large sheet takes.
func fastZip(w io.Writer) *zip.Writer {
	z := zip.NewWriter(w)
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	return z
}

// workbook keeps the first error, so that layout code reads straight.
type workbook struct {
	file   *excelize.File
	styles [styleCount]int
	err    error
}

func (b *workbook) keep(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *workbook) style(s excelize.Style) int {
	id, err := b.file.NewStyle(&s)
	b.keep(err)
	return id
}

func fill(colour string) excelize.Fill {
	return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
}

func font(colour string, bold bool) *excelize.Font {
	return &excelize.Font{Family: "Calibri", Size: 11, Color: colour, Bold: bold}
}

func (b *workbook) headerStyle(colour, align string) int {
	return b.style(excelize.Style{Font: font("FFFFFF", true), Fill: fill(colour), Alignment: &excelize.Alignment{Horizontal: align, Vertical: "center"}})
}

func (b *workbook) addStyles() {
	for s, format := range [...]string{
		styleText: "@", styleWhole: "0", styleDate: "yyyy-mm-dd", styleDateTime: "yyyy-mm-dd hh:mm:ss",
		styleTime: "hh:mm:ss", styleDuration: "[h]:mm:ss",
	} {
		look := excelize.Style{CustomNumFmt: &format}
		if style(s) == styleDate || style(s) == styleDateTime {
			look.Alignment = &excelize.Alignment{Horizontal: "left"}
		}
		if format != "" {
			b.styles[s] = b.style(look)
		}
	}
	for i, s := range statuses {
		b.styles[styleStatus+style(i)] = b.style(excelize.Style{Font: font(s.ink, false), Fill: fill(s.fill)})
	}
}

func (b *workbook) value(c cell) any {
	if c.style == stylePlain {
		return c.value
	}
	return excelize.Cell{StyleID: b.styles[c.style], Value: c.value}
}

func (b *workbook) writeRows(r Results) (*tally, error) {
	headers := slices.Concat(r.Columns, r.resultHeaders())
	if len(headers) > excelize.MaxColumns {
		return nil, fmt.Errorf("%d columns are more than a sheet holds; write the results to a .csv file", len(headers))
	}
	b.keep(b.file.SetSheetProps(resultsSheet, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	b.keep(b.file.SetPageLayout(resultsSheet, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}))
	stream, err := b.file.NewStreamWriter(resultsSheet)
	if err != nil {
		return nil, err
	}
	widths := make([]int, len(headers))
	var held [][]any
	written := 0
	put := func(row []any, opts ...excelize.RowOpts) {
		written++
		b.keep(stream.SetRow("A"+strconv.Itoa(written), row, opts...))
	}
	begin := func() {
		b.keep(stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
		row := make([]any, len(headers))
		input, result := b.headerStyle(inputColour, "left"), b.headerStyle(resultColour, "left")
		for i, header := range headers {
			width := max(widths[i]+2, headerWidth(header))
			if i >= len(r.Columns) && i-len(r.Columns) < len(botWidths) {
				width = max(width, botWidths[i-len(r.Columns)])
			}
			b.keep(stream.SetColWidth(i+1, i+1, float64(min(width, maxWidth))))
			row[i] = excelize.Cell{StyleID: input, Value: fit(header)}
			if i >= len(r.Columns) {
				row[i] = excelize.Cell{StyleID: result, Value: fit(header)}
			}
		}
		put(row, excelize.RowOpts{Height: 22})
		for _, row := range held {
			put(row)
		}
	}

	centred := b.style(excelize.Style{Alignment: &excelize.Alignment{Horizontal: "center"}})
	counts := &tally{}
	var values []table.Value
	out := make([]any, len(headers))
	for row, err := range r.rows() {
		if err != nil {
			return nil, err
		}
		if counts.add(row); counts.total >= excelize.TotalRows {
			return nil, errors.New("there are more rows than a sheet holds; write the results to a .csv file")
		}
		values = r.appendResults(r.appendInputs(values[:0], row), row)
		for i, v := range values {
			out[i] = b.value(calendar1900.cell(v))
			if written == 0 {
				widths[i] = max(widths[i], utf8.RuneCountInString(v.Text))
			}
		}
		out[len(r.Columns)] = b.value(statusCell(row.Status))
		out[len(r.Columns)+1] = excelize.Cell{StyleID: centred, Value: row.Retries}
		if written > 0 {
			put(out)
		} else if held = append(held, slices.Clone(out)); len(held) == sampleRows {
			begin()
		}
		if b.err != nil {
			return nil, b.err
		}
	}
	if written == 0 {
		begin()
	}
	b.keep(b.file.AutoFilter(resultsSheet, "A1:"+table.CellName(len(headers), written), nil))
	b.keep(stream.Flush())
	return counts, b.err
}

const maxWidth = 60

// botWidths are the least widths of BotColumns, whose longest values may come late.
var botWidths = [...]int{19, 14, 20, 40, 20}

// headerWidth leaves room for the filter's button.
func headerWidth(header string) int { return max(utf8.RuneCountInString(header)+5, 12) }

func (b *workbook) writeSummary(r Results, counts *tally) {
	b.keep(b.file.SetSheetView(summarySheet, 0, &excelize.ViewOptions{ShowGridLines: new(false)}))
	b.keep(b.file.SetSheetProps(summarySheet, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	b.keep(b.file.SetPageLayout(summarySheet, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}))
	stream, err := b.file.NewStreamWriter(summarySheet)
	if err != nil {
		b.keep(err)
		return
	}
	for i, width := range []float64{26, 12, 21, 18, 70} {
		b.keep(stream.SetColWidth(i+1, i+1, width))
	}
	n := 0
	put := func(row ...any) {
		n++
		b.keep(stream.SetRow("A"+strconv.Itoa(n), row))
	}
	with := func(style int, v any) any { return excelize.Cell{StyleID: style, Value: v} }
	text := func(s string) any { return b.value(textCell(s)) }
	indent := &excelize.Alignment{Horizontal: "right", Indent: 1}
	left, right := b.headerStyle(inputColour, "left"), b.style(excelize.Style{Font: font("FFFFFF", true), Fill: fill(inputColour), Alignment: indent})
	count, share := b.style(excelize.Style{NumFmt: 3, Alignment: indent}), b.style(excelize.Style{CustomNumFmt: new("0.0%"), Alignment: indent})
	rule := []excelize.Border{{Type: "top", Style: 1, Color: inputColour}}

	if r.Title != "" {
		put(with(b.style(excelize.Style{Font: &excelize.Font{Family: "Calibri", Size: 16, Bold: true, Color: inputColour}}), fit(r.Title)))
		put()
	}
	label := b.style(excelize.Style{Font: font("5A6473", false)})
	for _, fact := range r.Facts {
		put(with(label, fit(fact[0])), text(fact[1]))
	}
	if len(r.Facts) > 0 {
		put()
	}
	put(with(left, "Status"), with(right, "Rows"), with(right, "Share"))
	for _, name := range counts.names() {
		rows := counts.byStatus[name]
		put(b.value(statusCell(name)), with(count, rows), with(share, float64(rows)/float64(max(counts.total, 1))))
	}
	total := b.style(excelize.Style{Font: font("000000", true), Border: rule})
	put(with(total, "Total"), with(b.style(excelize.Style{Font: font("000000", true), Border: rule, NumFmt: 3, Alignment: indent}), counts.total), with(total, nil))

	if failures := counts.failures(); len(failures) > 0 {
		put()
		put(with(left, "Error code"), with(right, "Rows"), with(left, "Status"), with(left, "Step"), with(left, "First message"))
		for _, f := range failures[:min(len(failures), excelize.TotalRows-n)] {
			if f.Code == "" {
				f.Code = "(no code)"
			}
			put(text(f.Code), with(count, f.Count), b.value(statusCell(f.Status)), text(f.Step), text(f.Message))
		}
	}
	b.keep(stream.Flush())
}
