package table

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/value"
)

func TestMain(m *testing.M) {
	// A seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestNumbersMeanWhatTheirFormatSays(t *testing.T) {
	for _, c := range []struct {
		number, format string
		kind           value.Kind
		want           string
	}{
		{"4.4000000000000004", "General", value.Number, "4.4"},
		{"0.30000000000000004", "0.0", value.Number, "0.3"},
		{"1.32342", "0.00", value.Number, "1.32342"},
		{"0.125", "0%", value.Number, "0.125"},
		{"4.0716543298E10", "0.00E+00", value.Number, "40716543298"},
		{"12.50", `#,##0.00 "days"`, value.Number, "12.5"},
		{"-0", "0", value.Number, "0"},
		{"5", `[$-409]#,##0.00\ [$USD];[Red]\-0`, value.Number, "5"},
		{"5", `_-* #,##0\ "kr"_-;\-* #,##0`, value.Number, "5"},
		{"5", `0\ \m`, value.Number, "5"},
		{"5", `0 "d"`, value.Number, "5"},
		{"5", `@`, value.Number, "5"},
		{"2035", "00000", value.Text, "02035"},
		{"123456", "00000", value.Text, "123456"},
		{"12345678", `000\-00\-0000`, value.Text, "012-34-5678"},
		{"7", `"INV-"0000`, value.Text, "INV-0007"},
		{"7.5", "000", value.Number, "7.5"},
		{"7", "00.00", value.Number, "7"},
		{"28027", "mm-dd-yy", value.Date, "1976-09-24"},
		{"46085", `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, value.Date, "2026-03-04"},
		{"46085", `DD/MM/YYYY;@`, value.Date, "2026-03-04"},
		{"46085", `[$-x-sysdate]dddd\,\ mmmm\ dd\,\ yyyy`, value.Date, "2026-03-04"},
		{"46085", `yyyy"年"m"月"d"日"`, value.Date, "2026-03-04"},
		{"46085", "mmm", value.Date, "2026-03-04"},
		{"46085.604166666664", "yyyy-mm-dd", value.DateTime, "2026-03-04T14:30:00"},
		{"46085.604167", "h:mm", value.DateTime, "2026-03-04T14:30:00"},
		{"46085.99999999999", "d/m/yy h:mm", value.Date, "2026-03-05"},
		{"59", "d/m/yy", value.Date, "1900-02-28"},
		{"61", "d/m/yy", value.Date, "1900-03-01"},
		{"60", "d/m/yy", value.Number, "60"},
		{"-1", "d/m/yy", value.Number, "-1"},
		{"20260304", "d/m/yy", value.Number, "20260304"},
		{"0.6041666666666666", "h:mm AM/PM", value.Time, "14:30:00"},
		{"0.00001736111", "mm:ss.0", value.Time, "00:00:01.5"},
		{"1.5", "[h]:mm", value.Time, "36:00:00"},
		{"0.0625", "[mm]", value.Time, "01:30:00"},
	} {
		path := rawBook{formats: []string{c.format}}.withCell(t, `<c r="B2" s="1"><v>`+c.number+`</v></c>`)
		assert.Equal(t, value.Value{Kind: c.kind, Text: c.want}, mustRead(t, path, Options{}).Rows[0].At(1), "%s as %s", c.number, c.format)
	}
	path := rawBook{formats: []string{"d/m/yy"}, settings: `<workbookPr date1904="true"/>`}.withCell(t, `<c s="1"><v>43831</v></c>`)
	assert.Equal(t, "2024-01-02", mustRead(t, path, Options{}).Rows[0].At(1).Text)
}

func TestCellForms(t *testing.T) {
	book := rawBook{shared: []string{
		`<r><rPr><b/></rPr><t>Bold</t></r> <r><t xml:space="preserve"> plain</t></r>`,
		`<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>`,
		`<t>a_x000D_b_x005F_x0041__xD83D__xDE00_</t>`,
	}}
	for cell, want := range map[string]string{
		`<c t="s"><v>0</v></c>`:                           `"Bold plain"`,
		`<c t="s"><v>1</v></c>`:                           `"東京"`,
		`<c t="s"><v>2</v></c>`:                           `"a\u000db_x0041_😀"`,
		`<x:c r="B2" t="b"><x:v>1</x:v></x:c>`:            `true`,
		`<c t="d"><v>2026-03-04T14:30:00Z</v></c>`:        `"2026-03-04T14:30:00"`,
		`<c t="e"><f>NA()</f><v>#N/A</v></c>`:             `{"error":"#N/A"}`,
		`<c t="str"><f>IF(A2>50,"x","")</f><v></v></c>`:   `null`,
		`<c><f>A2*2</f><v>7</v></c>`:                      `7`,
		`<c r="B2"><f>A2*2</f></c>`:                       `42`,
		`<c r="B2"><f>A2/10*3</f><v/></c>`:                `6.3`,
		`<c r="B2" t="str"><f>"00"&amp;A2</f></c>`:        `"0021"`,
		`<c r="B2"><f>A2>5</f></c>`:                       `true`,
		`<c r="B2"><f>A2/0</f></c>`:                       `{"error":"#DIV/0!"}`,
		`<c r="B2"><f>SUM(A:A)</f></c>`:                   `21`,
		`<c r="B2"/></row><row r="9"><c r="XFD9" s="0"/>`: `null`,
	} {
		tbl, err := Read(book.withCell(t, cell), Options{})
		if assert.NoError(t, err, cell) && assert.Len(t, tbl.Rows, 1) {
			plain, err := tbl.Rows[0].At(1).MarshalJSON()
			require.NoError(t, err)
			assert.Equal(t, want, string(plain), cell)
		}
	}
	standIn := rawBook{settings: `<calcPr fullCalcOnLoad="1"/>`}.withCell(t, `<c r="B2"><f>A2*2</f><v>0</v></c>`)
	assert.Equal(t, "42", mustRead(t, standIn, Options{}).Rows[0].At(1).Text)

	unnumbered := rawBook{rows: `<row>` + inline("A", "B") + `</row><row/><row><c/><c><v>1</v></c></row><row><c r="A7"><v>2</v></c></row>`}
	assert.Equal(t, "A|B / 3:|1 / 7:2|", shown(mustRead(t, write(t, "a.xlsm", unnumbered.bytes(t)), Options{})))
}

func TestFormulasThatCannotBeTrustedAreRefused(t *testing.T) {
	for _, formula := range []string{"NOSUCH(A2)", "B2+1", "SUM(C1:XFD1048576)", "SUM(C:XFD)", "[1]Other!A1", "Gone!A1", "Gone!A1+1", "D1", `IF(D1="","none",1)`} {
		_, err := Read(rawBook{}.withCell(t, `<c r="B2"><f>`+formula+`</f></c>`), Options{})
		assert.ErrorContains(t, err, "sheet Data, cell B2: the formula", formula)
		assert.ErrorContains(t, err, recalculate, formula)
	}
	_, err := Read(sheetFile(t, "Id|A|B / 1|=C2+1|=B2+1"), Options{})
	assert.ErrorContains(t, err, "refers to itself")

	_, err = Read(sheetFile(t, "Id|A|B / 1|=1/0|=SUM(A2:B2)"), Options{})
	assert.ErrorContains(t, err, "depends on an error in A2:B2")
	_, err = Read(rawBook{}.withCell(t, `<c r="B2" t="e"><v>#N/A</v></c><c r="C2"><f>SUM(A2:B2)</f></c>`), Options{})
	assert.ErrorContains(t, err, "depends on an error in A2:B2")

	f := excelize.NewFile()
	fill(t, f, "Sheet1", "Id|Amount", "1|=Rates!A1+1")
	fill(t, f, "Rates", "=NOSUCH(2)")
	_, err = Read(save(t, f), Options{})
	assert.ErrorContains(t, err, recalculate)

	f = excelize.NewFile()
	fill(t, f, "Sheet1", "Id|Amount", "1|='My rates'!A1+1", "2|=Rate*B2")
	require.NoError(t, f.SetDefinedName(&excelize.DefinedName{Name: "Rate", RefersTo: "Sheet1!$A$3"}))
	fill(t, f, "My rates", "=2*3")
	assert.Equal(t, "Id|Amount / 2:1|7 / 3:2|14", shown(mustRead(t, save(t, f), Options{})))
}

func TestBadFilesAreRefused(t *testing.T) {
	rows := `<row>` + inline("Id", "Name") + `</row><row><c><v>1</v></c></row>`
	t.Setenv("PATH", "") // no LibreOffice
	good := rawBook{rows: rows}.bytes(t)
	sheet := func(xml string) string {
		return rawBook{parts: map[string]string{"xl/worksheets/sheet1.xml": xml}}.bytes(t)
	}
	encrypted, err := excelize.Encrypt([]byte(good), &excelize.Options{Password: "secret"})
	require.NoError(t, err)
	for _, c := range [][3]string{
		{"a.xlsx", "", "empty"},
		{"a.csv", "\n ,\n", "empty"},
		{"a.xlsx", rawBook{}.bytes(t), "empty"},
		{"a.xlsx", good[:len(good)/2], "cut off"},
		{"a.xlsx", sheet(`<worksheet><sheetData>` + rows), "sheet Data, row 2: the workbook is damaged or cut off"},
		{"a.xlsx", sheet(``), "damaged"},
		{"a.xlsx", rawBook{rows: rows, parts: map[string]string{"xl/sharedStrings.xml": "<sst><si><t>a</t></si>"}}.bytes(t), "cut off"},
		{"a.xlsx", rawBook{rows: rows + `<row><c t="s"><v>9</v></c></row>`}.bytes(t), "cell A3 refers to a text that is missing"},
		{"a.xlsx", rawBook{rows: rows + `<row><c s="9"><v>9</v></c></row>`}.bytes(t), "style of cell A3"},
		{"a.xlsx", rawBook{rows: rows + `<row r="1"/>`}.bytes(t), "out of order"},
		{"a.xlsx", rawBook{rows: rows + `<row r="2"><c r="A2"><v>9</v></c></row>`}.bytes(t), "out of place"},
		{"a.xlsx", rawBook{rows: rows + `<row r="2"><c><v>9</v></c></row>`}.bytes(t), "out of place"},
		{"a.xlsx", string(encrypted), "password"},
		{"a.xls", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "old Excel"},
		{"a.xlsb", zipped(t, map[string]string{"xl/workbook.bin": ""}), "binary workbook"},
		{"a.ods", zipped(t, map[string]string{"content.xml": ""}), "OpenDocument"},
		{"a.zip", zipped(t, map[string]string{"a.csv": ""}), "zip archive"},
		{"a.xlsx", "<!DOCTYPE html><p>Sign in", "web page"},
		{"a.xls", "Error 403, access denied\n", "not a workbook"},
		{"a.xls", "Id\tName\n1\tM\xfcller\n", "Set Encoding"},
		{"a.xls", "<html><table><tr><td>Id<tr><td>1", "cut off"},
		{"a.xlsx", "<html><table><tr><td>Sign in</td></tr></table>", "download it again"},
		{"a.xls", "<table><tr><td>Id</td></tr></table>", "(.xlsx), or install LibreOffice"},
		{"a.xlsx", "\x01\x00\xff", "not a workbook"},
		{"~$a.xlsx", "\x05user", "lock file"},
		{"a.csv", `[{"Id": 1}]`, "JSON"},
	} {
		_, err := Read(write(t, c[0], c[1]), Options{})
		assert.ErrorContains(t, err, c[0])
		assert.ErrorContains(t, err, c[2])
	}
	dir := filepath.Dir(write(t, "invoices.xlsx", good))
	_, err = Read(dir, Options{})
	assert.ErrorContains(t, err, "folder")
	_, err = Read(filepath.Join(dir, "invoice.xlsx"), Options{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, `did you mean "invoices.xlsx"?`)
}

func TestLimitsHoldMemoryDown(t *testing.T) {
	testenv.Slow(t, "reads large files")
	var bomb bytes.Buffer
	z := zip.NewWriter(&bomb)
	_, err := z.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 1 << 40})
	require.NoError(t, err)
	require.NoError(t, z.Close())
	header := `<row>` + inline("Id", "Name") + `</row>`
	var far strings.Builder
	for r := 1; r <= 2000; r++ {
		fmt.Fprintf(&far, `<row r="%d"><c r="A%[1]d"><v>1</v></c><c r="XFD%[1]d"><v>1</v></c></row>`, r*500)
	}
	for _, c := range [][3]string{
		{"a.xlsx", bomb.String(), "limit of 1024 MB"},
		{"a.xlsx", rawBook{rows: `<row>` + inline(strings.Repeat("x", 20<<20)) + `</row>`}.bytes(t), "limit of 32767 characters for a cell. Shorten it"},
		{"a.xlsx", rawBook{rows: header + strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 17_000), shared: []string{"<t>" + strings.Repeat("x", 32_000) + "</t>"}}.bytes(t), "512 MB of text"},
		{"a.xlsx", rawBook{rows: strings.Repeat("<a>", 1000)}.bytes(t), "nested"},
		{"a.csv", "Id\n" + strings.Repeat(strings.Repeat("x", 30_000)+",", 20), "row 2: the row holds more than the limit of 500 KB"},
		{"a.csv", "Id\n" + strings.Repeat("x", 40_000), "cell A2: the text is longer"},
		{"a.csv", strings.Repeat("a,", 1001), "limit of 1000 columns"},
		{"a.csv", strings.Repeat(",", 2<<20), "line 1 is longer"},
		{"a.csv", "Id\n\"" + strings.Repeat("abcdefg\n", 1<<20), "row 2: a quoted value makes the row longer"},
		{"a.csv", "Id\n1\n" + strings.Repeat("\r\n", 1<<20) + "2\n", "limit of 1048576 rows"},
		{"a.csv", strings.Repeat("a\n", 21_000) + strings.Repeat("a,", 999), "limit of 20000000 cells"},
		{"a.xlsx", rawBook{rows: header + far.String(), after: `<mergeCells><mergeCell ref="C2:XFC1048576"/></mergeCells>`}.bytes(t), ""},
	} {
		path := write(t, c[0], c[1])
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(path, Options{})
		runtime.ReadMemStats(&after)
		if c[2] == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c[2])
		}
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20), c[2])
	}
}

