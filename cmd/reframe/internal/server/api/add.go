package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

func draftOf(q *store.Queue, given orchestrator.NewItem) (item.Draft, error) {
	priority, err := enumIndex("priority", string(cmp.Or(given.Priority, "Normal")), priorities)
	d := item.Draft{
		Reference: string(given.Reference), Priority: item.Priority(priorities[priority]), Progress: string(given.Progress),
		Deadline: given.DueDate.Time, NotBefore: given.DeferDate.Time, Data: value.Data(given.SpecificContent),
	}
	if flat := given.SpecificContent.CheckFlat(); flat != nil {
		err = invalid("%s", flat)
	} else if q.Unique && strings.TrimSpace(d.Reference) == "" {
		err = fail(http.StatusBadRequest, orchestrator.CodeReferenceRequired,
			"queue %q has unique references, so an item needs a Reference", q.Name)
	}
	return d, cmp.Or(err, d.Validate())
}

func (r *request) addItem(body orchestrator.AddRequest) (any, error) {
	if body.ItemData == nil {
		return nil, invalid("the body needs itemData")
	}
	q, err := r.queueNamed(string(body.ItemData.Name))
	if err != nil {
		return nil, err
	}
	r.status = http.StatusCreated
	return r.addOne(q, *body.ItemData, false)
}

func (r *request) addOne(q *store.Queue, given orchestrator.NewItem, start bool) (any, error) {
	d, err := draftOf(q, given)
	if err != nil {
		return nil, err
	}
	delivery := store.Delivery{Who: r.caller.Name, QueueID: q.ID, Drafts: []item.Draft{d}, Request: r.repeatKey()}
	if start {
		delivery.Each = r.joblessSource(q, claim.Filter{}).ClaimAdded
	}
	added, err := r.store.Deliver(r.ctx, delivery)
	if err != nil {
		return nil, err
	}
	it, err := r.store.Item(r.ctx, added.IDs[0])
	if err != nil {
		return nil, err
	}
	if start && it.Status != item.InProgress {
		return nil, fail(http.StatusConflict, 0, "this request repeats the one that started item %d, which is now %s",
			it.ID, it.Status)
	}
	return wireItem(it, q), nil
}

// The protocol's commit types, and the store's name for each.
var (
	commitTypes = []string{"AllOrNothing", "StopOnFirstFailure", "ProcessAllIndependently"}
	addModes    = []store.AddMode{store.AllOrNothing, store.StopAtFirst, store.Independently}
)

func (r *request) addItems(body orchestrator.BulkRequest) (any, error) {
	q, err := r.queueNamed(body.QueueName)
	if err != nil {
		return nil, err
	}
	commit, err := enumIndex("commitType", body.CommitType, commitTypes)
	if err != nil {
		return nil, err
	}
	if len(body.QueueItems) > maxBulk {
		return nil, invalid("one call may add at most %d items", maxBulk)
	}
	d := store.Delivery{Who: r.caller.Name, QueueID: q.ID, Request: r.repeatKey(), Mode: addModes[commit]}
	refused := make([]error, len(body.QueueItems))
	var places []int // of the drafts among the items
	for i, given := range body.QueueItems {
		draft, err := draftOf(q, given)
		refused[i] = err
		if err == nil {
			d.Drafts, places = append(d.Drafts, draft), append(places, i)
		} else if d.Mode == store.AllOrNothing {
			d.Drafts = nil
		}
		if err != nil && d.Mode != store.Independently {
			break
		}
	}
	added, err := r.store.Deliver(r.ctx, d)
	if _, fault := errors.AsType[*sqldb.Fault](err); fault || err != nil && len(added.Refused) == 0 {
		return nil, err
	}
	for i, place := range places {
		refused[place] = added.Refused[i]
	}
	reply := orchestrator.BulkReply[orchestrator.FailedItem]{FailedItems: []orchestrator.FailedItem{}}
	for i, err := range refused {
		if err != nil && (d.Mode == store.Independently || len(reply.FailedItems) == 0) {
			reply.FailedItems = append(reply.FailedItems, failedItem(i, err))
		}
	}
	reply.Success = len(reply.FailedItems) == 0
	if !reply.Success {
		reply.Message = orchestrator.Text(fmt.Sprintf("%d of %d items were added.", added.Count, len(refused)))
	}
	return reply, nil
}

func failedItem(index int, err error) orchestrator.FailedItem {
	item := orchestrator.FailedItem{Ordinal: index + 1, ErrorCode: "ParameterInvalid", ErrorMessage: err.Error()}
	if f, ok := errors.AsType[*failure](err); ok && f.code == orchestrator.CodeReferenceRequired {
		item.ErrorCode = "TransactionReferenceRequired"
	} else if errors.Is(err, refusal.ErrDuplicate) {
		item.ErrorCode, item.ErrorMessage = "DuplicateReference", orchestrator.DuplicateMessage
	}
	return item
}
