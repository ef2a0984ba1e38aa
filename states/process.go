package states

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
)

func (w *worker) process() trigger {
	held := w.current
	w.current = hand{}
	item := held.item
	w.emit(Started{Worker: w.env.Worker, Number: held.number, Item: item})

	a := w.attempt(held)
	result := &a.result
	if a.storeErr != nil && !errors.Is(a.storeErr, framework.ErrLost) {
		w.conclude(SourceError, fmt.Errorf("a checkpoint of %s could not be stored: %w", item.Reference, a.storeErr))
	}
	if a.broken && !a.hung {
		result.Screenshot = w.screenshot(item)
	}
	decideRetry(w.source.RetryOwner(), w.Policy, item, result, w.Clock.Now())

	wantsReset := w.bot.Reset != nil && !a.broken && result.Status != framework.Postponed
	err := w.report(item, result, !a.broken && !wantsReset && result.Then == "")
	w.emit(Finished{Item: item, Result: result, Err: err, field1: a.field1, field2: a.field2})
	switch {
	case err != nil && !errors.Is(err, framework.ErrLost):
		w.conclude(SourceError, fmt.Errorf("the result of %s (%s) could not be stored: %w", item.Reference, result.Status, err))
		return fault
	case a.hung, a.storeErr != nil && !errors.Is(a.storeErr, framework.ErrLost):
		return fault
	case err == nil:
		w.keep(held, result)
	}

	if a.broken {
		w.failures++
	} else if result.Status == framework.Successful || result.Status == framework.BusinessException {
		w.failures = 0
	}
	next := carryOn
	switch {
	case a.broken && w.again.item != nil && result.Then == framework.RetryNow &&
		!w.settings.RetryRestartsApplications && !w.tripped():
		next = retryAtOnce
	case a.broken, wantsReset && w.hook(w.abort, "Reset", w.bot.Reset, w.env) != nil:
		w.closeApplications()
		next = restart
	}
	if !w.tripped() {
		w.waitUntil(w.again.at, "retry")
	}
	return next
}

// decideRetry is the one place that chooses between the robot's retries and the queue's.
func decideRetry(owner framework.RetryOwner, policy Policy, item *framework.Item, result *framework.Result, now time.Time) {
	switch {
	case result.Status == framework.Successful, result.Status == framework.Postponed:
	case result.Final:
		retry.GiveUp(item, result)
	case owner == framework.Robot:
		policy.Apply(item, result, now)
	}
}

// keep holds on to an item that the robot will retry or verify itself.
func (w *worker) keep(held hand, result *framework.Result) {
	if w.source.RetryOwner() != framework.Robot {
		return
	}
	switch result.Then {
	case framework.RetryNow:
		held.item.Retry++
		held.item.Spent++
		held.at = result.At
	case framework.Verify:
		held.item.Unverified = result
		held.at = time.Time{}
	default:
		return
	}
	w.again = held
}

// report tells the source. Where no hook, wait or stop comes first, it takes the next item in the
// same commit.
func (w *worker) report(item *framework.Item, result *framework.Result, nothingBetween bool) error {
	source, canChain := w.source.(chainer)
	if !canChain || !nothingBetween || w.stopping() || !w.reserve() {
		return w.persist("Report", func(ctx context.Context) error { return w.source.Report(ctx, item, result) })
	}
	err := w.persist("Report", func(ctx context.Context) (err error) {
		w.claimed, err = source.ReportAndNext(ctx, item, result)
		return err
	})
	if w.claimed == nil {
		w.release()
	}
	return err
}

// screenshot returns the path of a new picture, or "". A failure here changes no outcome.
func (w *worker) screenshot(item *framework.Item) string {
	take := w.bot.Screenshot
	if take == nil || w.ScreenshotPath == nil {
		return ""
	}
	path, err := w.ScreenshotPath(item)
	if err != nil {
		w.emit(Called{Worker: w.env.Worker, Name: "Screenshot", Err: err})
		return ""
	}
	hook := func(ctx context.Context, env *framework.Env) error { return take(ctx, env, path) }
	if w.hook(w.abort, "Screenshot", hook, w.env) != nil {
		return ""
	}
	return path
}
