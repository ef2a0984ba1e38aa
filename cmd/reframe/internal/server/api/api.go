// Package api serves a store over the queue and asset calls of UiPath Orchestrator's protocol, and
// over a few routes of its own for what that protocol lacks.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
)

// open is the right of a route that needs no login, and anyRight that of one that needs no more.
const open, anyRight store.Right = "", "any"

// A route's path matches in any letter case. {} is a key, and a * stands for the namespace before
// a function's name.
type route struct {
	method, path string
	right        store.Right
	handle       func(*request) (any, error)
}

var routes = []route{
	{"GET", "/healthz", open, (*request).health},
	{"POST", "/connect/token", open, (*request).token},
	{"POST", "/api/Account/Authenticate", open, (*request).authenticate},
	{"GET", "/metrics", store.ReadQueues, (*request).metrics},

	{"PUT", "/reframe/v1/jobs/{}", store.UpdateItems, (*request).startJob},
	{"POST", "/reframe/v1/jobs/{}/exchange", store.UpdateItems, (*request).exchange},
	{"POST", "/reframe/v1/jobs/{}/checkpoints", store.UpdateItems, (*request).saveCheckpoints},
	{"POST", "/reframe/v1/jobs/{}/progress", store.UpdateItems, (*request).saveProgress},
	{"POST", "/reframe/v1/jobs/{}/screenshot", store.UpdateItems, (*request).saveScreenshot},
	{"POST", "/reframe/v1/jobs/{}/heartbeat", store.UpdateItems, (*request).heartbeat},
	{"POST", "/reframe/v1/jobs/{}/steps", store.UpdateItems, (*request).declareSteps},
	{"POST", "/reframe/v1/jobs/{}/end", store.UpdateItems, (*request).endJob},

	{"GET", "/odata/QueueDefinitions", store.ReadQueues, (*request).listQueues},
	{"POST", "/odata/QueueDefinitions", store.CreateQueues, (*request).createQueue},
	{"GET", "/odata/QueueDefinitions({})", store.ReadQueues, (*request).getQueue},
	{"PUT", "/odata/QueueDefinitions({})", store.UpdateQueues, (*request).updateQueue},
	{"DELETE", "/odata/QueueDefinitions({})", store.DeleteQueues, (*request).deleteQueue},
	{"GET", "/odata/QueueDefinitions/*.GetQueuesAcrossFolders", store.ReadQueues, (*request).listAllQueues},

	{"POST", "/odata/Queues/*.AddQueueItem", store.CreateItems, (*request).addItem},
	{"POST", "/odata/Queues/*.BulkAddQueueItems", store.CreateItems, (*request).addItems},
	{"POST", "/odata/Queues/*.StartTransaction", store.UpdateItems, (*request).startTransaction},
	{"POST", "/odata/Queues({})/*.SetTransactionResult", store.UpdateItems, (*request).setResult},
	{"POST", "/odata/QueueItems({})/*.SetTransactionProgress", store.UpdateItems, (*request).setProgress},

	{"GET", "/odata/QueueItems", store.ReadItems, (*request).listItems},
	{"GET", "/odata/QueueItems({})", store.ReadItems, (*request).getItem},
	{"DELETE", "/odata/QueueItems({})", store.DeleteItems, (*request).deleteItem},
	{"GET", "/odata/QueueItems({})/*.GetItemProcessingHistory", store.ReadItems, (*request).itemHistory},
	{"GET", "/odata/QueueItems({})/*.GetItemLastRetry", store.ReadItems, (*request).lastRetry},
	{"POST", "/odata/QueueItems/*.SetItemReviewStatus", store.UpdateItems, (*request).review},
	{"POST", "/odata/QueueItems/*.DeleteBulk", store.DeleteItems, (*request).deleteItems},

	{"GET", "/odata/Assets", store.ReadAssets, (*request).listAssets},
	{"GET", "/odata/Assets/*.GetFiltered", store.ReadAssets, (*request).listAssets},
	{"POST", "/odata/Assets/*.GetRobotAssetByNameForRobotKey", store.ReadAssets, (*request).robotAsset},
	{"GET", "/odata/Assets/*.GetRobotAsset(robotId='{}',assetName='{}')", store.ReadAssets, (*request).robotAssetByPath},
}

// Server is the API of one store.
type Server struct {
	store    *store.Store
	guard    *access.Guard
	log      *zap.Logger
	rest     http.Handler
	patterns []*regexp.Regexp // of routes
	counters *counters
}

// New returns a handler that passes to rest whatever is not the API's.
func New(s *store.Store, guard *access.Guard, log *zap.Logger, rest http.Handler) *Server {
	server := &Server{store: s, guard: guard, log: log, rest: rest, counters: newCounters()}
	syntax := strings.NewReplacer(`'\{\}'`, `'(.*)'`, `\{\}`, `([^/()]+)`, `\*`, `(?:UiPathODataSvc|UiPath\.Server\.Configuration\.OData)`)
	for _, r := range routes {
		server.patterns = append(server.patterns, regexp.MustCompile(`(?i)^`+syntax.Replace(regexp.QuoteMeta(r.path))+`(?:\(\))?/?$`))
	}
	return server
}

