package report

import (
	"fmt"
	"iter"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/xlsx"
)

// passedOver names the sheet, and in CSV the status, of the input's rows that are no items.
const passedOver = "Passed over"

func (b *workbook) writePassedOver(rows []table.PassedRow) {
	if len(rows) == 0 {
		return
	}
	_, err := b.File.NewSheet(passedOver)
	b.Record(err)
	b.FitToPage(passedOver)
	stream, err := b.File.NewStreamWriter(passedOver)
	if err != nil {
		b.Record(err)
		return
	}
	b.Record(stream.SetPanes(xlsx.FrozenHeader()))
	for i, width := range []float64{10, maxWidth, maxWidth} {
		b.Record(stream.SetColWidth(i+1, i+1, width))
	}
	var header []any
	style := b.headerStyle(inputColour)
	for _, name := range []string{"Row", "Reason", "It holds"} {
		header = append(header, excelize.Cell{StyleID: style, Value: name})
	}
	b.Record(stream.SetRow("A1", header))
	for i, row := range rows {
		cells := []any{row.Number, b.value(textCell(row.Reason)), b.value(textCell(row.Holds))}
		b.Record(stream.SetRow("A"+strconv.Itoa(i+2), cells))
	}
	b.Record(stream.Flush())
}

// rowsAndPassedOver is for a file of one table. A passed-over row has no data there, so that
// it enters no sum of a column, and is no transaction if the file is given to a bot.
func (r Results) rowsAndPassedOver() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range r.lines() {
			if !yield(row, err) {
				return
			}
		}
		for _, row := range r.PassedOver {
			message := fmt.Sprintf("Row %d: %s.", row.Number, row.Reason)
			if row.Holds != "" {
				message += " It holds " + row.Holds + "."
			}
			if !yield(Row{Number: row.Number, Status: passedOver, Message: message}, nil) {
				return
			}
		}
	}
}
