package table

import (
	"errors"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decodes[T any](t *testing.T, show func(T) string, good map[string]string, bad map[string][]string) {
	t.Helper()
	for text, want := range good {
		var got T
		if assert.NoError(t, TextValue(text).Decode(&got), text) {
			assert.Equal(t, want, show(got), text)
		}
	}
	for says, texts := range bad {
		for _, text := range texts {
			assert.ErrorContains(t, TextValue(text).Decode(new(T)), says, text)
		}
	}
}

func sprint[T any](v T) string { return fmt.Sprint(v) }

func TestTypedNumbers(t *testing.T) {
	decodes(t, decimal.Decimal.String, map[string]string{
		"12.50": "12.5", "12,50": "12.5", "1.234,00": "1234", "1,234.56": "1234.56", "1,234,567": "1234567", "12,34,567.5": "1234567.5",
		"1\u00a0234,5": "1234.5", "1’234.50": "1234.5", "0.125": "0.125", "1234.567": "1234.567", ".5": "0.5", "007": "7", " +3 ": "3",
		"$1,234.50": "1234.5", "-$5": "-5", "$-5": "-5", "12,50 €": "12.5", "EUR 5": "5", "R$ 5,10": "5.1", "Fr. 20.–": "20", "5 kr.": "5",
		"(12.50)": "-12.5", "($12.50)": "-12.5", "12.50-": "-12.5", "−4": "-4", "12.5%": "0.125", "1.5e3": "1500", "１２": "12",
	}, map[string][]string{
		"DecimalMark":   {"1.234", "1,234", "$12,345"},
		"not a number":  {"abc", "1,23,4", "1.2.3", "12 34", "--5", "(-5)", "(5", "5 CR", "5k", "INV-5", "EUR-5", "1-2", "NaN", "1e9999", "0x10", "$5%", "."},
		"empty":         {"", " "},
		"Excel has":     {"1.23457E+15", "1,23E+15"},
		"the error #N/": {"#N/A"},
	})
	decodes(t, sprint[int8], map[string]string{"12.0": "12", "-128": "-128"}, map[string][]string{"whole": {"12.5"}, "range": {"128"}})
	decodes(t, sprint[uint], nil, map[string][]string{"range": {"-1"}})
	decodes(t, sprint[bool], map[string]string{"Yes": "true", "0": "false", "": "false"}, map[string][]string{"neither": {"2"}})
	decodes(t, sprint[netip.Addr], map[string]string{"10.0.0.1": "10.0.0.1"}, map[string][]string{"not valid": {"ten"}})
}

func TestTypedDatesAndDurations(t *testing.T) {
	const day = "2026-03-04T00:00:00Z"
	decodes(t, func(t time.Time) string { return t.Format(time.RFC3339Nano) }, map[string]string{
		"2026-03-04": day, "2026/3/4": day, "20260304": day, "4 March 2026": day, "Mar 4, 2026": day, "04-MAR-26": day,
		"Wednesday, March 4th, 2026": day, "4. März 2026": day, "4 de marzo de 2026": day, "2026年3月4日": day,
		"25/03/2026": "2026-03-25T00:00:00Z", "3/25/76": "1976-03-25T00:00:00Z", "03.03.2026": "2026-03-03T00:00:00Z",
		"2026-03-04 14:30": "2026-03-04T14:30:00Z", "3/25/2026 12:05 AM": "2026-03-25T00:05:00Z",
		"2026-03-04T14:30:00.5-05:30": "2026-03-04T14:30:00.5-05:30",
	}, map[string][]string{
		"DateOrder":  {"01/02/2026", "1.2.26", "01-02-2026 10:00"},
		"not a date": {"31/02/2026", "2026-13-01", "March 2026", "soon", "46085", "26-03-04", "2026-03-04 25:00", "14:30", "4 Mar 2026 or so"},
	})
	decodes(t, sprint[time.Duration], map[string]string{
		"90": "1m30s", "0,5": "500ms", "90s": "1m30s", "1h 30m": "1h30m0s", "5 minutes": "5m0s", "36:00": "36h0m0s", "2:30 PM": "14h30m0s",
	}, map[string][]string{"not a duration": {"soon", "1:75", "5%", "1 2s"}})
}

type audit struct {
	Checked bool `col:",optional"`
}

type invoice struct {
	No      string `col:"Invoice No,required"`
	Vendor  string `json:"supplier"`
	Amount  decimal.Decimal
	DueDate time.Time
	Count   *int
	Skip    chan int `col:"-"`
	audit
}

func TestDecodeNamesEveryBadCell(t *testing.T) {
	tbl := mustRead(t, write(t, "in.csv", "invoice no.,Supplier,AMOUNT,due_date,Count,Checked\nA-1 ,,5.5,2026-03-04,,y\n,x,ten,,1.5,\n"), Options{})
	tbl.File = "in.csv"
	got := invoice{Count: new(9)}
	require.NoError(t, tbl.Data(0).Decode(&got, tbl.Origin(0)))
	assert.Equal(t, invoice{No: "A-1", Amount: decimal.RequireFromString("5.5"), DueDate: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), audit: audit{true}}, got)

	var cells CellErrors
	require.ErrorAs(t, tbl.Data(1).Decode(&got, tbl.Origin(1)), &cells)
	assert.EqualError(t, cells, `in.csv, cell A3 (invoice no.): it is empty. Fill it in
in.csv, cell C3 (AMOUNT): "ten" is not a number. Enter one, such as 1250
in.csv, cell D3 (due_date): it is empty. Fill it in
in.csv, cell E3 (Count): "1.5" is not a whole number. Enter one without a fraction`)
	fatal, checked := tbl.Check(invoice{})
	require.NoError(t, fatal)
	assert.Equal(t, cells, checked)

	fatal, _ = tbl.Check(&struct{ Amout int }{})
	assert.ErrorContains(t, fatal, `in.csv, row 1: there is no column "Amout" (did you mean "AMOUNT"?)`)
	assert.EqualError(t, Data{{"N", TextValue("")}}.Decode(&struct{ N int }{}, Origin{}), "field N: it is empty. Fill it in")
	assert.Equal(t, []string{"Invoice No", "supplier", "Amount", "DueDate", "Count", "Checked"}, Columns(&got))
}

