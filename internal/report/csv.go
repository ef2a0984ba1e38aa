package report

import (
	"encoding/csv"
	"io"
	"slices"

	"github.com/reframe/reframe/internal/value"
)

// writeCSV begins with a byte order mark, without which Excel misreads UTF-8.
func writeCSV(w io.Writer, r Results) error {
	r = r.withoutBotColumns()
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	record := slices.Concat(r.Columns, r.resultHeaders())
	for i, header := range record {
		record[i] = csvText(value.TextValue(header))
	}
	if err := out.Write(record); err != nil {
		return err
	}
	var values []value.Value
	for row, err := range r.rowsAndPassedOver() {
		if err != nil {
			return err
		}
		values = r.appendResults(appendNamed(values[:0], r.Columns, row.Data), row)
		for i, v := range values {
			record[i] = csvText(v)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
