package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// CheckPages refuses SQLite tables with parts of pages lost. SQLite reads those without complaint,
// and finished work would look new.
func (db *DB) CheckPages(ctx context.Context, tables ...string) error {
	if db.Postgres {
		return nil
	}
	return db.Read(ctx, func(t *Tx) error {
		for _, name := range tables {
			found, err := First(t, ScanOne[string], `SELECT * FROM pragma_quick_check(?) LIMIT 1`, name)
			if err != nil {
				return err
			}
			if found != "ok" {
				return damaged(db.name, "its table of "+name+" fails SQLite's integrity check")
			}
		}
		return nil
	})
}

func damaged(path, how string) error {
	return &Fault{fmt.Errorf("the store %s is damaged: %s. Restore it from a backup: a new store would not know what was already done", path, how)}
}
