package store

import (
	"context"
	"time"
)

// spareMemory holds emptied databases, since making one costs more than a whole short job.
var spareMemory = make(chan *sqliteDB, 8)

// OpenMemory returns an empty SQLite store that lives in memory and takes its time from now. Its
// jobs send no heartbeats; [Desk.Crash] stands in for the death of their process.
func OpenMemory(now func() time.Time) (*Store, error) {
	var db *sqliteDB
	select {
	case db = <-spareMemory:
	default:
		var err error
		if db, err = newSQLite(context.Background(), ":memory:", now); err != nil {
			return nil, err
		}
	}
	db.clock, db.memory = now, true
	return &Store{db: &recycled{sqliteDB: db}, name: "in memory"}, nil
}

type recycled struct {
	*sqliteDB
	closed bool
}

func (db *recycled) close() error {
	if db.closed {
		return nil
	}
	db.closed = true
	err := db.transact(context.Background(), func(c session) error {
		t := &tx{session: c}
		tables, err := all(t, scanOne[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> ?`, versionTable)
		for _, name := range tables {
			if err == nil {
				err = t.do(`DELETE FROM ` + name)
			}
		}
		return err
	})
	if err == nil {
		select {
		case spareMemory <- db.sqliteDB:
			return nil
		default:
		}
	}
	return db.sqliteDB.close()
}
