package bench

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
)

// Each iteration is a round that measures all sides in turn. Use -benchtime 5x.

func BenchmarkSheet(b *testing.B) {
	const n = 10_000
	path, f := sheet(b, n, 4), figures{}
	for b.Loop() {
		bare, job, river := bareLoop(b, n), runSheet(b, path, n), riverOnSQLite(b, n/5)
		f.add("bare/s", bare)
		f.add("river/s", river)
		f.add("job/s", rate(n, job.Whole))
		f.add("job/bare", rate(n, job.Whole)/bare)
		f.add("loop/bare", rate(n, job.Working)/bare)
		f.add("job/river", rate(n, job.Whole)/river)
	}
	f.report(b)
}

func BenchmarkScale(b *testing.B) {
	small, large, f := sheet(b, 10_000, 10), sheet(b, 100_000, 10), figures{}
	for b.Loop() {
		few, many := runSheet(b, small, 10_000), runSheet(b, large, 100_000)
		f.add("time/tenth", many.Whole.Seconds()/few.Whole.Seconds())
		f.add("peak-MB", many.PeakMB)
	}
	f.report(b)
}

func BenchmarkPostgres(b *testing.B) {
	for _, c := range []struct{ workers, n int }{{1, 5000}, {16, 30_000}} {
		b.Run(fmt.Sprint(c.workers, "-workers"), func(b *testing.B) {
			f := figures{}
			for b.Loop() {
				location := storetest.Postgres(b)
				fill(b, location, c.n)
				ours := rate(c.n, runBot(b, c.n, "--store", location, "--queue", "q", "--workers", strconv.Itoa(c.workers)).Whole)
				river := riverOnPostgres(b, c.n, c.workers)
				f.add("job/s", ours)
				f.add("river/s", river)
				f.add("job/river", ours/river)
			}
			f.report(b)
		})
	}
}

// BenchmarkClaim compares the cost of an item in a queue of a million with that in one of 10,000.
func BenchmarkClaim(b *testing.B) {
	for name, create := range map[string]func(testing.TB) string{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(name, func(b *testing.B) {
			const n = 1500
			small, large, f := create(b), create(b), figures{}
			fill(b, small, 10_000)
			fill(b, large, 1_000_000)
			take := func(location string) float64 {
				return runBot(b, n, "--store", location, "--queue", "q", "--max-items", strconv.Itoa(n)).Working.Seconds()
			}
			for b.Loop() {
				f.add("million/10k", take(large)/take(small))
			}
			f.report(b)
		})
	}
}

// fill makes the queue q with n items.
func fill(b *testing.B, location string, n int) {
	s, err := store.Open(b.Context(), location)
	require.NoError(b, err)
	defer s.Close()
	q, err := s.CreateQueue(b.Context(), "bench", store.Queue{Name: "q", Settings: store.DefaultSettings()})
	require.NoError(b, err)
	for done := 0; done < n; {
		drafts := make([]item.Draft, min(n-done, 20_000))
		for i := range drafts {
			reference := fmt.Sprintf("INV-%07d", done)
			drafts[i] = item.Draft{Reference: reference, Data: value.Data{{Name: "Invoice", Value: value.TextValue(reference)}}}
			done++
		}
		_, err := s.Add(b.Context(), "bench", q.ID, drafts, store.AllOrNothing)
		require.NoError(b, err)
	}
}
