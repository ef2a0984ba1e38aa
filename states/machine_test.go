package states_test

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"pgregory.net/rapid"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/states"
)

func TestTraces(t *testing.T) {
	for _, c := range []struct {
		name   string
		values settings
		owner  framework.RetryOwner
		trace  string
		reason states.Reason
	}{
		{"two retries", settings{"MaxRetryNumber": 2}, framework.Robot, "O P1 X O P1 X O P1 X O P2 X", states.NoMoreData},
		// The last X is End's.
		{"breaker", settings{"MaxRetryNumber": 2, "MaxConsecutiveSystemExceptions": 3}, framework.Robot, "O P1 X O P1 X O P1 X X", states.ConsecutiveExceptions},
		{"no retries", nil, framework.Robot, "O P1 X O P2 X", states.NoMoreData},
		{"the queue's retries", settings{"MaxRetryNumber": 2}, framework.Queue, "O P1 X O P2 X", states.NoMoreData},
		{"no restart", settings{"MaxRetryNumber": 2, "RetryRestartsApplications": false}, framework.Robot, "O P1 P1 P1 X O P2 X", states.NoMoreData},
		{
			"no restart, breaker",
			settings{"MaxRetryNumber": 5, "RetryRestartsApplications": false, "MaxConsecutiveSystemExceptions": 2},
			framework.Robot, "O P1 P1 X X", states.ConsecutiveExceptions,
		},
		{"a long wait", settings{"MaxRetryNumber": 2, "RetryInterval": "1h"}, framework.Robot, "O P1 X O P2 X", states.NoMoreData},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(2)
			r.owner = c.owner
			reason, _ := r.run(t.Context(), t, c.values, r.bot(firstFails))
			assert.Equal(t, c.trace, r.String())
			assert.Equal(t, c.reason, reason)
			assert.Equal(t, 1, r.ends)
		})
	}
}

func TestHooksAndSourceFaults(t *testing.T) {
	business := framework.Business("NO", "no")
	for _, c := range []struct {
		name   string
		values settings
		fail   map[string][]error
		trace  string
		reason states.Reason
		took   time.Duration
	}{
		{"none", nil, nil, "K O P1 S X O P2 R X", states.NoMoreData, 0},
		{"Close", nil, map[string][]error{"X": {errDown, errDown}}, "K O P1 S X K O P2 R X K", states.NoMoreData, 0},
		{"Screenshot", nil, map[string][]error{"S": {errDown}}, "K O P1 S X O P2 R X", states.NoMoreData, 0},
		{"Reset", nil, map[string][]error{"R": {errDown}}, "K O P1 S X O P2 R X O X", states.NoMoreData, 0},
		{"first Kill", nil, map[string][]error{"K": {errDown}}, "K X", states.InitFailed, 0},
		{"Open", nil, map[string][]error{"O": {business}}, "K O X", states.InitFailed, 0},
		{"Open, tried again", settings{"MaxInitRetryNumber": 1}, map[string][]error{"O": {errDown}}, "K O X O P1 S X O P2 R X", states.NoMoreData, 0},
		{"one fetch", nil, map[string][]error{"Next": {errDown}}, "K O P1 S X O P2 R X", states.NoMoreData, 5 * time.Second},
		{"two fetches", nil, map[string][]error{"Next": {errDown, errDown}}, "K O X", states.SourceError, 5 * time.Second},
		{"one report", nil, map[string][]error{"Report": {errDown}}, "K O P1 S X O P2 R X", states.NoMoreData, 5 * time.Second},
		{"two reports", nil, map[string][]error{"Report": {errDown, errDown}}, "K O P1 S X", states.SourceError, 5 * time.Second},
		{"a lost item", settings{"MaxRetryNumber": 1}, map[string][]error{"Report": {framework.ErrLost}}, "K O P1 S X O P2 R X", states.NoMoreData, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, start := newRig(2), time.Now()
				r.fail = c.fail
				r.job.ScreenshotPath = func(*framework.Item) (string, error) { return "picture.png", nil }
				bot := r.bot(firstFails)
				bot.Kill, bot.Reset = r.hook("K"), r.hook("R")
				bot.Screenshot = func(ctx context.Context, env *framework.Env, _ string) error { return r.hook("S")(ctx, env) }
				reason, _ := r.run(t.Context(), t, c.values, bot)
				assert.Equal(t, c.trace, r.String())
				assert.Equal(t, c.reason, reason)
				assert.Equal(t, c.took, time.Since(start))
			})
		})
	}
}

func TestWaitsFallBetweenCloseAndOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(1), time.Now()
		bot := r.bot(firstFails)
		stamp := func(name string) framework.Hook {
			return func(context.Context, *framework.Env) error { r.note(name + time.Since(start).String()); return nil }
		}
		bot.Open, bot.Close = stamp("O"), stamp("X")
		_, err := r.run(t.Context(), t, settings{"MaxRetryNumber": 3, "RetryInterval": 5, "RetryBackoffMultiplier": 2, "RetryMaxDelay": 15}, bot)
		require.NoError(t, err)
		assert.Equal(t, "O0s P1 X0s O5s P1 X5s O15s P1 X15s O30s P1 X30s O30s X30s", r.String())
		assert.True(t, r.last("1").Exhausted)
	})
}

func TestStopEndsAWaitAndASecondStopCancelsTheStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(2), time.Now()
		stop, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		r.job.Stop = stop
		reason, _ := r.run(t.Context(), t, settings{"MaxRetryNumber": 1, "RetryInterval": 60}, r.bot(firstFails))
		assert.Equal(t, states.Stopped, reason)
		assert.Equal(t, "O P1 X O X", r.String())
		assert.Equal(t, time.Second, time.Since(start))

		r = newRig(2)
		ctx, abort := context.WithCancel(t.Context())
		bot := r.bot(func(ctx context.Context, _ *framework.Transaction) error { abort(); <-ctx.Done(); return ctx.Err() })
		bot.Close = func(ctx context.Context, _ *framework.Env) error { r.note(fmt.Sprint("X:", ctx.Err())); return nil }
		reason, _ = r.run(ctx, t, nil, bot)
		assert.Equal(t, states.Stopped, reason)
		assert.Equal(t, "O P1 X:<nil> X:<nil>", r.String())
		assert.Equal(t, "CANCELLED", r.last("1").Code)
	})
}

func TestWaysForAStepToEnd(t *testing.T) {
	type step = func(context.Context, *framework.Transaction) error
	returns := func(err error) step { return func(context.Context, *framework.Transaction) error { return err } }
	for name, c := range map[string]struct {
		step   step
		status framework.Status
		code   string
	}{
		"wrapped business": {returns(fmt.Errorf("x: %w", framework.Business("B", "no"))), framework.BusinessException, "B"},
		"coded system":     {returns(framework.System("S", "%w", framework.Business("B", "no"))), framework.SystemException, "S"},
		"postponed":        {returns(framework.Postpone(time.Time{})), framework.Postponed, ""},
		"panic":            {func(context.Context, *framework.Transaction) error { panic("oh") }, framework.SystemException, "PANIC"},
		"Goexit":           {func(context.Context, *framework.Transaction) error { runtime.Goexit(); return nil }, framework.SystemException, ""},
		"late":             {func(ctx context.Context, _ *framework.Transaction) error { <-ctx.Done(); return nil }, framework.SystemException, "TIMEOUT"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(2)
				reason, err := r.run(t.Context(), t, nil, r.bot(c.step))
				require.NoError(t, err)
				assert.Equal(t, states.NoMoreData, reason)
				assert.Equal(t, c.status, r.last("2").Status)
				assert.Equal(t, c.code, r.last("2").Code)
			})
		})
	}
}

func TestAHungStepFaultsTheJobAndStopsTheOtherWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, release := newRig(100), make(chan struct{})
		defer close(release)
		step := func(_ context.Context, tx *framework.Transaction) error {
			if tx.Reference == "1" {
				<-release
			} else {
				time.Sleep(5 * time.Second)
			}
			return nil
		}
		reason, err := r.run(t.Context(), t, settings{"TransactionTimeout": 10, "MaxRetryNumber": 3}, r.bot(step), r.bot(step))
		assert.Equal(t, states.StepHung, reason)
		require.ErrorContains(t, err, "Step work")
		assert.Equal(t, 1, r.count("P1"))
		assert.Len(t, r.results, 6, "the hung item, and five of 5 s each by the 22nd second")
		assert.Equal(t, 2, r.ends)
	})
}

func TestWorkersShareNumbersTheLimitAndOneFirstKill(t *testing.T) {
	r := newRig(50)
	r.job.MaxItems = 20
	var bots []framework.Bot
	for range 4 {
		bot := r.bot(succeeds)
		bot.Kill = r.hook("K")
		bots = append(bots, bot)
	}
	reason, _ := r.run(t.Context(), t, nil, bots...)
	assert.Equal(t, states.Limit, reason)
	assert.Equal(t, "K", r.trace[0])
	assert.Equal(t, 1, r.count("K"))
	numbers := map[int]bool{}
	for _, results := range r.results {
		numbers[results[0].Number] = true
	}
	assert.Len(t, numbers, 20)
	assert.True(t, numbers[1] && numbers[20])
}

