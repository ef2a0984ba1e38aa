package store

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// A released migration is never edited: add another.
//
//go:embed migrations/*.sql
var migrations embed.FS

const versionTable = "reframe_version"

// migrate brings the tables up to this release. It leaves a newer store, or a database that is
// someone else's, untouched. The caller keeps other processes out.
func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	fill := strings.NewReplacer("{{id}}", "INTEGER PRIMARY KEY AUTOINCREMENT", "{{bytes}}", "BLOB", "{{postgres}}", "--")
	listTables := `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if dialect == goose.DialectPostgres {
		fill = strings.NewReplacer("{{id}}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "{{bytes}}", "BYTEA", "{{postgres}}", "")
		listTables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	files, err := fs.Glob(migrations, "migrations/*.sql")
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
			script, err := migrations.ReadFile(file)
			if err == nil {
				_, err = tx.ExecContext(ctx, fill.Replace(string(script)))
			}
			return err
		}}, nil))
	}

	t := &tx{session: reader{ctx, db}}
	tables, err := all(t, scanOne[string], listTables)
	if err != nil {
		return err
	}
	if slices.Contains(tables, versionTable) {
		var have int64
		if err := t.one(`SELECT COALESCE(MAX(version_id), 0) FROM `+versionTable, nil, &have); err != nil || have == latest {
			return err
		}
		if have > latest {
			return refuse(ErrInvalid, "the store has format %d, from a newer release, and this program knows formats up to %d; upgrade this program. The store was not changed", have, latest)
		}
	} else if len(tables) > 0 && dialect == goose.DialectSQLite3 {
		return refuse(ErrInvalid, "the store's file is a database of some other program; give --store another file")
	}
	provider, err := goose.NewProvider(dialect, db, nil,
		goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true), goose.WithTableName(versionTable))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
