package store_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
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
	verbs := []item.Verb{item.Retry, item.RetryFromStart, item.RetryEdited, item.RetryWorkflow, item.Resolve, item.Discard, item.SettleDone, item.SettleNotDone}
	onQueues(t, map[string]func(*queueRig){
		"retry keeps finished steps, and marks a second failure": func(r *queueRig) {
			b, first := r.failAfter(paid)
			r.act(item.Action{Verb: item.Retry, Note: "the ERP is back"})
			held := b.take()
			assert.Equal(r, []any{first.Key, 1, 0, true}, []any{held.Key, held.Retry, held.Spent, held.Checkpoints[0].Done})
			b.report(held, erpDown)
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
			r.act(item.Action{Verb: item.RetryFromStart})
			held := b.take()
			assert.Empty(r, held.Checkpoints)
			assert.NotEqual(r, first.Key, held.Key)
			assert.Len(r, r.items()[0].Checkpoints, 1, "the history keeps them")
		},
		"retry with edited data, where the rule or else the queue allows": func(r *queueRig) {
			b, _ := r.failAfter(paid)
			edited := item.Action{Verb: item.RetryEdited, Data: amountData(4)}
			allow := func(allowed bool) {
				r.rules(retry.Rules{Rules: []retry.Rule{{Active: true, Code: "ERP_DOWN", Policy: "p", AllowEdit: allowed}}, Policies: []retry.Policy{{Name: "p"}}})
			}
			allow(false)
			r.refuses(edited, refusal.ErrState, "does not let the data")
			r.rules(retry.Rules{})
			r.set(func(q *store.Queue) { q.AllowEdit = false })
			r.refuses(edited, refusal.ErrState, "does not let the data")
			allow(true)
			r.act(edited)
			held := b.take()
			assert.Equal(r, []any{"4", "10", true}, []any{held.Data.Text("Amount"), held.Checkpoints[0].Data.Text("Amount"), held.Checkpoints[0].Accepted})
			assert.Equal(r, amountData(10), r.items()[0].Data)
		},
		"retry through a workflow that the bot declares": func(r *queueRig) {
			b, _ := r.failAfter(paid)
			r.refuses(item.Action{Verb: item.RetryWorkflow, Workflow: "refund"}, refusal.ErrInvalid, "add one to its Workflows")
			require.NoError(r, b.Admit(r.Context(), framework.Bot{Name: "payer", Workflows: map[string][]framework.Step{"refund": nil}}))
			r.refuses(item.Action{Verb: item.RetryWorkflow, Workflow: "other"}, refusal.ErrInvalid, "it has refund")
			r.act(item.Action{Verb: item.RetryWorkflow, Workflow: "refund"})
			held := b.take()
			assert.Equal(r, "refund", held.Workflow)
			assert.Len(r, held.Checkpoints, 1)
			b.report(held, erpDown)
			r.act(item.Action{Verb: item.Retry})
			assert.Empty(r, b.take().Workflow)
		},
		"a doubt must be settled first": func(r *queueRig) {
			b, _ := r.failAfter(unsure)
			for _, verb := range []item.Verb{item.Retry, item.RetryFromStart, item.RetryEdited, item.RetryWorkflow, item.Delete} {
				r.refuses(item.Action{Verb: verb}, refusal.ErrState, "in doubt")
			}
			r.act(item.Action{Verb: item.SettleDone, Data: amountData(10)})
			held := b.take()
			assert.Equal(r, []any{true, "10"}, []any{held.Checkpoints[0].Done, held.Checkpoints[0].Output.Text("Amount")})
			b.report(held, erpDown)
			r.refuses(item.Action{Verb: item.SettleNotDone}, refusal.ErrState, "no step in doubt")
		},
		"settled as not done, the step may run again under the same key": func(r *queueRig) {
			b, first := r.failAfter(unsure)
			r.act(item.Action{Verb: item.SettleNotDone})
			held := b.take()
			assert.Empty(r, held.Checkpoints)
			assert.Equal(r, first.Key, held.Key)
		},
		"only a waiting item takes them": func(r *queueRig) {
			b := r.robot()
			refusesAll := func(state string) {
				for _, verb := range verbs {
					r.refuses(item.Action{Verb: verb}, refusal.ErrState, "is "+state+", and only an item that waits")
				}
			}
			r.retries(1)
			r.add("a")
			refusesAll("New")
			held := b.take()
			refusesAll("InProgress")
			b.report(held, erpDown)
			refusesAll("retrying")
			b.work(itemDone)
			refusesAll("Successful")
			for verb, fallout := range map[item.Verb]item.Fallout{item.Resolve: item.Resolved, item.Discard: item.Discarded} {
				r.add("b")
				b.work(overTheLimit)
				r.act(item.Action{Verb: verb})
				refusesAll(string(fallout))
				assert.Len(r, r.list(query.Filter{Fallout: fallout}), 1)
			}
			assert.Empty(r, r.list(query.Filter{Fallout: item.Waiting}))
			b.findsNothing()
		},
		"in bulk, all or none": func(r *queueRig) {
			r.add("a", "b")
			r.robot().drain(erpDown)
			r.add("c")
			_, err := r.try(item.Action{Verb: item.Retry}, r.items()...)
			assert.ErrorContains(r, err, "(c) is New")
			r.expect("a Failed", "b Failed", "c New")
			_, err = r.try(item.Action{Verb: item.Retry}, r.items()[:2]...)
			require.NoError(r, err)
			r.expect("a Retried", "b Retried", "c New", "a New", "b New")
		},
		"two people at once make one copy": func(r *queueRig) {
			r.failAfter(paid)
			it := r.last()
			_, err := r.s.Act(r.Context(), item.Action{Verb: item.Retry}, store.Target{ID: it.ID, Version: it.Version - 1})
			assert.ErrorIs(r, err, refusal.ErrStale)
			var wg sync.WaitGroup
			for range 4 {
				wg.Go(func() { _, _ = r.try(item.Action{Verb: item.Retry}, it) })
			}
			wg.Wait()
			r.expect("a Retried", "a New")
		},
	})
}
