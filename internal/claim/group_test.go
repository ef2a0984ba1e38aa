package claim

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
)

// The items of a shared commit have one token. The worker that gets an unreadable one must not ask
// for another under that token, or it is given an item of another worker.
func TestUnreadableItemInASharedCommit(t *testing.T) {
	for name, c := range map[string]struct {
		unreadable []string
		want       []string
	}{
		"another takes its place": {[]string{"c"}, []string{"a", "b", "d", "e", "f"}},
		"so is the next":          {[]string{"c", "f"}, []string{"a", "b", "d", "e", "g"}},
		"too few are left":        {[]string{"b", "d", "f", "g"}, []string{"a", "c", "e"}},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				db := storetest.Open(t, location)
				s := openQueueOf(t, db, "a", "b", "c", "d", "e", "f", "g")
				for _, reference := range c.unreadable {
					require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
						return tx.Do(`UPDATE items SET data = '{cut' WHERE reference = ?`, reference)
					}))
				}

				var handedOut []string
				for _, held := range takeTogether(t, s, 4) {
					handedOut = append(handedOut, held.Reference)
					assert.NoError(t, s.Report(t.Context(), held, &framework.Result{Status: framework.Successful}))
				}
				assert.ElementsMatch(t, c.want, handedOut)

				for it, err := range query.Items(t.Context(), db, query.Filter{}) {
					require.NoError(t, err)
					want := "New "
					if slices.Contains(c.unreadable, it.Reference) {
						want = "Failed " + item.CodeUnreadable
					} else if slices.Contains(c.want, it.Reference) {
						want = "Successful "
					}
					assert.Equal(t, want, fmt.Sprintf("%s %s", it.Status, it.Code), it.Reference)
				}
			})
		})
	}
}

func TestASecondCommitWaitsForHalfOfTheWorkers(t *testing.T) {
	for _, c := range []struct {
		postgres            bool
		busy, waiting, want int
	}{
		{true, 0, 0, 0}, {true, 0, 1, 1}, {true, 1, 7, 0}, {true, 1, 8, 8}, {true, 2, 14, 0},
		{false, 0, 3, 3}, {false, 1, 15, 0},
	} {
		g := group{busy: c.busy, peak: 16, waiting: make([]*exchange, c.waiting)}
		assert.Len(t, g.start(c.postgres), c.want, "%+v", c)
		assert.Len(t, g.waiting, c.waiting-c.want, "%+v", c)
	}
}

func openQueueOf(t *testing.T, db *store.Store, references ...string) *Source {
	q, err := db.CreateQueue(t.Context(), "ann", store.Queue{Name: "work", Settings: store.DefaultSettings()})
	require.NoError(t, err)
	var drafts []item.Draft
	for _, reference := range references {
		drafts = append(drafts, item.Draft{Reference: reference})
	}
	_, err = db.Add(t.Context(), "ann", q.ID, drafts, store.AllOrNothing)
	require.NoError(t, err)
	s, err := OpenQueue(t.Context(), db, "work", JobSpec{Bot: "payer"}, Filter{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.End(context.Background(), "Successful", "no_more_data", "")) })
	return s
}

// takeTogether has n workers and one more take their items in one commit. It returns the items that they got.
func takeTogether(t *testing.T, s *Source, n int) []*framework.Item {
	taken := make([]*framework.Item, n+1)
	take := func(worker int) {
		var err error
		taken[worker], err = s.Next(t.Context())
		assert.NoError(t, err)
	}
	s.group.busy = 100 // as if commits were in flight, so that the n workers wait
	var workers sync.WaitGroup
	for worker := range n {
		workers.Go(func() { take(worker) })
	}
	require.Eventually(t, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.group.waiting) == n
	}, time.Minute, time.Millisecond)
	s.mu.Lock()
	s.group.busy = 0
	s.mu.Unlock()
	take(n)
	workers.Wait()
	return slices.DeleteFunc(taken, func(held *framework.Item) bool { return held == nil })
}
