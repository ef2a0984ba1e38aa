package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
	"time"
)

// EraseDeleted rewrites a SQLite file and empties its write-ahead log, so that neither holds any byte of a
// deleted row. Writers wait meanwhile. PostgreSQL's files are out of our reach: there it only renews the
// statistics of tables, which hold samples of their values.
func (db *DB) EraseDeleted(ctx context.Context, tables ...string) error {
	if db.Postgres {
		return db.Write(ctx, func(t *Tx) error { return t.Do(`ANALYZE ` + strings.Join(tables, ", ")) })
	}
	file, ok := db.dialect.(*sqliteDB)
	if !ok {
		return nil // it is in memory
	}
	conn, err := file.pool.Conn(ctx)
	if err != nil {
		return err
	}
	// The connection is not used again, since its busy_timeout is changed.
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
	// secure_delete would not do: it misses what earlier writes left in free space.
	if _, err := conn.ExecContext(ctx, `VACUUM; PRAGMA busy_timeout = 500`); err != nil {
		return err
	}
	// A checkpoint keeps writers out while it waits for readers, so it waits only briefly each time.
	for range 10 {
		var busy, logged, copied int
		if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &logged, &copied); err != nil || busy == 0 {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
	return errors.New("another program, such as a backup, is still reading it")
}
