package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// joblessSource serves a client of Orchestrator's protocol, which has no job. Its user stands as its bot.
func (r *request) joblessSource(q *store.Queue, filter claim.Filter) *claim.Source {
	return r.source(q, store.Job{Bot: r.caller.Name}, filter)
}

func (r *request) startTransaction(body orchestrator.StartRequest) (any, error) {
	given := body.TransactionData
	q, err := r.queueNamed(given.Name)
	if err != nil {
		return nil, err
	}
	if given.SpecificContent != nil {
		if err := r.requireRight(accounts.CreateItems); err != nil {
			return nil, err
		}
		if q.Paused {
			return nil, fail(http.StatusConflict, 0, "queue %q is paused", q.Name)
		}
		return r.addOne(q, orchestrator.NewItem{
			Reference: orchestrator.Text(given.Reference), SpecificContent: *given.SpecificContent,
			DeferDate: given.DeferDate, DueDate: given.DueDate,
		}, true)
	}
	option, err := enumIndex("ReferenceFilterOption", string(cmp.Or(given.ReferenceFilterOption, "Equals")),
		[]string{"Equals", "StartsWith"})
	if err != nil {
		return nil, err
	}
	token := store.NewToken()
	if key := r.repeatKey(); key != "" {
		sum := sha256.Sum256([]byte(key))
		token = int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
	}
	filter := claim.Filter{Reference: given.Reference}
	if option == 1 {
		filter = claim.Filter{Prefix: given.Reference}
	}
	taken, err := r.joblessSource(q, filter).Exchange(r.ctx, nil, nil, token)
	if err != nil {
		return nil, err
	}
	if taken == nil {
		return r.noContent()
	}
	it, err := r.store.Item(r.ctx, taken.Handle.(claim.Handle).ID)
	if err != nil {
		return nil, err
	}
	it.Checkpoints = taken.Checkpoints
	shown := wireItem(it, q)
	if len(it.Checkpoints) > 0 || it.AncestorID == 0 {
		return shown, nil
	}
	// Checkpoints that were settled or forgotten here must not come back from the ancestors.
	chain, err := r.store.Chain(r.ctx, it)
	if slices.ContainsFunc(chain, func(it *item.Item) bool { return len(it.Checkpoints) > 0 }) {
		shown.Progress = envelopeOf(it)
	}
	return shown, err
}

// joblessClaim stands in for the claim of a client that has no token. It refuses an item that a job holds.
func joblessClaim(it *item.Item) (*framework.Item, error) {
	switch {
	case it.Status != item.InProgress:
		return nil, fail(http.StatusConflict, 0,
			"item %d is %s, and only one that is InProgress takes progress or a result", it.ID, it.Status)
	case it.JobID != 0:
		return nil, fail(http.StatusConflict, 0, "item %d is held by job %d, which alone can report it", it.ID, it.JobID)
	}
	return &framework.Item{Handle: claim.Handle{ID: it.ID, Token: it.Token}, Retry: it.Retry, Workflow: it.Workflow,
		Checkpoints: it.Checkpoints}, nil
}

// writeProgress stores the text, and an envelope's checkpoints as the store's own, so that no retry
// switch or rule can overlook them. Progress without an envelope leaves the checkpoints as they are.
func (r *request) writeProgress(source *claim.Source, it *item.Item, held *framework.Item, progress string) (final bool, err error) {
	text, envelope, err := orchestrator.ParseProgress(progress, it.Data)
	if err != nil {
		return false, invalid("item %d: %s", it.ID, err)
	}
	if envelope != nil && item.EncodeCheckpoints(envelope.Checkpoints) != item.EncodeCheckpoints(it.Checkpoints) {
		held.Checkpoints = envelope.Checkpoints
		err = source.SaveCheckpoints(r.ctx, held)
	}
	if err == nil && text != it.Progress {
		err = source.SetProgress(r.ctx, held, text)
	}
	return envelope != nil && envelope.Final, err
}

func lostAsConflict(it *item.Item, err error) error {
	if errors.Is(err, framework.ErrLost) {
		return fail(http.StatusConflict, 0, "item %d is no longer InProgress", it.ID)
	}
	return err
}