func TestCellsAgreeWithExcelize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "book.xlsx")
	cells := rapid.OneOf(
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int32().AsAny(), rapid.Float64Range(-1e14, 1e14).AsAny(),
		rapid.StringMatching(`[a-zé<>&"' \n😀]{0,8}[a-z]`).AsAny(),
		rapid.Map(rapid.Int64Range(0, 4e9), func(s int64) any { return time.Unix(s, 0).UTC() }),
	)
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(cells, 4, 4), 0, 8).Draw(t, "rows")
		left, step := rapid.IntRange(1, 60).Draw(t, "left"), rapid.IntRange(1, 3).Draw(t, "step")
		date1904 := rapid.Bool().Draw(t, "1904")
		f := excelize.NewFile()
		require.NoError(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
		require.NoError(t, f.SetSheetRow("Sheet1", value.CellName(left, 1), &[]any{"Id", "P", "Q", "R", "S"}))
		for i, row := range rows {
			require.NoError(t, f.SetSheetRow("Sheet1", value.CellName(left, 2+i*step), new(append([]any{i}, row...))))
		}
		require.NoError(t, f.SaveAs(path))
		require.NoError(t, f.Close())
		f, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true})
		require.NoError(t, err)
		defer f.Close()

		tbl, err := Read(path, Options{TotalsRows: "include"})
		require.NoError(t, err)
		require.Len(t, tbl.Rows, len(rows))
		for i, row := range tbl.Rows {
			for c, got := range row.Values()[1:] {
				raw, err := f.GetCellValue("Sheet1", value.CellName(tbl.ColumnNumbers[c+1], row.Number))
				require.NoError(t, err)
				number, _ := strconv.ParseFloat(raw, 64)
				switch written := rows[i][c].(type) {
				case nil, string:
					require.Equal(t, value.TextValue(raw), got)
				case bool:
					require.Equal(t, raw == "1", got.Plain())
				case time.Time:
					want, err := excelize.ExcelDateToTime(number, date1904)
					require.NoError(t, err)
					dateOrTime, _ := got.Time()
					require.WithinDuration(t, want, dateOrTime, time.Second)
					require.Equal(t, written, dateOrTime)
				default:
					require.Equal(t, value.Number, got.Kind)
					n, err := strconv.ParseFloat(got.Text, 64)
					require.NoError(t, err)
					require.InDelta(t, number, n, math.Abs(number)*1e-14)
				}
			}
		}
	})
}