// roots are where the API's paths begin, under any prefix.
var roots = regexp.MustCompile(`(?i)^/healthz$|^/metrics$|/(?:odata|reframe/v1)(?:/|$)|/connect/token/?$|/api/account/authenticate/?$`)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	at := roots.FindStringIndex(r.URL.Path)
	if at == nil {
		s.rest.ServeHTTP(w, r)
		return
	}
	w.Header().Set(orchestrator.OffersHeader, orchestrator.Version)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	began, req := time.Now(), &request{Server: s, Request: r, ctx: r.Context(), w: w, status: http.StatusOK}
	found := req.match(r.URL.Path[at[0]:])
	reply, err := req.serve(found)
	if err != nil {
		reply = req.explain(err)
	}
	req.send(reply)
	s.counters.count(found, req.status, time.Since(began))
}

// match finds the route. For an unknown call it gives one that says so, to those who have logged in.
func (r *request) match(path string) route {
	var allowed []string
	for i, candidate := range routes {
		if m := r.patterns[i].FindStringSubmatch(path); m != nil && candidate.method == r.Method {
			r.keys = m[1:]
			return candidate
		} else if m != nil {
			allowed = append(allowed, candidate.method)
		}
	}
	return route{right: anyRight, handle: func(r *request) (any, error) {
		status := http.StatusNotFound
		if len(allowed) > 0 {
			status = http.StatusMethodNotAllowed
			r.w.Header().Set("Allow", strings.Join(allowed, ", "))
		}
		return nil, fail(status, 0, "this server does not have the call %.10s %.200s", r.Method, path)
	}}
}

func (r *request) serve(found route) (_ any, err error) {
	if found.right == open {
		r.Body = http.MaxBytesReader(r.w, r.Body, maxLoginBody)
		return found.handle(r)
	}
	r.Body = http.MaxBytesReader(r.w, r.Body, maxBody)
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "bearer") {
		return nil, fail(http.StatusUnauthorized, 0, "log in, and send the token or an API key as Authorization: Bearer")
	}
	if r.who, err = r.guard.Bearer(r.ctx, strings.TrimSpace(secret)); err != nil {
		return nil, err
	}
	if found.right != anyRight {
		err = r.need(found.right)
	}
	if err == nil {
		err = r.readFolder()
	}
	if err != nil {
		return nil, err
	}
	return found.handle(r)
}

// failure is a refusal in the protocol's terms.
type failure struct {
	status, code int
	message      string
}

func (f *failure) Error() string { return f.message }

func fail(status, code int, format string, args ...any) error {
	return &failure{status, code, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return fail(http.StatusBadRequest, 0, format, args...)
}

func missing(format string, args ...any) error {
	return fail(http.StatusNotFound, orchestrator.CodeNotFound, format, args...)
}

// explain sets the status for an error, and returns the body. A fault's details go only to the log.
func (r *request) explain(err error) orchestrator.Error {
	f, trace := failure{status: http.StatusBadRequest, message: err.Error()}, uuid.NewString()
	is := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	}
	own, _ := errors.AsType[*failure](err)
	large, _ := errors.AsType[*http.MaxBytesError](err)
	throttled, _ := errors.AsType[*access.Throttled](err)
	switch {
	case own != nil:
		f = *own
	case large != nil:
		f.status, f.message = http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may have at most %d bytes", large.Limit)
	case throttled != nil:
		f.status = http.StatusTooManyRequests
		r.w.Header().Set("Retry-After", strconv.Itoa(int(throttled.RetryAfter.Seconds())))
	case is(access.ErrDenied):
		f.status = http.StatusUnauthorized
	case is(store.ErrNotFound):
		f = failure{http.StatusNotFound, orchestrator.CodeNotFound, strings.ReplaceAll(f.message, " "+r.store.String(), "")}
	case is(store.ErrDuplicate):
		f = failure{http.StatusConflict, orchestrator.CodeDuplicate, orchestrator.DuplicateMessage}
	case is(store.ErrExists):
		f.status, f.code = http.StatusConflict, orchestrator.CodeNameTaken
	case is(store.ErrState, store.ErrStale):
		f.status = http.StatusConflict
	case is(store.ErrInvalid):
	default:
		f.status, f.message = http.StatusServiceUnavailable, "the store failed; the server's log has the cause under the trace ID "+trace
		if !is(context.Canceled) {
			r.log.Error("A request failed.", zap.String("trace", trace), zap.Error(err))
		}
	}
	if r.status = f.status; f.status == http.StatusUnauthorized {
		r.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	return orchestrator.Error{Message: f.message, ErrorCode: f.code, TraceID: trace}
}
