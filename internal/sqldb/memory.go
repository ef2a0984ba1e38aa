package sqldb

import (
	"context"
	"time"
)

// spareMemory holds emptied databases, since making one costs more than a whole short job.
var spareMemory = make(chan *sqliteDB, 8)

// OpenMemory returns an empty SQLite database that lives in memory and takes its time from now.
func OpenMemory(schema Schema, now func() time.Time) (*DB, error) {
	var db *sqliteDB
	select {
	case db = <-spareMemory:
	default:
		var err error
		if db, err = newSQLite(context.Background(), ":memory:", schema, now); err != nil {
			return nil, err
		}
	}
	db.clock, db.memory = now, true
	return &DB{dialect: &recycled{sqliteDB: db}, name: "in memory"}, nil
}

// recycled empties its database when it is closed, and keeps it for the next OpenMemory.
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
		t := &Tx{session: c}
		tables, err := All(t, ScanOne[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> ?`, versionTable)
		for _, name := range tables {
			if err == nil {
				err = t.Do(`DELETE FROM ` + name)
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
