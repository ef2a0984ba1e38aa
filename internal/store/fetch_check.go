package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"regexp"
	"slices"

	"github.com/reframe/reframe/internal/sqldb"
)

// CheckFetches is for tests, and storetest sets it. A copy of a small store then panics at a query on items or jobs
// whose answer would be another if everything had been fetched, since that query lacks its Fetch.
var CheckFetches bool

// mostChecked is how many items a small store has at most.
const mostChecked = 200

var readsItemsOrJobs = regexp.MustCompile(`(?s)^\s*(SELECT|WITH)\b.*\b(FROM|JOIN)\s+(items|jobs)\b`)

// AllowUnfetched ends CheckFetches for a copy whose jobs are over, and that is read only for what they fetched.
func (s *Store) AllowUnfetched() {
	if s.origin != nil {
		s.origin.unchecked.Store(true)
	}
}

// Each is that of sqldb.Tx, under CheckFetches.
func (t *Tx) Each(query string, args []any, row func(sqldb.Row) error) error {
	t.checkFetched(query, args, slices.Equal)
	return t.Tx.Each(query, args, row)
}

// One is that of sqldb.Tx, under CheckFetches.
func (t *Tx) One(query string, args []any, dest ...any) error {
	t.checkFetched(query, args, slices.Equal)
	return t.Tx.One(query, args, dest...)
}

// Exists is that of sqldb.Tx, under CheckFetches.
func (t *Tx) Exists(query string, args ...any) (bool, error) {
	t.checkFetched(query, args, func(a, b []string) bool { return (len(a) > 0) == (len(b) > 0) })
	return t.Tx.Exists(query, args...)
}

// checkFetched leaves the copy as it was. It leaves a database's error to the query itself.
func (t *Tx) checkFetched(query string, args []any, same func(a, b []string) bool) {
	from := t.store.origin
	if !CheckFetches || from == nil || from.lastItem > mostChecked || from.unchecked.Load() ||
		!readsItemsOrJobs.MatchString(query) {
		return
	}
	got, err := t.sortedRows(query, args)
	if err != nil || t.Do(`SAVEPOINT unfetched`) != nil {
		return
	}
	err = cmp.Or(t.Fetch(`TRUE`), t.FetchJobs(`TRUE`))
	want, wantErr := t.sortedRows(query, args)
	err = cmp.Or(err, wantErr, t.Do(`ROLLBACK TO unfetched`), t.Do(`RELEASE unfetched`))
	if err == nil && !same(got, want) {
		panic(fmt.Sprintf("a dry run would miss rows, since no Fetch comes before this query: %s", query))
	}
}

func (t *Tx) sortedRows(query string, args []any) ([]string, error) {
	rows, err := sqldb.All(t.Tx, func(r sqldb.Row) (string, error) {
		columns, err := r.(*sql.Rows).Columns()
		values, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		err = cmp.Or(err, r.Scan(targets...))
		return fmt.Sprint(values), err
	}, query, args...)
	slices.Sort(rows)
	return rows, err
}
