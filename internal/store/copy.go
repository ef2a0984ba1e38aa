package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/sqldb"
)

// OpenUnchanged opens a store only to read it, or returns sqldb.ErrAbsent. It may have an earlier format.
func OpenUnchanged(ctx context.Context, location string) (*Store, error) {
	db, err := sqldb.OpenUnchanged(ctx, location, schema)
	if err != nil {
		return nil, err
	}
	return &Store{DB: db}, nil
}

// notCopied are the tables on which no decision of a job rests. Only formats before 7 have screenshots.
var notCopied = []string{
	"audit", "screenshots", "written_files", "assets", "users", "roles", "api_keys", "tokens", "requests",
	"events", "listeners", "messages", "message_events",
	"watchers", "due_times", "figures", "job_logs", "refused_starts", "drops",
	"blocks", "block_statuses", "block_sums",
}

// CopyToMemory returns a copy of the store in which a job decides as it would here, and which nothing outlasts.
// It fetches from s, which must stay open. Only a store of an earlier format is copied whole.
func (s *Store) CopyToMemory(ctx context.Context) (*Store, error) {
	format, err := Reading(ctx, s, (*Tx).Format)
	if err != nil {
		return nil, err
	}
	whole, checked := format < schema.Format(), smallTables
	if whole {
		checked = nil
	}
	if err := s.CheckPages(ctx, checked...); err != nil {
		return nil, err
	}
	from := &origin{store: s, tables: map[string]sqldb.Table{}}
	db, err := s.DB.CopyToMemory(ctx, schema, func(table sqldb.Table) string {
		from.tables[table.Name] = table
		switch {
		case slices.Contains(notCopied, table.Name):
			return ""
		case !whole && slices.Contains(fetchedTables, table.Name):
			return selectCopied(table, `FALSE`) // the copy's numbers go on from the original's
		}
		return selectCopied(table, `TRUE`)
	})
	if err != nil {
		return nil, err
	}
	copied := &Store{DB: db}
	err = copied.Write(ctx, func(t *Tx) error {
		if whole {
			return t.fixLiveness(s, `TRUE`)
		}
		return t.beginFetching(from)
	})
	if err == nil {
		err = copied.identify(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	s.ID = copied.ID
	return copied, nil
}

// selectCopied selects, as a copy is to have them, the rows of a table that meet a condition.
func selectCopied(table sqldb.Table, condition string) string {
	if table.Name == "attachments" {
		return attachmentsElsewhere + ` AND ` + condition
	}
	return `SELECT ` + strings.Join(table.ColumnNames(), ", ") + ` FROM ` + table.Name + ` WHERE ` + condition
}

// fixLiveness records, for the jobs of a copy that meet a condition, what the original's lock files and heartbeats
// show, since the copy gets neither.
func (t *Tx) fixLiveness(original *Store, condition string) error {
	const forever = 365 * 24 * time.Hour
	jobs, err := t.JobsWhere(`NOT gone AND (state = 'Running' OR lock_path <> '') AND ` + condition)
	for _, j := range jobs {
		if err != nil {
			break
		}
		l := original.Liveness(j)
		switch {
		case l.Dead:
			err = t.Do(`UPDATE jobs SET gone = TRUE WHERE id = ?`, j.ID)
		case l.Locked, j.State == Running && !l.Silent:
			err = t.Do(`UPDATE jobs SET state = 'Running', patience = ? WHERE id = ?`, forever.Milliseconds(), j.ID)
		}
	}
	if err != nil {
		return err
	}
	return t.Do(`UPDATE jobs SET lock_path = '' WHERE ` + condition)
}
