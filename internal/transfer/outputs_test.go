package transfer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/transfer"
	"github.com/reframe/reframe/internal/value"
)

func TestOutputsAreNotData(t *testing.T) {
	const head = "No,Amount,Bot Status,Receipt,Amount (output),Unused,Centre\n"
	const row = "A,1,System exception,R-1,7,,501\n"
	for name, c := range map[string]struct {
		file, content, key string
		grouped            bool
	}{
		"keyed":   {"a.csv", head + row, "No", false},
		"keyless": {"a.csv", head + row, "", false},
		"lines":   {"a.csv", head + row + "A,2,System exception,R-1,7,,501\n", "No", true},
		"JSON":    {"a.json", `{"No":"A","Amount":1,"Bot Status":"Pending","Receipt":"R-1","Centre":501}`, "No", false},
	} {
		t.Run(name, func(t *testing.T) {
			s, q := newQueue(t)
			require.NoError(t, s.RememberOutputs(t.Context(), "payer", []string{"Receipt"}))
			path := filepath.Join(t.TempDir(), c.file)
			require.NoError(t, os.WriteFile(path, []byte(c.content), 0o600))
			in, err := transfer.Read(path, table.Options{GroupRows: c.grouped, Key: c.key}, transfer.Options{Key: c.key})
			require.NoError(t, err)
			_, _, err = in.Add(t.Context(), s, "ann", q.ID)
			require.NoError(t, err)
			it, err := s.Item(t.Context(), 1)
			require.NoError(t, err)
			assert.Equal(t, []string{"No", "Amount", "Centre"}, value.ColumnNames(it.Data))
			assert.NotContains(t, it.Data.Encode(), "R-1")
			assert.Regexp(t, `Taken as data.*: "Centre"`, strings.Join(in.Warnings, "\n"))
		})
	}
}

func TestAChangedRowThatIsMarkedAsWorkedIsNotSentToUpdate(t *testing.T) {
	s, q := newQueue(t)
	options := transfer.Options{Key: "No", Update: true}
	in, err := read(t, "a.csv", "No,Amount\nA,1\nB,2\n", options)
	require.NoError(t, err)
	_, _, err = in.Add(t.Context(), s, "ann", q.ID)
	require.NoError(t, err)
	in, err = read(t, "a.csv", "No,Amount,Bot Status,Receipt\nA,1,Successful,R-1\nB,3,Successful,R-2\n", options)
	require.NoError(t, err)
	skipped, err := in.Compare(t.Context(), s, q.ID)
	require.NoError(t, err)
	assert.Equal(t, []string{"B"}, skipped.Differing)
	require.Len(t, skipped.Notes(5), 1)
	assert.NotContains(t, skipped.Notes(5)[0], "--update")
}
