package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A session is one connection. SQL is written with ? for each argument.
type session interface {
	exec(query string, args ...any) (sql.Result, error)
	query(query string, args ...any) (*sql.Rows, error)
}

type scanner interface{ Scan(dest ...any) error }

// A statement can run in a transaction or in a batch.
type statement struct {
	sql  string
	args []any
	// row is called for each row returned. Without it, changed receives the count of rows changed.
	row     func(scanner) error
	changed *int64
	// then follows the last row, in SQLite only.
	then func(session) error
}

// tx is a session with the time at which it began.
type tx struct {
	session
	store *Store
	now   time.Time
}

func run(c session, statements ...statement) error {
	for _, s := range statements {
		err := s.run(c)
		if err == nil && s.then != nil {
			err = s.then(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s statement) run(c session) error {
	if s.row == nil {
		result, err := c.exec(s.sql, s.args...)
		if err == nil && s.changed != nil {
			*s.changed, err = result.RowsAffected()
		}
		return err
	}
	rows, err := c.query(s.sql, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := s.row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// do runs a statement that returns nothing.
func (t *tx) do(query string, args ...any) error { return run(t, statement{sql: query, args: args}) }

// change runs a statement and counts the rows that it changed.
func (t *tx) change(query string, args ...any) (n int64, err error) {
	err = run(t, statement{sql: query, args: args, changed: &n})
	return n, err
}

// each calls row for every row. It must not use the session.
func (t *tx) each(query string, args []any, row func(scanner) error) error {
	return run(t, statement{sql: query, args: args, row: row})
}

// one scans the only row, or returns sql.ErrNoRows.
func (t *tx) one(query string, args []any, dest ...any) error {
	missing := sql.ErrNoRows
	if err := t.each(query, args, func(r scanner) error { missing = nil; return r.Scan(dest...) }); err != nil {
		return err
	}
	return missing
}

// all scans every row.
func all[T any](t *tx, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var list []T
	err := t.each(query, args, func(r scanner) error {
		v, err := scan(r)
		list = append(list, v)
		return err
	})
	return list, err
}

// first scans the first row, or returns sql.ErrNoRows.
func first[T any](t *tx, scan func(scanner) (T, error), query string, args ...any) (T, error) {
	list, err := all(t, scan, query, args...)
	if err == nil && len(list) == 0 {
		err = sql.ErrNoRows
	}
	if err != nil {
		var none T
		return none, err
	}
	return list[0], nil
}

func scanOne[T any](r scanner) (v T, err error) {
	err = r.Scan(&v)
	return v, err
}

// forUpdate and skipLocked lock the rows of a SELECT. In SQLite a writer has the whole file.
func (s *Store) forUpdate() string  { return s.ifPostgres(" FOR UPDATE") }
func (s *Store) skipLocked() string { return s.ifPostgres(" FOR UPDATE SKIP LOCKED") }

func (s *Store) ifPostgres(clause string) string {
	if s.postgres {
		return clause
	}
	return ""
}

// clean makes text storable in both databases.
func clean(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// ms is a time as it is stored.
func ms(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// when scans a stored time.
type when struct{ t *time.Time }

func (w when) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return fmt.Errorf("%v is not a time", src)
	}
	if *w.t = (time.Time{}); n != 0 {
		*w.t = time.UnixMilli(n)
	}
	return nil
}

// jsonOf is for the store's own types, which always marshal.
func jsonOf(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(b)
}

func fromJSON(text string, v any) error {
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), v)
}

func marks(n int) string { return strings.TrimSuffix(strings.Repeat("?,", n), ",") }
