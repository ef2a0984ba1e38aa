package value

import (
	"encoding/json"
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
		{"D", Value{Kind: Date, Text: "2026-03-04"}}, {"N", WithHint(TextValue("1.234"), DecimalComma)}, {"J", Value{Kind: Nested, Text: "[1]"}},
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
		d := Data{{name, Value{Kind: Kind(1 + kind%8), hint: Hint(read % 6), Text: text}}}
		stored := d.Encode()
		require.True(t, utf8.ValidString(stored) && json.Valid([]byte(stored)) && !strings.Contains(stored, "\x00"), stored)
		back, err := ParseData(stored)
		require.NoError(t, err)
		require.Equal(t, d, back)
		require.True(t, json.Valid(d.appendPlain(nil)))
	})
}

func FuzzTypedText(f *testing.F) {
	for _, s := range []string{"($1,234.50)", "1 234,5e3%", "Mar 4th, 2026 2:30 pm +01:00", "1h 30m"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		point, comma := ParseNumber(s)
		require.True(t, (point == "" || IsJSONNumber(point)) && (comma == "" || IsJSONNumber(comma)), "%q %q", point, comma)
		if id, err := Identity(TextValue(s)); err == nil {
			padded, _ := Identity(TextValue(" " + s + "\u00a0"))
			require.Equal(t, id, padded, "spaces around a key do not count")
		}
		for _, target := range []any{new(int), new(float64), new(time.Time), new(time.Duration), new([]int)} {
			if err := TextValue(s).Decode(target); err != nil {
				require.ErrorAs(t, err, new(CellError))
			}
		}
	})
}
