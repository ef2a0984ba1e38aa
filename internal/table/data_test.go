package table

import (
	"encoding/json"
	"fmt"
	"html"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValueOf(t *testing.T) {
	type code string
	for _, c := range []struct {
		in   any
		kind Kind
		text string
	}{
		{nil, Empty, ""}, {(*int)(nil), Empty, ""}, {time.Time{}, Empty, ""}, {code("a"), Text, "a"}, {new(true), Bool, "true"},
		{float32(0.1), Number, "0.1"}, {uint64(math.MaxUint64), Number, "18446744073709551615"}, {big.NewInt(5), Number, "5"},
		{new(decimal.New(125, -2)), Number, "1.25"}, {-36*time.Hour - time.Second/2, Time, "-36:00:00.5"},
		{time.Date(2026, 3, 4, 0, 0, 0, 0, time.Local), Date, "2026-03-04"},
		{time.Date(2026, 3, 4, 9, 0, 0, 0, time.FixedZone("", 3600)), DateTime, "2026-03-04T09:00:00+01:00"},
		{[]string{"<a>"}, Nested, `["<a>"]`},
	} {
		got, err := ValueOf(c.in)
		require.NoError(t, err)
		assert.Equal(t, Value{Kind: c.kind, Text: c.text}, got)
	}
	for _, bad := range []any{math.NaN(), math.Inf(1), json.Number("x"), func() {}} {
		_, err := ValueOf(bad)
		assert.Error(t, err)
	}
}

func roundTrip[T any](t *testing.T, in T, plain string) {
	t.Helper()
	d, err := DataOf(in)
	require.NoError(t, err)
	raw, err := json.Marshal(d)
	require.NoError(t, err)
	assert.Equal(t, plain, string(raw))
	var back Data
	require.NoError(t, json.Unmarshal(raw, &back))
	var out T
	require.NoError(t, back.Decode(&out, Origin{}))
	assert.Equal(t, in, out)
}

func TestGoValuesComeBackThroughPlainJSON(t *testing.T) {
	type line struct {
		Net  decimal.Decimal `col:"Net price"`
		Wait time.Duration
	}
	type order struct {
		Z     int64
		Lines []line
		At    time.Time
	}
	lines := []line{{decimal.New(1125, -3), time.Minute}}
	roundTrip(t, order{math.MaxInt64, lines, time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)},
		`{"Z":9223372036854775807,"Lines":[{"Net":"1.125","Wait":60000000000}],"At":"2026-03-04T09:00:00"}`)
	roundTrip(t, lines, `{"Table":[{"Net price":1.125,"Wait":"00:01:00"}]}`)
	roundTrip(t, "hi", `{"Text":"hi"}`)
	roundTrip(t, 5, `{"Value":5}`)
	roundTrip(t, map[string]any{"b": nil, "a": map[string]any{"error": "#N/A"}, "c": ""}, `{"a":{"error":"#N/A"},"b":null,"c":""}`)
	assert.Error(t, json.Unmarshal([]byte(`[1]`), new(Data)))
}

func TestGetAndWith(t *testing.T) {
	d := Data{{"due date", TextValue("a")}, {"DueDate", TextValue("b")}}
	v, _ := d.Get("DueDate")
	assert.Equal(t, "b", v.Text)
	assert.Equal(t, `{"due date":"c","DueDate":"b","x":null}`, d.With("DUE_DATE", TextValue("c")).With("x", Value{}).Encode())
	assert.Equal(t, "a", d[0].Value.Text)
}

// Stores hold these, so they must never change.
func TestStoredFormAndHashAreFixed(t *testing.T) {
	const stored = `{"Id":7,"a\u0000\"":"\udcff\n\\é","E":null,"B":true,"D":{"date":"2026-03-04"},"N":{"text":"1.234","read":","},"J":{"json":"[1]"}}`
	d := Data{
		{"Id", Value{Kind: Number, Text: "7"}}, {"a\x00\"", TextValue("\xff\n\\é")}, {"E", Value{}}, {"B", Value{Kind: Bool, Text: "true"}},
		{"D", Value{Kind: Date, Text: "2026-03-04"}}, {"N", Value{Text, decimalComma, "1.234"}}, {"J", Value{Kind: Nested, Text: "[1]"}},
	}
	assert.Equal(t, stored, d.Encode())
	back, err := ParseData(stored)
	require.NoError(t, err)
	assert.Equal(t, d, back)
	for cut := 1; cut < len(stored); cut++ {
		_, err := ParseData(stored[:cut])
		assert.Error(t, err, stored[:cut])
	}

	hash := func(plain string) string {
		var d Data
		require.NoError(t, json.Unmarshal([]byte(plain), &d))
		return d.Hash()
	}
	base := hash(`{"Invoice No":1001,"Net":12.5}`)
	assert.Equal(t, "4b1541977e8e52995af15e94305efe69", base)
	assert.Equal(t, base, hash(`{"NET":"12.50","Note":null,"invoice_no":" 1001"}`))
	assert.NotEqual(t, base, hash(`{"Invoice No":12.5,"Net":1001}`))
	assert.NotEqual(t, hash(`{"a":"bc"}`), hash(`{"ab":"c"}`))
	assert.NotEqual(t, hash(`{"a":"1.000"}`), hash(`{"a":"1"}`))
}

