package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/reframe/reframe/internal/refusal"
)

const (
	// outage is how long a lost connection is retried.
	outage = 2 * time.Minute
	// maxSlots is more than a process has transactions at once, and slotLife longer than any waits.
	maxSlots = 1024
	slotLife = 7 * 24 * time.Hour
	// migrationLock is the advisory lock that robots starting together take in turn.
	migrationLock = 0x7265_6672_616d_65
)

type postgresDB struct {
	pool *sql.DB
	// offset is the database's clock less ours, measured at the start of each transaction.
	offset atomic.Int64
	// slots holds this process's idle slots in the table commits.
	slots chan int64
}

func openPostgres(ctx context.Context, url string, tables Schema) (*DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and cannot find the password in a malformed one.
		return nil, refusal.New(refusal.ErrInvalid, "the store's URL cannot be read; write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with %%XX for special characters")
	}
	schema := config.RuntimeParams["search_path"]
	if schema == "" {
		schema = "reframe"
	}
	config.RuntimeParams["search_path"] = schema
	// A paused robot must not keep its locks for long.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "20s"
	// A plan made while a queue was empty is kept, and must not scan it once it is full.
	config.RuntimeParams["enable_seqscan"] = "off"
	config.RuntimeParams["jit"] = "off"
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := &postgresDB{pool: stdlib.OpenDB(*config), slots: make(chan int64, maxSlots)}
	db.pool.SetMaxOpenConns(8)
	db.pool.SetMaxIdleConns(8)

	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	s := &DB{
		dialect: db, Postgres: true, LockDir: filepath.Join(cache, "reframe", "locks"),
		name: fmt.Sprintf("postgres://%s/%s", net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database),
	}
	if err := db.setUp(ctx, schema, tables); err != nil {
		return nil, errors.Join(s.Explain(err), db.close())
	}
	return s, nil
}

func (db *postgresDB) setUp(ctx context.Context, schema string, tables Schema) error {
	guard, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = guard.Rollback() }()
	var exists bool
	err = guard.QueryRowContext(ctx, `SELECT FALSE FROM pg_advisory_xact_lock($1)`, migrationLock).Scan(&exists)
	if err == nil {
		err = db.pool.QueryRowContext(ctx, `SELECT current_schema() IS NOT NULL`).Scan(&exists)
	}
	if err == nil && !exists {
		_, err = db.pool.ExecContext(ctx, `CREATE SCHEMA `+pgx.Identifier{schema}.Sanitize())
	}
	if err == nil {
		err = tables.migrate(ctx, db.pool, goose.DialectPostgres)
	}
	if err != nil {
		return err
	}
	return db.transact(ctx, func(c session) error { // which also reads the clock
		_, err := c.exec(`DELETE FROM commits WHERE slot IN (SELECT slot FROM commits WHERE signed < ? FOR UPDATE SKIP LOCKED)`, Millis(db.now().Add(-slotLife)))
		return err
	})
}

func (db *postgresDB) now() time.Time { return time.Now().Add(time.Duration(db.offset.Load())) }
func (db *postgresDB) close() error   { return db.pool.Close() }

// withRetries runs f on a connection, and again on another while the fault is transient.
func (db *postgresDB) withRetries(ctx context.Context, f func(postgresConn) error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 2 * time.Second}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		conn, err := db.pool.Conn(ctx)
		if err == nil {
			defer conn.Close()
			err = f(postgresConn{ctx, conn})
		}
		if err != nil && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(outage))
	return err
}

func isTransient(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection faults, shutdowns, deadlocks, an idle transaction, too many connections.
		return strings.HasPrefix(e.Code, "08") || strings.HasPrefix(e.Code, "57P") || strings.HasPrefix(e.Code, "40") ||
			e.Code == "25P03" || e.Code == "53300"
	}
	var network net.Error
	var connect *pgconn.ConnectError
	return errors.As(err, &network) || errors.As(err, &connect) || pgconn.SafeToRetry(err) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone)
}

// transact signs a slot of the table commits along with f's work, so that f counts exactly once
// when a commit's reply is lost. A transaction's id would not do: a crash lets ids be used again.
func (db *postgresDB) transact(ctx context.Context, f func(session) error) error {
	slot, nonce := rand.Int64(), rand.Int64()
	select {
	case slot = <-db.slots:
	default:
	}
	defer func() {
		select {
		case db.slots <- slot:
		default:
		}
	}()
	return db.withRetries(ctx, func(c postgresConn) error {
		if _, err := c.exec(`BEGIN`); err != nil {
			return err
		}
		open := true
		defer func() {
			if open {
				_, _ = c.conn.ExecContext(context.WithoutCancel(ctx), `ROLLBACK`)
			}
		}()
		// This waits for an earlier try that is still undecided.
		var theirs time.Time
		err := c.conn.QueryRowContext(ctx, `INSERT INTO commits (slot, nonce, signed) VALUES ($1, $2, $3) ON CONFLICT (slot) DO UPDATE
			SET nonce = $2, signed = $3 WHERE commits.nonce <> $2 RETURNING clock_timestamp()`, slot, nonce, Millis(db.now())).Scan(&theirs)
		if errors.Is(err, sql.ErrNoRows) {
			return nil // an earlier try committed
		} else if err != nil {
			return err
		}
		db.offset.Store(int64(time.Until(theirs)))
		if err := f(c); err != nil {
			return err
		}
		open = false
		_, err = c.conn.ExecContext(context.WithoutCancel(ctx), `COMMIT`)
		return err
	})
}

func (db *postgresDB) read(ctx context.Context, f func(session) error) error {
	return db.withRetries(ctx, func(c postgresConn) error { return f(c) })
}

func (db *postgresDB) send(ctx context.Context, statements []Statement) error {
	var batch pgx.Batch
	for _, s := range statements {
		queued := batch.Queue(numbered(s.SQL), cleanArgs(s.Args)...)
		if s.Row != nil {
			queued.Query(func(rows pgx.Rows) error {
				for rows.Next() {
					if err := s.Row(rows); err != nil {
						return err
					}
				}
				return rows.Err()
			})
		} else if s.Changed != nil {
			queued.Exec(func(tag pgconn.CommandTag) error {
				*s.Changed = tag.RowsAffected()
				return nil
			})
		}
	}
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(raw any) error { return raw.(*stdlib.Conn).Conn().SendBatch(ctx, &batch).Close() })
}

type postgresConn struct {
	ctx  context.Context
	conn *sql.Conn
}

func (c postgresConn) exec(query string, args ...any) (sql.Result, error) {
	return c.conn.ExecContext(c.ctx, numbered(query), cleanArgs(args)...)
}

func (c postgresConn) query(query string, args ...any) (*sql.Rows, error) {
	return c.conn.QueryContext(c.ctx, numbered(query), cleanArgs(args)...)
}

// numbered turns each ? into $n. Our SQL has no ? in a literal.
func numbered(query string) string {
	var b strings.Builder
	b.Grow(len(query) + 32)
	n := 0
	for part := range strings.SplitSeq(query, "?") {
		if n > 0 {
			b.WriteString("$" + strconv.Itoa(n))
		}
		b.WriteString(part)
		n++
	}
	return b.String()
}

func cleanArgs(args []any) []any {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = Clean(s)
		}
	}
	return args
}
