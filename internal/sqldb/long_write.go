package sqldb

import (
	"context"
	"os"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// SQLite has one writer at a time, and the others give up after a minute. A write that takes longer, such as the load
// of a large sheet, renews a file as it goes, and they wait for as long as it does. One that is stuck renews nothing.

const (
	progressEvery = 5 * time.Second
	progressLasts = time.Minute
)

// tellProgress renews the file if a write has gone on for a while.
func (db *sqliteDB) tellProgress() {
	if db.progressFile == "" || db.progressTold.IsZero() || time.Since(db.progressTold) < progressEvery {
		return
	}
	db.progressTold = time.Now()
	_ = os.WriteFile(db.progressFile, []byte("\n"), 0o666) // without it, the others only wait less long
}

// begin starts a write.
func (db *sqliteDB) begin(ctx context.Context) error {
	for {
		_, err := db.exec(`BEGIN IMMEDIATE`)
		if sqliteCode(err) != sqlite3.SQLITE_BUSY || !db.anotherProgresses() || ctx.Err() != nil {
			return err
		}
	}
}

func (db *sqliteDB) anotherProgresses() bool {
	info, err := os.Stat(db.progressFile)
	return err == nil && time.Since(info.ModTime()).Abs() < progressLasts
}
