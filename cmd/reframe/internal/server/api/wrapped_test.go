package api

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/sources/uipath"
	"github.com/reframe/reframe/states"
)

func TestAWrappedSourceRunsOnceStepsAndEndsItsJob(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, r *rig, protocol layer) {
		r.queue("work", "", retrying(1), "A")
		open := uipath.Source(r.listen(protocol))
		payments := 0
		bot := framework.Bot{Name: "payer", Steps: []framework.Step{
			{Name: "pay", Once: true, Run: func(context.Context, *framework.Transaction) error { payments++; return nil }},
			{Name: "file", Run: func(_ context.Context, tx *framework.Transaction) error {
				if tx.Retry == 0 {
					return errors.New("the archive is down")
				}
				return nil
			}},
		}}
		bot.Source = func(ctx context.Context, env *framework.Env) (framework.Source, error) {
			source, err := open(ctx, env)
			return struct{ framework.Source }{source}, err
		}
		summary, err := runner.Run(r.ctx, runner.Spec{Job: states.Job{Config: &config.Config{}, Workers: []states.Worker{{Bot: bot}}}})
		require.NoError(t, errors.Join(err, summary.Err, summary.CleanupErr))
		assert.Equal(t, 1, payments)
		assert.Equal(t, "A:Retried A:Successful", r.summary())
		if strings.HasSuffix(t.Name(), "/own") { // UiPath's protocol has no jobs
			job, err := r.store.Job(r.ctx, r.items()[0].JobID)
			require.NoError(t, err)
			assert.Equal(t, runner.Successful, job.State)
		}
	})
}
