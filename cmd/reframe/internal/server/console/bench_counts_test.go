package console

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/store/sums"
)

// A shape is how a store's items came to be.
type shape struct {
	name string
	// They were added evenly over the last days, to so many queues or, one after another, to so many batches.
	days, queues, batches int
	// finished is the share of them, in percent and from the oldest, that are no longer New.
	finished int
}

var shapes = []shape{
	{name: "years", days: 5 * 365, queues: 3, finished: 100},
	{name: "sheets", days: 5 * 365, batches: 5 * 365, finished: 100},
	{name: "days", days: 10, queues: 3, finished: 90},
	{name: "load", queues: 1},
}

// fill makes a store of n items, of which one finished in 47 waits for a person. It updates the sums as a job's end
// does, and then drops one block's, which is the most that Update leaves undone.
func (sh shape) fill(b *testing.B, location string, n int) client {
	s := newSite(b, location)
	queue := fmt.Sprintf(`1 + i %% %d`, sh.queues)
	for i := range sh.queues {
		s.queue(fmt.Sprint("Invoices", i), "Finance")
	}
	const numbers = `WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d)`
	if sh.batches > 0 {
		queue = fmt.Sprintf(`1 + (i - 1) * %d / %d`, sh.batches, n)
		s.sql(fmt.Sprintf(`INSERT INTO queues (guid, bot, name, name_key, generation, folder, description, paused,
			settings, sheet, created, version) `+numbers+`
			SELECT 'guid-' || i, 'invoices', 'day' || i, 'day' || i, 1, '', '', FALSE, '{}', '{}', 1, 1
			FROM n`, sh.batches))
	}
	span := int64(sh.days) * 24 * time.Hour.Milliseconds()
	start := time.Now().Add(-2*time.Hour).UnixMilli() - span
	s.sql(fmt.Sprintf(`INSERT INTO items (queue_id, status, turn, place, guid, chain_key, reference, bot, outcome,
			step, code, message, fallout, created, started, ended, updated, data) `+numbers+`,
		r AS (SELECT i, i * 100 > %[1]d * %[2]d AS fresh, i * 100 <= %[1]d * %[2]d AND i %% 47 = 0 AS failed,
			%[3]d + i * %[4]d / %[1]d AS t, i * 104729 %% 3600000 AS waited, i * 7919 %% 30000 AS took FROM n)
		SELECT %[5]s, CASE WHEN fresh THEN 'New' WHEN failed THEN 'Failed' ELSE 'Successful' END,
			CASE WHEN fresh THEN 5 ELSE 0 END, 5, 'guid-' || i, 'guid-' || i, 'INV-' || i,
			CASE WHEN fresh THEN '' ELSE 'invoices' END,
			CASE WHEN fresh THEN '' WHEN failed THEN 'System exception' ELSE 'Successful' END,
			CASE WHEN failed THEN 'post' ELSE '' END, CASE WHEN failed THEN 'E' || (i / 47 %% 3) ELSE '' END,
			CASE WHEN failed THEN 'the ERP did not answer' ELSE '' END, CASE WHEN failed THEN 'waiting' ELSE '' END,
			t, CASE WHEN fresh THEN 0 ELSE t + waited END, CASE WHEN fresh THEN 0 ELSE t + waited + took END,
			CASE WHEN fresh THEN t ELSE t + waited + took END, '{"Vendor":"Northwind Traders","Amount":' || i || '.50}'
		FROM r`, n, sh.finished, start, span, queue))
	if s.store.Postgres {
		s.sql(`VACUUM ANALYZE items`) // as its daemon soon would
	}
	began := time.Now()
	require.NoError(b, sums.Update(s.ctx, s.store))
	b.Logf("%d items were added up in %s", n, time.Since(began).Round(time.Millisecond))
	changed := int64(n - store.BlockSize)
	require.NoError(b, s.store.Write(s.ctx, func(t *store.Tx) error { return t.DropSums(changed) }))
	return s.user("admin", "admin")
}

// timeFirst times the first request to a new server, which has opened the store anew.
func (c client) timeFirst(path string) float64 {
	db, err := store.Open(c.ctx, c.location)
	require.NoError(c, err)
	defer db.Close()
	c.handler = New(db, access.New(db), zap.NewNop())
	start := time.Now()
	code := c.get(path).Code
	took := time.Since(start)
	require.Equal(c, 200, code)
	return took.Seconds() * 1000
}

// BenchmarkFirstPages times a server's first page with 10,000 items and with 1,001,232 in turn. The two have as many
// items in their last blocks. The metric "ratio" is the median of the rounds'.
func BenchmarkFirstPages(b *testing.B) {
	const few, many = 10_000, 10_000 + (990_000/store.BlockSize+1)*store.BlockSize
	for _, db := range []struct {
		name     string
		location func(testing.TB) string
	}{{"sqlite", storetest.SQLite}, {"postgres", storetest.Postgres}} {
		for _, sh := range shapes {
			b.Run(db.name+"/"+sh.name, func(b *testing.B) {
				small, large := sh.fill(b, db.location(b), few), sh.fill(b, db.location(b), many)
				for _, page := range options("overview", "/", "overview-month", "/?period=month",
					"stats", "/stats", "stats-year", "/stats?by=month", "search", "/items?q=contoso") {
					b.Run(page.Value, func(b *testing.B) {
						rounds := map[string][]float64{}
						for b.Loop() {
							short, long := small.timeFirst(page.Label), large.timeFirst(page.Label)
							figures := map[string]float64{"small-ms": short, "large-ms": long, "ratio": long / short}
							for unit, figure := range figures {
								rounds[unit] = append(rounds[unit], figure)
							}
						}
						b.ReportMetric(0, "ns/op")
						for unit, values := range rounds {
							slices.Sort(values)
							b.ReportMetric(values[len(values)/2], unit)
						}
					})
				}
			})
		}
	}
}
