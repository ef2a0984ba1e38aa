package store_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// failAfter leaves one item that failed after its Once step got as far as c.
func (r *queueRig) failAfter(c framework.Checkpoint) (queueRobot, *framework.Item) {
	r.add("a")
	b := r.robot()
	item := b.checkpoint(c)
	b.report(item, erpDown)
	return b, item
}

func TestQueueActions(t *testing.T) {
	paid, unsure := framework.Checkpoint{Done: true, Ended: true}, framework.Checkpoint{Ended: true}
	verbs := []store.Verb{store.Retry, store.RetryFromStart, store.RetryEdited, store.RetryWorkflow, store.Resolve, store.Discard, store.SettleDone, store.SettleNotDone}
	onQueues(t, map[string]func(*queueRig){
		"retry keeps finished steps, and marks a second failure": func(r *queueRig) {
			b, first := r.failAfter(paid)
			r.act(store.Action{Verb: store.Retry, Note: "the ERP is back"})
			item := b.take()
			assert.Equal(r, []any{first.Key, 1, 0, true}, []any{item.Key, item.Retry, item.Spent, item.Checkpoints[0].Done})
			b.report(item, erpDown)
			r.expect("a Retried", "a Failed")
			assert.True(r, r.last().Manual)
			trail, err := r.s.Trail(r.Context(), r.last())
			require.NoError(r, err)
			require.Len(r, trail, 2)
			assert.Equal(r, []string{"ann", "add", "bob", "retry", "the ERP is back"}, []string{trail[0].Who, trail[0].Action, trail[1].Who, trail[1].Action, trail[1].Detail})
			assert.False(r, trail[1].At.IsZero())
		},
		"retry from the start forgets them, under a new key": func(r *queueRig) {
			b, first := r.failAfter(paid)
			r.act(store.Action{Verb: store.RetryFromStart})
			item := b.take()
			assert.Empty(r, item.Checkpoints)
			assert.NotEqual(r, first.Key, item.Key)
			assert.Len(r, r.items()[0].Checkpoints, 1, "the history keeps them")
		},
		"retry with edited data, where the rule or else the queue allows": func(r *queueRig) {
			b, _ := r.failAfter(paid)
			edited := store.Action{Verb: store.RetryEdited, Data: amountData(4)}
			allow := func(allowed bool) {
				r.rules(retry.Rules{Rules: []retry.Rule{{Active: true, Code: "ERP_DOWN", Policy: "p", AllowEdit: allowed}}, Policies: []retry.Policy{{Name: "p"}}})
			}
			allow(false)
			r.refuses(edited, store.ErrState, "does not let the data")
			r.rules(retry.Rules{})
			r.set(func(q *store.Queue) { q.AllowEdit = false })
			r.refuses(edited, store.ErrState, "does not let the data")
			allow(true)
			r.act(edited)
			item := b.take()
			assert.Equal(r, []any{"4", "10", true}, []any{item.Data.Text("Amount"), item.Checkpoints[0].Data.Text("Amount"), item.Checkpoints[0].Accepted})
			assert.Equal(r, amountData(10), r.items()[0].Data)
		},
		"retry through a workflow that the bot declares": func(r *queueRig) {
			b, _ := r.failAfter(paid)
			r.refuses(store.Action{Verb: store.RetryWorkflow, Workflow: "refund"}, store.ErrInvalid, "add one to its Workflows")
			require.NoError(r, b.Admit(r.Context(), framework.Bot{Name: "payer", Workflows: map[string][]framework.Step{"refund": nil}}))
			r.refuses(store.Action{Verb: store.RetryWorkflow, Workflow: "other"}, store.ErrInvalid, "it has refund")
			r.act(store.Action{Verb: store.RetryWorkflow, Workflow: "refund"})
			item := b.take()
			assert.Equal(r, "refund", item.Workflow)
			assert.Len(r, item.Checkpoints, 1)
			b.report(item, erpDown)
			r.act(store.Action{Verb: store.Retry})
			assert.Empty(r, b.take().Workflow)
		},
		"a doubt must be settled first": func(r *queueRig) {
			b, _ := r.failAfter(unsure)
			for _, verb := range []store.Verb{store.Retry, store.RetryFromStart, store.RetryEdited, store.RetryWorkflow, store.Delete} {
				r.refuses(store.Action{Verb: verb}, store.ErrState, "in doubt")
			}
			r.act(store.Action{Verb: store.SettleDone, Data: amountData(10)})
			item := b.take()
			assert.Equal(r, []any{true, "10"}, []any{item.Checkpoints[0].Done, item.Checkpoints[0].Output.Text("Amount")})
			b.report(item, erpDown)
			r.refuses(store.Action{Verb: store.SettleNotDone}, store.ErrState, "no step in doubt")
		},
		"settled as not done, the step may run again under the same key": func(r *queueRig) {
			b, first := r.failAfter(unsure)
			r.act(store.Action{Verb: store.SettleNotDone})
			item := b.take()
			assert.Empty(r, item.Checkpoints)
			assert.Equal(r, first.Key, item.Key)
		},
		"only a waiting item takes them": func(r *queueRig) {
			b := r.robot()
			refusesAll := func(state string) {
				for _, verb := range verbs {
					r.refuses(store.Action{Verb: verb}, store.ErrState, "is "+state+", and only an item that waits")
				}
			}
			r.retries(1)
			r.add("a")
			refusesAll("New")
			item := b.take()
			refusesAll("InProgress")
			b.report(item, erpDown)
			refusesAll("retrying")
			b.work(itemDone)
			refusesAll("Successful")
			for verb, fallout := range map[store.Verb]store.Fallout{store.Resolve: store.Resolved, store.Discard: store.Discarded} {
				r.add("b")
				b.work(overTheLimit)
				r.act(store.Action{Verb: verb})
				refusesAll(string(fallout))
				assert.Len(r, r.list(query.Filter{Fallout: fallout}), 1)
			}
			assert.Empty(r, r.list(query.Filter{Fallout: store.Waiting}))
			b.findsNothing()
		},
		"in bulk, all or none": func(r *queueRig) {
			r.add("a", "b")
			r.robot().drain(erpDown)
			r.add("c")
			_, err := r.try(store.Action{Verb: store.Retry}, r.items()...)
			assert.ErrorContains(r, err, "(c) is New")
			r.expect("a Failed", "b Failed", "c New")
			_, err = r.try(store.Action{Verb: store.Retry}, r.items()[:2]...)
			require.NoError(r, err)
			r.expect("a Retried", "b Retried", "c New", "a New", "b New")
		},
		"two people at once make one copy": func(r *queueRig) {
			r.failAfter(paid)
			it := r.last()
			_, err := r.s.Act(r.Context(), store.Action{Verb: store.Retry}, store.Target{ID: it.ID, Version: it.Version - 1})
			assert.ErrorIs(r, err, store.ErrStale)
			var wg sync.WaitGroup
			for range 4 {
				wg.Go(func() { _, _ = r.try(store.Action{Verb: store.Retry}, it) })
			}
			wg.Wait()
			r.expect("a Retried", "a New")
		},
	})
}
