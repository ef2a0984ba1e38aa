package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/assets"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/sources/uipath"
	"github.com/reframe/reframe/states"
)

// rig is a store with a server before it, and the key of an admin.
type rig struct {
	testing.TB
	ctx     context.Context
	store   *store.Store
	handler http.Handler
	key     string
}

func newRig(t testing.TB) *rig {
	s, err := store.OpenMemory(time.Now)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return rigOn(t, s)
}

func onBothDatabases(t *testing.T, test func(t *testing.T, r *rig)) {
	storetest.Each(t, func(t *testing.T, location string) { test(t, rigOn(t, storetest.Open(t, location))) })
}

func rigOn(t testing.TB, s *store.Store) *rig {
	r := &rig{TB: t, ctx: context.Background(), store: s, handler: New(s, access.New(s), zap.NewNop(), http.NotFoundHandler())}
	r.key = r.user("admin", "admin")
	return r
}

func (r *rig) user(name, role string, folders ...string) (key string) {
	_, err := accounts.CreateUser(r.ctx, r.store, "test", accounts.User{Name: name, Role: role, Folders: folders})
	require.NoError(r, err)
	_, key, err = accounts.CreateKey(r.ctx, r.store, "test", name, "", time.Time{})
	require.NoError(r, err)
	return key
}

func retrying(n int) store.Settings {
	s := store.DefaultSettings()
	s.MaxRetries, s.RetryApplication = n, n > 0
	return s
}

// queue makes a queue with an item for each reference.
func (r *rig) queue(name, folder string, settings store.Settings, references ...string) *store.Queue {
	q, err := r.store.CreateQueue(r.ctx, "test", store.Queue{Name: name, Folder: folder, Settings: settings})
	require.NoError(r, err)
	var drafts []item.Draft
	for _, reference := range references {
		drafts = append(drafts, item.Draft{Reference: reference, Data: value.Data{{Name: "Key", Value: value.TextValue(reference)}}})
	}
	_, err = r.store.Add(r.ctx, "test", q.ID, drafts, store.AllOrNothing)
	require.NoError(r, err)
	return q
}

func (r *rig) items() (items []*item.Item) {
	for it, err := range query.Items(r.ctx, r.store, query.Filter{}) {
		require.NoError(r, err)
		items = append(items, it)
	}
	return items
}

// summary has "reference:status" for each item.
func (r *rig) summary() string {
	var parts []string
	for _, it := range r.items() {
		parts = append(parts, it.Reference+":"+string(it.Status))
	}
	return strings.Join(parts, " ")
}

func (r *rig) assets(folder string) {
	r.Setenv("REFRAME_SECRET_KEY", strings.Repeat("A", 43)+"=")
	for _, a := range []assets.Asset{
		{Name: "Url", Value: "it's here"}, {Name: "Limit", Type: assets.Integer, Value: "1500"},
		{Name: "Live", Type: assets.Bool, Value: "true"}, {Name: "Login", Type: assets.Credential, Value: "erp-user"},
	} {
		a.Folder = folder
		_, err := assets.Set(r.ctx, r.store, "test", a, map[bool]string{true: "erp-password"}[a.Type == assets.Credential])
		require.NoError(r, err)
	}
}

type reply struct {
	status int
	text   string
	header http.Header
}

// at walks into the body, and prints what it finds.
func (r reply) at(path ...any) string {
	var v any
	decoder := json.NewDecoder(strings.NewReader(r.text))
	decoder.UseNumber()
	_ = decoder.Decode(&v)
	for _, step := range path {
		if list, ok := v.([]any); ok && step.(int) < len(list) {
			v = list[step.(int)]
		} else {
			object, _ := v.(map[string]any)
			v = object[fmt.Sprint(step)]
		}
	}
	return fmt.Sprint(v)
}