// BenchmarkRead reads 100,000 rows of 10 typed cells, and compares the time
// with that of excelize's raw iterator on the same file.
func BenchmarkRead(b *testing.B) {
	f := excelize.NewFile()
	w, err := f.NewStreamWriter("Sheet1")
	require.NoError(b, err)
	require.NoError(b, w.SetRow("A1", []any{"No", "Vendor", "City", "Net", "Tax", "Count", "Issued", "Due", "Paid", "Note"}))
	for i := range 100_000 {
		day := time.Date(2026, 1, 1+i%365, 0, 0, 0, 0, time.UTC)
		require.NoError(b, w.SetRow(value.CellName(1, i+2), []any{fmt.Sprint("INV-", i), fmt.Sprint("Vendor ", i%500), "Oslo",
			float64(i) * 1.37, float64(i%1000) / 8, i, day, day.Add(time.Hour), i%2 == 0, "Checked by the buyer"}))
	}
	require.NoError(b, w.Flush())
	path := save(b, f)

	var ours, theirs time.Duration
	var held uint64
	for b.Loop() {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		tbl := mustRead(b, path, Options{})
		ours += time.Since(start)
		runtime.GC()
		runtime.ReadMemStats(&after)
		held = after.HeapAlloc - min(before.HeapAlloc, after.HeapAlloc)
		require.Equal(b, 100_000, len(tbl.Rows))

		start = time.Now()
		f, err := excelize.OpenFile(path)
		require.NoError(b, err)
		rows, err := f.Rows("Sheet1")
		require.NoError(b, err)
		for rows.Next() {
			if _, err := rows.Columns(excelize.Options{RawCellValue: true}); err != nil {
				b.Fatal(err)
			}
		}
		require.NoError(b, rows.Close())
		require.NoError(b, f.Close())
		theirs += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(float64(ours)/float64(theirs), "x-excelize")
	b.ReportMetric(float64(held)/1e6, "MB-held")
}
