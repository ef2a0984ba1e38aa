package sqldb

import (
	"context"
	"database/sql"
	"io/fs"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/reframe/reframe/internal/refusal"
)

// Schema is the tables of a database.
type Schema struct {
	// Files holds migrations/NNN_name.sql, which run in order, each in a transaction.
	Files fs.ReadFileFS
}

const versionTable = "reframe_version"

// migrate brings the tables up to this release. It leaves a newer store, or a database that is
// someone else's, untouched. The caller keeps other processes out.
func (s Schema) migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	fill := strings.NewReplacer("{{id}}", "INTEGER PRIMARY KEY AUTOINCREMENT", "{{bytes}}", "BLOB", "{{postgres}}", "--")
	listTables := `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if dialect == goose.DialectPostgres {
		fill = strings.NewReplacer("{{id}}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "{{bytes}}", "BYTEA", "{{postgres}}", "")
		listTables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	files, err := fs.Glob(s.Files, "migrations/*.sql")
	if err != nil {
		return err
	}
	var steps []*goose.Migration
	var latest int64
	for _, file := range files {
		if latest, err = goose.NumericComponent(file); err != nil {
			return err
		}
		steps = append(steps, goose.NewGoMigration(latest, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			script, err := s.Files.ReadFile(file)
			if err == nil {
				_, err = tx.ExecContext(ctx, fill.Replace(string(script)))
			}
			return err
		}}, nil))
	}

	t := &Tx{session: reader{ctx, db}}
	tables, err := All(t, ScanOne[string], listTables)
	if err != nil {
		return err
	}
	if slices.Contains(tables, versionTable) {
		var have int64
		if err := t.One(`SELECT COALESCE(MAX(version_id), 0) FROM `+versionTable, nil, &have); err != nil || have == latest {
			return err
		}
		if have > latest {
			return refusal.New(refusal.ErrInvalid, "the store has format %d, from a newer release, and this program knows formats up to %d; upgrade this program. The store was not changed", have, latest)
		}
	} else if len(tables) > 0 && dialect == goose.DialectSQLite3 {
		return refusal.New(refusal.ErrInvalid, "the store's file is a database of some other program; give --store another file")
	}
	provider, err := goose.NewProvider(dialect, db, nil,
		goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true), goose.WithTableName(versionTable))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
