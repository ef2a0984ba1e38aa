package jobs_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
)

// An oldInbox has a first file whose row A is paid and whose row B is refused, and later files that are all paid.
type oldInbox struct {
	*inboxOffice
	db       *store.Store
	location string
	days     int
	// refused is the ID of B.
	refused string
}

func eachOldInbox(t *testing.T, test func(t *testing.T, o *oldInbox)) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := &oldInbox{inboxOffice: dryOffice(t, location), db: storetest.Open(t, location), location: location}
		require.NoError(t, o.db.CheckIn(t.Context(), store.Presence{ID: "watcher", Bot: "payer"}))
		o.arrive("old.csv", "A=1", "B=2")
		o.answer("check B", "business")
		o.work(0)
		o.refused = o.id("B")
		o.handle(nil)
		o.nextDay(0)
		require.Zero(t, o.active())
		require.False(t, o.isWatcherTold())
		test(t, o)
	})
}

// nextDay works a new file.
func (o *oldInbox) nextDay(exit int) {
	o.t.Helper()
	o.days++
	o.seen()
	o.arrive("day.csv", fmt.Sprintf("D%d=1", o.days))
	o.work(exit)
	require.Equal(o.t, fmt.Sprint("D", o.days), o.paying())
}

// active counts the batches that are not idle.
func (o *oldInbox) active() int {
	ids, err := store.Reading(o.t.Context(), o.db, func(t *store.Tx) ([]int64, error) { return t.ActiveBatches("payer") })
	require.NoError(o.t, err)
	return len(ids)
}

func (o *oldInbox) isWatcherTold() bool {
	first, err := o.db.QueueByID(o.t.Context(), 1)
	require.NoError(o.t, err)
	orders, err := o.db.Orders(o.t.Context(), "watcher", store.WatchedSource{Rows: true, Inbox: first.Sheet.Arrival.Inbox})
	require.NoError(o.t, err)
	return orders.Waiting != ""
}

func (o *oldInbox) act(verb string) { o.expect(0, o.command("items", verb, o.refused)) }

// restore moves the store to a new SQLite file, by way of a backup.
func (o *oldInbox) restore() {
	o.expect(0, o.command("backup", "copy"))
	o.location = storetest.SQLite(o.t)
	o.env = append(o.env, "REFRAME_STORE="+o.location)
	o.expect(0, o.command("restore", "copy", "--nothing-ran-since"))
	o.db = storetest.Open(o.t, o.location)
}

// finish checks that a run leaves B paid once, with that in its results, and that its batch is then idle again.
func (o *oldInbox) finish(args ...string) {
	o.t.Helper()
	o.handle(nil)
	o.work(0, args...)
	assert.Equal(o.t, 1, o.payments()["B"])
	assert.Equal(o.t, "Successful,Successful", o.statuses()[0])
	assert.Zero(o.t, o.active())
}

func TestInboxLosesNoRowOfAnIdleBatch(t *testing.T) {
	for name, test := range map[string]func(t *testing.T, o *oldInbox){
		"retried": func(t *testing.T, o *oldInbox) {
			o.act("retry")
			assert.True(t, o.isWatcherTold())
			_, statuses := o.rehearse(o.location, 0, "--key", "ID", "--inbox", "in")
			assert.Contains(t, statuses, "Would run")
			o.finish()
		},
		"retried with all that failed": func(_ *testing.T, o *oldInbox) { o.finish("--retry-failed") },
		"retried during a run": func(t *testing.T, o *oldInbox) {
			person := dryOffice(t, o.location)
			o.at("check C", func(act func() string) string {
				assert.Zero(t, person.command("items", "retry", o.refused).exit)
				return act()
			})
			o.arrive("new.csv", "C=1")
			o.work(4)
			o.finish()
		},
		"retried after a move": func(t *testing.T, o *oldInbox) {
			require.NoError(t, os.Rename(o.path("in"), o.path("moved")))
			o.work(0, "--inbox", "moved")
			require.NoError(t, os.Rename(o.path("moved"), o.path("in")))
			o.act("retry")
			o.finish()
		},
		"retried before a restore": func(_ *testing.T, o *oldInbox) {
			o.act("retry")
			o.restore()
			o.finish()
		},
		"retried after a restore": func(_ *testing.T, o *oldInbox) {
			o.restore()
			o.nextDay(0)
			o.act("retry")
			o.finish()
		},
		"postponed": func(t *testing.T, o *oldInbox) {
			o.act("retry")
			o.answer("check B", "postpone")
			o.work(4)
			o.nextDay(4)
			makeDue(t, o.location)
			assert.True(t, o.isWatcherTold())
			o.finish()
		},
		"approved": func(t *testing.T, o *oldInbox) {
			o.act("retry")
			usual := o.env
			o.env = append(o.env, "TEST_APPROVAL=1")
			o.work(3)
			o.env = usual
			o.nextDay(3)
			o.act("approve")
			assert.True(t, o.isWatcherTold())
			o.finish()
		},
		"interrupted": func(_ *testing.T, o *oldInbox) {
			o.act("retry")
			o.crashAfter("pay B")
			o.start()
			o.finish()
		},
	} {
		t.Run(name, func(t *testing.T) { eachOldInbox(t, test) })
	}
}

func TestAWatcherSeesARetryInASheetsIdleBatch(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := &oldInbox{inboxOffice: dryOffice(t, location), db: storetest.Open(t, location)}
		require.NoError(t, o.db.CheckIn(t.Context(), store.Presence{ID: "watcher", Bot: "payer"}))
		o.arrive("day.csv", "A=1", "B=2")
		o.answer("check B", "business")
		o.expect(0, o.run("--input", "in/day.csv"))
		require.Zero(t, o.active())
		o.refused = o.id("B")
		o.act("retry")
		orders, err := o.db.Orders(t.Context(), "watcher", store.WatchedSource{Rows: true})
		require.NoError(t, err)
		assert.NotEmpty(t, orders.Waiting)
	})
}

func TestInboxRewritesTheResultsOfAnIdleBatch(t *testing.T) {
	eachOldInbox(t, func(t *testing.T, o *oldInbox) {
		o.arrive("corrected.csv", "A=1", "B=3")
		o.work(0)
		assert.Equal(t, "B", o.paying())
		assert.Equal(t, "Successful,Continued", o.statuses()[0])
		assert.Zero(t, o.active())
	})
}
