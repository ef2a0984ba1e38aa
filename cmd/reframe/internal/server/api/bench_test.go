package api

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
)

// BenchmarkOverHTTP has one robot work a SQLite queue directly and over loopback, in turns, with a
// step that does nothing. http/direct is the median ratio of the rates.
func BenchmarkOverHTTP(b *testing.B) {
	const items = 500
	r := rigOn(b, storetest.Open(b, storetest.SQLite(b)))
	q := r.queue("work", "", retrying(0))
	desk, err := claim.OpenQueue(r.ctx, r.store, "work", claim.JobSpec{Bot: "bot"}, claim.Filter{})
	require.NoError(b, err)
	defer func() { require.NoError(b, desk.End(r.ctx, "Successful", "no_more_data", "")) }()
	remote := r.source(r.ctx, r.listen())

	var drafts []item.Draft
	for i := range items {
		drafts = append(drafts, item.Draft{Reference: strconv.Itoa(i)})
	}
	rate := func(source framework.Source) float64 {
		_, err := r.store.Add(r.ctx, "test", q.ID, drafts, store.AllOrNothing)
		require.NoError(b, err)
		began := time.Now()
		require.Len(b, r.run(source, framework.Step{Name: "nothing", Run: func(context.Context, *framework.Transaction) error { return nil }}), items)
		return items / time.Since(began).Seconds()
	}
	figures := map[string][]float64{}
	for b.Loop() {
		direct, overHTTP := rate(desk), rate(remote)
		for unit, figure := range map[string]float64{"direct-items/s": direct, "http-items/s": overHTTP, "http/direct": overHTTP / direct} {
			figures[unit] = append(figures[unit], figure)
		}
	}
	for unit, all := range figures {
		b.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2], unit)
	}
}
