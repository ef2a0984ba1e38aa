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
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/remote"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/table"
)

// minDeferral keeps a postponement in the future for as long as its request can be under way.
// Orchestrator takes one that has passed for a success.
const minDeferral = orchestrator.Timeout + 30*time.Second

// held is the Handle of an item from a tenant.
type held struct {
	tenant  *tenant
	id      int64
	retry   int
	started time.Time
	data    table.Data

	mu          sync.Mutex
	text        string
	checkpoints []framework.Checkpoint
	sealed      bool   // Progress needs an envelope, if only to say that there are no checkpoints
	written     string // the last Progress that was acknowledged
	unsure      bool   // a result was sent, and may have been stored
	outcome     *remote.Outcome
}

func (h *held) progress(final bool) string {
	if !h.sealed && !final {
		return orchestrator.Harmless(h.text)
	}
	return orchestrator.Envelope{Item: h.id, Checkpoints: h.checkpoints, Final: final}.Seal(h.text, h.data)
}

func (h *held) keep(checkpoints []framework.Checkpoint) {
	h.checkpoints, h.sealed = slices.Clone(checkpoints), h.sealed || len(checkpoints) > 0
}

// mine says whether the item is still in this attempt.
func (h *held) mine(it *orchestrator.Item) bool {
	return it.Status == "InProgress" && (h.started.IsZero() || it.StartProcessing.Sub(h.started).Abs() < time.Second)
}

func (h *held) write(ctx context.Context) error {
	if h.outcome != nil || h.unsure {
		return framework.ErrLost
	}
	progress := h.progress(false)
	h.written = ""
	err := h.tenant.Do(ctx, orchestrator.Call{
		Path: fmt.Sprintf("/odata/QueueItems(%d)/UiPathODataSvc.SetTransactionProgress", h.id), Body: orchestrator.ProgressRequest{Progress: progress},
	})
	if r, refused := errors.AsType[*orchestrator.Refusal](err); refused && !r.IsTransient() {
		if it, readErr := h.tenant.item(ctx, h.id); isGone(readErr) || readErr == nil && !h.mine(it) {
			return framework.ErrLost
		}
	} else if err == nil {
		h.written = progress
	}
	return err
}

func isGone(err error) bool {
	r, refused := errors.AsType[*orchestrator.Refusal](err)
	return refused && r.Status == http.StatusNotFound && r.Code == orchestrator.CodeNotFound
}

func (h *held) setProgress(ctx context.Context, text string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	before := h.text
	h.text = text
	err := h.write(ctx)
	if err != nil {
		h.text = before // a text that is refused must not take the checkpoints with it
	}
	return err
}

func (*tenant) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	h, ok := item.Handle.(*held)
	if !ok {
		return framework.ErrLost
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.keep(item.Checkpoints)
	return h.write(ctx)
}

