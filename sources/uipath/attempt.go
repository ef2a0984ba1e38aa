package uipath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/remote"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/value"
)

// minDeferral keeps a postponement in the future for as long as its request can be under way.
// Orchestrator takes one that has passed for a success.
const minDeferral = orchestrator.Timeout + 30*time.Second

// attempt is the Handle of an item from Orchestrator: what this robot knows of its try at the item.
type attempt struct {
	tenant  *tenantSource
	id      int64
	retry   int
	started time.Time
	data    value.Data

	mu            sync.Mutex
	text          string
	checkpoints   []framework.Checkpoint
	cut           []string // the steps whose outputs Progress does not hold in full
	needsEnvelope bool     // Progress needs an envelope, if only to say that there are no checkpoints
	written       string   // the last Progress that was acknowledged
	resultSent    bool     // a result was sent, and may have been stored
	outcome       *remote.Outcome
}

func (a *attempt) progress(final bool) string {
	if !a.needsEnvelope && !final {
		return orchestrator.EscapeProgress(a.text)
	}
	envelope, text := orchestrator.Envelope{Item: a.id, Checkpoints: a.checkpoints, Final: final, Cut: a.cut}.Fit(a.text, a.data)
	for _, step := range envelope.Cut[len(a.cut):] {
		a.tenant.Log.Warn(fmt.Sprintf("Step %q of item %d is recorded without its longest outputs, so a retry would lack them: "+
			"Orchestrator keeps %d characters of Progress.", step, a.id, orchestrator.MaxProgress))
	}
	a.cut = envelope.Cut
	return envelope.Encode(text, a.data)
}

func (a *attempt) setCheckpoints(checkpoints []framework.Checkpoint) {
	a.checkpoints, a.needsEnvelope = slices.Clone(checkpoints), a.needsEnvelope || len(checkpoints) > 0
}

// isCurrent says whether the item is still in this attempt.
func (a *attempt) isCurrent(it *orchestrator.Item) bool {
	return it.Status == "InProgress" && (a.started.IsZero() || it.StartProcessing.Sub(a.started).Abs() < time.Second)
}

func (a *attempt) writeProgress(ctx context.Context) error {
	if a.outcome != nil || a.resultSent {
		return framework.ErrLost
	}
	progress := a.progress(false)
	a.written = ""
	err := a.tenant.Do(ctx, orchestrator.Call{
		Path: fmt.Sprintf("/odata/QueueItems(%d)/UiPathODataSvc.SetTransactionProgress", a.id),
		Body: orchestrator.ProgressRequest{Progress: progress},
	})
	if r, refused := errors.AsType[*orchestrator.Refusal](err); refused && !r.IsTransient() {
		if it, readErr := a.tenant.readItem(ctx, a.id); isGone(readErr) || readErr == nil && !a.isCurrent(it) {
			return framework.ErrLost
		}
	} else if err == nil {
		a.written = progress
	}
	return err
}

func isGone(err error) bool {
	r, refused := errors.AsType[*orchestrator.Refusal](err)
	return refused && r.Status == http.StatusNotFound && r.Code == orchestrator.CodeNotFound
}

func (a *attempt) setProgress(ctx context.Context, text string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.text
	a.text = text
	err := a.writeProgress(ctx)
	if err != nil {
		a.text = before // a text that is refused must not take the checkpoints with it
	}
	return err
}

func (*tenantSource) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	a, ok := item.Handle.(*attempt)
	if !ok {
		return framework.ErrLost
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setCheckpoints(item.Checkpoints)
	return a.writeProgress(ctx)
}

