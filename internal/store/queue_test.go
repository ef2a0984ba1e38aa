package store_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
)

func TestQueueHandsOut(t *testing.T) {
	onQueues(t, map[string]func(*queueRig){
		"by priority, deadline and age": func(r *queueRig) {
			soon, late := time.Now().Add(time.Hour), time.Now().Add(2*time.Hour)
			r.addDrafts([]item.Draft{
				{Reference: "low", Priority: item.Low}, {Reference: "older"}, {Reference: "newer"}, {Reference: "high", Priority: "high"},
				{Reference: "low soon", Priority: item.Low, Deadline: soon}, {Reference: "late", Deadline: late}, {Reference: "soon", Deadline: soon},
				{Reference: "high late", Priority: item.High, Deadline: late},
				{Reference: "urgent", Priority: item.Deadline}, {Reference: "urgent late", Priority: item.Deadline, Deadline: late},
			}...)
			assert.Equal(r, []string{"urgent late", "urgent", "high late", "soon", "late", "low soon", "high", "older", "newer", "low"}, r.robot().drain(itemDone))
		},
		"nothing before its time": func(r *queueRig) {
			r.addDrafts(item.Draft{Reference: "later", Priority: item.High, NotBefore: time.Now().Add(time.Hour)}, item.Draft{Reference: "now"})
			b := r.robot()
			b.work(framework.Result{Status: framework.Postponed, At: time.Now().Add(30 * time.Minute)})
			b.findsNothing()
			r.expect("later New", "now New")
			assert.Equal(r, framework.Postponed, r.last().Verdict().Status)
			assert.Empty(r, r.last().Fallout())
			r.pass(29 * time.Minute)
			b.findsNothing()
			r.pass(32 * time.Minute)
			assert.Equal(r, []string{"later", "now"}, b.drain(itemDone), "a woken item has its own place")
			assert.Zero(r, r.last().Retry)
		},
		"only what a robot's filter chooses": func(r *queueRig) {
			r.addDrafts([]item.Draft{
				{Reference: "É-1", Tags: []string{"eu", "big"}}, {Reference: "É-2", Tags: []string{"eu"}}, {Reference: "US-1", Tags: []string{"neu", "big"}},
				{Reference: "US-10", Tags: []string{"100%"}}, {Reference: "x", Tags: []string{"1000"}},
			}...)
			taken := func(want claim.Filter) []string { return r.robotWith(r.location, want, 0).drain(itemDone) }
			assert.Equal(r, []string{"É-1"}, taken(claim.Filter{Tags: []string{"EU", "big"}}))
			assert.Equal(r, []string{"US-1"}, taken(claim.Filter{Reference: "US-1"}))
			assert.Equal(r, []string{"US-10"}, taken(claim.Filter{Tags: []string{"100%"}}))
			assert.Equal(r, []string{"É-2"}, taken(claim.Filter{Prefix: "É-"}))
		},
		"nothing while paused": func(r *queueRig) {
			r.add("a", "b")
			b := r.robot()
			held := b.take()
			r.set(func(q *store.Queue) { q.Paused = true })
			next, err := b.ReportAndNext(r.Context(), held, new(itemDone))
			require.NoError(r, err)
			assert.Nil(r, next)
			r.set(func(q *store.Queue) { q.Paused = false })
			assert.Equal(r, []string{"b"}, b.drain(itemDone))
		},
		"to a robot that waits": func(r *queueRig) {
			b := r.robotWith(r.location, claim.Filter{Wait: time.Hour}, 0)
			_, err := b.Next(r.Context())
			later, ok := errors.AsType[*framework.Postponement](err)
			require.True(r, ok, "got %v", err)
			assert.Less(r, time.Until(later.Until), 2*time.Second)
			r.add("a")
			assert.Equal(r, "a", b.take().Reference)
		},
		"each item to one of many robots": func(r *queueRig) {
			r.addDrafts(make([]item.Draft, 90)...)
			var wg sync.WaitGroup
			for range 4 {
				b := r.robot()
				wg.Go(func() { b.drain(itemDone) })
			}
			wg.Wait()
			for _, it := range r.items() {
				require.Equal(r, item.Successful, it.Status)
				require.Len(r, it.Attempts, 1)
			}
		},
		"data, progress and output whole": func(r *queueRig) {
			for _, v := range []any{map[string]any{"Zip": "02035", "Due": time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}, "a\x00b 😀", []map[string]int{{"n": 1}, {"n": 2}}} {
				data, err := value.DataOf(v)
				require.NoError(r, err)
				r.addDrafts(item.Draft{Data: data})
				b := r.robot()
				work := b.take()
				assert.Equal(r, framework.Data(data), work.Data)
				require.NoError(r, work.SetProgress(r.Context(), "page 2"))
				assert.Equal(r, "page 2", r.last().Progress)
				b.report(work, framework.Result{Status: framework.Successful, Output: work.Data})
				assert.Equal(r, data, r.last().Output)
			}
		},
		"the rest when one item cannot be read": func(r *queueRig) {
			r.retries(2)
			r.add("a", "b", "c", "d")
			r.sql(`UPDATE items SET data = '{"cut' WHERE reference = 'b'`, `UPDATE items SET checkpoints = '[', once = TRUE WHERE reference = 'c'`)
			items := r.items()
			require.Len(r, items, 4)
			assert.Empty(r, items[0].Unreadable)
			assert.Equal(r, "UNREADABLE", items[1].Verdict().Code)
			assert.Equal(r, []string{"a", "d"}, r.robot().drain(itemDone))
			r.expect("a Successful", "b Failed", "c Failed", "d Successful")
			_, err := r.try(item.Action{Verb: item.Retry}, items[2])
			assert.ErrorContains(r, err, "cannot be read")
			_, err = r.try(item.Action{Verb: item.Discard}, items[1], items[2])
			assert.NoError(r, err)
		},
	})
}

