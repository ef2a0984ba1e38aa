package storetest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// SkipMigrations copies empty tables to a SQLite store that does not exist yet, under -short only.
// Making them anew takes longer than the rest of most tests.
func SkipMigrations(t testing.TB, location string) {
	t.Helper()
	if !testing.Short() || sqldb.IsURL(location) {
		return
	}
	if _, err := os.Lstat(location); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	content, err := emptyStore()
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Dir(location), 0o750))
	require.NoError(t, os.WriteFile(location, content, 0o600))
}

// emptyStore is the file of a store without its facts, so that each copy gets an ID of its own when it is opened.
var emptyStore = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "reframe-empty-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	ctx, path := context.Background(), filepath.Join(folder, "store.db")
	s, err := store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	err = s.Write(ctx, func(t *store.Tx) error {
		_, err := t.Change(`DELETE FROM facts`)
		return err
	})
	if err := errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})
