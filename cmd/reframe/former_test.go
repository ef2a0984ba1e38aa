package main

import (
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

// The first release read 7 under this format as the number 7, so a plain 7 leaves the store as it did.
const misreadFormat = `[$-409]"INV-"0000`

func TestACorrectedKeyIsNotPaidAgain(t *testing.T) {
	tool := testenv.Build(t, "./cmd/reframe")
	save := func(t *testing.T, path, format string) {
		f := excelize.NewFile()
		require.NoError(t, f.SetSheetRow("Sheet1", "A1", &[]any{"Id", "Amount"}))
		require.NoError(t, f.SetSheetRow("Sheet1", "A2", &[]any{7, 10}))
		style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, f.SetCellStyle("Sheet1", "A2", "A2", style))
		require.NoError(t, f.SaveAs(path))
	}
	for name, next := range map[string][]string{
		"the same sheet": {"--input", "in.xlsx", "--key", "Id"},
		"a copy":         {"--input", "copy.xlsx", "--key", "Id", "--set", "OncePer=key"},
		"a queue":        {"--queue", "q", "--set", "OncePer=key"},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				dir, bot, at := t.TempDir(), &queueScriptBot{}, "--store="+location
				server := httptest.NewServer(bot)
				defer server.Close()
				run := []string{tool, "run", at, "--http", server.URL}
				save(t, filepath.Join(dir, "in.xlsx"), "0")
				succeedIn(t, dir, append(run, "--input", "in.xlsx", "--key", "Id")...)
				succeedIn(t, dir, tool, "queue", "create", "old", at)
				succeedIn(t, dir, tool, "queue", "add", "old", at, "--input", "in.xlsx", "--key", "Id")

				save(t, filepath.Join(dir, "in.xlsx"), misreadFormat)
				save(t, filepath.Join(dir, "copy.xlsx"), misreadFormat)
				added := succeedIn(t, dir, tool, "queue", "add", "old", at, "--input", "in.xlsx", "--key", "Id")
				assert.Contains(t, added, "Skipped 1")
				succeedIn(t, dir, tool, "queue", "create", "q", at)
				succeedIn(t, dir, tool, "queue", "add", "q", at, "--input", "in.xlsx", "--key", "Id")
				out, _ := commandIn(dir, append(run, next...)...).CombinedOutput()
				assert.Contains(t, string(out), "DATA_CHANGED")
				assert.EqualValues(t, 1, bot.payments.Load())
			})
		})
	}
}
