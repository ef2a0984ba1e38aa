package value

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func linesFrom(t *testing.T, objects ...string) (lines []Line) {
	for i, object := range objects {
		var d Data
		require.NoError(t, json.Unmarshal([]byte(object), &d))
		lines = append(lines, Line{Row: 2 + 3*i, Data: d})
	}
	return lines
}

// Stores hold these, so they must never change.
func TestStoredFormOfLines(t *testing.T) {
	lines := linesFrom(t, `{"No":"A","Amount":5,"Tax":1.5}`, `{"No":"A","Amount":9,"Tax":"1.50"}`)
	d := Group(lines)
	assert.Equal(t, `{"No":"A","Tax":1.5}`, Shared(d).Encode())
	assert.Equal(t, `{"columns":["No","Amount","Tax"],"lines":[{"row":2,"values":{"Amount":5}},`+
		`{"row":5,"values":{"Amount":9,"Tax":"1.50"}}]}`, d[2].Value.Text)
	assert.Equal(t, "73cf5eac70b0d24e9a792a6efa980d5a", d.Hash())
	assert.Equal(t, lines[0].Data, Group(lines[:1]))

	d[2].Value.Kind = Text // as from Orchestrator's protocol
	assert.Equal(t, lines, Lines(d))
	d[2].Value.Text += "x"
	assert.False(t, IsGroup(d))
	assert.Equal(t, d, Shared(d))
}

func TestLinesSurviveTheStoreAndOnlyTheirOrderIsNoChange(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 2))
	values := []Value{
		{}, TextValue("a\"}\\\x00\xff"), {Kind: Number, Text: "1"}, TextValue("1.0"), {Kind: Date, Text: "2026-03-04"},
		WithHint(TextValue("03/04/2026"), DayFirst), WithLink(TextValue("x"), "https://example.com"), TextValue("x"),
	}
	for range 500 {
		lines := make([]Line, 2+random.IntN(3))
		for i := range lines {
			lines[i].Row = i + 2
			for _, name := range []string{"A", "B", "C"} {
				lines[i].Data = append(lines[i].Data, Field{name, values[random.IntN(len(values))]})
			}
		}
		stored, err := ParseData(Group(lines).Encode())
		require.NoError(t, err)
		require.Equal(t, lines, Lines(stored))

		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		require.Equal(t, stored.Hash(), Group(lines).Hash())
		require.NotEqual(t, stored.Hash(), Group(lines[1:]).Hash())
		require.NotEqual(t, stored.Hash(), Group(append(slices.Clone(lines), lines[0])).Hash())
		lines[0].Data = lines[0].Data.With("B", TextValue("edited"))
		require.NotEqual(t, stored.Hash(), Group(lines).Hash())
	}
}

func TestDecodingLines(t *testing.T) {
	type line struct {
		Amount int
		Due    time.Time `col:",optional"`
	}
	type invoice struct {
		No    string
		Note  string `col:",optional"`
		Lines []line `col:",lines"`
	}
	at := Origin{File: "in.csv", Row: 2, Columns: map[string]int{"No": 1, "Amount": 2, "Note": 3}}
	var got invoice

	good := Group(linesFrom(t, `{"No":"A","Amount":5,"Due":"2026-03-04"}`, `{"No":"A","Amount":9}`))
	require.NoError(t, InZone(good, "Asia/Tokyo").Decode(&got, at))
	assert.Equal(t, "2026-03-04T00:00:00+09:00", got.Lines[0].Due.Format(time.RFC3339))
	assert.Equal(t, line{Amount: 9}, got.Lines[1])

	again, err := DataOf(got)
	require.NoError(t, err)
	assert.Equal(t, []string{"No", "Note"}, Shared(again).Names())
	assert.Len(t, Lines(again), 2)

	require.NoError(t, linesFrom(t, `{"No":"B","Amount":7}`)[0].Data.Decode(&got, at))
	assert.Equal(t, invoice{No: "B", Lines: []line{{Amount: 7}}}, got)

	bad := Group(linesFrom(t, `{"No":"A","Amount":5,"Note":"hold"}`, `{"No":"A","Amount":"nine"}`))
	err = bad.Decode(&got, at)
	assert.ErrorContains(t, err, "in.csv, cell C2 (Note): the lines of this item differ")
	assert.ErrorContains(t, err, "in.csv, cell B5 (Amount)")
	assert.ErrorContains(t, bad.Decode(LinesInto{&got.Lines}, Origin{}), "line 2, field Amount")

	assert.Equal(t, []string{"No", "Note", "Amount", "Due"}, Columns(invoice{}))
	_, err = RowFields(struct {
		Lines []string `col:",lines"`
	}{})
	assert.ErrorContains(t, err, "must be a slice of structs")
}
