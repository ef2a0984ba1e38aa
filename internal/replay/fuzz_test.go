package replay

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParse checks that a refusal names the file, and that a scenario which is accepted can be
// written and read back to the same thing.
func FuzzParse(f *testing.F) {
	paths, err := Find("../../scenario/testdata/scenarios")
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
		file.Expect = *detached(&file.Expect)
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
