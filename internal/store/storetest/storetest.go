// Package storetest gives tests empty stores on both databases.
package storetest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store"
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
	s, err := store.Open(context.Background(), location)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// SQLite returns the path of a store that does not exist yet.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "store.db") }

var shared struct {
	sync.Mutex
	users  int
	server *Server
}

// Postgres returns the URL of an empty store: a schema of its own in REFRAME_TEST_POSTGRES, or else
// in a throwaway server, which stops with the last test that uses it.
func Postgres(t testing.TB) string {
	t.Helper()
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

func sharedServer(t testing.TB) string {
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = start(t)
	}
	use(t)
	return shared.server.URL
}

// Keep makes a test's subtests share one throwaway server, by keeping it once one of them starts it.
func Keep(t testing.TB) {
	shared.Lock()
	defer shared.Unlock()
	use(t)
}

// use counts a test among the server's users. The caller holds the lock.
func use(t testing.TB) {
	shared.users++
	t.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		if shared.users--; shared.users == 0 && shared.server != nil {
			shared.server.remove(t)
			shared.server = nil
		}
	})
}
