// Package store keeps queues, sheet batches, their items and their jobs, in SQLite or PostgreSQL.
// Every change is durable when its call returns, and happens whole or not at all.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"
)

// The kinds of refusal, for errors.Is.
var (
	ErrNotFound  = errors.New("not found")
	ErrInvalid   = errors.New("invalid")
	ErrExists    = errors.New("name taken")
	ErrDuplicate = errors.New("duplicate reference")
	// ErrState means that the item, queue or batch is not in a state that allows this.
	ErrState = errors.New("wrong state")
	// ErrStale means that the version given is not the current one.
	ErrStale = errors.New("changed meanwhile")
)

// Refusal is an error whose message is meant for the person who asked.
type Refusal struct {
	Kind    error
	Message string
}

func (r *Refusal) Error() string { return r.Message }
func (r *Refusal) Unwrap() error { return r.Kind }

func refuse(kind error, format string, args ...any) error {
	return &Refusal{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Fault is an error of the database, and not of the request.
type Fault struct{ error }

func (f *Fault) Unwrap() error { return f.error }

// A dialect is what differs between the databases.
type dialect interface {
	// transact runs f in one transaction that may write. It may run f again.
	transact(ctx context.Context, f func(session) error) error
	// read runs f outside a transaction. It may run f again.
	read(ctx context.Context, f func(session) error) error
	// batch runs statements in one transaction, once, in as few round trips as it can. An error
	// may have come after the commit.
	batch(ctx context.Context, statements []statement) error
	now() time.Time
	close() error
}

// Store is safe for use by several goroutines, and by several processes.
type Store struct {
	db       dialect
	postgres bool
	name     string
	lockDir  string // empty for a store in memory

	mu     sync.Mutex
	chores map[int64]*chores
}

// IsURL says whether location names a PostgreSQL database and not a file.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens a SQLite file or a PostgreSQL URL, and creates or upgrades its tables.
func Open(ctx context.Context, location string) (*Store, error) {
	if IsURL(location) {
		return openPostgres(ctx, location)
	}
	if strings.Contains(location, "://") || strings.Contains(location, "password=") {
		return nil, refuse(ErrInvalid, "the store must be a file's path or a postgres:// URL")
	}
	return openSQLite(ctx, location)
}

// Close releases the store's connections.
func (s *Store) Close() error { return s.db.close() }

// String names the store, without any password.
func (s *Store) String() string { return s.name }

// Now is the database's time.
func (s *Store) Now() time.Time { return s.db.now() }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.read(ctx, func(t *tx) error { return t.one(`SELECT 1`, nil, new(int)) })
}

func (s *Store) write(ctx context.Context, f func(*tx) error) error {
	return s.explain(s.db.transact(ctx, func(c session) error { return f(&tx{session: c, store: s, now: s.Now()}) }))
}

func (s *Store) read(ctx context.Context, f func(*tx) error) error {
	return s.explain(s.db.read(ctx, func(c session) error { return f(&tx{session: c, store: s, now: s.Now()}) }))
}

// reading and writing are read and write for a function with a result.
func reading[T any](ctx context.Context, s *Store, f func(*tx) (T, error)) (result T, err error) {
	err = s.read(ctx, func(t *tx) (err error) { result, err = f(t); return err })
	return result, err
}

func writing[T any](ctx context.Context, s *Store, f func(*tx) (T, error)) (T, error) {
	var result, none T
	if err := s.write(ctx, func(t *tx) (err error) { result, err = f(t); return err }); err != nil {
		return none, err
	}
	return result, nil
}

// explain names the store in a fault of the database.
func (s *Store) explain(err error) error {
	var refusal *Refusal
	var repeat *RepeatError
	if err == nil || errors.As(err, &refusal) || errors.As(err, &repeat) {
		return err
	}
	if _, ok := errors.AsType[*Fault](err); ok {
		return err
	}
	return &Fault{fmt.Errorf("the store %s: %w%s", s.name, err, sqliteRemedy(err))}
}

func notFound(err error, format string, args ...any) error {
	if errors.Is(err, sql.ErrNoRows) {
		return refuse(ErrNotFound, format, args...)
	}
	return err
}

// Name shows a location without any password that it may hold.
func Name(location string) string {
	if !strings.Contains(location, "://") && !strings.Contains(location, "password=") {
		return location
	}
	u, err := url.Parse(location)
	if err != nil || u.Host == "" {
		return "(a URL that cannot be read)"
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	u.RawQuery, u.Fragment = "", ""
	return u.String()
}
