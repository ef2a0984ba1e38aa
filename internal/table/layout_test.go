package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestHeaderIsFound(t *testing.T) {
	for name, c := range map[string][2]string{
		"header only":             {"Id|Value", "Id|Value"},
		"short and blank rows":    {"A|B|C / 1|2 /  / |5", "A|B|C / 2:1|2| / 4:|5|"},
		"title":                   {"March invoices /  / Id|Vendor|Amount / 1|North|12.5", "Id|Vendor|Amount / 4:1|North|12.5"},
		"titles without a gap":    {"Report / By region / Name|City / Ann|Oslo / Bo|Rome", "Name|City / 4:Ann|Oslo / 5:Bo|Rome"},
		"title over header only":  {"Report /  / Id|Vendor", "Id|Vendor"},
		"details above":           {"Run by|Finance / Year|2026 /  / Id|Vendor|Amount / 1|North|5", "Id|Vendor|Amount / 5:1|North|5"},
		"captions as wide":        {"Run by:|Finance / Year:|2026 / Id|Amount / 1|5", "Id|Amount / 4:1|5"},
		"leading empty columns":   {" / ||Id||Amount / ||1||5", "Id|Amount / 3:1|5"},
		"blank header":            {"Id|Name / 1|Ann||late / 2|Bo", "Id|Name|Column D / 2:1|Ann|late / 3:2|Bo|"},
		"wider text row":          {"Name|City / Ann|Oslo|late / Bo|Rome", "Name|City|Column C / 2:Ann|Oslo|late / 3:Bo|Rome|"},
		"wider row after a gap":   {"Name|City / Ann|Oslo /  / Bo|Rome|late", "Name|City|Column C / 2:Ann|Oslo| / 4:Bo|Rome|late"},
		"one column and a note":   {"Name / Ann / Bo|late / Cy", "Name|Column B / 2:Ann| / 3:Bo|late / 4:Cy|"},
		"one column, last note":   {"Name / Ann /  / Bo|late", "Name|Column B / 2:Ann| / 4:Bo|late"},
		"title over one column":   {"Open orders /  / Order / A-1 / A-2", "Order / 4:A-1 / 5:A-2"},
		"one column with a gap":   {"Full name /  / Ann Lee / Bo Tan", "Full name / 3:Ann Lee / 4:Bo Tan"},
		"spaces in headers":       {"Id\u00a0| Unit\nprice / 1|2", "Id|Unit price / 2:1|2"},
		"repeated names":          {"Id|Net|net / 1|2|3", "Id|Net|net (C) / 2:1|2|3"},
		"years as names":          {"Sales /  / Name|2025|2026 / Ann|5|6", "Name|2025|2026 / 4:Ann|5|6"},
		"groups above":            {"|Q1||Q2 / Id|Net|Tax|Net|Tax / 1|2|3|4|5", "Id|Q1 Net|Q1 Tax|Q2 Net|Q2 Tax / 3:1|2|3|4|5"},
		"ruled":                   {"Id|Name / ---|---- / 1|Ann", "Id|Name / 3:1|Ann"},
		"cleared but for results": {"Id|Bot Status / 1|Successful / |Successful", "Id|Bot Status / 2:1|Successful"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, path := range bothForms(t, c[0]) {
				assert.Equal(t, c[1], shown(mustRead(t, path, Options{})), path)
			}
		})
	}
}

func TestFirstRowOfDataIsNotAHeader(t *testing.T) {
	for _, lines := range []string{"1|North|12.5 / 2|South|7", "INV-1|2026-03-04 / INV-2|2026-03-05", "1001 / 1002"} {
		for _, path := range bothForms(t, lines) {
			_, err := Read(path, Options{})
			assert.ErrorContains(t, err, "Add a header row", lines)
		}
	}
}

func TestExpectedNamesFindTheHeader(t *testing.T) {
	path := sheetFile(t, "Keep|this|tidy / name|VALUE / Limit|high")
	assert.Equal(t, "name|VALUE / 3:Limit|high", shown(mustRead(t, path, Options{Expect: []string{"Name", "Value"}})))

	path = sheetFile(t, "Field|Text / Ann|a / Name|b")
	assert.Equal(t, 1, mustRead(t, path, Options{Expect: []string{"Name"}}).HeaderRow, "a value that equals one name is no header")
}