func TestAnotherWorkerTakesOverTheRetryOfOneThatTripped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(1)
		sick, well := r.bot(firstFails), r.bot(succeeds)
		well.Open = func(context.Context, *framework.Env) error { time.Sleep(time.Second); return nil }
		reason, _ := r.run(t.Context(), t, settings{"MaxRetryNumber": 1, "MaxConsecutiveSystemExceptions": 1}, sick, well)
		assert.Equal(t, states.ConsecutiveExceptions, reason)
		assert.Equal(t, framework.Successful, r.last("1").Status)
		assert.Equal(t, 1, r.last("1").Number)
	})
}

func TestLogFields(t *testing.T) {
	r := newRig(2)
	core, logs := observer.New(zap.InfoLevel)
	r.job.Log = zap.New(core)
	values := settings{"MaxRetryNumber": 1, "LogMessage_Success": "Done: ", "LogMessage_ApplicationException": "Broke.", "ErpPassword": "hunter2-hunter2"}
	_, err := r.run(t.Context(), t, values, r.bot(func(_ context.Context, tx *framework.Transaction) error {
		if tx.Field1 = "vendor"; tx.Reference == "1" || tx.Retry == 0 {
			return fmt.Errorf("hunter2-hunter2 was refused")
		}
		return nil
	}))
	require.NoError(t, err)
	var lines []string
	for _, e := range logs.FilterFieldKey("logF_TransactionStatus").All() {
		f := e.ContextMap()
		lines = append(lines, fmt.Sprintln(e.Level, f["logF_BusinessProcessName"], f["logF_TransactionStatus"], f["logF_TransactionNumber"],
			f["logF_TransactionID"], f["logF_RetryNumber"], f["logF_TransactionField1"], e.Message))
	}
	assert.Equal(t, []string{
		"warn test ApplicationException 1 1 0 vendor Broke. Retry 1 follows. **** was refused\n",
		"error test ApplicationException 1 1 1 vendor Broke. **** was refused\n",
		"warn test ApplicationException 2 2 0 vendor Broke. Retry 1 follows. **** was refused\n",
		"info test Success 2 2 1 vendor Done: Retry 1 succeeded.\n",
	}, lines)
}

func TestForAnyOutcomesNoRowIsLostOrTriedTooOften(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	outcomes := []error{nil, errDown, errDown, framework.Business("B", "no"), framework.NotDone(errDown), framework.Postpone(time.Time{})}
	rapid.Check(t, func(t *rapid.T) {
		n, retries := rapid.IntRange(0, 6).Draw(t, "rows"), rapid.IntRange(0, 3).Draw(t, "retries")
		breaker := rapid.IntRange(0, 5).Draw(t, "breaker")
		r := newRig(n)
		for _, name := range []string{"step", "verify", "X", "R"} {
			r.fail[name] = rapid.SliceOfN(rapid.SampledFrom(outcomes), 0, 20).Draw(t, name)
		}
		paid := map[string]int{}
		bot := r.bot(func(context.Context, *framework.Transaction) error { return r.fault("step") })
		bot.Reset = r.hook("R")
		bot.Steps = append(bot.Steps, framework.Step{
			Name: "pay", Once: true,
			Run: func(_ context.Context, tx *framework.Transaction) error {
				err := r.fault("step")
				if err == nil || err == errDown && tx.Retry%2 == 0 { //nolint:errorlint // the bare error alone leaves a doubt
					paid[tx.Reference]++
				}
				return err
			},
			Verify: func(_ context.Context, tx *framework.Transaction) (bool, error) {
				return paid[tx.Reference] > 0, r.fault("verify")
			},
		})
		values := settings{"MaxRetryNumber": retries, "MaxConsecutiveSystemExceptions": breaker, "RetryRestartsApplications": rapid.Bool().Draw(t, "restart")}
		reason, _ := r.run(context.Background(), t, values, bot)

		require.Equal(t, 1, r.ends)
		require.Len(t, r.results, n-len(r.items), "every row that was taken was reported")
		require.True(t, reason == states.ConsecutiveExceptions || len(r.items) == 0)
		for row := range r.results {
			last := r.last(row)
			require.LessOrEqual(t, r.count("P"+row), retries+1)
			require.LessOrEqual(t, paid[row], 1)
			require.True(t, last.Then == "" || reason == states.ConsecutiveExceptions)
			if last.Status == framework.Successful {
				require.Equal(t, 1, paid[row])
			}
		}
	})
}
