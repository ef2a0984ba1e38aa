package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoOutputReplacesWhatAJobNeeds(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, os.MkdirAll("data/deep", 0o700))
	for _, file := range []string{"Config.xlsx", "in.csv", "data/s.db"} {
		require.NoError(t, os.WriteFile(file, nil, 0o600))
	}
	require.NoError(t, os.Link("in.csv", "hard.csv"))
	links := map[string]string{"store": "data/s.db", "deep": "data/deep", "dangling": "data/s.db-shm", "circle": "circle"}
	for link, target := range links {
		if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
			t.Skip("this user cannot make links:", err)
		}
	}
	paths := Paths{Store: "store"}
	for output, want := range map[string]string{
		"data/s.db": "the store", "data/s.db-wal": "the store", "dangling": "the store", "deep/../s.db-wal": "the store",
		filepath.Join(dir, "data", "s.db-journal"): "the store", "missing/../data/s.db": "the store",
		"./Config.xlsx": "Config", "hard.csv": "an input", filepath.Join("..", filepath.Base(dir), "in.csv"): "an input",
	} {
		assert.ErrorContains(t, paths.CheckOutput(output, "in.csv"), want, output)
	}
	for _, output := range []string{"", "s.db", "data/in.csv", "data/s.db.html", "circle"} {
		assert.NoError(t, paths.CheckOutput(output, "in.csv", ""), output)
	}
	assert.Error(t, Paths{Store: "new/s.db"}.CheckOutput(filepath.Join(dir, "new", "s.db")), "a store that is yet to be made")
}

func TestStoreWarning(t *testing.T) {
	dir := t.TempDir()
	warning := func(folder string) string { return Paths{Store: filepath.Join(dir, folder, "s.db")}.StoreWarning() }
	for _, folder := range []string{
		"OneDrive", "OneDrive - Contoso/bots", "Dropbox (Personal)", "Google Drive", "My Drive", "iCloudDrive",
		"Library/Mobile Documents/com~apple~CloudDocs", "Library/CloudStorage/Box-Box",
	} {
		assert.Contains(t, warning(folder), "synced folder", folder)
	}
	for _, folder := range []string{"bots", "dropbox-importer", "NotOneDrive"} {
		assert.NotContains(t, warning(folder), "synced folder", folder)
	}
	assert.Empty(t, Paths{Store: "postgres://ann:secret@db/Dropbox/x"}.StoreWarning())
}