func TestQueueRefuses(t *testing.T) {
	unique := func(q *store.Queue) { q.Unique = true }
	onQueues(t, map[string]func(*queueRig){
		"bad settings": func(r *queueRig) {
			_, err := r.s.CreateQueue(r.Context(), "ann", store.Queue{Name: "big", Settings: store.Settings{MaxRetries: 51}})
			assert.ErrorContains(r, err, `"big": the maximum of retries is 51`)
			_, err = r.s.CreateQueue(r.Context(), "ann", store.Queue{Name: " WORK "})
			assert.ErrorIs(r, err, refusal.ErrExists)
			_, err = claim.OpenQueue(r.Context(), r.s, "big", claim.JobSpec{Bot: "payer"}, claim.Filter{})
			assert.ErrorContains(r, err, `there is no queue "big"`)
			stale := *r.q
			r.retries(50)
			_, err = r.s.UpdateQueue(r.Context(), "bob", stale)
			assert.ErrorIs(r, err, refusal.ErrStale)
		},
		"a bad item, and then adds none": func(r *queueRig) {
			for message, bad := range map[string]item.Draft{
				"the limit is 512000": {Reference: "big", Data: value.Data{{Name: "Text", Value: value.TextValue(strings.Repeat("x", item.MaxData))}}},
				"the limit is 128":    {Reference: strings.Repeat("é", 129)},
				"is not a priority":   {Priority: "Soon"},
				"has a comma":         {Tags: []string{"a,b"}},
			} {
				added, err := r.s.Add(r.Context(), "ann", r.q.ID, []item.Draft{{Reference: "good"}, bad}, store.AllOrNothing)
				assert.ErrorContains(r, err, message)
				assert.ErrorIs(r, added.Refused[1], refusal.ErrInvalid)
			}
			r.expect()
		},
		"a repeated reference, but not a retry's or a deleted item's": func(r *queueRig) {
			r.set(unique)
			r.retries(1)
			r.add("a")
			again := func() error {
				_, err := r.s.Add(r.Context(), "ann", r.q.ID, []item.Draft{{Reference: " a "}}, store.AllOrNothing)
				return err
			}
			assert.ErrorContains(r, again(), `already has an item with the reference "a"`)
			r.robot().drain(erpDown)
			assert.ErrorIs(r, again(), refusal.ErrDuplicate)
			r.act(item.Action{Verb: item.Delete})
			assert.NoError(r, again())
			r.expect("a Retried", "a Deleted", "a New")
		},
		"by the mode of adding": func(r *queueRig) {
			r.set(unique)
			r.add("known")
			for i, c := range []struct {
				mode           store.AddMode
				count, skipped int
			}{{store.AllOrNothing, 0, 0}, {store.SkipKnown, 2, 2}, {store.StopAtFirst, 1, 0}, {store.Independently, 2, 0}} {
				drafts := []item.Draft{{Reference: fmt.Sprint("a", i)}, {Reference: "known"}, {Reference: fmt.Sprint("b", i)}, {Reference: fmt.Sprint("b", i)}}
				added, _ := r.s.Add(r.Context(), "ann", r.q.ID, drafts, c.mode)
				assert.Equal(r, [2]int{c.count, c.skipped}, [2]int{added.Count, added.Skipped}, "mode %d", c.mode)
			}
			r.expect("known New", "a1 New", "b1 New", "a2 New", "a3 New", "b3 New")
		},
		"a repeat from dispatchers that race": func(r *queueRig) {
			var wg sync.WaitGroup
			for range 4 {
				s := storetest.Open(r, r.location)
				wg.Go(func() {
					_, err := s.Add(r.Context(), "ann", r.q.ID, []item.Draft{{Reference: "a"}, {Reference: "b"}}, store.SkipKnown)
					assert.NoError(r, err)
				})
			}
			wg.Wait()
			r.expect("a New", "b New")
		},
		"an edit of what is being worked": func(r *queueRig) {
			r.set(unique)
			r.add("a", "b")
			edit := func(change func(*item.Draft)) error {
				it := r.last()
				d := it.Draft()
				change(&d)
				_, err := r.s.Edit(r.Context(), "bob", store.Target{ID: it.ID, Version: it.Version}, d)
				return err
			}
			assert.ErrorIs(r, edit(func(d *item.Draft) { d.Reference = "a" }), refusal.ErrDuplicate)
			require.NoError(r, edit(func(d *item.Draft) { d.Priority, d.Data = item.High, amountData(7) }))
			b := r.robot()
			held := b.take()
			assert.Equal(r, "7", held.Data.Text("Amount"))
			assert.ErrorIs(r, edit(func(d *item.Draft) { d.Data = amountData(8) }), refusal.ErrState)
			require.NoError(r, edit(func(d *item.Draft) { d.Comment = "watch this" }))
			r.refuses(item.Action{Verb: item.Delete}, refusal.ErrState, "is InProgress, and cannot become Deleted")
			b.report(held, itemDone)
			assert.Equal(r, "watch this", r.last().Comment)
		},
		"to purge or delete what is not finished": func(r *queueRig) {
			r.retries(1)
			r.add("old", "failed")
			b := r.robot()
			b.work(itemDone)
			b.drain(erpDown)
			r.pass(48 * time.Hour)
			r.add("recent", "new")
			b.work(itemDone)
			n, err := r.s.Purge(r.Context(), "ann", r.q.ID, 24*time.Hour)
			require.NoError(r, err)
			assert.EqualValues(r, 1, n)
			r.expect("failed Retried", "failed Failed", "recent Successful", "new New")
			assert.ErrorContains(r, r.s.DeleteQueue(r.Context(), "ann", r.q.ID, false), "2 items that are unfinished")
			held := b.take()
			assert.ErrorContains(r, r.s.DeleteQueue(r.Context(), "ann", r.q.ID, true), "in progress")
			b.report(held, itemDone)
			require.NoError(r, r.s.DeleteQueue(r.Context(), "ann", r.q.ID, true))
			r.expect()
		},
	})
}

