package batch_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
)

func TestLoad(t *testing.T) {
	onBothDatabases(t, map[string]func(*rig){
		"rows are handed out in order, and once": func(r *rig) {
			r.start("B,20", "A,10", "C,30")
			r.expect("B@2 New", "A@3 New", "C@4 New")
			r.finishes("B 20", "A 10", "C 30")
			r.start("B,20", "A,10", "C,30")
			r.finishes()
			r.expect("B@2 Successful", "A@3 Successful", "C@4 Successful")
		},
		"a blank key fails its row until it is filled in": func(r *rig) {
			r.start("A,10", ",20", "C,30")
			r.expect("A@2 New", "row 3@3 Failed MISSING_KEY", "C@4 New")
			r.finishes("A 10", "C 30")
			r.start("A,10", "B,20", "C,30")
			r.finishes("B 20")
			assert.False(r, r.items()[1].Waits(), "the row without a key has left the sheet")
		},
		"without a key, equal rows are counted": func(r *rig) {
			r.key = ""
			r.start("A,10", "A,10")
			r.finishes("row 2 10", "row 3 10")
			r.start("B,20", "A,10", "A,10", "A,10")
			r.finishes("row 2 20", "row 5 10")
		},
		"without a key, a bot with a Once step is refused": func(r *rig) {
			r.key, r.bot = "", onceBot
			require.ErrorContains(r, r.tryStart("A,10"), "its rows need a key")
		},
	})
}

func TestReload(t *testing.T) {
	onBothDatabases(t, map[string]func(*rig){
		"moved rows keep their results, and are worked in the new order": func(r *rig) {
			r.start("A,10", "B,20", "C,30")
			r.report(r.take(), paid)
			r.start("C,30", "D,40", "A,10", "B,20")
			r.expect("A@4 Successful", "B@5 New", "C@2 New", "D@3 New")
			r.finishes("C 30", "D 40", "B 20")
		},
		"a failed row runs again only when it is corrected": func(r *rig) {
			r.start("A,9000")
			first := r.take()
			r.report(first, overLimit)
			r.start("A,9000")
			r.finishes()
			r.start("A,90")
			second := r.take()
			assert.Equal(r, "90", second.Data.Text("Amount"))
			assert.NotEqual(r, first.Key, second.Key, "an application must take it for new work")
			assert.Equal(r, []int{1, 0}, []int{second.Retry, second.Spent})
		},
		"RetryFailed passes over rows that are in doubt or resolved": func(r *rig) {
			r.bot = onceBot
			r.start("A,10", "B,20", "C,30")
			r.report(r.take(), overLimit)
			r.report(r.takeAndPay(framework.Checkpoint{Ended: true}), framework.Result{Status: framework.InDoubt})
			r.report(r.take(), overLimit)
			r.act(item.Action{Verb: item.Resolve})
			r.spec.RetryFailed = true
			r.start("A,10", "B,20", "C,30")
			r.finishes("C 30")
		},
		"a row that changes after it was done waits for a person": func(r *rig) {
			r.start("A,10")
			r.finishes("A 10")
			r.start("A,11")
			r.finishes()
			r.expect("A@2 Successful DATA_CHANGED")
			assert.True(r, r.items()[0].Verdict().NeedsPerson)
			r.act(item.Action{Verb: item.RetryFromStart})
			r.finishes("A 11")
		},
		"a change that is undone or accepted needs no one": func(r *rig) {
			r.start("A,10", "B,20")
			r.finishes("A 10", "B 20")
			r.start("A,11", "B,21")
			r.expect("A@2 Successful DATA_CHANGED", "B@3 Successful DATA_CHANGED")
			r.act(item.Action{Verb: item.Resolve})
			r.start("A,11", "B,20")
			r.finishes()
			r.expect("A@2 Successful", "B@3 Successful")
		},
		"a failed row that changes after its Once step is held back": func(r *rig) {
			r.bot = onceBot
			r.start("A,10")
			r.report(r.takeAndPay(framework.Checkpoint{Done: true, Ended: true}), overLimit)
			r.start("A,11")
			r.finishes()
			r.expect("A@2 Failed DATA_CHANGED")
		},
		"rows that leave are not worked, and return as they were": func(r *rig) {
			r.start("A,10", "B,20", "C,30", "D,40")
			r.report(r.take(), paid)
			r.report(r.take(), overLimit)
			r.start("D,40")
			r.expect("A@0 Successful", "B@0 Failed OVER_LIMIT", "C@0 Deleted", "D@2 New")
			assert.False(r, r.items()[1].Waits())
			r.finishes("D 40")
			r.start("D,40", "C,30", "B,20", "A,10")
			r.expect("A@5 Successful", "B@4 Failed OVER_LIMIT", "C@3 New", "D@2 Successful")
			assert.True(r, r.items()[1].Waits())
			r.finishes("C 30")
		},
		"a done row that returns with other data is not done again": func(r *rig) {
			r.start("A,10", "B,20")
			r.finishes("A 10", "B 20")
			r.start("B,20")
			r.start("A,11", "B,20")
			r.finishes()
			r.expect("A@2 Successful DATA_CHANGED", "B@3 Successful")
		},
		"a row in doubt still waits after it leaves": func(r *rig) {
			r.bot = onceBot
			r.start("A,10", "B,20")
			r.report(r.takeAndPay(framework.Checkpoint{Ended: true}), framework.Result{Status: framework.InDoubt})
			r.start("B,20")
			r.finishes("B 20")
			r.expect("A@0 Failed IN_DOUBT", "B@2 Successful")
			r.act(item.Action{Verb: item.SettleNotDone})
			r.finishes()
			r.expect("A@0 Deleted", "B@2 Successful")
		},
	})
}

func TestChangeOfKey(t *testing.T) {
	onBothDatabases(t, map[string]func(*rig){
		"is free until a row is tried": func(r *rig) {
			r.start("A,10", "B,20")
			r.key = "Amount"
			r.start("A,10", "B,20")
			r.expect("10@2 New", "20@3 New")
		},
		"is refused afterwards, and changes nothing": func(r *rig) {
			r.start("A,10", "B,20")
			r.report(r.take(), paid)
			for key, named := range map[string]string{"Amount": `the key column "Amount"`, "": "no key column"} {
				r.key = key
				err := r.tryStart("A,10", "B,20", "C,30")
				require.ErrorIs(r, err, refusal.ErrInvalid)
				require.ErrorContains(r, err, `begun with the key column "Invoice", and this run has `+named)
				r.expect("A@2 Successful", "B@3 New")
			}
			r.key = "INVOICE"
			r.start("A,10", "B,20")
			r.finishes("B 20")
		},
		"is allowed with a restart": func(r *rig) {
			r.start("A,10")
			r.finishes("A 10")
			r.key, r.spec.Restart = "Amount", true
			r.start("A,10")
			r.finishes("10 10")
		},
	})
}