func FuzzStoredForm(f *testing.F) {
	f.Add(`{"a":{"date":"x"},"b":1}`, "\x00\xed\xb3\xbf", uint8(2), uint8(0))
	f.Fuzz(func(t *testing.T, name, text string, kind, read uint8) {
		if d, err := ParseData(name); err == nil {
			again, err := ParseData(d.Encode())
			require.NoError(t, err)
			require.Equal(t, d, again)
		}
		d := Data{{name, Value{Kind(1 + kind%8), reading(read % 6), text}}}
		stored := d.Encode()
		require.True(t, utf8.ValidString(stored) && json.Valid([]byte(stored)) && !strings.Contains(stored, "\x00"), stored)
		back, err := ParseData(stored)
		require.NoError(t, err)
		require.Equal(t, d, back)
		require.True(t, json.Valid(d.appendPlain(nil)))
	})
}

func FuzzTypedText(f *testing.F) {
	for _, s := range []string{"($1,234.50)", "1 234,5e3%", "Mar 4th, 2026 2:30 pm +01:00", "1h 30m", `[h]:mm;"x"000\-0`} {
		f.Add(s, 46085.5)
	}
	f.Fuzz(func(t *testing.T, s string, n float64) {
		point, comma := parseNumber(s)
		require.True(t, (point == "" || isJSONNumber(point)) && (comma == "" || isJSONNumber(comma)), "%q %q", point, comma)
		if id, err := TextValue(s).identity(); err == nil {
			padded, _ := TextValue(" " + s + "\u00a0").identity()
			require.Equal(t, id, padded, "spaces around a key do not count")
		}
		for _, target := range []any{new(int), new(float64), new(time.Time), new(time.Duration), new([]int)} {
			if err := TextValue(s).Decode(target); err != nil {
				require.ErrorAs(t, err, new(CellError))
			}
		}
		number, err := ValueOf(n)
		if err != nil {
			t.Skip()
		}
		v, err := parseFormat(s).value(number.Text, false)
		require.NoError(t, err)
		_, isTime := v.Time()
		require.True(t, isTime || v.Kind == Text || v.Kind == Error || isJSONNumber(v.Text), v)
	})
}

func fuzzTable(t *testing.T, name, content string) {
	b := &Book{path: name}
	if b.load([]byte(content)) != nil {
		return
	}
	defer b.Close()
	tbl, err := b.Table(Options{TotalsRows: "skip", HiddenRows: "include"})
	if err != nil {
		require.ErrorContains(t, err, name)
		return
	}
	require.Len(t, tbl.numbers, len(tbl.Columns), "names are distinct")
	last := tbl.HeaderRow
	for _, r := range tbl.Rows {
		require.Greater(t, r.Number, last)
		require.Len(t, r.Values, len(tbl.Columns))
		last = r.Number
	}
}

func FuzzDelimited(f *testing.F) {
	f.Add("Title\n\nId;Sum;Sum\n;(kg)\n1;\"2,5\";01/02/2026\nTotal;2,5\n# end: x")
	f.Fuzz(func(t *testing.T, text string) { fuzzTable(t, "a.csv", text) })
}

// FuzzWorkbookPart replaces one of the parts that lead to a sheet.
func FuzzWorkbookPart(f *testing.F) {
	parts := []string{"_rels/.rels", "xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml"}
	f.Add(uint8(0), `<R><Relationship Type="a/officeDocument" Target="\xl\workbook.xml"/></R>`)
	f.Add(uint8(1), `<R><Relationship Id="s" Type="a/worksheet" Target="../xl/worksheets/sheet1.xml"/></R>`)
	f.Add(uint8(2), `<w><workbookPr date1904="1"/><sheets><sheet name="_x0041_" state="visible" id="s"/></sheets></w>`)
	f.Add(uint8(3), `<s><numFmts><numFmt numFmtId="9" formatCode="[h]:mm;0"/></numFmts><cellXfs><xf/><xf numFmtId="9"/></cellXfs></s>`)
	f.Add(uint8(4), `<sst><si><r><t>a_xD83D_</t></r><rPh><t>b</t></rPh></si></sst>`)
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		fuzzTable(t, "a.xlsx", rawBook{
			rows:   `<row>` + inline("A", "B") + `</row><row><c s="1"><v>1.5</v></c><c t="s"><v>0</v></c></row>`,
			shared: []string{"<t>a</t>"}, formats: []string{"d/m/y"}, parts: map[string]string{parts[int(which)%len(parts)]: content},
		}.bytes(t))
	})
}

func FuzzFormula(f *testing.F) {
	f.Add(`SUM(Data!$A$2:A3,A:A)*2&"x"`, `IF(A2>1,B2,1/0)`)
	f.Fuzz(func(t *testing.T, first, second string) {
		rows := `<row r="1">` + inline("A", "B") + `</row>`
		for i, formula := range []string{first, second} {
			rows += fmt.Sprintf(`<row r="%d"><c r="A%[1]d"><v>2</v></c><c r="B%[1]d"><f>%s</f></c></row>`, i+2, html.EscapeString(formula))
		}
		fuzzTable(t, "a.xlsx", rawBook{rows: rows}.bytes(t))
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(`<row r="1">`+inline("A", "B")+`</row><row><c r="A2" s="1"><v>1.5</v></c><c t="s"><v>0</v></c></row><row><c r="B3"><f>A2</f><v>1</v></c></row>`, "A2:A3")
	f.Fuzz(func(t *testing.T, rows, merge string) {
		fuzzTable(t, "a.xlsx", rawBook{rows: rows, after: `<mergeCell ref="` + merge + `"/>`, shared: []string{"<t>a</t>"}, formats: []string{"d/m/y"}}.bytes(t))
	})
}
