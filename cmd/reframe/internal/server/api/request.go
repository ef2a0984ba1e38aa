package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
)

// The limits of a request.
const (
	maxBody      = 16 << 20 // bytes
	maxLoginBody = 16 << 10
	maxBulk      = 15_000 // items to add
	maxActions   = 1_000  // items to review or delete
)

// request is one call.
type request struct {
	*Server
	*http.Request
	ctx    context.Context
	w      http.ResponseWriter
	status int

	// keys are what stands in the path for each {} of its route.
	keys   []string
	caller *access.Principal
	// folder is the path of the folder that a header names, if any.
	folder string
	body   []byte
}

// alreadySent is the reply of a handler that has sent its own.
type alreadySent struct{}

// done is the reply of a call that has nothing to tell. The Python SDK reads every reply as JSON, so
// an empty one would make it raise an error for what was stored.
var done = struct{}{}

func (r *request) send(reply any) {
	if _, sent := reply.(alreadySent); sent {
		return
	}
	var body []byte
	if reply != nil {
		var err error
		if body, err = json.Marshal(reply); err != nil {
			r.log.Error("A reply could not be written.", zap.Error(err))
			r.status, body = http.StatusInternalServerError, []byte(`{"message":"the reply could not be written","errorCode":0}`)
		}
		r.w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	r.w.WriteHeader(r.status)
	_, _ = r.w.Write(body) // the caller has gone
}

func (r *request) noContent() (any, error) {
	r.status = http.StatusNoContent
	return nil, nil
}

// withBody gives a handler the request's JSON.
func withBody[B any](handle func(*request, B) (any, error)) handler {
	return func(r *request) (any, error) {
		var body B
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return handle(r, body)
	}
}

func (r *request) decode(into any) (err error) {
	if r.body, err = io.ReadAll(r.Body); err != nil {
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			return err
		}
		return fail(http.StatusRequestTimeout, 0, "the request's body did not arrive whole")
	}
	// Windows PowerShell sends Latin-1 unless told otherwise, and JSON's decoder would replace its letters.
	if !utf8.Valid(r.body) {
		return invalid("the body is not UTF-8; send it so, in PowerShell with -ContentType 'application/json; charset=utf-8'")
	}
	err = json.Unmarshal(bytes.TrimPrefix(r.body, []byte("\uFEFF")), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("the body's field %q cannot be a JSON %.40s", wrong.Field, wrong.Value)
	} else if err != nil {
		return invalid("the body cannot be read: %.300s", err)
	}
	return nil
}

// repeatKey is the same for a repeat of this request and for no other, or "" if that cannot be told.
func (r *request) repeatKey() string {
	id := r.Header.Get(orchestrator.RequestIDHeader)
	if id == "" {
		return ""
	}
	return fmt.Sprintf("%d %q %s", r.caller.ID, id, r.body)
}

func (r *request) requireRight(right accounts.Right) error {
	if !r.caller.Has(right) {
		return fail(http.StatusForbidden, 0, "this needs the right %s, which the role %q of the user %q lacks", right,
			r.caller.Role, r.caller.Name)
	}
	return nil
}

// defaultFolder is the folder for assets and new queues: the one named, or else the user's only one.
func (r *request) defaultFolder() string {
	folder := r.folder
	if folder == "" && len(r.caller.Folders) == 1 {
		folder = r.caller.Folders[0]
	}
	if store.FolderKey(folder) == "" {
		return ""
	}
	return folder
}

// canSee says whether a queue exists for this request. One in no folder shows in every folder.
func (r *request) canSee(q *store.Queue) bool {
	own := store.FolderKey(q.Folder)
	return !q.IsBatch() && r.caller.Reaches(own) && (r.folder == "" || own == "" || own == store.FolderKey(r.folder))
}

// visibleQueues returns the queues that the request sees, by ID.
func (r *request) visibleQueues() (map[int64]*store.Queue, error) {
	all, err := r.store.Queues(r.ctx)
	if err != nil {
		return nil, err
	}
	seen := map[int64]*store.Queue{}
	for _, q := range all {
		if r.canSee(q) {
			seen[q.ID] = q
		}
	}
	return seen, nil
}

// checkVisible gives the same answer for what is in a foreign folder as for what is not there.
func (r *request) checkVisible(q *store.Queue, err error, what string) (*store.Queue, error) {
	if errors.Is(err, refusal.ErrNotFound) || err == nil && !r.canSee(q) {
		return nil, r.absent(what)
	}
	return q, err
}

func (r *request) absent(what string) error {
	if r.folder != "" {
		what += fmt.Sprintf(" in the folder %.200q", r.folder)
	}
	return notFound("there is no %s that the user %q reaches", what, r.caller.Name)
}

func (r *request) queueNamed(name string) (*store.Queue, error) {
	if name == "" {
		return nil, invalid("the request names no queue")
	}
	q, err := r.store.Queue(r.ctx, name)
	return r.checkVisible(q, err, fmt.Sprintf("queue %.200q", name))
}

// parameter reads one of the query's that is not an OData option. Its name matches in any letter case.
func (r *request) parameter(name string) string {
	for given, values := range r.URL.Query() {
		if strings.EqualFold(given, name) {
			return strings.TrimSpace(values[0])
		}
	}
	return ""
}

func (r *request) pathID() (int64, error) {
	id, ok := parseWhole(r.keys[0])
	if !ok {
		return 0, invalid("the key %.40q is not an Id; send the number in the field Id, not the Key", r.keys[0])
	}
	return id, nil
}

func (r *request) pathGUID() (uuid.UUID, error) {
	literal, _ := unquote(r.keys[0])
	key, err := uuid.Parse(literal)
	if err != nil {
		return key, invalid("the identifier %.50q is not a GUID; send the one in the field Key", r.keys[0])
	}
	return key, nil
}

// pathQueue and pathItem find what the path names.
func (r *request) pathQueue() (*store.Queue, error) {
	id, err := r.pathID()
	if err != nil {
		return nil, err
	}
	q, err := r.store.QueueByID(r.ctx, id)
	return r.checkVisible(q, err, fmt.Sprintf("queue %d", id))
}

func (r *request) pathItem() (*item.Item, *store.Queue, error) {
	id, err := r.pathID()
	if err != nil {
		return nil, nil, err
	}
	return r.item(id)
}

func (r *request) item(id int64) (it *item.Item, q *store.Queue, err error) {
	if it, err = r.store.Item(r.ctx, id); err == nil {
		q, err = r.store.QueueByID(r.ctx, it.QueueID)
	}
	q, err = r.checkVisible(q, err, fmt.Sprintf("item %d", id))
	return it, q, err
}
