package batch

import (
	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// LayoutKeys are the keys of Config that say how to get the rows out of a file. They mean nothing once it is read.
var LayoutKeys = []string{
	"InputSheet", "InputTable", "InputPassword", "HeaderRow", "Delimiter", "Encoding",
	"HiddenRows", "TotalsRows", "StruckRows", "GroupRows", "SkipColumn", "SkipValues",
}

// ReadOptions are the reading options that Config gives, for a bot with this Row, which may be nil.
func ReadOptions(s config.Framework, row any) table.Options {
	return table.Options{
		Sheet: s.InputSheet, Table: s.InputTable, Password: s.InputPassword,
		HeaderRow: s.HeaderRow, Delimiter: s.Delimiter, Encoding: s.Encoding,
		HiddenRows: s.HiddenRows, TotalsRows: s.TotalsRows, StruckRows: s.StruckRows,
		DateOrder: s.DateOrder, DecimalMark: s.DecimalMark,
		GroupRows: s.GroupRows, SkipColumn: s.SkipColumn, SkipValues: s.SkipValues,
		Expect: value.Columns(row),
	}
}