func TestMistakesInTheTargetAreNotCellErrors(t *testing.T) {
	type misspelt struct {
		A int `col:"A,optinal"`
	}
	for _, target := range []any{nil, invoice{}, (*invoice)(nil), new(int), &struct{ A func() }{}, &struct{ a int }{1}, &misspelt{}} {
		err := Data{{"A", TextValue("1")}}.Decode(target, Origin{})
		assert.ErrorContains(t, err, "cannot decode")
		assert.False(t, errors.As(err, new(CellErrors)))
	}
}

func TestColumnsSettleTheirOwnReading(t *testing.T) {
	type row struct {
		Due time.Time
		Sum float64
	}
	for _, c := range []struct {
		second string
		o      Options
		want   string
	}{
		{"25/02/2026;12,50", Options{}, "Feb 1 1234"},
		{"02/25/2026;12.50", Options{}, "Jan 2 1.234"},
		{"2026-02-25;7", Options{DateOrder: "dmy", DecimalMark: ","}, "Feb 1 1234"},
		{"02/25/2026;0.125", Options{DateOrder: "DMY", DecimalMark: ","}, "Jan 2 1.234"},
		{"2026-02-25;7", Options{}, ""},
		{"25/02/2026;12,50\n02/25/2026;12.50", Options{}, ""},
	} {
		tbl := mustRead(t, write(t, "a.csv", "Due;Sum\n01/02/2026;1.234\n"+c.second+"\n"), c.o)
		fatal, cells := tbl.Check(row{})
		assert.Empty(t, cells)
		if c.want == "" {
			assert.ErrorContains(t, fatal, "DateOrder")
			assert.ErrorContains(t, fatal, "DecimalMark")
			continue
		}
		stored, err := ParseData(tbl.Data(0).Encode())
		require.NoError(t, err)
		var got row
		require.NoError(t, stored.Decode(&got, Origin{}))
		assert.Equal(t, c.want, fmt.Sprint(got.Due.Format("Jan 2 "), got.Sum))
		assert.Equal(t, map[string]any{"Due": "01/02/2026", "Sum": "1.234"}, stored.Map())
	}
}

func TestLongNumbersAreNotIdentifiers(t *testing.T) {
	tbl := mustRead(t, sheetFile(t, "Card|Name / 4111111111111111|a"), Options{})
	stored, err := ParseData(tbl.Data(0).Encode())
	require.NoError(t, err)
	assert.ErrorContains(t, stored.Decode(&struct{ Card string }{}, Origin{}), "Format the column as Text")
	_, _, err = tbl.Keys("Card")
	assert.ErrorContains(t, err, "cell A2 (Card)")

	exact, err := ValueOf(4111111111111111)
	require.NoError(t, err)
	assert.NoError(t, exact.Decode(new(string)))
}

func TestKeys(t *testing.T) {
	ids := func(path, column string) (ids []string) {
		keys, _, err := mustRead(t, path, Options{}).Keys(column)
		require.NoError(t, err)
		for _, k := range keys {
			ids = append(ids, k.ID)
		}
		return ids
	}
	// IDs are stored, so these spellings are fixed.
	want := []string{"1001", "inv a", "2026-03-25", "007", "7", "", "", "10-11-12"}
	assert.Equal(t, want, ids(sheetFile(t, "Id|N / 1001|1 / Inv A|1 / 2026-03-25|1 / 007|1 / 7|1 / |1 / =1/0|1 / 10-11-12|1"), "id"))
	assert.Equal(t, want, ids(write(t, "a.csv", "N,ID\n1,1001.0\n1,INV  a \n1,25/03/2026\n1,007\n1,7\n1, \n1,#N/A\n1,10-11-12\n"), "Id"))

	path := write(t, "a.csv", "sep=;\nA;B;C, D\nx|y;z;1\nx;y|z;2\nx;;1\n")
	assert.Equal(t, []string{`x\|y|z`, `x|y\|z`, "x|"}, ids(path, "b, a"))
	tbl := mustRead(t, path, Options{})
	keys, columns, err := tbl.Keys("b ,A")
	require.NoError(t, err)
	assert.Equal(t, "a,b", columns)
	assert.Equal(t, "z / x|y", keys[0].Reference)
	_, _, err = tbl.Keys("C, D")
	assert.ErrorContains(t, err, `"1" is in row 2 and row 4`)

	tbl = mustRead(t, write(t, "a.csv", "Day,Id,Id\n01/02/2026,1,2\n"), Options{})
	for column, says := range map[string]string{"Day": "DateOrder", "Id": "columns B and C are both headed", "No": "no column", " ": "no key column"} {
		_, _, err = tbl.Keys(column)
		assert.ErrorContains(t, err, says)
	}
}
