package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// unansweredLimit is how long a host may acknowledge nothing before its connection is given up. One
// that has lost its power closes no connection, and the system's own limits outlast an outage.
const unansweredLimit = 30 * time.Second

// connect prepares the pool, which connects when it is first used.
func (db *postgresDB) connect(config *pgx.ConnConfig) {
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	dialer := &net.Dialer{Control: limitUnansweredSends, KeepAliveConfig: net.KeepAliveConfig{
		Enable: true, Idle: unansweredLimit / 2, Interval: unansweredLimit / 6, Count: 3,
	}}
	config.DialFunc = dialer.DialContext
	// Of several hosts, only the one that takes writes will do.
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	db.pool = stdlib.OpenDB(*config, stdlib.OptionBeforeConnect(db.beforeConnect), stdlib.OptionAfterConnect(db.afterConnect))
	db.pool.SetMaxOpenConns(8)
	db.pool.SetMaxIdleConns(8)
}

func (db *postgresDB) beforeConnect(_ context.Context, config *pgx.ConnConfig) error {
	if db.pooled.Load() {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // which prepares nothing on the server
	}
	return nil
}

// afterConnect gives a direct connection its settings. A pooler shows itself by greeting us with a
// process ID that is not the server's.
func (db *postgresDB) afterConnect(ctx context.Context, conn *pgx.Conn) error {
	var process uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&process)
	switch {
	case err != nil:
	case process == conn.PgConn().PID():
		_, err = conn.Exec(ctx, db.settings(false))
	default:
		db.pooled.Store(true)
		// In session mode, an idle connection keeps one of the pooler's few from others.
		db.pool.SetConnMaxIdleTime(5 * time.Second)
		if conn.Config().DefaultQueryExecMode != pgx.QueryExecModeCacheDescribe {
			err = driver.ErrBadConn // the pool then connects again
		}
	}
	if err != nil {
		_ = conn.Close(ctx)
	}
	return err
}

// settings is the SQL that sets up a session, or with local one transaction.
func (db *postgresDB) settings(local bool) string {
	list := []string{
		// A paused robot must not keep its locks for long.
		`idle_in_transaction_session_timeout = '20s'`,
		// A plan made while a queue was empty is kept, and must not scan it once it is full.
		`enable_seqscan = off`,
		`jit = off`,
		// What is read after a lock is taken must be the latest.
		`default_transaction_isolation = 'read committed'`,
	}
	if db.schema != "" {
		list = append(list, `search_path = `+pgx.Identifier{db.schema}.Sanitize())
	}
	set, isLocal := `SET `, `FALSE`
	if local {
		set, isLocal = `SET LOCAL `, `TRUE`
	}
	// A Once step's record must outlive a crash. Only remote_apply promises more than on.
	return set + strings.Join(list, `; `+set) + `; SELECT set_config('synchronous_commit',
		CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, ` + isLocal + `)`
}

// begin is the SQL that starts a transaction. A pooler may give each to another session, which other
// programs use too, so there each brings its own settings.
func (db *postgresDB) begin() string {
	if db.pooled.Load() {
		return `BEGIN ISOLATION LEVEL read committed; ` + db.settings(true)
	}
	return `BEGIN`
}

// hasSeveralHosts says whether the URL names a host to fail over to.
func hasSeveralHosts(config *pgx.ConnConfig) bool {
	for _, other := range config.Fallbacks {
		if other.Host != config.Host || other.Port != config.Port {
			return true
		}
	}
	return false
}

// isReadOnly says whether a connection reached a standby, or a primary that has stepped down.
func isReadOnly(err error) bool {
	return hasCode(err, "25006") || errors.Is(err, pgconn.ErrReadOnlyConnection)
}

func hasCode(err error, code string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == code
}
