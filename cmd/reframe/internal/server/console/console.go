// Package console is the web console of `reframe serve`: pages rendered on the server, which work
// without JavaScript and load nothing from other hosts.
package console

import (
	"embed"
	"net/http"

	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/sums"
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
	store  *store.Store
	guard  *access.Guard
	log    *zap.Logger
	counts *cache[sums.StoreCounts]
	// outcomes has a cache for the Key of each period.
	outcomes map[string]*cache[[]query.Group]
	uploads  uploads

	userPages, guestPages keptList
}

// A route is a path with the right that it needs. Folders are checked in folders.go.
type route struct {
	methods, path string
	right         accounts.Right
	handle        func(*request) error
}

// What a route needs, besides the rights of roles.
const (
	anyone   accounts.Right = "anyone"
	loggedIn accounts.Right = "logged in"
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

	{get, "/robots", accounts.ReadItems, (*request).robotList},
	{post, "/robots/run", accounts.StartBots, onBot((*request).runNow)},
	{post, "/robots/pause", accounts.StartBots, onBot((*request).pauseBot)},
	{post, "/robots/forget", accounts.StartBots, onBot((*request).forgetWatcher)},
	{get, "/robots/dropped", accounts.ReadItems, onInboxes((*request).dropList)},
	{both, "/robots/drop", accounts.CreateItems, onInboxes((*request).dropFile)},
	{post, "/robots/take-back", accounts.CreateItems, onInboxes((*request).withdrawDrop)},
	{get, "/jobs", accounts.ReadItems, onVisible((*request).jobList)},
	{get, "/jobs/{id}", accounts.ReadItems, onJob((*request).jobPage)},
	{get, "/jobs/{id}/results", accounts.ReadItems, onJob((*request).jobResults)},
	{post, "/jobs/{id}/stop", accounts.UpdateItems, onJob((*request).stopJob)},

	{get, "/queues", accounts.ReadQueues, onVisible((*request).queueList)},
	{both, "/queues/new", accounts.CreateQueues, (*request).newQueue},
	{get, "/queues/{id}", accounts.ReadQueues, onQueueOrBatch((*request).queuePage)},
	{both, "/queues/{id}/edit", accounts.UpdateQueues, onQueue((*request).editQueue)},
	{post, "/queues/{id}/pause", accounts.UpdateQueues, onQueue((*request).pauseQueue)},
	{both, "/queues/{id}/delete", accounts.DeleteQueues, onQueue((*request).deleteQueue)},
	{both, "/queues/{id}/add", accounts.CreateItems, onQueue((*request).addItem)},
	{both, "/queues/{id}/upload", accounts.CreateItems, onQueue((*request).upload)},
	{get, "/queues/{id}/export", accounts.ReadItems, onQueueOrBatch((*request).export)},
	{get, "/queues/{id}/export/choose", accounts.ReadItems, onQueueOrBatch((*request).chooseExport)},

	{get, "/items", accounts.ReadItems, onVisible((*request).itemList)},
	{get, "/items/history", accounts.ReadItems, onVisible((*request).historyPage)},
	{get, "/items/{id}", accounts.ReadItems, onItem((*request).itemPage)},
	{get, "/items/{id}/screenshots/{n}", accounts.ReadItems, onItem((*request).screenshot)},
	{get, "/items/{id}/file", accounts.ReadItems, onItem((*request).attachment)},
	{post, "/items/{id}/answer", accounts.ApproveItems, onItem((*request).answer)},
	{both, "/items/{id}/edit", accounts.UpdateItems, onItem((*request).editItem)},
	{both, "/items/{id}/correct", accounts.UpdateItems, onItem(ifCorrectable((*request).correctItem))},
	{get, "/items/{id}/rule", accounts.UpdateQueues, onItem((*request).ruleForItem)},
	{post, "/items/act", accounts.ReadItems, (*request).act},
	{get, "/approvals", accounts.ReadItems, onVisible((*request).approvalList)},
	{get, "/fallouts", accounts.ReadItems, onVisible((*request).falloutGroups)},
	{get, "/fallouts/items", accounts.ReadItems, onVisible((*request).falloutList)},

	{get, "/stats", accounts.ReadItems, onVisible((*request).statsPage)},
	{get, "/stats/export", accounts.ReadItems, onVisible((*request).statsWorkbook)},

	{get, "/rules", accounts.ReadQueues, (*request).rulesPage},
	{both, "/rules/rule", accounts.UpdateQueues, retryRules.edit},
	{both, "/rules/policy", accounts.UpdateQueues, retryPolicies.edit},
	{both, "/rules/error", accounts.UpdateQueues, errorDefinitions.edit},

	{get, "/assets", accounts.ReadAssets, (*request).assetList},
	{both, "/assets/edit", accounts.Admin, (*request).editAsset},
	{get, "/users", accounts.Admin, (*request).userList},
	{both, "/users/edit", accounts.Admin, (*request).editUser},
	{both, "/users/role", accounts.Admin, (*request).editRole},
	{both, "/users/keys", accounts.Admin, (*request).keys},

	{both, "/store/backup", accounts.Admin, onStore(backupRights, (*request).backup)},
	{both, "/store/purge", accounts.Admin, onStore(purgeRights, (*request).purge)},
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