func (r *request) setProgress(body orchestrator.ProgressRequest) (any, error) {
	it, q, err := r.pathItem()
	if err != nil {
		return nil, err
	}
	item, err := joblessClaim(it)
	if err == nil {
		_, err = r.writeProgress(r.joblessSource(q, claim.Filter{}), it, item, body.Progress)
	}
	return done, lostAsConflict(it, err)
}

// sentResult tells a result that leaves out IsSuccessful from one that says false.
type sentResult struct {
	orchestrator.Result
	IsSuccessful *bool
}

func (r *request) setResult(body struct{ TransactionResult *sentResult }) (any, error) {
	it, q, err := r.pathItem()
	if err != nil {
		return nil, err
	}
	result, err := r.resultOf(body.TransactionResult)
	if err != nil {
		return nil, err
	}
	source := r.joblessSource(q, claim.Filter{})
	held, err := joblessClaim(it)
	if err != nil {
		if n := len(it.Attempts); n > 0 && it.Attempts[n-1].Token == 0 && it.JobID == 0 && !it.Started.IsZero() {
			// It was abandoned under its robot. Under a token that no claim has, the result is kept as refused.
			_ = source.Report(r.ctx, &framework.Item{Handle: claim.Handle{ID: it.ID, Token: store.NewToken()},
				Retry: it.Retry}, result)
		}
		return nil, err
	}
	if progress := body.TransactionResult.Progress; progress != "" {
		if result.Final, err = r.writeProgress(source, it, held, progress); err != nil {
			return nil, lostAsConflict(it, err)
		}
		if result.Final && result.Status == framework.BusinessException {
			result.Status = framework.SystemException
		}
	}
	// A client has only this type with which to say that an item in doubt must not be retried.
	if result.Status == framework.BusinessException && item.Doubt(held.Checkpoints) != nil {
		result.Final = true
	}
	return done, lostAsConflict(it, source.Report(r.ctx, held, result))
}

func (r *request) resultOf(given *sentResult) (*framework.Result, error) {
	if given == nil {
		return nil, invalid("the body needs transactionResult")
	}
	if err := given.Output.CheckFlat(); err != nil {
		return nil, invalid("%s", err)
	}
	if size := len(value.Data(given.Output).Encode()); size > orchestrator.MaxOutput {
		return nil, invalid("the Output has %d bytes, and the limit is %d", size, orchestrator.MaxOutput)
	}
	result := &framework.Result{Status: framework.Successful, Output: framework.Data(given.Output)}
	later := given.DeferDate.After(r.store.Now())
	succeeded := given.IsSuccessful != nil && *given.IsSuccessful
	undecided := given.IsSuccessful == nil && given.ProcessingException == nil
	switch {
	case succeeded && !later: // as in Orchestrator, a date that has passed postpones nothing
		return result, nil
	case succeeded && len(given.Output) > 0 && !r.isFromRobot():
		return nil, invalid("IsSuccessful with a future DeferDate postpones the item, which is then handed out again, " +
			"but an Output says that its work is done; the item is still InProgress, so leave out one of the two")
	case later && given.ProcessingException != nil:
		return nil, invalid("a result cannot have both a ProcessingException and a DeferDate, since the queue's rules " +
			"time a retry; the item is still InProgress, so send one of them")
	case later, undecided && !given.DeferDate.IsZero():
		result.Status, result.At = framework.Postponed, given.DeferDate.Time
		return result, nil
	case undecided && !given.DueDate.IsZero():
		return nil, invalid("a result cannot change the DueDate; the item is still InProgress, so send IsSuccessful " +
			"or a DeferDate")
	}
	e := cmp.Or(given.ProcessingException, &orchestrator.Exception{})
	i, err := enumIndex("type of exception", cmp.Or(e.Type, orchestrator.Application), exceptionTypes)
	result.Status, result.Message = []framework.Status{framework.SystemException, framework.BusinessException}[i], shorten(e.Reason)
	if e.Details != "" {
		result.Message += detailsMark + shorten(e.Details)
	}
	return result, err
}

// isFromRobot tells reframe's robots from UiPath's clients. Where a proxy keeps them to Orchestrator's protocol, they
// postpone with the outputs that they have so far. Those of the first release have no mark but Go's User-Agent.
func (r *request) isFromRobot() bool { return strings.HasPrefix(r.UserAgent(), "Go-http-client/") }

// maxText is how many bytes are kept of a text that a robot sends about its work.
const maxText = 16 << 10

func shorten(text string) string { return wording.Shorten(text, maxText) }
