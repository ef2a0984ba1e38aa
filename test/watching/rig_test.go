// Package watching_test runs real watchers and their jobs. The bot is this test's own program.
package watching_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/notify/notifytest"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/workbooks"
	"github.com/reframe/reframe/sources/queue"
)

// call is a step that waits for the test to close done.
type call struct {
	Reference, Trigger string
	PID                int
	done               chan struct{}
}

func TestMain(m *testing.M) {
	if bank := os.Getenv("TEST_BANK"); bank != "" {
		pay := func(_ context.Context, tx *framework.Transaction) error {
			body, _ := json.Marshal(call{Reference: tx.Reference, Trigger: os.Getenv("REFRAME_TRIGGER"), PID: os.Getpid()})
			response, err := http.Post(bank, "application/json", strings.NewReader(string(body)))
			if err != nil {
				return err
			}
			return response.Body.Close()
		}
		cli.Main(func() framework.Bot {
			bot := framework.Bot{Name: "payer", Steps: []framework.Step{{Name: "pay", Run: pay}}}
			switch source := queue.Source("Q", queue.Filter{}); os.Getenv("TEST_SOURCE") {
			case "queue":
				bot.Source = source
			case "wrapped":
				bot.Source = func(ctx context.Context, env *framework.Env) (framework.Source, error) {
					return source(ctx, env)
				}
			}
			return bot
		})
	}
	testenv.Main(m)
}

type rig struct {
	t                      testing.TB
	folder, location, bank string
	program                string
	db                     *store.Store
	queue                  *store.Queue
	hooks                  *notifytest.Receiver
	calls                  chan call
	env                    []string
}

func newRig(t testing.TB, location string) *rig {
	r := &rig{t: t, program: testenv.Self(t), folder: t.TempDir(), location: location}
	r.hooks, r.calls = notifytest.NewReceiver(t), make(chan call, 10)
	bank := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		c := call{done: make(chan struct{})}
		_ = json.NewDecoder(request.Body).Decode(&c)
		r.calls <- c
		select {
		case <-c.done:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(bank.Close)
	r.bank, r.db = bank.URL, storetest.Open(t, location)
	var err error
	r.queue, err = r.db.CreateQueue(t.Context(), "ann", store.Queue{Name: "Q", Settings: store.DefaultSettings()})
	require.NoError(t, err)
	r.configure(nil)
	return r
}

func (r *rig) configure(values map[string]any) {
	all := r.hooks.Settings()
	maps.Copy(all, values)
	var rows [][]any
	for name, value := range all {
		rows = append(rows, []any{name, value})
	}
	require.NoError(r.t, workbooks.WriteSheet(filepath.Join(r.folder, "Config.xlsx"), "Settings", []string{"Name", "Value"}, rows))
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.program, args...)
	cmd.Dir, cmd.Env = r.folder, append(os.Environ(), "TEST_BANK="+r.bank, "REFRAME_STORE="+r.location)
	cmd.Env = append(cmd.Env, r.env...)
	return cmd
}

// watch starts a watcher, which is stopped with its job when the test ends.
func (r *rig) watch(args ...string) *exec.Cmd {
	cmd := r.command(append([]string{"watch"}, args...)...)
	if testing.Verbose() {
		cmd.Stderr = os.Stderr
	}
	require.NoError(r.t, cmd.Start())
	r.t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	return cmd
}

func (r *rig) add(references ...string) {
	for _, reference := range references {
		var mode store.AddMode
		_, err := r.db.Add(r.t.Context(), "ann", r.queue.ID, []item.Draft{{Reference: reference}}, mode)
		require.NoError(r.t, err)
	}
}

func (r *rig) next() call {
	select {
	case c := <-r.calls:
		return c
	case <-time.After(time.Minute):
		require.FailNow(r.t, "no step was called")
		return call{}
	}
}

func (r *rig) await(match func([]*store.Watcher) bool) {
	require.Eventually(r.t, func() bool {
		watchers, err := r.db.Watchers(r.t.Context(), "")
		return err == nil && len(watchers) > 0 && match(watchers)
	}, time.Minute, 20*time.Millisecond)
}
