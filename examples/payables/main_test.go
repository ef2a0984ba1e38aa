package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

// TestTheWeek follows README.md.
func TestTheWeek(t *testing.T) {
	program, dir := testenv.Build(t, "./examples/payables"), t.TempDir()
	t.Setenv("REFRAME_STORE", "")
	require.NoError(t, os.Mkdir(filepath.Join(dir, "inbox"), 0o777))
	put := func(from, to string) {
		content, err := os.ReadFile(from)
		require.NoError(t, err)
		path, settled := filepath.Join(dir, to), time.Now().Add(-time.Minute)
		require.NoError(t, os.WriteFile(path, content, 0o666))
		require.NoError(t, os.Chtimes(path, settled, settled))
	}
	run := func(exit int, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput()
		require.Equal(t, exit, cmd.ProcessState.ExitCode(), "%s", out)
		t.Logf("%s", out)
		return string(out)
	}
	put("Config.xlsx", "Config.xlsx")

	put("week/monday.csv", "inbox/invoices.csv")
	assert.Contains(t, run(0), "1 successful, 1 business exception")
	put("week/tuesday.csv", "inbox/invoices.csv")
	assert.Contains(t, run(0), "invoices.csv: 3 successful")
	put("week/wednesday.csv", "inbox/wednesday.csv")
	put("week/failed-download.xlsx", "inbox/failed-download.xlsx")
	out := run(3)
	assert.Contains(t, out, "Rejected: 1 file")
	assert.Contains(t, out, "D-412  DATA_CHANGED")
	run(0, "items", "resolve", "6")
	assert.Contains(t, run(0, "items", "history", "B-207"), "OVER_LIMIT")

	run(0, "backup", ".reframe/week.backup")
	run(0, "purge", "--older-than", "0s", "--yes")
	left, _ := filepath.Glob(filepath.Join(dir, "inbox/done/*"))
	assert.Empty(t, left)
	put("week/tuesday.csv", "inbox/invoices.csv")
	run(0)

	bank, err := os.ReadFile(filepath.Join(dir, bankFile))
	require.NoError(t, err)
	assert.Equal(t, "A-101,Alder Paper Mill,150.50\nB-207,Birch & Daughters,840.00\n"+
		"D-412,Elm Street Catering,212.40\nF-518,Fir Cone Software,999.00\n", string(bank))
}
