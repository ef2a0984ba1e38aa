package uipath

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/table"
)

func TestASheetsReadingTravels(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(path, []byte("Zip;Due;Amount\n00501;03/04/2026;1.234\n00502;25/04/2026;1.234,50\n"), 0o600))
	rows, err := table.Read(path, table.Options{})
	require.NoError(t, err)
	draft, err := (&queue{}).draft(Item{Data: rows.Data(0)})
	require.NoError(t, err)
	sent, err := draft.SpecificContent.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, `{"Zip":"00501","Due":"2026-04-03","Amount":1234}`, string(sent))
}
