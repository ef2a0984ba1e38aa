package api

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/sources/sourcetest"
	"github.com/reframe/reframe/sources/uipath"
)

// weather makes a third of all calls go wrong, and counts how.
type weather struct {
	mu     sync.Mutex
	random *rand.Rand
	seen   map[string]int
	// spare names a call that gets only the faults that leave no doubt.
	spare string
}

var faults = []string{"429", "503", "expired", "dropped", "cut off", "late 504"}

func (f *weather) on(r *rig) layer {
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		f.mu.Lock()
		fault := ""
		if i := f.random.IntN(3 * len(faults)); i < len(faults) {
			fault = faults[i]
		}
		if f.spare != "" && strings.Contains(req.URL.Path, f.spare) && fault != "429" && fault != "expired" {
			fault = ""
		}
		f.seen[fault]++
		f.mu.Unlock()
		switch fault {
		case "429":
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case "503":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "expired":
			assert.NoError(r, accounts.DeleteToken(r.ctx, r.store, strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")))
			next.ServeHTTP(w, req)
		case "dropped":
			record(req, next)
			panic(http.ErrAbortHandler)
		case "cut off":
			got := record(req, next)
			w.Header().Set("Content-Length", "100000")
			forward(w, got)
		case "late 504":
			record(req, next)
			w.WriteHeader(http.StatusGatewayTimeout)
		default:
			next.ServeHTTP(w, req)
		}
	}
}

// hasten lets the shortest postponement that the plain protocol allows pass at once.
func (r *rig) hasten(w http.ResponseWriter, req *http.Request, next http.Handler) {
	var body orchestrator.ResultRequest
	_ = json.Unmarshal(peek(req), &body)
	got := record(req, next)
	if result := body.TransactionResult; result != nil && !result.DeferDate.IsZero() {
		assert.Greater(r, time.Until(result.DeferDate.Time), time.Minute, "a date that has passed would mark the item Successful")
		for _, it := range r.items() {
			if draft := it.Draft(); it.Status == item.New && it.Postponed && time.Until(it.NotBefore) < 5*time.Minute {
				draft.NotBefore = time.Now().Add(-time.Second)
				_, err := r.store.Edit(r.ctx, "test", store.Target{ID: it.ID}, draft)
				assert.NoError(r, err)
			}
		}
	}
	forward(w, got)
}

func TestConformance(t *testing.T) {
	testenv.Slow(t, "runs the suite of sources over a network with faults")
	onSQLite := func(t testing.TB) *rig { return rigOn(t, storetest.Open(t, storetest.SQLite(t))) }
	onPostgres := func(t testing.TB) *rig { return rigOn(t, storetest.Open(t, storetest.Postgres(t))) }
	for name, c := range map[string]struct {
		rig   func(testing.TB) *rig
		plain bool
	}{"own routes": {onSQLite, false}, "own routes on postgres": {onPostgres, false}, "plain protocol": {newRig, true}} {
		t.Run(name, func(t *testing.T) {
			c.rig(t) // skips before the checks, where the database is missing
			f := &weather{random: rand.New(rand.NewPCG(1, 2)), seen: map[string]int{}}
			if c.plain {
				f.spare = "StartTransaction" // its lost reply cannot be made good: see TestLostStart
			}
			sourcetest.Run(t, func(t *testing.T, rows []sourcetest.Row, maxRetries int) sourcetest.Backlog {
				r := c.rig(t)
				settings := retrying(maxRetries)
				settings.Unique = c.plain
				r.queue("work", "Finance/Ünï", settings)
				layers := []layer{f.on(r)}
				if c.plain {
					layers = append(layers, plain, r.hasten)
				}
				o := r.listen(layers...)
				o.Folder = "finance/ünï"

				q, err := uipath.Open(r.ctx, o)
				require.NoError(t, err)
				defer q.Close()
				var items []uipath.Item
				for _, row := range rows {
					items = append(items, uipath.Item{Reference: row.Key, Data: row})
				}
				require.NoError(t, q.Add(r.ctx, items...))
				person := storetest.Person{Store: r.store}
				change := func(ctx context.Context, row sourcetest.Row) error { return person.Edit(ctx, row.Key, row) }
				return sourcetest.Backlog{Source: uipath.Source(o), Answer: person.Answer, Change: change}
			})
			for _, fault := range faults {
				assert.Greater(t, f.seen[fault], 3, fault)
			}
		})
	}
}
