package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
)

// queueRig is an empty store with one queue, "work".
type queueRig struct {
	*testing.T
	location string
	s        *store.Store
	q        *store.Queue
}

// onQueues runs each case on both databases.
func onQueues(t *testing.T, cases map[string]func(*queueRig)) {
	t.Parallel()
	for database, fresh := range map[string]func(testing.TB) string{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		t.Run(database, func(t *testing.T) {
			fresh(t) // keeps one server for all the cases
			for name, try := range cases {
				t.Run(name, func(t *testing.T) { try(newQueueRig(t, fresh(t))) })
			}
		})
	}
}

func newQueueRig(t *testing.T, location string) *queueRig {
	r := &queueRig{T: t, location: location, s: storetest.Open(t, location)}
	r.q = r.create("work", store.DefaultSettings())
	return r
}

func (r *queueRig) create(name string, settings store.Settings) *store.Queue {
	q, err := r.s.CreateQueue(r.Context(), "ann", store.Queue{Name: name, Settings: settings})
	require.NoError(r, err)
	return q
}

func (r *queueRig) set(change func(*store.Queue)) {
	r.Helper()
	change(r.q)
	var err error
	r.q, err = r.s.UpdateQueue(r.Context(), "ann", *r.q)
	require.NoError(r, err)
}

func (r *queueRig) retries(n int) {
	r.set(func(q *store.Queue) { q.MaxRetries, q.RetryApplication = n, true })
}

func (r *queueRig) rules(rules retry.Rules) {
	r.Helper()
	_, version, err := r.s.Rules(r.Context())
	require.NoError(r, err)
	require.NoError(r, r.s.SetRules(r.Context(), "ann", rules, version, "for a test"))
}

func amountData(n int) value.Data {
	return value.Data{{Name: "Amount", Value: value.Value{Kind: value.Number, Text: fmt.Sprint(n)}}}
}

func (r *queueRig) add(references ...string) {
	r.Helper()
	for _, reference := range references {
		r.addDrafts(item.Draft{Reference: reference, Data: amountData(10)})
	}
}

func (r *queueRig) addDrafts(drafts ...item.Draft) {
	r.Helper()
	_, err := r.s.Add(r.Context(), "ann", r.q.ID, drafts, store.AllOrNothing)
	require.NoError(r, err)
}

func (r *queueRig) list(f query.Filter) (items []*item.Item) {
	r.Helper()
	for it, err := range query.Items(r.Context(), r.s, f) {
		require.NoError(r, err)
		items = append(items, it)
	}
	return items
}

func (r *queueRig) items() []*item.Item { return r.list(query.InQueue(r.q.ID)) }

func (r *queueRig) last() *item.Item {
	items := r.items()
	return items[len(items)-1]
}

// expect compares every item of the queue, each as "reference status".
func (r *queueRig) expect(want ...string) {
	r.Helper()
	var got []string
	for _, it := range r.items() {
		got = append(got, it.Reference+" "+string(it.Status))
	}
	require.Equal(r, want, got)
}

func (r *queueRig) try(a item.Action, items ...*item.Item) ([]*item.Item, error) {
	var targets []store.Target
	for _, it := range items {
		targets = append(targets, store.Target{ID: it.ID})
	}
	a.Who = "bob"
	return r.s.Act(r.Context(), a, targets...)
}

// act acts on the queue's newest item.
func (r *queueRig) act(a item.Action) {
	r.Helper()
	next, err := r.try(a, r.last())
	require.NoError(r, err)
	require.Equal(r, r.last().ID, next[0].ID, "Act returns the item that carries on")
}

func (r *queueRig) refuses(a item.Action, kind error, message string) {
	r.Helper()
	_, err := r.try(a, r.last())
	require.ErrorIs(r, err, kind)
	require.ErrorContains(r, err, message)
}

// sql changes the store behind its back.
func (r *queueRig) sql(statements ...string) {
	r.Helper()
	driver, source := "sqlite", "file:"+r.location+"?_pragma=busy_timeout(10000)"
	if sqldb.IsURL(r.location) {
		driver, source = "pgx", r.location
	}
	db, err := sql.Open(driver, source)
	require.NoError(r, err)
	defer db.Close()
	for _, statement := range statements {
		_, err = db.Exec(statement)
		require.NoError(r, err)
	}
}

// pass moves every stored time back, which is the same as moving the clock on.
func (r *queueRig) pass(d time.Duration) {
	back := func(column string) string {
		return fmt.Sprintf("%s = CASE WHEN %[1]s = 0 THEN 0 ELSE %[1]s - %d END", column, d.Milliseconds())
	}
	r.sql(`UPDATE items SET `+back("created")+`, `+back("started")+`, `+back("ended")+`, `+back("updated")+`, `+back("not_before"),
		fmt.Sprintf(`UPDATE items SET turn = turn - %d WHERE turn >= %d AND turn < %d`, d.Milliseconds(), 1<<60, 1<<62),
		`UPDATE jobs SET `+back("started")+`, `+back("heartbeat"))
}

// queueRobot has its own connection to the store, as another process would. It sends no heartbeat.
type queueRobot struct {
	*claim.Source
	r *queueRig
}

func (r *queueRig) robot() queueRobot { return r.robotWith(r.location, claim.Filter{}, 0) }

func (r *queueRig) robotWith(location string, want claim.Filter, patience time.Duration) queueRobot {
	r.Helper()
	desk, err := claim.OpenQueue(r.Context(), storetest.Open(r, location), "work", claim.JobSpec{Bot: "payer", Heartbeat: time.Hour, HeartbeatTimeout: patience}, want)
	require.NoError(r, err)
	r.Cleanup(func() { require.NoError(r, desk.End(context.Background(), "Successful", "no_more_data", "")) })
	return queueRobot{desk, r}
}

func (b queueRobot) take() *framework.Item {
	b.r.Helper()
	item, err := b.Next(b.r.Context())
	require.NoError(b.r, err)
	require.NotNil(b.r, item, "an item should be due")
	return item
}

func (b queueRobot) findsNothing() {
	b.r.Helper()
	item, err := b.Next(b.r.Context())
	require.NoError(b.r, err)
	require.Nil(b.r, item)
}

func (b queueRobot) report(item *framework.Item, result framework.Result) framework.Result {
	b.r.Helper()
	require.NoError(b.r, b.Report(b.r.Context(), item, &result))
	return result
}

// work takes an item and reports it.
func (b queueRobot) work(result framework.Result) framework.Result {
	b.r.Helper()
	return b.report(b.take(), result)
}

// drain gives every item that is due the same result, and returns their references in order.
func (b queueRobot) drain(result framework.Result) (references []string) {
	b.r.Helper()
	for len(references) < 100 {
		item, err := b.Next(b.r.Context())
		require.NoError(b.r, err)
		if item == nil {
			break
		}
		b.report(item, result)
		references = append(references, item.Reference)
	}
	return references
}

// checkpoint takes an item and records a Once step, "pay".
func (b queueRobot) checkpoint(c framework.Checkpoint) *framework.Item {
	b.r.Helper()
	item := b.take()
	c.Step, c.Data = "pay", item.Data
	item.Checkpoints = []framework.Checkpoint{c}
	require.NoError(b.r, b.SaveCheckpoints(b.r.Context(), item))
	return item
}

var (
	itemDone     = framework.Result{Status: framework.Successful}
	erpDown      = framework.Result{Status: framework.SystemException, Step: "post", Code: "ERP_DOWN", Message: "no answer"}
	overTheLimit = framework.Result{Status: framework.BusinessException, Step: "validate", Code: "OVER_LIMIT", Message: "too much"}
)