func TestMergedCells(t *testing.T) {
	for _, c := range []struct{ lines, merges, want string }{
		{"Customer|Order / North|1 / |2 / South|3", "A2:A3", "Customer|Order / 2:North|1 / 3:North|2 / 4:South|3"},
		{"Id|Amount / 1|5 /  / 2|6", "A2:A3 B2:B3", "Id|Amount / 2:1|5 / 4:2|6"},
		{"Report / Id|Name|Sum / 1|Ann|5", "A1:C1", "Id|Name|Sum / 3:1|Ann|5"},
		{"Id|Amounts / |Net|Tax / 1|2|3", "A1:A2 B1:C1", "Id|Net|Tax / 3:1|2|3"},
		{"Id|Name / |  / 1|Ann", "A1:A2 B1:B2", "Id|Name / 3:1|Ann"},
	} {
		assert.Equal(t, c.want, shown(mustRead(t, sheetFile(t, c.lines, strings.Fields(c.merges)...), Options{})))
	}
}

func TestStrayRowsAreNeverSilentlyTransactions(t *testing.T) {
	const head, body = "No|Vendor|Amount / ", "INV-1|North|10 / INV-2|South|20.5"
	for _, c := range []struct{ lines, says string }{
		{head + body + " / Total||30.5", "row 4 looks like a totals row"},
		{head + body + " / |Grand total:|99", "row 4 looks like a totals row"},
		{head + body + " /  / ||30.5", "row 5 looks like a totals row"},
		{head + body + " / Summe|2|30,5", "row 4 looks like a totals row"},
		{head + body + " / Total March||31", "row 4 looks like a totals row"},
		{head + body + " / TOTAL|all vendors|30.5", "row 4 looks like a totals row"},
		{head + body + " / Yhteensä||30.5", "row 4 looks like a totals row"},
		{head + "INV-1|North|10 / |North Total|10 / INV-2|South|20.5", "row 3 looks like a totals row"},
		{head + "Total||30.5 / " + body, "row 2 looks like a totals row"},
		{"Name|Amount / Ann|1 / Bo|2 / Total|3", "row 4 looks like a totals row"},
		{"No|Amount|Bot Status|Receipt / A-1|1|Successful|R / A-2|2|Successful|S / Total|3|Pending|T", "row 4 looks like a totals row"},
		{head + "||EUR / " + body, "row 2 looks like a row of units"},
		{head + "||k€ / " + body, "row 2 looks like a row of units"},
		{head + "||$'000 / " + body, "row 2 looks like a row of units"},
		{head + "-|ISO 9362|net of VAT / " + body, "row 2 looks like a row of units"},
		{head + body + " / Count: 2||Sum: 30.5", "row 4 looks like a totals row"},
		{head + body + " / All vendors|-|30.5", "row 4 looks like a totals row"},
		{head + body + " / Batch total|Various|30.5", "row 4 looks like a totals row"},
		{head + "(text)|(name)|(in 1000) / " + body, "row 2 looks like a row of units"},
		{"Id|Name|Sum / Nr|Lieferant|Betrag / 1|North|5 / 2|South|6", "row 2 looks like a second header"},
		{head + "INV-1|North|10 / no|VENDOR|Amount / INV-2|South|20.5", "row 3 looks like the header again"},
		{head + body + " /  / Exported on 4 March 2026", "row 5 looks like a note"},
		{head + body + " / Confidential report", "row 4 looks like a note"},
		{head + body + " / Printed:|2026-03-04", "row 4 looks like a note"},
		{head + body + " / (2 rows)", "row 4 looks like a note"},
		{head + body + " /  / Code|Bank|Limit", "row 5 looks like the header of another table"},
	} {
		for _, path := range bothForms(t, c.lines) {
			_, err := Read(path, Options{})
			if !assert.ErrorContains(t, err, c.says, c.lines) {
				continue
			}
			assert.ErrorContains(t, err, "TotalsRows")
			skipped := mustRead(t, path, Options{TotalsRows: "Skip"})
			assert.Len(t, skipped.Rows, 2, c.lines)
			assert.Contains(t, strings.Join(skipped.Warnings, "\n"), c.says)
			assert.Len(t, mustRead(t, path, Options{TotalsRows: "include"}).Rows, 3, c.lines)
		}
	}
	_, err := Read(sheetFile(t, head+body+" / All|of them|=SUM(C2:C3)"), Options{})
	assert.ErrorContains(t, err, "row 4 looks like a totals row")
	for _, path := range bothForms(t, head+body+" / INV-3|West|4 / 3||34.5") {
		_, err = Read(path, Options{})
		assert.ErrorContains(t, err, "row 5 looks like a totals row", "a count and a sum, with no word")
	}
}

