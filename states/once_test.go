package states_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/states"
)

// payer has the steps work (P1), pay, which is Once, and optionally mail. Its Verify answers done.
func (r *rig) payer(verify, done, mail bool) framework.Bot {
	step := func(name string) framework.Step {
		return framework.Step{Name: name, Run: func(_ context.Context, tx *framework.Transaction) error {
			r.note(name)
			tx.SetOutput(name, tx.Retry)
			return r.fault(name)
		}}
	}
	bot, pay := r.bot(func(context.Context, *framework.Transaction) error { return r.fault("work") }), step("pay")
	if pay.Once = true; verify {
		pay.Verify = func(context.Context, *framework.Transaction) (bool, error) { r.note("V"); return done, r.fault("V") }
	}
	if bot.Steps = append(bot.Steps, pay); mail {
		bot.Steps = append(bot.Steps, step("mail"))
	}
	return bot
}

func TestOnceSteps(t *testing.T) {
	type fail = map[string][]error
	business := framework.Business("B", "no")
	for _, c := range []struct {
		name               string
		retries            int
		verify, done, mail bool
		fail               fail
		trace              string
		status             framework.Status
	}{
		{"done is skipped", 1, false, false, true, fail{"mail": {errDown}}, "O P1 pay mail X O P1 mail X", framework.Successful},
		{"nothing happened", 1, false, false, false, fail{"pay": {framework.NotDone(errDown)}}, "O P1 pay X O P1 pay X", framework.Successful},
		{"no Verify", 3, false, false, false, fail{"pay": {errDown}}, "O P1 pay X O X", framework.InDoubt},
		{"verified as done", 1, true, true, true, fail{"pay": {errDown}}, "O P1 pay X O P1 V mail X", framework.Successful},
		{"verified as not done", 1, true, false, false, fail{"pay": {errDown}}, "O P1 pay X O P1 V pay X", framework.Successful},
		{"Verify keeps failing", 1, true, false, false, fail{"pay": {errDown}, "V": {business, errDown}}, "O P1 pay X O P1 V X O V X O X", framework.InDoubt},
		{"no retry left, done", 0, true, true, false, fail{"pay": {errDown}}, "O P1 pay X O V X", framework.Successful},
		{"no retry left, done, steps left", 0, true, true, true, fail{"pay": {errDown}}, "O P1 pay X O V X", framework.SystemException},
		{"no retry left, not done", 0, true, false, false, fail{"pay": {errDown}}, "O P1 pay X O V X", framework.SystemException},
		{"business before the doubt", 1, true, true, false, fail{"work": {nil, business}, "pay": {errDown}}, "O P1 pay X O P1 V X", framework.BusinessException},
		{"the item was lost", 1, true, false, false, fail{"Save": {framework.ErrLost}, "Report": {framework.ErrLost}}, "O P1 X O X", ""},
		{"no checkpoint, no step", 1, true, false, false, fail{"Save": {errDown, errDown}}, "O P1 X", framework.SystemException},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(1)
				r.fail = c.fail
				_, _ = r.run(t.Context(), t, settings{"MaxRetryNumber": c.retries}, r.payer(c.verify, c.done, c.mail))
				assert.Equal(t, c.trace, r.String())
				if c.status != "" {
					assert.Equal(t, c.status, r.last("1").Status)
				}
			})
		})
	}
}

func TestASkippedStepsOutputsAreRestored(t *testing.T) {
	r := newRig(1)
	r.fail["mail"] = []error{errDown}
	_, err := r.run(t.Context(), t, settings{"MaxRetryNumber": 1}, r.payer(false, false, true))
	require.NoError(t, err)
	assert.Equal(t, []string{"0", "1"}, []string{r.last("1").Output.Text("pay"), r.last("1").Output.Text("mail")})
}

func TestAnItemsHistoryCanForbidItsSteps(t *testing.T) {
	seen, _ := framework.NewData(map[string]int{"Amount": 1})
	for _, c := range []struct {
		checkpoint framework.Checkpoint
		trace      string
		code       string
	}{
		{framework.Checkpoint{Step: "pay", Verifiable: true}, "O P1 V X", "IN_DOUBT"}, // its robot went silent
		{framework.Checkpoint{Step: "settle", Done: true}, "O X", "UNKNOWN_STEP"},
		{framework.Checkpoint{Step: "pay", Done: true, Data: seen}, "O X", "DATA_CHANGED"},
		{framework.Checkpoint{Step: "pay", Done: true, Data: seen, Accepted: true}, "O P1 X", ""},
	} {
		r := newRig(1)
		r.items[0].Checkpoints = []framework.Checkpoint{c.checkpoint}
		_, err := r.run(t.Context(), t, settings{"MaxRetryNumber": 2}, r.payer(true, false, false))
		require.NoError(t, err)
		assert.Equal(t, c.trace, r.String())
		assert.Equal(t, c.code, r.last("1").Code)
	}
}

func TestAOnceStepNeedsASourceWithCheckpoints(t *testing.T) {
	r := newRig(1)
	r.job.Workers = []states.Worker{{Bot: r.payer(false, false, false), Source: struct{ framework.Source }{r}}}
	reason, err := r.run(t.Context(), t, nil)
	assert.Equal(t, states.Refused, reason)
	require.ErrorContains(t, err, "cannot keep checkpoints")
	assert.Empty(t, r.trace)
}
