package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

// smallestPage is the least that a SQLite file with anything in it holds.
const smallestPage = 512

// usedMark is a file that tells an emptied store from one that has yet to be made.
func (db *DB) usedMark() string { return filepath.Join(db.LockDir, "used") }

// refuseEmptied keeps SQLite from taking a file that was cut to nothing for a new one.
func (db *DB) refuseEmptied() error {
	file, err := os.Stat(db.name)
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(db.usedMark()) // the store was deleted, to begin anew
	}
	if _, unused := os.Stat(db.usedMark()); err == nil && unused == nil && file.Size() < smallestPage {
		return damaged(db.name, "it has been used, but its file is now empty")
	}
	return nil
}

// CheckPages reads all of these SQLite tables and their indexes or, with none named, the whole file. It refuses
// pages that have lost a part, and indexes that disagree with their tables.
func (db *DB) CheckPages(ctx context.Context, tables ...string) error {
	if db.Postgres {
		return nil
	}
	return db.Read(ctx, func(t *Tx) error {
		if len(tables) == 0 {
			found, err := First(t, ScanOne[string], `PRAGMA integrity_check(1)`)
			if err == nil && found != "ok" {
				return damaged(db.name, "it fails SQLite's integrity check ("+strings.Join(strings.Fields(found), " ")+")")
			}
			return err
		}
		for _, name := range tables {
			found, err := First(t, ScanOne[string], `SELECT * FROM pragma_integrity_check(?) LIMIT 1`, name)
			if err != nil {
				return err
			}
			if found != "ok" {
				return Damaged(name)
			}
		}
		return nil
	})
}

// damagedTable is the error of Damaged, until Explain names the store.
type damagedTable string

func (d damagedTable) Error() string {
	return "its table of " + string(d) + " has lost a part, or disagrees with an index"
}

// Damaged is the error for a SQLite table that has been found so.
func Damaged(table string) error { return damagedTable(table) }

// isCorrupt is true for damage that SQLite has found by itself.
func isCorrupt(err error) bool { return sqliteCode(err) == sqlite3.SQLITE_CORRUPT }

func damaged(path, how string) *Fault {
	return &Fault{fmt.Errorf("the store %s is damaged: %s. Restore it from a backup: a new store would not know what was already done", path, how)}
}
