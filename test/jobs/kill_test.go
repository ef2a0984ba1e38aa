package jobs_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

func TestKilledAtManyPoints(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) { killAndSort(t, newOffice(t), location) })
	t.Run("plugin", func(t *testing.T) {
		python, reframe := testenv.Need(t, "python3", "python"), testenv.Build(t, "./cmd/reframe")
		script, err := filepath.Abs("testdata/payer.py")
		require.NoError(t, err)
		o := newOffice(t)
		o.argv = func(args []string) []string {
			return append(append([]string{reframe}, args...), "--name", "payer", "--", python, script)
		}
		killAndSort(t, o, storetest.SQLite(t))
	})
}

// killAndSort kills the bot in every run, shuffles its sheet, and runs it again until it is done.
// The kill comes before a call's effect, after it, or just after the answer, when the bot is
// writing to the store.
func killAndSort(t *testing.T, o *office, location string) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for i := range 40 {
		rows = append(rows, fmt.Sprintf("N%d=%d", i, i+1))
	}
	s := storetest.Open(t, location)
	finished, points := map[string]bool{}, map[string]bool{}
	for kills := 0; ; kills++ {
		require.Less(t, kills, 200, "the bot makes no progress")
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		o.sheet("in.xlsx", rows...)
		left, when, delay := 1+random.IntN(9), kills%3, time.Duration(random.IntN(1500))*time.Microsecond
		var mu sync.Mutex
		var late sync.WaitGroup
		o.handle(func(op, _ string, act func() string) string {
			mu.Lock()
			defer mu.Unlock()
			if left--; left != 0 {
				return act()
			}
			points[fmt.Sprint(op, when)] = true
			switch when {
			case 0:
				o.signal(os.Kill)
				return "no"
			case 1:
				defer o.signal(os.Kill)
			default:
				late.Go(func() { time.Sleep(delay); o.signal(os.Kill) }) // any moment will do
			}
			return act()
		})
		r := o.run("--store", location, "--set", "MaxRetryNumber=20")
		mu.Lock()
		late.Wait()
		mu.Unlock()

		for call := range strings.SplitSeq(o.seen(), ", ") {
			_, row, _ := strings.Cut(call, " ")
			require.False(t, finished[row], "%s came after the row had finished", call)
		}
		for it, err := range query.Items(t.Context(), s, query.Filter{Status: item.Successful}) {
			require.NoError(t, err)
			finished[it.Reference] = true
		}
		if r.State != "" {
			require.Equal(t, runner.Counts{Success: len(rows)}, r.Counts, r.errors)
			t.Logf("%d kills, at %d kinds of point", kills, len(points))
			break
		}
	}
	assert.GreaterOrEqual(t, len(points), 10)
	ids, receipts := o.column("in.results.xlsx", "ID"), o.column("in.results.xlsx", "Receipt")
	require.Len(t, ids, len(rows))
	for i, id := range ids {
		assert.Equal(t, 1, o.payments()[id], id)
		assert.Equal(t, "R-"+id, receipts[i])
		assert.True(t, strings.HasPrefix(rows[i], id+"="), "the results are in the sheet's order")
	}
}
