package uipath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/value"
)

const queueCalls = "/odata/Queues/UiPathODataSvc."

// forbiddenInNames are the characters that Orchestrator does not take in a value's name.
const forbiddenInNames = `:.,@#"`

var (
	// ErrDuplicate matches the refusal of a reference that a queue with unique references already has.
	ErrDuplicate = refusal.ErrDuplicate
	// ErrUnknown matches the error of an Add whose items may or may not be in the queue.
	ErrUnknown = errors.New("the items may or may not have been added")
)

// Dispatcher adds items to one queue. It is safe for concurrent use.
type Dispatcher struct{ q *queue }

// Item is a piece of work to add.
type Item struct {
	Reference string
	// Data is anything that framework.NewData takes, with flat values: no lists or objects.
	Data any
	// Priority is Low, Normal or High. Empty is Normal.
	Priority            string
	Deadline, NotBefore time.Time
}

// Open logs in and finds the queue, which must exist.
func Open(ctx context.Context, o Options) (*Dispatcher, error) {
	q, err := open(ctx, o, zap.NewNop())
	if err != nil {
		return nil, err
	}
	return &Dispatcher{q}, nil
}

// Close releases the queue's connections.
func (d *Dispatcher) Close() error { return d.q.Close() }

// Add adds all the items or none, and never adds one twice. After any error but [ErrUnknown], none
// was added.
func (d *Dispatcher) Add(ctx context.Context, items ...Item) error {
	var drafts []orchestrator.NewItem
	for i, item := range items {
		draft, err := d.q.draft(item)
		if err != nil {
			return fmt.Errorf("item %d (%q): %w", i+1, item.Reference, err)
		}
		drafts = append(drafts, draft)
	}
	if len(drafts) == 0 {
		return nil
	}
	return d.q.add(ctx, drafts)
}

type queue struct {
	*orchestrator.Client
	definition orchestrator.Queue
	// ours is true when the server is `reframe serve`.
	ours bool
}

func open(ctx context.Context, o Options, log *zap.Logger) (*queue, error) {
	name := strings.TrimSpace(o.Queue)
	if name == "" {
		return nil, errors.New("name the Orchestrator queue, with --queue or OrchestratorQueueName in Config")
	}
	c, err := orchestrator.NewClient(o.URL, o.Folder, "OR.Queues", log)
	if err != nil {
		return nil, err
	}
	found, err := orchestrator.List[orchestrator.Queue](ctx, c, "/odata/QueueDefinitions", "",
		"Name eq "+orchestrator.Literal(name), orchestrator.MaxPage)
	if i := slices.IndexFunc(found, func(q orchestrator.Queue) bool { return strings.EqualFold(q.Name, name) }); i >= 0 {
		return &queue{Client: c, definition: found[i], ours: c.IsReframe()}, nil
	}
	c.Close()
	return nil, cmp.Or(err, fmt.Errorf("%s has no queue %q%s", c.URL, name, inFolder(o.Folder)))
}

// listItems lists up to limit of the queue's items that meet a filter.
func (q *queue) listItems(ctx context.Context, filter string, limit int) ([]orchestrator.Item, error) {
	return orchestrator.List[orchestrator.Item](ctx, q.Client, "/odata/QueueItems", "",
		fmt.Sprintf("QueueDefinitionId eq %d and %s", q.definition.ID, filter), limit)
}

func (q *queue) readItem(ctx context.Context, id int64) (*orchestrator.Item, error) {
	var it orchestrator.Item
	err := q.Do(ctx, orchestrator.Call{Method: http.MethodGet, Path: fmt.Sprintf("/odata/QueueItems(%d)", id), Into: &it})
	if err == nil && it.ID != id {
		err = fmt.Errorf("%s did not give item %d", q.URL, id)
	}
	return &it, err
}

// justBefore is a time on the server's clock that is before anything that is sent from now on.
func (q *queue) justBefore() orchestrator.Time {
	return orchestrator.Time{Time: q.Now().Add(-time.Second)}
}