func TestQueueFollowUps(t *testing.T) {
	with := func(result framework.Result, queues ...string) framework.Result {
		for _, name := range queues {
			result.FollowUps = append(result.FollowUps, framework.FollowUp{Queue: name, Reference: "L-1", Data: framework.Data(amountData(3))})
		}
		return result
	}
	onQueues(t, map[string]func(*queueRig){
		"come once, with the success": func(r *queueRig) {
			letters := query.Filter{QueueIDs: []int64{r.create("letters", store.Settings{}).ID}}
			r.add("a", "b")
			b := r.robot()
			b.work(with(erpDown, "letters"))
			assert.Empty(r, r.list(letters))
			held := b.take()
			b.report(held, with(itemDone, "Letters"))
			b.report(held, with(itemDone, "Letters"))
			added := r.list(letters)
			require.Len(r, added, 1)
			assert.Equal(r, amountData(3), added[0].Data)
		},
		"keep a queue's references unique when robots race": func(r *queueRig) {
			letters := query.Filter{QueueIDs: []int64{r.create("letters", store.Settings{Unique: true}).ID}}
			r.addDrafts(make([]item.Draft, 4)...)
			var reports []func()
			for range 4 {
				b := r.robot()
				held := b.take()
				reports = append(reports, func() { b.report(held, with(itemDone, "letters")) })
			}
			var wg sync.WaitGroup
			for _, report := range reports {
				wg.Go(report)
			}
			wg.Wait()
			assert.Len(r, r.list(letters), 1)
			assert.Len(r, r.list(query.Filter{Code: new("FOLLOW_UP")}), 3)
		},
		"that are refused fail the item, and none is added": func(r *queueRig) {
			letters := query.Filter{QueueIDs: []int64{r.create("letters", store.Settings{}).ID}}
			r.retries(2)
			r.add("a")
			result := r.robot().work(with(itemDone, "letters", "nowhere"))
			assert.Equal(r, "FOLLOW_UP", result.Code)
			assert.Contains(r, r.last().Message, `there is no queue "nowhere"`)
			r.expect("a Failed")
			assert.Empty(r, r.list(letters))
		},
	})
}

func TestQueueChangesAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/queues.md")
	require.NoError(t, err)
	want := "| From | To | When |\n|---|---|---|\n"
	for _, c := range item.Changes {
		if c.RowsOnly {
			c.When = "rows only: " + c.When
		}
		want += fmt.Sprintf("| %s | %s | %s |\n", c.From, c.To, c.When)
	}
	if !strings.Contains(string(page), want+"\n") {
		t.Fatalf("docs/queues.md must hold this table:\n\n%s", want)
	}
}
