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
	w.current = heldItem{}
	item := held.item
	w.emit(Started{Worker: w.env.Worker, Number: held.number, Item: item})

	a := w.attempt(held)
	result := &a.result
	checkpointFailed := a.storeErr != nil && !errors.Is(a.storeErr, framework.ErrLost)
	if checkpointFailed {
		w.noteEnd(SourceError, fmt.Errorf("a checkpoint of %s could not be stored: %w", item.Reference, a.storeErr))
	}
	if a.needsRestart && !a.hung {
		result.Screenshot = w.screenshot(item)
	}
	if !w.DryRun {
		decideRetry(w.source.RetryOwner(), w.Policy, item, result, w.Clock.Now())
	}

	// A step that asks may have left the applications anywhere, as one that ends in a business exception may.
	wantsReset := w.bot.Reset != nil && !a.needsRestart && (result.Status != framework.Postponed || result.Question != nil)
	err := w.report(item, result, !a.needsRestart && !wantsReset && result.Then == "")
	w.emit(Finished{Item: item, Result: result, Err: err, field1: a.field1, field2: a.field2})
	switch {
	case err != nil && !errors.Is(err, framework.ErrLost):
		w.noteEnd(SourceError, fmt.Errorf("the result of %s (%s) could not be stored: %w", item.Reference, result.Status, err))
		return fault
	case a.hung, checkpointFailed:
		return fault
	case err == nil:
		w.keepForRetry(held, result)
	}

	if a.needsRestart {
		w.failures++
	} else if result.Status == framework.Successful || result.Status == framework.BusinessException ||
		result.Status == framework.Rehearsed {
		w.failures = 0
	}
	next := carryOn
	switch {
	case a.needsRestart && w.kept.item != nil && result.Then == framework.RetryNow &&
		!w.settings.RetryRestartsApplications && !w.tooManyFailures() && w.applicationsAlive():
		next = retryAtOnce
	case a.needsRestart, wantsReset && w.hook(w.stepCtx, "Reset", w.bot.Reset, w.env) != nil:
		w.closeApplications()
		next = restart
	}
	if !w.tooManyFailures() {
		w.waitUntil(w.kept.at, "retry")
	}
	return next
}

// applicationsAlive says whether a retry could do without Init.
func (w *worker) applicationsAlive() bool {
	alive := w.bot.Alive == nil
	if !alive {
		_ = w.catchPanic("Alive", func() error { // a panic is logged, and counts as no
			alive = w.bot.Alive()
			return nil
		})
	}
	return alive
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

// keepForRetry holds on to an item that the robot will retry or verify itself.
func (w *worker) keepForRetry(held heldItem, result *framework.Result) {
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
	w.kept = held
}

// report tells the source. Where no hook, wait or stop comes first, it takes the next item in the
// same commit.
func (w *worker) report(item *framework.Item, result *framework.Result, mayTakeNext bool) error {
	source, canCombine := w.source.(combinedReporter)
	if !canCombine || !mayTakeNext || w.stopping() || !w.reserveItem() {
		return w.retryWrite("Report", func(ctx context.Context) error { return w.source.Report(ctx, item, result) })
	}
	err := w.retryWrite("Report", func(ctx context.Context) (err error) {
		w.claimed, err = source.ReportAndNext(ctx, item, result)
		return err
	})
	if w.claimed == nil {
		w.releaseItem()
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
	if w.hook(w.stepCtx, "Screenshot", hook, w.env) != nil {
		return ""
	}
	return path
}