func (q *queue) draft(held Item) (orchestrator.NewItem, error) {
	data, err := framework.NewData(held.Data)
	if err != nil {
		return orchestrator.NewItem{}, err
	}
	priority, err := refusal.Choose("priority", cmp.Or(held.Priority, "Normal"), []orchestrator.Text{"Low", "Normal", "High"})
	content := orchestrator.Content(slices.Clone(data))
	for i, f := range content {
		content[i].Value, _ = value.Reading(f.Value) // what a column made clear of 1.234 does not travel
		if !q.ours && strings.ContainsAny(f.Name, forbiddenInNames) {
			err = fmt.Errorf("the name %q has one of %s, which Orchestrator does not take; rename it", f.Name, forbiddenInNames)
		}
	}
	return orchestrator.NewItem{
		Name: orchestrator.Text(q.definition.Name), Priority: priority, Reference: orchestrator.Text(held.Reference),
		SpecificContent: content,
		DueDate:         orchestrator.Time{Time: held.Deadline}, DeferDate: orchestrator.Time{Time: held.NotBefore},
	}, cmp.Or(err, content.CheckFlat(), item.Draft{Reference: held.Reference, Data: value.Data(content)}.Validate())
}

func (q *queue) add(ctx context.Context, drafts []orchestrator.NewItem) error {
	var reply orchestrator.BulkReply[orchestrator.FailedItem]
	call := orchestrator.Call{
		Path: queueCalls + "BulkAddQueueItems", Into: &reply, Once: true, RequestID: uuid.NewString(),
		Body: orchestrator.BulkRequest{QueueName: q.definition.Name, CommitType: "AllOrNothing", QueueItems: drafts},
	}
	if len(drafts) == 1 {
		call.Path, call.Body, call.Into = queueCalls+"AddQueueItem", orchestrator.AddRequest{ItemData: &drafts[0]}, nil
	}
	since, backoff, unsure := q.justBefore(), q.Backoff(), false
	for {
		err := q.Do(ctx, call)
		r, refused := errors.AsType[*orchestrator.Refusal](err)
		if refused && r.Code == orchestrator.CodeDuplicate {
			err = fmt.Errorf("%w: %w", ErrDuplicate, err)
		} else if err == nil && call.Into != nil && (!reply.Success || len(reply.FailedItems) > 0) {
			err = bulkRefusal(reply, drafts)
		}
		lost := orchestrator.IsUnanswered(err) || refused && r.Status < 300
		unsure = unsure || lost
		if err == nil || !unsure {
			return err
		}
		// Our server knows a repeat by its request ID, and a queue with unique references refuses it.
		giveUp := !lost || backoff.Wait(ctx, err) != nil
		if !q.ours && q.wereAdded(ctx, drafts, since) {
			return nil
		}
		if giveUp || !q.ours && !q.definition.EnforceUniqueReference {
			return fmt.Errorf("%w; look in queue %q before adding them again: %s", ErrUnknown, q.definition.Name, err.Error())
		}
	}
}

func bulkRefusal(reply orchestrator.BulkReply[orchestrator.FailedItem], drafts []orchestrator.NewItem) error {
	for _, f := range reply.FailedItems {
		if f.Ordinal < 1 || f.Ordinal > len(drafts) {
			continue
		}
		err := fmt.Errorf("item %d (%q) was refused, so none was added: %s", f.Ordinal, drafts[f.Ordinal-1].Reference, f.ErrorMessage)
		if f.ErrorCode == "DuplicateReference" {
			return fmt.Errorf("%w: %w", ErrDuplicate, err)
		}
		return err
	}
	return fmt.Errorf("the items were refused: %s", reply.Message)
}

// wereAdded looks for the first and the last of some items that were sent together.
func (q *queue) wereAdded(ctx context.Context, drafts []orchestrator.NewItem, since orchestrator.Time) bool {
	for _, i := range slices.Compact([]int{0, len(drafts) - 1}) {
		d := drafts[i]
		if d.Reference == "" {
			return false
		}
		found, _ := q.listItems(ctx, fmt.Sprintf("Reference eq %s and CreationTime ge %s",
			orchestrator.Literal(string(d.Reference)), since), 10*orchestrator.MaxPage)
		if !slices.ContainsFunc(found, func(it orchestrator.Item) bool {
			return it.AncestorID == nil && value.Data(it.SpecificContent).Hash() == value.Data(d.SpecificContent).Hash()
		}) {
			return false
		}
	}
	return true
}
