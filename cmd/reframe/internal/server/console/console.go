// Package console is the web console of `reframe serve`: pages rendered on the server, which work
// without JavaScript and load nothing from other hosts.
package console

import (
	"embed"
	"net/http"

	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store"
)

//go:embed static templates
var files embed.FS

// The limits of a request's body, in bytes.
const (
	maxLogin  = 64 << 10
	maxForm   = 8 << 20
	maxUpload = 32 << 20
)

const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type console struct {
	store    *store.Store
	guard    *access.Guard
	log      *zap.Logger
	counts   *cache[store.Census]
	outcomes *cache[[]store.Outcomes]
	uploads  uploads
}

// A route is a path with the right that it needs. Folders are checked in folders.go.
type route struct {
	methods, path string
	right         store.Right
	handle        func(*request) error
}

// What a route needs, besides the rights of roles.
const (
	anyone   store.Right = "anyone"
	loggedIn store.Right = "logged in"
)

const (
	get  = "GET"
	post = "POST"
	both = "GET POST"
)

var routes = []route{
	{both, "/login", anyone, (*request).login},
	{post, "/logout", anyone, (*request).logout},
	{both, "/account", loggedIn, (*request).account},
	{get, "/{$}", loggedIn, onVisible((*request).overview)},
	{post, "/jobs/{id}/stop", store.UpdateItems, (*request).stopJob},

	{get, "/queues", store.ReadQueues, onVisible((*request).queueList)},
	{both, "/queues/new", store.CreateQueues, (*request).newQueue},
	{get, "/queues/{id}", store.ReadQueues, onQueueOrBatch((*request).queuePage)},
	{both, "/queues/{id}/edit", store.UpdateQueues, onQueue((*request).editQueue)},
	{post, "/queues/{id}/pause", store.UpdateQueues, onQueue((*request).pauseQueue)},
	{both, "/queues/{id}/delete", store.DeleteQueues, onQueue((*request).deleteQueue)},
	{both, "/queues/{id}/add", store.CreateItems, onQueue((*request).addItem)},
	{both, "/queues/{id}/upload", store.CreateItems, onQueue((*request).upload)},
	{get, "/queues/{id}/export", store.ReadItems, onQueueOrBatch((*request).export)},

	{get, "/items", store.ReadItems, onVisible((*request).itemList)},
	{get, "/items/{id}", store.ReadItems, onItem((*request).itemPage)},
	{get, "/items/{id}/screenshots/{n}", store.ReadItems, onItem((*request).screenshot)},
	{both, "/items/{id}/edit", store.UpdateItems, onItem((*request).editItem)},
	{both, "/items/{id}/correct", store.UpdateItems, onItem((*request).correctItem)},
	{get, "/items/{id}/rule", store.UpdateQueues, onItem((*request).ruleForItem)},
	{post, "/items/act", store.ReadItems, (*request).act},
	{get, "/fallouts", store.ReadItems, onVisible((*request).falloutGroups)},
	{get, "/fallouts/items", store.ReadItems, onVisible((*request).falloutList)},

	{get, "/rules", store.ReadQueues, (*request).rulesPage},
	{both, "/rules/rule", store.UpdateQueues, retryRules.edit},
	{both, "/rules/policy", store.UpdateQueues, retryPolicies.edit},
	{both, "/rules/error", store.UpdateQueues, errorDefinitions.edit},

	{get, "/assets", store.ReadAssets, (*request).assetList},
	{both, "/assets/edit", store.Admin, (*request).editAsset},
	{get, "/users", store.Admin, (*request).userList},
	{both, "/users/edit", store.Admin, (*request).editUser},
	{both, "/users/role", store.Admin, (*request).editRole},
	{post, "/users/keys", store.Admin, (*request).changeKey},
}

// New returns the console of a store. It answers every path, with its own page for an unknown one.
func New(s *store.Store, guard *access.Guard, log *zap.Logger) http.Handler {
	if log == nil {
		log = zap.NewNop()
	}
	c := &console{store: s, guard: guard, log: log}
	c.makeCaches()

	mux := http.NewServeMux()
	for _, r := range routes {
		if r.methods != post {
			mux.Handle("GET "+r.path, c.serve(r))
		}
		if r.methods != get {
			mux.Handle("POST "+r.path, c.serve(r))
		}
	}
	mux.Handle("/", c.serve(route{right: loggedIn, handle: func(*request) error { return errNotFound }}))
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		kind, ok := staticTypes[r.PathValue("file")]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", kind)
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable") // pages link to them by content
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
	})

	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(c.serve(route{right: anyone, handle: func(*request) error { return errCrossSite }}))
	protected := protection.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		protected.ServeHTTP(w, r)
	})
}

// staticTypes is given here because on Windows the registry may call a script plain text.
var staticTypes = map[string]string{
	"console.css": "text/css; charset=utf-8",
	"console.js":  "text/javascript; charset=utf-8",
	"icon.svg":    "image/svg+xml",
}
