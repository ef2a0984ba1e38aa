package retry

import (
	"time"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
)

// Plan is everything that decides what follows a failure, for a sheet or for a queue.
type Plan struct {
	Bot      string
	Rules    Rules
	Fallback Policy
	// Local is true when the robot owns retries. It then keeps the item through a wait of up to MaxWait.
	Local   bool
	MaxWait time.Duration
}

// Local is the plan that Config gives a robot that owns its retries.
func Local(bot string, s config.Framework, rules Rules) Plan {
	return Plan{Bot: bot, Rules: rules, Local: true, MaxWait: s.MaxRetryWait, Fallback: Policy{
		Name: "MaxRetryNumber", Active: true, MaxRetries: s.MaxRetryNumber, RetryAfter: s.RetryInterval,
		Exponential: s.RetryBackoffMultiplier != 1, Multiplier: s.RetryBackoffMultiplier, MaxDelay: s.RetryMaxDelay,
	}}
}

// Apply completes a failed result: its code, and what follows it.
func (p Plan) Apply(it *framework.Item, r *framework.Result, now time.Time) {
	if r.Status == framework.InDoubt {
		return
	}
	failure := Failure{Bot: p.Bot, Step: r.Step, Code: r.Code, Message: r.Message, Business: r.Status == framework.BusinessException}
	r.Code = p.Rules.Name(failure)
	failure.Code = r.Code
	doubt := item.Doubt(it.Checkpoints)
	if r.Final || doubt != nil && !doubt.Verifiable {
		GiveUp(it, r)
		return
	}
	switch d := p.Rules.Decide(failure, it.Spent, p.Fallback, now); {
	case d.Retry && p.Local && d.At.Sub(now) <= p.MaxWait:
		r.Then, r.At = framework.RetryNow, d.At
	case d.Retry:
		r.Then, r.At = framework.RetryLater, d.At
	default:
		r.Exhausted = d.Exhausted
		GiveUp(it, r)
		if doubt != nil && p.Local {
			r.Then = framework.Verify
		}
	}
}

// GiveUp makes a failure the item's last. If a step's doubt stands, the item ends in doubt.
func GiveUp(it *framework.Item, r *framework.Result) {
	if doubt := item.Doubt(it.Checkpoints); doubt != nil && r.Status != framework.InDoubt {
		r.Status, r.Step, r.Code, r.Cause = framework.InDoubt, doubt.Step, item.CodeInDoubt, r.Code
	}
}
