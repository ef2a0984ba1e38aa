package sums

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/figure"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
)

const day = 24 * time.Hour

// An office is a store with two queues and a batch. It skips IDs, so that a few items make many blocks.
type office struct {
	*testing.T
	ctx    context.Context
	db     *store.Store
	random *rand.Rand
	queues []*store.Queue
	added  int
}

func newOffice(t *testing.T, location string, seed uint64) *office {
	o := &office{T: t, ctx: t.Context(), db: storetest.Open(t, location), random: rand.New(rand.NewPCG(seed, 19))}
	settings := store.DefaultSettings()
	settings.MaxRetries, settings.RetryApplication = 1, true
	o.queues = []*store.Queue{
		{Name: "invoices", Settings: settings}, {Name: "refunds", Settings: settings},
		{Name: "in.xlsx", Bot: "clerk", Generation: 1},
	}
	for _, q := range o.queues {
		o.write(func(t *store.Tx) error { return t.InsertQueue(q) })
	}
	return o
}

func (o *office) write(f func(*store.Tx) error) {
	o.Helper()
	require.NoError(o, o.db.Write(o.ctx, f))
}

func pick[T any](o *office, from ...T) T { return from[o.random.IntN(len(from))] }

func amount(n int) value.Data {
	return value.Data{{Name: "Amount", Value: value.TextValue(fmt.Sprint(n))}}
}

// nextBlock makes the next item the first or the last of a block.
func (o *office) nextBlock() {
	items := sqldb.Table{Name: "items", Serial: "id"}
	o.write(func(t *store.Tx) error {
		last, err := t.LastID(items)
		require.NoError(o, err)
		return t.SetLastID(items, (last/store.BlockSize+1)*store.BlockSize-pick[int64](o, 1, 2))
	})
}

// insert adds a New item.
func (o *office) insert(t *store.Tx, q *store.Queue) *item.Item {
	o.added++
	it := &item.Item{
		QueueID: q.ID, Status: item.New, GUID: uuid.NewString(), Key: uuid.NewString(),
		Priority: pick(o, item.Normal, item.High), Reference: fmt.Sprint("INV-", o.added), Data: amount(o.added),
	}
	if q.IsBatch() {
		it.Ident, it.Row = it.Reference, o.added
	} else if o.random.IntN(3) == 0 {
		it.Deadline = t.Now.Add(day)
	}
	require.NoError(o, t.Insert(it))
	return it
}

// fillBlocks puts two New items of the first queue in each of n blocks, or across its edge.
func (o *office) fillBlocks(n int) {
	for range n {
		o.nextBlock()
		o.write(func(t *store.Tx) error {
			o.insert(t, o.queues[0])
			o.insert(t, o.queues[0])
			return nil
		})
	}
}

func (o *office) items() (items []*item.Item) {
	for it, err := range query.Items(o.ctx, o.db, query.Filter{}) {
		require.NoError(o, err)
		items = append(items, it)
	}
	return items
}

func (o *office) update() { require.NoError(o, Update(o.ctx, o.db)) }

func (o *office) summed() summed {
	blocks, err := store.Reading(o.ctx, o.db, findSummed)
	require.NoError(o, err)
	return blocks
}

// check compares each count with one that reads every item.
func (o *office) check(after string) {
	got, err := CountStore(o.ctx, o.db)
	require.NoError(o, err)
	statuses, err := query.CountByStatus(o.ctx, o.db, nil)
	require.NoError(o, err)
	require.Equal(o, statuses, got.Counts, after)

	fallouts, err := query.Count(o.ctx, o.db, query.Filter{}, query.ByFailure)
	require.NoError(o, err)
	require.Equal(o, describe(fallouts), describe(got.Groups), after)

	since := time.Now().Add(-time.Duration(o.random.Int64N(int64(6 * day)))).Truncate(15 * time.Minute)
	plain, err := query.Count(o.ctx, o.db, query.Filter{Where: endedSince(since)}, query.ByOutcome)
	require.NoError(o, err)
	starts := []time.Time{since}
	for range 24 * 7 {
		starts = append(starts, starts[len(starts)-1].Add(time.Hour))
	}
	outcomes, err := CountOutcomes(o.ctx, o.db, starts)
	require.NoError(o, err)
	require.Equal(o, byHour(plain, since), byHour(outcomes, since), after)

	// The second has midnight where no sums are cut.
	for _, midnight := range []time.Duration{0, 345 * time.Minute} {
		start := since.Truncate(day).Add(midnight - day)
		f := store.FigureFilter{Since: start, Before: start.Add(pick(o, 3*day, 9*day)), Bot: pick(o, "", "", "payer")}
		f.QueueIDs = pick(o, nil, nil, []int64{pick(o, o.queues...).ID})
		want, got := figuresByDay{}, figuresByDay{}
		require.NoError(o, o.db.Read(o.ctx, func(t *store.Tx) error {
			require.NoError(o, t.CountStored(f, 0, math.MaxInt64, want.from(start)))
			return t.CountPurged(f, want.from(start))
		}))
		require.NoError(o, CountFigures(o.ctx, o.db, f, got.from(start)))
		require.Equal(o, want.json(), got.json(), after)
	}
}

// describe leaves out Message, which may be that of any item of its group.
func describe(groups []query.Group) (lines []string) {
	for _, g := range groups {
		g.Message, g.Latest, g.Next = "", g.Latest.UTC(), g.Next.UTC()
		lines = append(lines, sqldb.ToJSON(g))
	}
	slices.SortFunc(lines, strings.Compare)
	return lines
}

func byHour(outcomes []query.Group, since time.Time) map[string]int {
	counts := map[string]int{}
	for _, g := range outcomes {
		counts[fmt.Sprint(g.QueueID, int(g.From.Sub(since)/time.Hour), g.Outcome)] += g.Count
	}
	return counts
}

type figuresByDay map[string]*figure.Counts

func (f figuresByDay) from(start time.Time) store.FiguresAt {
	return func(bot string, t time.Time) *figure.Counts {
		key := fmt.Sprint(bot, " on day ", int(t.Sub(start)/day))
		if f[key] == nil {
			f[key] = &figure.Counts{}
		}
		return f[key]
	}
}

func (f figuresByDay) json() map[string]string {
	days := map[string]string{}
	for key, counts := range f {
		if text := sqldb.ToJSON(counts); text != "{}" {
			days[key] = text
		}
	}
	return days
}
