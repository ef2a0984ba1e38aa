package states

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
)

func TestDecideRetry(t *testing.T) {
	policy := retry.Local("bot", config.Framework{MaxRetryNumber: 2, RetryBackoffMultiplier: 1}, retry.Rules{})
	for _, c := range []struct {
		owner  framework.RetryOwner
		result framework.Result
		spent  int
		want   framework.Sequel
	}{
		{framework.Robot, framework.Result{Status: framework.SystemException}, 0, framework.RetryNow},
		{framework.Robot, framework.Result{Status: framework.SystemException}, 1, framework.RetryNow},
		{framework.Robot, framework.Result{Status: framework.SystemException}, 2, ""},
		{framework.Robot, framework.Result{Status: framework.SystemException, Final: true}, 0, ""},
		{framework.Robot, framework.Result{Status: framework.BusinessException}, 0, ""},
		{framework.Robot, framework.Result{Status: framework.Postponed}, 0, ""},
		{framework.Robot, framework.Result{Status: framework.Successful}, 0, ""},
		{framework.Queue, framework.Result{Status: framework.SystemException}, 0, ""},
		{framework.Queue, framework.Result{Status: framework.BusinessException}, 0, ""},
	} {
		decideRetry(c.owner, policy, &framework.Item{Spent: c.spent}, &c.result, time.Now())
		assert.Equal(t, c.want, c.result.Then, "%+v", c)
	}
}
