package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/rehearsal"
)

// builtin is a source that the runner opened.
type builtin interface {
	framework.Source
	framework.Checkpointer
	Admit(ctx context.Context, bot framework.Bot) error
}

// secure turns what Bot.Source returned into what the machine uses. A built-in source, and one that
// is all the author's, are used as they are.
func (j *job) secure(source framework.Source) (framework.Source, error) {
	if t, ok := source.(*tracked); ok && len(j.opened) == 1 {
		return t.builtin, nil
	}
	if closer, ok := source.(io.Closer); ok {
		j.closers = slices.Insert(j.closers, 0, closer)
	}
	if len(j.opened) == 0 {
		return source, j.checkOwnSource(source)
	}
	if says, is := source.RetryOwner(), j.opened[0].RetryOwner(); says != is {
		return nil, fmt.Errorf("the source %T says that its RetryOwner is %q, but that of the built-in source inside it is %q; "+
			"return what that source returns", source, says, is)
	}
	return &wrapped{Source: source, job: j}, nil
}

// wrapped is an author's source around built-in ones. The author's sees every Next and Report. What
// keeps the job safe goes to the built-in ones, whether or not the author's passes it on.
type wrapped struct {
	framework.Source
	job *job
}

// SourceName names the author's source in the machine's messages.
func (w *wrapped) SourceName() string { return fmt.Sprintf("%T", w.Source) }

func (w *wrapped) Ready(ctx context.Context) (bool, error) {
	if w.job.batch == nil {
		return true, nil
	}
	return w.job.batch.Source.Ready(ctx)
}

func (w *wrapped) Admit(ctx context.Context, bot framework.Bot) error {
	for _, source := range w.job.opened {
		if err := source.Admit(ctx, bot); err != nil {
			return err
		}
	}
	return nil
}

// Resume is called only where the robot owns retries, and so only for a batch.
func (w *wrapped) Resume(ctx context.Context, item *framework.Item) error {
	return w.job.batch.Source.Resume(ctx, item)
}

// Next stops the job before any step sees an item whose record could not be kept.
func (w *wrapped) Next(ctx context.Context) (*framework.Item, error) {
	item, err := w.Source.Next(ctx)
	if item == nil || err != nil || w.job.claims.accept(w.Source, item) {
		return item, err
	}
	w.job.requestStop()
	return nil, nil
}

func (w *wrapped) Report(ctx context.Context, item *framework.Item, result *framework.Result) error {
	return w.write(item, func(to framework.Source) error { return to.Report(ctx, item, result) })
}

func (w *wrapped) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	if w.job.claims.find(item) == nil {
		return framework.ErrLost
	}
	return w.write(item, func(to framework.Source) error {
		if checkpointer, ok := to.(framework.Checkpointer); ok {
			return checkpointer.SaveCheckpoints(ctx, item)
		}
		return nil
	})
}

// write calls the author's source, and then the built-in one unless the write has reached it.
func (w *wrapped) write(item *framework.Item, call func(to framework.Source) error) error {
	c := w.job.claims.find(item)
	if c == nil {
		return call(w.Source)
	}
	c.written.Store(false)
	if err := call(w.Source); err != nil || c.written.Load() {
		return err
	}
	return call(c.source)
}

// tracked is a built-in source as Bot.Source gets it. It notes the items that it hands out, and the
// writes that reach it.
type tracked struct {
	builtin
	claims *claims
}

func (j *job) track(source builtin) framework.Source {
	if j.rehearsal != nil {
		source = j.rehearsal.Source(source.(rehearsal.Stored))
	}
	return &tracked{source, &j.claims}
}

func (t *tracked) Next(ctx context.Context) (*framework.Item, error) {
	item, err := t.builtin.Next(ctx)
	if item != nil {
		c := &heldItem{source: t, item: *item}
		c.item.Checkpoints = slices.Clone(item.Checkpoints)
		c.item.Answers = cloneAnswers(item.Answers)
		t.claims.mu.Lock()
		defer t.claims.mu.Unlock()
		t.claims.held = append(t.claims.held, c)
	}
	return item, err
}

func (t *tracked) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	err := t.builtin.SaveCheckpoints(ctx, item)
	if c := t.claims.find(item); c != nil && err == nil {
		c.written.Store(true)
	}
	return err
}