func (t *tenantSource) Report(ctx context.Context, item *framework.Item, result *framework.Result) error {
	a, ok := item.Handle.(*attempt)
	if !ok {
		return framework.ErrLost
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outcome == nil {
		r := *result
		if err := a.report(ctx, item, &r); err != nil {
			return err
		}
		outcome := remote.OutcomeOf(&r)
		a.outcome = &outcome
		t.inProgress.Delete(a.id)
	}
	a.outcome.Into(result)
	return nil
}

func (a *attempt) report(ctx context.Context, held *framework.Item, r *framework.Result) error {
	t := a.tenant
	if r.Status == framework.Successful && len(r.FollowUps) > 0 {
		r.Status, r.Final, r.Code = framework.SystemException, true, "FOLLOW_UP"
		r.Message = "all steps succeeded, but Orchestrator cannot add a follow-up item together with a result; add it from a Once step, with uipath.Open"
	}
	failed := r.Status != framework.Successful && r.Status != framework.Postponed
	doubt := item.Doubt(held.Checkpoints)
	willRetry := r.Status == framework.SystemException && t.definition.AcceptAutomaticallyRetry &&
		a.retry < t.definition.MaxNumberOfRetries
	stuck := doubt != nil && (!doubt.Verifiable || !willRetry) // no later attempt can verify it
	r.Final = failed && (r.Final || r.Status == framework.InDoubt || stuck)
	if r.Final {
		retry.GiveUp(held, r)
	}
	// The checkpoints go first, since only that call is known to store them whatever the result.
	a.setCheckpoints(held.Checkpoints)
	if a.needsEnvelope && !a.resultSent && a.progress(false) != a.written {
		if err := a.writeProgress(ctx); err != nil {
			return err
		}
	}
	it, err := a.sendResult(ctx, r)
	if err != nil || r.Status == framework.Successful {
		return err
	}
	if it == nil {
		if read, err := t.readItem(ctx, a.id); err == nil {
			it = read
		}
	}
	switch {
	case !failed && it != nil && it.Status == "Successful" && it.StartProcessing.Sub(a.started).Abs() < time.Second:
		return fmt.Errorf("item %d was postponed, but %s marked it Successful; it was not done, so add it again", a.id, t.URL)
	case !failed: // postponed, as asked
	case it != nil && it.Status == "Retried", it == nil && willRetry && !r.Final:
		r.Then = framework.RetryLater
	default:
		r.Exhausted = r.Status == framework.SystemException && !r.Final && a.retry > 0
		retry.GiveUp(held, r)
	}
	return nil
}

// sendResult sends a result until it is known to be stored. It returns the item if it had to read it.
func (a *attempt) sendResult(ctx context.Context, r *framework.Result) (*orchestrator.Item, error) {
	t, sent := a.tenant, a.resultOf(r)
	call := orchestrator.Call{Path: fmt.Sprintf("/odata/Queues(%d)/UiPathODataSvc.SetTransactionResult", a.id),
		Once: true, Body: func() any {
			if r.Status == framework.Postponed {
				if soonest := t.Now().Add(minDeferral); r.At.Before(soonest) {
					r.At = soonest
				} else if r.At.After(orchestrator.LastTime) {
					r.At = orchestrator.LastTime
				}
				sent.DeferDate.Time = r.At
			}
			return orchestrator.ResultRequest{TransactionResult: sent}
		}}
	var refused error
	for backoff := t.Backoff(); ; {
		if a.resultSent || refused != nil {
			switch it, err := t.readItem(ctx, a.id); {
			case isGone(err):
				return nil, framework.ErrLost
			case err != nil:
				return nil, cmp.Or(refused, err)
			case a.isCurrent(it) && refused != nil:
				return nil, refused
			case a.isCurrent(it): // it was not stored, so send it again
			case a.resultSent && reflectsResult(it, sent, r.Status):
				return it, nil
			default:
				return nil, framework.ErrLost
			}
		}
		err := t.Do(ctx, call)
		if err == nil {
			a.resultSent = true // until the caller has noted the outcome
			return nil, nil
		}
		if !orchestrator.IsUnanswered(err) {
			refused = err
			continue
		}
		a.resultSent = true
		if backoff.Wait(ctx, err) != nil {
			return nil, err
		}
	}
}

// reflectsResult says whether an item that has left this attempt did so through the result sent.
func reflectsResult(it *orchestrator.Item, sent *orchestrator.Result, status framework.Status) bool {
	switch status {
	case framework.Successful:
		return it.Status == "Successful"
	case framework.Postponed:
		return it.Status != "Abandoned" && (!it.DeferDate.IsZero() || it.Status == "Successful")
	}
	return it.ProcessingException != nil &&
		strings.Contains(it.ProcessingException.Reason, strings.TrimSpace(sent.ProcessingException.Reason))
}

func (a *attempt) resultOf(r *framework.Result) *orchestrator.Result {
	sent := &orchestrator.Result{IsSuccessful: true, Output: a.fitOutput(r.Output)}
	final := r.Final && r.Status != framework.BusinessException
	if a.needsEnvelope || final {
		sent.Progress = a.progress(final)
	}
	if r.Status == framework.Successful || r.Status == framework.Postponed {
		return sent
	}
	e := &orchestrator.Exception{Type: orchestrator.Application, Reason: cmp.Or(r.Message, string(r.Status))}
	if r.Code != "" {
		e.Reason = r.Code + ": " + e.Reason
	}
	if r.Step != "" {
		e.Details = fmt.Sprintf("In step %q.", r.Step)
	}
	// A business exception is the only failure that Orchestrator never retries.
	if r.Final || r.Status == framework.BusinessException {
		e.Type = orchestrator.Business
	}
	if r.Status == framework.InDoubt {
		e.Details = fmt.Sprintf(`Step %q may or may not have happened. Find out, give the item the value %s, as "%d done" or "%d not done", and retry it.`,
			r.Step, settleField, a.id, a.id)
	}
	sent.IsSuccessful, sent.ProcessingException = false, e
	return sent
}

// fitOutput fits a result's output to Orchestrator's rules, since a refusal would lose the result.
func (a *attempt) fitOutput(fitOutput framework.Data) orchestrator.Content {
	var fitted value.Data
	for _, f := range fitOutput {
		f.Name = strings.Map(func(r rune) rune {
			if strings.ContainsRune(forbiddenInNames, r) {
				return '_'
			}
			return r
		}, f.Name)
		for slices.Contains(fitted.Names(), f.Name) {
			f.Name += "_"
		}
		fitted = append(fitted, f)
	}
	for len(fitted.Encode()) > orchestrator.MaxOutput {
		longest := slices.MaxFunc(fitted, func(a, b value.Field) int { return len(a.Name+a.Value.Text) - len(b.Name+b.Value.Text) })
		fitted = slices.DeleteFunc(fitted, func(f value.Field) bool { return f.Name == longest.Name })
		a.tenant.Log.Warn(fmt.Sprintf("The output %.60q of item %d was left out: Orchestrator keeps %d bytes of output.",
			longest.Name, a.id, orchestrator.MaxOutput))
	}
	return orchestrator.Content(fitted)
}
