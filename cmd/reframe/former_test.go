package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

// The first release read 7 under this format as the number 7, so a plain 7 leaves the store as it did.
const misreadFormat = `[$-409]"INV-"0000`

func saveSeven(t *testing.T, path, format string) {
	f := excelize.NewFile()
	require.NoError(t, f.SetSheetRow("Sheet1", "A1", &[]any{"Id", "Amount"}))
	require.NoError(t, f.SetSheetRow("Sheet1", "A2", &[]any{7, 10}))
	style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &format})
	require.NoError(t, err)
	require.NoError(t, f.SetCellStyle("Sheet1", "A2", "A2", style))
	require.NoError(t, f.SaveAs(path))
}

func TestACorrectedKeyIsNotPaidAgain(t *testing.T) {
	tool := testenv.Build(t, "./cmd/reframe")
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
				saveSeven(t, filepath.Join(dir, "in.xlsx"), "0")
				succeedIn(t, dir, append(run, "--input", "in.xlsx", "--key", "Id")...)
				succeedIn(t, dir, tool, "queue", "create", "old", at)
				succeedIn(t, dir, tool, "queue", "add", "old", at, "--input", "in.xlsx", "--key", "Id")

				saveSeven(t, filepath.Join(dir, "in.xlsx"), misreadFormat)
				saveSeven(t, filepath.Join(dir, "copy.xlsx"), misreadFormat)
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

func TestACorrectedRowWithoutAKeyIsNotDoneAgain(t *testing.T) {
	tool, dir := testenv.Build(t, "./cmd/reframe"), t.TempDir()
	var steps atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID int
			Op string
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		if request.Op == "step" {
			steps.Add(1)
		}
		fmt.Fprintf(w, `{"reply":%d,"status":"ok"}`, request.ID)
	}))
	defer server.Close()
	for _, format := range []string{"0", misreadFormat} {
		saveSeven(t, filepath.Join(dir, "in.xlsx"), format)
		out, _ := commandIn(dir, tool, "run", "--http", server.URL, "--input", "in.xlsx").CombinedOutput()
		assert.EqualValues(t, 1, steps.Load(), "%s", out)
	}
}