func TestOddTransactionsAreKept(t *testing.T) {
	const start = "No|Vendor|Amount / INV-1|North|10 / INV-2|South|20 / "
	for _, lines := range []string{
		start + "INV-3|Total Energies|30",
		start + "INV-3|Total|30",
		start + "|Total Energies|7",
		start + "|West|7",
		start + "INV-3||30",
		start + "INV-3|-|30",
		"No|Vendor|Amount / |North|n/a / INV-2|South|20 / INV-3|West|5",
		start + "INV-3",
		start + "||7",
		start + "INV-3|West|unknown",
		"Id|Vendor|Amount / 1|North|10 / 2|South|20 / 3|Total|30",
		"Vendor|Amount / North|10 / South|20 / Total Energies|30",
		"Vendor|Amount / North|tbd / South|20 / West|30",
		"Vendor|Amount / North|ten / South|20 / West|30",
		"Vendor|Amount / North|1 / South|20 / West",
		"Vendor|Note / North|a / South / West Coast Paper Mills",
		"No|Vendor|Amount / INV-1||ten / INV-2|South|20 / INV-3|West|5",
	} {
		for _, path := range bothForms(t, lines) {
			tbl, err := Read(path, Options{})
			if assert.NoError(t, err, lines) {
				assert.Len(t, tbl.Rows, 3, lines)
			}
		}
	}
}

func TestHiddenRows(t *testing.T) {
	f := excelize.NewFile()
	fill(t, f, "Sheet1", "Id|Name", "1|a", "2|b", "", "3|c")
	require.NoError(t, f.SetRowVisible("Sheet1", 3, false))
	require.NoError(t, f.SetRowVisible("Sheet1", 4, false))
	path := save(t, f)

	_, err := Read(path, Options{})
	assert.ErrorContains(t, err, "sheet Sheet1: row 3 is hidden or filtered out. Show all rows, or set HiddenRows")
	assert.Equal(t, "Id|Name / 2:1|a / 5:3|c", shown(mustRead(t, path, Options{HiddenRows: "skip"})))
	assert.True(t, mustRead(t, path, Options{HiddenRows: "include"}).Rows[1].Hidden)
	_, err = Read(path, Options{HiddenRows: "yes"})
	assert.ErrorContains(t, err, `HiddenRows is "yes"`)
}

func TestChoiceOfSheet(t *testing.T) {
	f := excelize.NewFile()
	fill(t, f, "Old", "Id|Amount", "9|9")
	fill(t, f, "Read me", "Exported", "Thanks")
	fill(t, f, "Front", "Fill in the next sheet every day")
	fill(t, f, "To do", "Order")
	fill(t, f, "Ids", "Order", "A-1")
	fill(t, f, "Open Items", "Id|Amount", "1|5")
	require.NoError(t, f.SetSheetVisible("Old", false))
	b, err := Open(save(t, f))
	require.NoError(t, err)

	for want, o := range map[string]Options{"To do": {}, "Open Items": {Expect: []string{"id", "amount"}}, "Old": {Sheet: " OLD"}} {
		tbl, err := b.Table(o)
		require.NoError(t, err)
		assert.Equal(t, want, tbl.Sheet)
	}
	_, err = b.Table(Options{Sheet: "open item"})
	assert.ErrorContains(t, err, `did you mean "Open Items"?`)
	_, err = b.Table(Options{Sheet: "Sheet1"})
	assert.ErrorIs(t, err, ErrEmpty)
}
