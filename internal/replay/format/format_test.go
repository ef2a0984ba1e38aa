package format

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reframe/reframe/internal/replay/yamlnode"
	"github.com/reframe/reframe/internal/value"
)

// FuzzParse checks that a refusal names the file, and that a scenario which is accepted can be
// written and read back to the same thing.
func FuzzParse(f *testing.F) {
	paths, err := Find("../../../scenario/testdata/scenarios")
	require.NoError(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Add([]byte("rows: [&a {A: 007, B: 1.50, C: 2026-03-04, D: !time 14:30:00, E: !dmy 03/04/2026, F: [1, {G: ~}]}, *a]"))
	f.Add([]byte("items: [{reference: A, earlier: {retries: 1, steps: [{name: pay, state: done}]}}]\nruns: [{wait: 2d12h}]"))
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := Parse("s.yaml", text)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "s.yaml:"), err.Error())
			return
		}
		if len(file.Rows)+len(file.Items) == 0 && file.Workbook == "" {
			return // Marshal leaves out an empty list
		}
		file.Expect = *yamlnode.Detach(&file.Expect)
		written, err := file.Marshal()
		require.NoError(t, err)
		back, err := Parse("s.yaml", written)
		require.NoError(t, err, "%s", written)
		require.Len(t, back.Rows, len(file.Rows))
		for i, row := range file.Rows {
			require.True(t, slices.Equal(row, back.Rows[i]), "%v became %v in\n%s", row, back.Rows[i], written)
		}
	})
}

func TestValuesAsTyped(t *testing.T) {
	f, err := Parse("s.yaml", []byte(`rows: [{Zip: 02035, Net: 12.50, Long: 12345678901234567890123, Due: 2026-03-04, No: no, Gap: , Day: !dmy 03/04/2026, T: [{a: 1}]}]`))
	require.NoError(t, err)
	assert.Equal(t, `{"Zip":"02035","Net":12.50,"Long":12345678901234567890123,"Due":{"date":"2026-03-04"},"No":"no","Gap":null,`+
		`"Day":{"text":"03/04/2026","read":"DMY"},"T":{"json":"[{\"a\":1}]"}}`, value.Data(f.Rows[0]).Encode())
}

func TestValuesSurviveTheFile(t *testing.T) {
	special, err := value.ParseData(`{"a":{"datetime":"2026-03-04T14:30:00"},"b":{"datetime":"2026-03-04T00:00:00"},"c":{"time":"36:00:00"},"d":{"error":"#N/A"},` +
		`"e":{"text":"1.234","read":","},"f":{"number":"1e20","read":"rounded"},"g":{"json":"[1,\"x\"]"},"h":1e400,"i":-0.10,"j":true,"k":null,"l":"\udcff",` +
		`"m":{"datetime":"2026-03-04T14:30:00+01:00"},"n":{"date":"2026-03-04"}}`)
	require.NoError(t, err)
	awkward := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "007", "null", "~", "true", "2026-03-04", "<<", "a: b", " x ", "a\nb\n", "1_000", "=", "****"}))
	rapid.Check(t, func(t *rapid.T) {
		want := append(value.Data{{Name: "_" + awkward.Draw(t, "name"), Value: value.Value{Kind: value.Text, Text: awkward.Draw(t, "text")}}}, special...)
		text, err := (&File{Config: Data(want), Items: []Item{{Data: Data(want)}}}).Marshal()
		require.NoError(t, err)
		f, err := Parse("s.yaml", text)
		require.NoError(t, err, "%s", text)
		assert.Equal(t, want, value.Data(f.Config), "%s", text)
		assert.Equal(t, want, value.Data(f.Items[0].Data), "%s", text)
	})
}
