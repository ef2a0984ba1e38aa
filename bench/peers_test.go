package bench

import (
	"context"
	"database/sql"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
)

func durableSQLite(b *testing.B) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "peer.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate")
	require.NoError(b, err)
	db.SetMaxOpenConns(1)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db
}

// bareLoop is the least that a durable worker can do: finish one item and claim the next, in one
// commit, with prepared statements. Filling the table is not timed.
func bareLoop(b *testing.B, n int) float64 {
	db := durableSQLite(b)
	_, err := db.Exec(`CREATE TABLE items (id INTEGER PRIMARY KEY, status TEXT, data TEXT); CREATE INDEX next ON items (status, id);
		WITH RECURSIVE i(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM i WHERE n < ?)
		INSERT INTO items SELECT n, 'New', '{"Invoice":"INV-0000001","Vendor":"Vendor 1 Ltd","Amount":1.25,"Due":"2026-01-01"}' FROM i`, n)
	require.NoError(b, err)
	finish, err := db.Prepare(`UPDATE items SET status = 'Successful' WHERE id = ?`)
	require.NoError(b, err)
	claim, err := db.Prepare(`UPDATE items SET status = 'InProgress' WHERE id = (SELECT id FROM items WHERE status = 'New' ORDER BY id LIMIT 1) RETURNING id, data`)
	require.NoError(b, err)
	var id int
	var data string
	start := time.Now()
	for range n {
		tx, err := db.Begin()
		if err == nil {
			_, err = tx.Stmt(finish).Exec(id)
		}
		if err == nil {
			err = tx.Stmt(claim).QueryRow().Scan(&id, &data)
		}
		if err == nil {
			err = tx.Commit()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	return rate(n, time.Since(start))
}

type nothing struct{ Invoice int }

func (nothing) Kind() string { return "nothing" }

// riverRate times River from its start until it has recorded n jobs as completed.
func riverRate[Tx any](b *testing.B, driver riverdriver.Driver[Tx], n, workers int) float64 {
	ctx, quiet := b.Context(), slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	require.NoError(b, err)
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	require.NoError(b, err)
	known := river.NewWorkers()
	river.AddWorker(known, river.WorkFunc(func(context.Context, *river.Job[nothing]) error { return nil }))
	client, err := river.NewClient(driver, &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}}, Workers: known, Logger: quiet,
		FetchCooldown: time.Millisecond, FetchPollInterval: time.Millisecond,
	})
	require.NoError(b, err)
	jobs := make([]river.InsertManyParams, n)
	for i := range jobs {
		jobs[i].Args = nothing{i}
	}
	_, err = client.InsertManyFast(ctx, jobs)
	require.NoError(b, err)
	completed, cancel := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: n, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	defer cancel()
	start := time.Now()
	require.NoError(b, client.Start(ctx))
	for range n {
		<-completed
	}
	took := time.Since(start)
	require.NoError(b, client.Stop(ctx))
	return rate(n, took)
}

func riverOnSQLite(b *testing.B, n int) float64 {
	return riverRate(b, riversqlite.New(durableSQLite(b)), n, 1)
}

func riverOnPostgres(b *testing.B, n, workers int) float64 {
	pool, err := pgxpool.New(b.Context(), storetest.Postgres(b))
	require.NoError(b, err)
	defer pool.Close()
	_, err = pool.Exec(b.Context(), "CREATE SCHEMA "+pgx.Identifier{pool.Config().ConnConfig.RuntimeParams["search_path"]}.Sanitize())
	require.NoError(b, err)
	return riverRate(b, riverpgxv5.New(pool), n, workers)
}
