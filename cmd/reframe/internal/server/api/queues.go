package api

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
)

var queueResource = resource{
	maxTop: maxPage, blank: listedQueue{Queue: &orchestrator.Queue{Key: "-"}}, expands: []string{"Tags"},
	fields: properties(map[kind][]string{
		number:    {"Id", "MaxNumberOfRetries", "OrganizationUnitId", "FoldersCount"},
		text:      {"Name", "Description", "OrganizationUnitFullyQualifiedName"},
		boolean:   {"AcceptAutomaticallyRetry", "RetryAbandonedItems", "EnforceUniqueReference", "Encrypted"},
		guid:      {"Key"},
		timestamp: {"CreationTime"},
	}),
}

// listedQueue is a whole QueueDefinitionDto. What the store does not keep is null, 0 or empty.
type listedQueue struct {
	*orchestrator.Queue
	FoldersCount             int
	Tags                     [0]struct{}
	IsProcessInCurrentFolder *bool
	SLA                      int     `json:"SlaInMinutes"`
	RiskSLA                  int     `json:"RiskSlaInMinutes"`
	ReleaseID                *int64  `json:"ReleaseId"`
	ProcessScheduleID        *int64  `json:"ProcessScheduleId"`
	SpecificDataSchema       *string `json:"SpecificDataJsonSchema"`
	OutputDataSchema         *string `json:"OutputDataJsonSchema"`
	AnalyticsDataSchema      *string `json:"AnalyticsDataJsonSchema"`
}

func wholeQueue(q *store.Queue) listedQueue { return listedQueue{Queue: wireQueue(q), FoldersCount: 1} }

func wireQueue(q *store.Queue) *orchestrator.Queue {
	return &orchestrator.Queue{
		ID: q.ID, Key: q.GUID, Name: q.Name, Description: q.Description, Folder: q.Folder,
		CreationTime:       orchestrator.Time{Time: q.Created},
		MaxNumberOfRetries: q.MaxRetries, AcceptAutomaticallyRetry: q.RetryApplication,
		RetryAbandonedItems: q.RetryAbandoned, EnforceUniqueReference: q.Unique,
		FolderID: folderID(q.Folder),
	}
}

func (r *request) listQueues() (any, error) { return r.pageOfQueues(0) }

func (r *request) listAllQueues() (any, error) {
	excluded, err := r.excludedFolder()
	if err != nil {
		return nil, err
	}
	r.folder = ""
	return r.pageOfQueues(excluded)
}

func (r *request) pageOfQueues(excludedFolder int64) (any, error) {
	queues, err := r.visibleQueues()
	if err != nil {
		return nil, err
	}
	var rows []listedQueue
	for _, id := range slices.Sorted(maps.Keys(queues)) {
		row := wholeQueue(queues[id])
		if row.FolderID != excludedFolder {
			rows = append(rows, row)
		}
	}
	return pageInMemory(r, queueResource, rows)
}

func (r *request) getQueue() (any, error) {
	q, err := r.pathQueue()
	if err != nil {
		return nil, err
	}
	return r.one(queueResource, wholeQueue(q))
}

func (r *request) getQueueByKey() (any, error) {
	key, err := r.pathGUID()
	if err != nil {
		return nil, err
	}
	queues, err := r.visibleQueues()
	if err != nil {
		return nil, err
	}
	for _, q := range queues {
		if strings.EqualFold(q.GUID, key.String()) {
			return r.one(queueResource, wholeQueue(q))
		}
	}
	return nil, r.absent("queue " + key.String())
}

func (r *request) queueFolders() (any, error) {
	r.folder = ""
	q, err := r.pathQueue()
	if err != nil {
		return nil, err
	}
	return r.accessibleFolders(q.Folder), nil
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
		return nil, fail(http.StatusBadRequest, orchestrator.CodeNoFolder, "name the new queue's folder in %s",
			orchestrator.FolderPathHeader)
	}
	if err := r.readQueue(q); err != nil {
		return nil, err
	}
	q, err := r.store.CreateQueue(r.ctx, r.caller.Name, *q)
	if err != nil {
		return nil, err
	}
	r.status = http.StatusCreated
	return wholeQueue(q), nil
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