func (t *tracked) Report(ctx context.Context, item *framework.Item, result *framework.Result) error {
	err := t.builtin.Report(ctx, item, result)
	c := t.claims.find(item)
	if c == nil || err != nil {
		return err
	}
	c.written.Store(true)
	robotKeepsIt := t.RetryOwner() == framework.Robot && (result.Then == framework.RetryNow || result.Then == framework.Verify)
	if !robotKeepsIt {
		t.claims.mu.Lock()
		defer t.claims.mu.Unlock()
		t.claims.held = slices.DeleteFunc(t.claims.held, func(other *heldItem) bool { return other == c })
	}
	return nil
}

// Close lets an author's source pass its own Close on. The runner closes what it opened.
func (*tracked) Close() error { return nil }

// claims are the items that the built-in sources have handed to an author's source.
type claims struct {
	mu      sync.Mutex
	held    []*heldItem
	refusal error
}

type heldItem struct {
	source *tracked
	item   framework.Item // as it was handed out
	// accepted is true once the machine has the item, and written once the latest write is stored.
	accepted, written atomic.Bool
}

// find goes by the Handle. Those of the built-in sources can be compared.
func (cs *claims) find(item *framework.Item) *heldItem {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.IndexFunc(cs.held, func(c *heldItem) bool { return c.item.Handle == item.Handle }); i >= 0 {
		return cs.held[i]
	}
	return nil
}

// accept says whether an item from an author's source may be worked, or else notes the refusal.
func (cs *claims) accept(from framework.Source, item *framework.Item) bool {
	history := func(it *framework.Item) []any {
		return []any{it.Retry, it.Spent, it.Workflow, it.Unverified, append([]framework.Checkpoint{}, it.Checkpoints...)}
	}
	fault, harm := "", "be done twice"
	switch c := cs.find(item); {
	case c == nil:
		fault = "with a Handle that the built-in source inside it did not give"
	case !reflect.DeepEqual(history(item), history(&c.item)):
		fault = "with its Checkpoints, Unverified, Retry, Spent or Workflow changed"
	case c.item.KeepsAnswers && len(item.Answers) > 0 && !reflect.DeepEqual(item.Answers, c.item.Answers):
		fault, harm = "with Answers that the built-in source inside it did not give", "be done with no approval"
	case c.accepted.Swap(true):
		fault = "twice"
	default:
		c.complete(item)
		return true
	}
	cs.refuse(fmt.Errorf("the source %T handed out %q %s, so it could %s; "+
		"hand on each item as the built-in source gives it", from, item.Reference, fault, harm))
	return false
}

// refuse notes why the job must end as refused, unless it has a reason already.
func (cs *claims) refuse(why error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.refusal = cmp.Or(cs.refusal, why)
}

// complete gives an author's copy of the item what it has left out, as one that names each field may. Where the
// built-in source keeps answers and files, the steps get those and no others.
func (c *heldItem) complete(item *framework.Item) {
	if c.item.KeepsAnswers {
		item.KeepsAnswers, item.Answers = true, cloneAnswers(c.item.Answers)
	}
	if c.item.KeepsAnswers || item.Files == nil { // over a server that keeps neither, the author's source may
		item.Files = c.item.Files
	}
	item.Priority, item.Deadline = cmp.Or(item.Priority, c.item.Priority), cmp.Or(item.Deadline, c.item.Deadline)
}

// cloneAnswers shares nothing that an author's source could change in place.
func cloneAnswers(answers []framework.Answer) []framework.Answer {
	answers = slices.Clone(answers)
	for i, a := range answers {
		answers[i].Values, answers[i].Question.Fields = slices.Clone(a.Values), slices.Clone(a.Question.Fields)
	}
	return answers
}

// giveBack frees the items that no step saw, at no cost of a retry, and returns the refusal if there
// was one. An item that it cannot free counts as interrupted in the next job.
func (cs *claims) giveBack(ctx context.Context) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.held {
		if !c.accepted.Load() && c.item.Unverified == nil {
			now := time.Now()
			_ = c.source.builtin.Report(ctx, &c.item,
				&framework.Result{Status: framework.Postponed, At: now, Started: now, Ended: now})
		}
	}
	return cs.refusal
}
