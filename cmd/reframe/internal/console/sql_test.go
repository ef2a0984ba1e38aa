package console

import (
	"database/sql"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store"
)

// sql goes behind the store's back, to damage a row or to fill a table at once.
func (s *site) sql(statements ...string) {
	driver := "sqlite"
	if store.IsURL(s.location) {
		driver = "pgx"
	}
	db, err := sql.Open(driver, s.location)
	require.NoError(s, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	for _, statement := range statements {
		_, err = db.ExecContext(s.ctx, statement)
		require.NoError(s, err)
	}
}
