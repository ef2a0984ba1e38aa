package api

import (
	"maps"
	"net/http"
	"slices"

	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

var queueResource = resource{maxTop: maxPage, blank: orchestrator.Queue{Key: "-"}, fields: fields{
	{name: "Id", column: query.QueueID},
	{name: "Name", column: query.QueueName, kind: text},
	{name: "Key", column: query.QueueGUID, kind: guid},
	{name: "Description", column: query.QueueDescription, kind: text},
	{name: "CreationTime", column: query.QueueCreated, kind: timestamp},
}}

func wireQueue(q *store.Queue) *orchestrator.Queue {
	return &orchestrator.Queue{
		ID: q.ID, Key: q.GUID, Name: q.Name, Description: q.Description, Folder: q.Folder, CreationTime: orchestrator.Time{Time: q.Created},
		MaxNumberOfRetries: q.MaxRetries, AcceptAutomaticallyRetry: q.RetryApplication, RetryAbandonedItems: q.RetryAbandoned, EnforceUniqueReference: q.Unique,
	}
}

func (r *request) listQueues() (any, error) {
	o, err := r.options(queueResource)
	if err != nil {
		return nil, err
	}
	queues, err := r.visibleQueues()
	if err != nil {
		return nil, err
	}
	found, count, err := query.Rows(r.ctx, r.store, query.Queues, slices.Sorted(maps.Keys(queues)), o.Where, o.Offset)
	return page(o, found, count, err, func(q *store.Queue) any { return wireQueue(q) })
}

func (r *request) listAllQueues() (any, error) {
	if r.URL.Query().Get("excludeFolderId") != "" {
		return nil, invalid("excludeFolderId is not supported: folders here have no IDs")
	}
	r.folder = ""
	return r.listQueues()
}

func (r *request) getQueue() (any, error) {
	o, err := r.options(queueResource)
	if err != nil {
		return nil, err
	}
	q, err := r.pathQueue()
	if err != nil {
		return nil, err
	}
	return o.applySelect(wireQueue(q)), nil
}

// readQueue changes what the body names in q, and leaves the rest.
func (r *request) readQueue(q *store.Queue) error {
	d := wireQueue(q)
	if err := r.decode(d); err != nil {
		return err
	}
	if d.Encrypted || d.SpecificDataJSONSchema != "" || d.OutputDataJSONSchema != "" {
		return invalid("Encrypted, SpecificDataJsonSchema and OutputDataJsonSchema are not supported")
	}
	q.Name, q.Description, q.MaxRetries = d.Name, d.Description, d.MaxNumberOfRetries
	q.RetryApplication, q.RetryAbandoned, q.Unique = d.AcceptAutomaticallyRetry, d.RetryAbandonedItems, d.EnforceUniqueReference
	return nil
}

func (r *request) createQueue() (any, error) {
	q := &store.Queue{Folder: r.defaultFolder(), Settings: store.DefaultSettings()}
	if !r.caller.Reaches(q.Folder) {
		return nil, fail(http.StatusBadRequest, orchestrator.CodeNoFolder, "name the new queue's folder in %s", orchestrator.FolderPathHeader)
	}
	if err := r.readQueue(q); err != nil {
		return nil, err
	}
	q, err := r.store.CreateQueue(r.ctx, r.caller.Name, *q)
	if err != nil {
		return nil, err
	}
	r.status = http.StatusCreated
	return wireQueue(q), nil
}

func (r *request) updateQueue() (any, error) {
	q, err := r.pathQueue()
	if err == nil {
		err = r.readQueue(q)
	}
	if err == nil {
		_, err = r.store.UpdateQueue(r.ctx, r.caller.Name, *q)
	}
	return nil, err
}

func (r *request) deleteQueue() (any, error) {
	q, err := r.pathQueue()
	if err == nil {
		err = r.store.DeleteQueue(r.ctx, r.caller.Name, q.ID, false)
	}
	if err != nil {
		return nil, err
	}
	return r.noContent()
}
