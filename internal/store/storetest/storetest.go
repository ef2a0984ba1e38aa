// Package storetest gives tests empty stores on both databases.
package storetest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/testenv"
)

func init() { store.CheckFetches = true }

// Each runs a subtest for each database, with the location of an empty store.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Open opens a store until the test ends.
func Open(t testing.TB, location string) *store.Store {
	t.Helper()
	SkipMigrations(t, location)
	s, err := store.Open(context.Background(), location)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// SQLite returns the path of a store that does not exist yet.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "store.db") }

// Postgres returns the URL of an empty store: a schema of its own in REFRAME_TEST_POSTGRES, or else
// in a throwaway server, which the package's tests share.
func Postgres(t testing.TB) string {
	t.Helper()
	testenv.Slow(t, "needs PostgreSQL")
	base := os.Getenv("REFRAME_TEST_POSTGRES")
	if base == "" {
		base = sharedServer(t)
	}
	address, err := url.Parse(base)
	require.NoError(t, err)
	schema := fmt.Sprintf("test_%x", rand.Uint64())
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	t.Cleanup(func() {
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, base)
		require.NoError(t, err)
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, "DROP SCHEMA IF EXISTS "+schema+" CASCADE")
		require.NoError(t, err)
	})
	return address.String()
}

// sharedServer returns the URL of the package's server. A new store syncs a file for each table and index, and no
// test cuts the power, so only the server of benchmarks waits for the disk.
func sharedServer(t testing.TB) string {
	fsync := "off"
	if _, measures := t.(*testing.B); measures {
		fsync = "on"
	}
	return testenv.Shared(t, "PostgreSQL with fsync "+fsync, func() (string, func() error) {
		s := start(t, "fsync="+fsync)
		return s.URL, s.remove
	})
}
