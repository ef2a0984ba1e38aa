package api

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/value"
)

// The protocol's enums, in the order of their numbers.
var (
	statuses       = []string{"New", "InProgress", "Failed", "Successful", "Abandoned", "Retried", "Deleted"}
	priorities     = []string{"High", "Normal", "Low"}
	reviewStatuses = []string{"None", "InReview", "Verified", "Retried"}
	exceptionTypes = []string{orchestrator.Application, orchestrator.Business}
)

func asStored(names []string) (stored []any) {
	for _, name := range names {
		stored = append(stored, name)
	}
	return stored
}

// Items have no robot or reviewer here, so expanding those adds nothing.
var itemResource = resource{maxTop: orchestrator.MaxPage, blank: orchestrator.Item{},
	expands: []string{"QueueDefinition", "Robot", "ReviewerUser"}, fields: fields{
		{name: "Id", column: query.ItemID},
		{name: "QueueDefinitionId", column: query.ItemQueueID},
		{name: "QueueDefinition/Id", column: query.ItemQueueID},
		{name: "QueueDefinitionName", column: query.ItemQueueName, kind: text},
		{name: "QueueDefinition/Name", column: query.ItemQueueName, kind: text},
		{name: "Status", column: query.ItemStatus, kind: enum, members: statuses, stored: asStored(statuses)},
		{name: "ReviewStatus", column: query.ItemReview, kind: enum, members: reviewStatuses, stored: asStored(reviewStatuses)},
		{name: "Priority", column: query.ItemPriority, kind: enum, members: priorities,
			stored: []any{int64(0), int64(1), int64(2)}, null: int64(-1)},
		{name: "ProcessingExceptionType", column: query.ItemException, kind: enum, members: exceptionTypes,
			stored: []any{"system", "business"}},
		{name: "Reference", column: query.ItemReference, kind: text},
		{name: "Progress", column: query.ItemProgress, kind: text},
		{name: "Key", column: query.ItemKey, kind: guid},
		{name: "UniqueKey", column: query.ItemGUID, kind: guid},
		{name: "AncestorId", column: query.ItemAncestor, null: int64(0)},
		{name: "RetryNumber", column: query.ItemRetry},
		{name: "CreationTime", column: query.ItemCreated, kind: timestamp},
		{name: "StartProcessing", column: query.ItemStarted, kind: timestamp},
		{name: "EndProcessing", column: query.ItemEnded, kind: timestamp},
		{name: "DueDate", column: query.ItemDeadline, kind: timestamp},
		{name: "DeferDate", column: query.ItemNotBefore, kind: timestamp},
	}}

func wireItem(it *item.Item, q *store.Queue) *orchestrator.Item {
	shown := &orchestrator.Item{
		ID: it.ID, QueueDefinitionID: q.ID, Folder: q.Folder, Key: it.Key, UniqueKey: it.GUID,
		Status: string(it.Status), ReviewStatus: cmp.Or(it.Review, "None"),
		Priority: string(it.Priority), Reference: orchestrator.Text(it.Reference),
		Progress:        orchestrator.Text(orchestrator.EscapeProgress(it.Progress)),
		SpecificContent: orchestrator.Content(it.Data), SpecificData: dynamicProperties(it.Data), RetryNumber: it.Retry,
		RowVersion: binary.BigEndian.AppendUint64(nil, uint64(it.Version)),
	}
	shown.FolderID = folderID(q.Folder)
	shown.DeferDate.Time, shown.DueDate.Time, shown.CreationTime.Time = it.NotBefore, it.Deadline, it.Created
	shown.StartProcessing.Time, shown.EndProcessing.Time = it.Started, it.Ended
	if it.Priority == item.Deadline {
		shown.Priority = string(item.High)
	}
	if it.AncestorID != 0 {
		shown.AncestorID = &it.AncestorID
	}
	if len(it.Output) > 0 {
		shown.Output, shown.OutputData = new(orchestrator.Content(it.Output)), dynamicProperties(it.Output)
	}
	if len(it.Checkpoints) > 0 {
		shown.Progress = envelopeOf(it)
	}
	if !it.Ended.IsZero() && it.Outcome != "" && it.Outcome != framework.Successful && it.Outcome != framework.Postponed {
		// An item in doubt shows as what Orchestrator would not retry.
		e := &orchestrator.Exception{Type: orchestrator.Business, CreationTime: shown.EndProcessing}
		if it.Outcome == framework.SystemException {
			e.Type = orchestrator.Application
		}
		e.Reason, e.Details, _ = strings.Cut(it.Message, detailsMark)
		if it.Code != "" && !strings.HasPrefix(e.Reason, it.Code+": ") {
			e.Reason = it.Code + ": " + e.Reason
		}
		shown.ProcessingException, shown.ProcessingExceptionType = e, orchestrator.Text(e.Type)
	}
	return shown
}

// detailsMark joins an exception's reason and details in an item's message.
const detailsMark = "\nDetails: "

func envelopeOf(it *item.Item) orchestrator.Text {
	return orchestrator.Text(orchestrator.Envelope{Item: it.ID, Checkpoints: it.Checkpoints}.Encode(it.Progress, it.Data))
}

// dynamicProperties is the form of SpecificData and OutputData.
func dynamicProperties(d value.Data) orchestrator.Text {
	b, _ := orchestrator.Content(d).MarshalJSON() // the reply fails on the same values
	return orchestrator.Text(`{"DynamicProperties":` + string(b) + `}`)
}