// as makes a call such as "GET /odata/Assets". Headers come in pairs.
func (r *rig) as(key, call, body string, headers ...string) reply {
	method, target, _ := strings.Cut(call, " ")
	req := httptest.NewRequest(method, strings.ReplaceAll(target, " ", "%20"), strings.NewReader(body))
	if key != "" {
		req.Header.Set("Authorization", "bearer "+key)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	r.handler.ServeHTTP(w, req)
	return reply{w.Code, w.Body.String(), w.Header()}
}

// call is as for the admin, and requires a status.
func (r *rig) call(status int, call, body string, headers ...string) reply {
	r.Helper()
	got := r.as(r.key, call, body, headers...)
	require.Equal(r, status, got.status, "%s: %s", call, got.text)
	return got
}

const (
	addCall   = "POST /odata/Queues/UiPathODataSvc.AddQueueItem"
	bulkCall  = "POST /odata/Queues/UiPathODataSvc.BulkAddQueueItems"
	startCall = "POST /odata/Queues/UiPathODataSvc.StartTransaction"
	startBody = `{"transactionData":{"Name":"work"}}`
)

func resultCall(id any) string {
	return fmt.Sprintf("POST /odata/Queues(%v)/UiPathODataSvc.SetTransactionResult", id)
}

// A layer stands between the client and the server.
type layer func(w http.ResponseWriter, req *http.Request, next http.Handler)

// listen serves on loopback through layers, the outermost first, and logs the client in as the admin.
func (r *rig) listen(layers ...layer) uipath.Options {
	handler := r.handler
	for i := range layers {
		through, next := layers[len(layers)-1-i], handler
		handler = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { through(w, req, next) })
	}
	server := httptest.NewServer(handler)
	r.Cleanup(server.Close)
	for _, name := range []string{"ACCESS_TOKEN", "TOKEN_URL", "SCOPE", "ROBOT_KEY", "FOLDER_PATH", "FOLDER_KEY", "FOLDER_ID"} {
		r.Setenv("UIPATH_"+name, "")
	}
	r.Setenv("UIPATH_CLIENT_ID", "admin")
	r.Setenv("UIPATH_CLIENT_SECRET", r.key)
	return uipath.Options{URL: server.URL, Queue: "work"}
}

// record serves a request into memory, and forward sends on what it gave.
func record(req *http.Request, next http.Handler) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	next.ServeHTTP(w, req)
	return w
}

func forward(w http.ResponseWriter, got *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), got.Header())
	w.WriteHeader(got.Code)
	_, _ = w.Write(got.Body.Bytes())
}

func peek(req *http.Request) []byte {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(strings.NewReader(string(body)))
	return body
}

// plain makes the server look like one that has only Orchestrator's protocol.
func plain(w http.ResponseWriter, req *http.Request, next http.Handler) {
	if strings.Contains(req.URL.Path, "/reframe/") {
		http.NotFound(w, req)
		return
	}
	req.Header.Del(orchestrator.RequestIDHeader)
	got := record(req, next)
	got.Header().Del(orchestrator.OffersHeader)
	forward(w, got)
}

func direct(w http.ResponseWriter, req *http.Request, next http.Handler) { next.ServeHTTP(w, req) }

func inBothProtocols(t *testing.T, test func(t *testing.T, r *rig, protocol layer)) {
	t.Run("own", func(t *testing.T) { test(t, newRig(t), direct) })
	t.Run("plain", func(t *testing.T) { test(t, newRig(t), plain) })
}

func (r *rig) source(ctx context.Context, o uipath.Options) framework.Source {
	source, err := uipath.Source(o)(ctx, nil)
	require.NoError(r, err)
	r.Cleanup(func() { _ = source.(io.Closer).Close() })
	return source
}

// run works a source until it is empty, and returns the results.
func (r *rig) run(source framework.Source, steps ...framework.Step) (results []framework.Result) {
	_, err := states.Run(r.ctx, states.Job{
		Config: &config.Config{}, Workers: []states.Worker{{Bot: framework.Bot{Name: "bot", Steps: steps}, Source: source}},
		Listen: func(e states.Event) {
			if f, ok := e.(states.Finished); ok {
				results = append(results, *f.Result)
			}
		},
	})
	require.NoError(r, err)
	return results
}
