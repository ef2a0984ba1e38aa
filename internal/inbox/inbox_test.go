package inbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/inbox"
)

var day = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
}

func list(t *testing.T, setting string, settle time.Duration) (*inbox.Inbox, []*inbox.File) {
	in, err := inbox.Open(setting)
	require.NoError(t, err)
	require.NoError(t, in.Lock())
	t.Cleanup(in.Unlock)
	files, err := in.Waiting(t.Context(), settle)
	require.NoError(t, err)
	return in, files
}

func TestNoMoveReplacesAFile(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.csv"), "first")
	write(t, filepath.Join(dir, "done", "2027-03-01_007_a.results.xlsx"), "")
	in, files := list(t, dir, 0)
	f := files[0]
	require.NoError(t, f.Take(day))
	assert.Equal(t, "2027-03-01_008_a.csv", f.Name)

	done, _ := in.DonePaths(f.Name)
	for path, move := range map[string]func() error{filepath.Join(dir, "a.csv"): f.PutBack, done: f.Finish} {
		write(t, path, "second")
		require.ErrorContains(t, move(), "is in the way")
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "second", string(content))
	}
	taken, err := in.Taken()
	require.NoError(t, err)
	require.Len(t, taken, 1)
	assert.Equal(t, "a.csv", taken[0].Arrived)
}

func TestAFileThatGrowsAfterItIsTaken(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.csv"), "half")
	_, files := list(t, dir, 0)
	require.NoError(t, files[0].Take(day))
	require.NoError(t, files[0].CheckUnchanged())
	write(t, files[0].Path(), "half and half")
	assert.ErrorContains(t, files[0].CheckUnchanged(), "still being written")
}

func TestAFileDatedInTheFutureIsWatchedAndTaken(t *testing.T) {
	dir := t.TempDir()
	path, tomorrow := filepath.Join(dir, "a.csv"), time.Now().AddDate(0, 0, 1)
	write(t, path, "rows")
	require.NoError(t, os.Chtimes(path, tomorrow, tomorrow))
	_, files := list(t, dir, time.Millisecond)
	assert.NoError(t, files[0].Left)
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ pattern, name, want string }{
		{"AP*.csv", "2026-01-01_004_ap.CSV", "ap.CSV"},
		{"[1]*", "[1] list.csv", "[1] list.csv"},
		{"*", "{date}.csv", "date.csv"},
		{"*", "x" + strings.Repeat("é", 105) + ".csv", "x" + strings.Repeat("é", 99) + ".csv"},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, c.name), "rows")
		_, files := list(t, filepath.Join(dir, c.pattern), 0)
		require.Len(t, files, 1, c.name)
		require.NoError(t, files[0].Take(day))
		assert.Equal(t, "2027-03-01_001_"+c.want, files[0].Name)
	}
}