func (o options) wireItem(it *item.Item, q *store.Queue) any {
	shown := wireItem(it, q)
	if slices.Contains(o.expanded, "QueueDefinition") {
		shown.QueueDefinition = wireQueue(q)
	}
	return shown
}

func (r *request) listItems() (any, error) {
	queues, err := r.visibleQueues()
	if err != nil {
		return nil, err
	}
	return r.pageOfItems(queues, query.Expr{})
}

func (r *request) pageOfItems(queues map[int64]*store.Queue, only query.Expr) (any, error) {
	o, err := r.options(itemResource)
	if err != nil {
		return nil, err
	}
	filter := query.Filter{
		QueueIDs: slices.AppendSeq([]int64{}, maps.Keys(queues)), // never nil, which would be all queues
		Where:    query.Expr{Exprs: []query.Expr{only, o.Where}},
	}
	found, err := query.Page(r.ctx, r.store, query.Request{Filter: filter, Offset: &o.Offset})
	if err != nil {
		return nil, err
	}
	show := func(it *item.Item) any { return o.wireItem(it, queues[it.QueueID]) }
	return page(o, found.Items, found.Total, show), nil
}

func (r *request) getItem() (any, error) {
	it, q, err := r.pathItem()
	if err != nil {
		return nil, err
	}
	return r.oneItem(it, q)
}

func (r *request) oneItem(it *item.Item, q *store.Queue) (any, error) {
	o, err := r.options(itemResource)
	return o.applySelect(o.wireItem(it, q)), err
}

func (r *request) chain() ([]*item.Item, *store.Queue, error) {
	it, q, err := r.pathItem()
	if err != nil {
		return nil, nil, err
	}
	chain, err := r.store.Chain(r.ctx, it)
	if len(chain) == 0 {
		chain = append(chain, it) // it was purged meanwhile
	}
	return chain, q, err
}

func (r *request) itemHistory() (any, error) {
	chain, q, err := r.chain()
	if err != nil {
		return nil, err
	}
	only := query.Expr{Op: query.In, Column: query.ItemID}
	for _, it := range chain {
		only.Values = append(only.Values, it.ID)
	}
	return r.pageOfItems(map[int64]*store.Queue{q.ID: q}, only)
}

func (r *request) lastRetry() (any, error) {
	chain, q, err := r.chain()
	if err != nil {
		return nil, err
	}
	return r.oneItem(chain[len(chain)-1], q)
}

func (r *request) deleteItem() (any, error) {
	it, _, err := r.pathItem()
	if err == nil {
		_, err = r.store.Act(r.ctx, item.Action{Verb: item.Delete, Who: r.caller.Name}, store.Target{ID: it.ID})
	}
	if err != nil {
		return nil, err
	}
	return r.noContent()
}

// selection is the body of a call on several items.
type selection struct {
	Status     orchestrator.Text
	QueueItems []struct {
		ID         int64 `json:"Id"`
		RowVersion []byte
	}
}

func (r *request) deleteItems(s selection) (any, error) {
	return r.actOnEach(s, item.Action{Verb: item.Delete})
}

func (r *request) review(s selection) (any, error) {
	i, err := enumIndex("review status", string(s.Status), reviewStatuses)
	if err != nil {
		return nil, err
	}
	actions := []item.Action{{Verb: item.Retry}, {Verb: item.Review, Note: reviewStatuses[i]}}
	if reviewStatuses[i] != "Retried" {
		actions = actions[1:]
	}
	return r.actOnEach(s, actions...)
}

// actOnEach lists the items that refuse, and goes on with the others.
func (r *request) actOnEach(s selection, actions ...item.Action) (any, error) {
	if len(s.QueueItems) == 0 || len(s.QueueItems) > maxActions {
		return nil, invalid("queueItems must list from 1 to %d items", maxActions)
	}
	reply := orchestrator.BulkReply[int64]{FailedItems: []int64{}}
	var causes, warnings []string
	for _, given := range s.QueueItems {
		target := store.Target{ID: given.ID}
		it, _, err := r.item(given.ID)
		if len(given.RowVersion) == 8 {
			target.Version = int64(binary.BigEndian.Uint64(given.RowVersion))
		}
		if err == nil && len(given.RowVersion) > 0 && target.Version == 0 {
			err = fail(http.StatusConflict, 0, "item %d has another RowVersion", given.ID)
		}
		for _, a := range actions {
			if err == nil {
				a.Who = r.caller.Name
				_, err = r.store.Act(r.ctx, a, target)
				target.Version = 0
			}
		}
		if _, fault := errors.AsType[*sqldb.Fault](err); fault {
			return nil, err
		} else if err != nil {
			reply.FailedItems, causes = append(reply.FailedItems, given.ID), append(causes, err.Error())
		} else if warning := actions[0].Warning(it); warning != "" {
			warnings = append(warnings, fmt.Sprintf("Warning for %s: %s", it.Label(), warning))
		}
	}
	reply.Success = len(causes) == 0
	if !reply.Success {
		reply.Message = orchestrator.Text(fmt.Sprintf("%d refused: %s", len(causes), strings.Join(causes[:min(len(causes), 5)], "; ")))
	}
	if len(warnings) > 0 { // the call has no way to ask first
		reply.Message = orchestrator.Text(strings.TrimSpace(string(reply.Message) + " " + strings.Join(warnings, " ")))
	}
	return reply, nil
}