func (t *tenant) Report(ctx context.Context, item *framework.Item, result *framework.Result) error {
	h, ok := item.Handle.(*held)
	if !ok {
		return framework.ErrLost
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outcome == nil {
		r := *result
		if err := h.report(ctx, item, &r); err != nil {
			return err
		}
		outcome := remote.OutcomeOf(&r)
		h.outcome = &outcome
		t.holding.Delete(h.id)
	}
	h.outcome.Into(result)
	return nil
}

func (h *held) report(ctx context.Context, item *framework.Item, r *framework.Result) error {
	t := h.tenant
	if r.Status == framework.Successful && len(r.FollowUps) > 0 {
		r.Status, r.Final, r.Code = framework.SystemException, true, "FOLLOW_UP"
		r.Message = "all steps succeeded, but Orchestrator cannot add a follow-up item together with a result; add it from a Once step, with uipath.Open"
	}
	failed := r.Status != framework.Successful && r.Status != framework.Postponed
	doubt := retry.Doubt(item.Checkpoints)
	willRetry := r.Status == framework.SystemException && t.definition.AcceptAutomaticallyRetry && h.retry < t.definition.MaxNumberOfRetries
	stuck := doubt != nil && (!doubt.Verifiable || !willRetry) // no later attempt will settle it
	if r.Final = failed && (r.Final || r.Status == framework.InDoubt || stuck); r.Final {
		retry.GiveUp(item, r)
	}
	// The checkpoints go first, since only that call is known to store them whatever the result.
	if h.keep(item.Checkpoints); h.sealed && !h.unsure && h.progress(false) != h.written {
		if err := h.write(ctx); err != nil {
			return err
		}
	}
	it, err := h.deliver(ctx, r)
	if err != nil || r.Status == framework.Successful {
		return err
	}
	if it == nil {
		if read, err := t.item(ctx, h.id); err == nil {
			it = read
		}
	}
	switch {
	case !failed && it != nil && it.Status == "Successful" && it.StartProcessing.Sub(h.started).Abs() < time.Second:
		return fmt.Errorf("item %d was postponed, but %s marked it Successful; it was not done, so add it again", h.id, t.URL)
	case !failed:
	case it != nil && it.Status == "Retried", it == nil && willRetry && !r.Final:
		r.Then = framework.RetryLater
	default:
		r.Exhausted = r.Status == framework.SystemException && !r.Final && h.retry > 0
		retry.GiveUp(item, r)
	}
	return nil
}

// deliver sends a result until it is known to be stored. It returns the item if it had to read it.
func (h *held) deliver(ctx context.Context, r *framework.Result) (*orchestrator.Item, error) {
	t, sent := h.tenant, h.resultOf(r)
	k := orchestrator.Call{Path: fmt.Sprintf("/odata/Queues(%d)/UiPathODataSvc.SetTransactionResult", h.id), Once: true, Body: func() any {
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
	for p := t.Backoff(); ; {
		if h.unsure || refused != nil {
			switch it, err := t.item(ctx, h.id); {
			case isGone(err):
				return nil, framework.ErrLost
			case err != nil:
				return nil, cmp.Or(refused, err)
			case h.mine(it) && refused != nil:
				return nil, refused
			case h.mine(it):
			case h.unsure && shows(it, sent, r.Status):
				return it, nil
			default:
				return nil, framework.ErrLost
			}
		}
		err := t.Do(ctx, k)
		if err == nil {
			h.unsure = true // until the caller has noted the outcome
			return nil, nil
		}
		if !orchestrator.IsUnanswered(err) {
			refused = err
		} else if h.unsure = true; p.Wait(ctx, err) != nil {
			return nil, err
		}
	}
}

// shows says whether an item that has left this attempt did so through the result sent.
func shows(it *orchestrator.Item, sent *orchestrator.Result, status framework.Status) bool {
	switch status {
	case framework.Successful:
		return it.Status == "Successful"
	case framework.Postponed:
		return it.Status != "Abandoned" && (!it.DeferDate.IsZero() || it.Status == "Successful")
	}
	return it.ProcessingException != nil && strings.Contains(it.ProcessingException.Reason, strings.TrimSpace(sent.ProcessingException.Reason))
}

func (h *held) resultOf(r *framework.Result) *orchestrator.Result {
	sent := &orchestrator.Result{IsSuccessful: true, Output: h.output(r.Output)}
	final := r.Final && r.Status != framework.BusinessException
	if h.sealed || final {
		sent.Progress = h.progress(final)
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
			r.Step, settleField, h.id, h.id)
	}
	sent.IsSuccessful, sent.ProcessingException = false, e
	return sent
}

// output fits a result's output to Orchestrator's rules, since a refusal would lose the result.
func (h *held) output(output framework.Data) orchestrator.Content {
	var fitted table.Data
	for _, f := range output {
		f.Name = strings.Map(func(r rune) rune {
			if strings.ContainsRune(forbidden, r) {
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
		longest := slices.MaxFunc(fitted, func(a, b table.Field) int { return len(a.Name+a.Value.Text) - len(b.Name+b.Value.Text) })
		fitted = slices.DeleteFunc(fitted, func(f table.Field) bool { return f.Name == longest.Name })
		h.tenant.Log.Warn(fmt.Sprintf("The output %.60q of item %d was left out: Orchestrator keeps %d bytes of output.", longest.Name, h.id, orchestrator.MaxOutput))
	}
	return orchestrator.Content(fitted)
}
