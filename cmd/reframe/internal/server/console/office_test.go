package console

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/testenv"
)

// TestMain makes this program a bot where office.start has started it.
func TestMain(m *testing.M) {
	switch os.Getenv("TEST_BOT") {
	case "intake":
		cli.Main(intakeBot)
	case "invoices":
		cli.Main(invoicesBot)
	}
	testenv.Main(m)
}

// office is the applications that real bots work in, and knows what they really did there.
type office struct {
	*testing.T
	url string
	// The vendor search answers once open is closed. It fails for the vendor Offline until erpUp, and once for a hiccup.
	open          chan struct{}
	erpUp, hiccup atomic.Bool
	// lastPID is the process that called last.
	lastPID atomic.Int64
	// env is added to that of the bots.
	env []string

	mu      sync.Mutex
	entries []string
}

func newOffice(t *testing.T) *office {
	o := &office{T: t, open: make(chan struct{})}
	server := httptest.NewServer(o)
	t.Cleanup(server.Close)
	o.url = server.URL
	return o
}

func (o *office) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	vendor, entry, _ := strings.Cut(string(body), "\n")
	o.lastPID.Store(parseID(r.URL.Query().Get("pid")))
	if entry == "search" {
		select {
		case <-o.open:
		case <-o.Context().Done():
		}
		if o.hiccup.Swap(false) || strings.HasPrefix(vendor, "Offline") && !o.erpUp.Load() {
			http.Error(w, "the vendor search did not answer in 30 seconds", http.StatusGatewayTimeout)
		}
		return
	}
	o.mu.Lock()
	o.entries = append(o.entries, strings.TrimSpace(entry))
	o.mu.Unlock()
	switch vendor { // the bank takes the money of both, and confirms neither
	case "Tailspin Toys":
		http.Error(w, "the bank closed the connection before it answered", http.StatusBadGateway)
	case "Frozen":
		<-o.Context().Done()
	}
}

// done lists the bookings and payments, sorted.
func (o *office) done() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Sorted(slices.Values(o.entries))
}

// start runs a bot in a folder of its own, until it ends or the test does.
func (o *office) start(bot string, args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Self(o), args...)
	cmd.Dir = o.TempDir()
	cmd.Env = slices.Concat(os.Environ(), o.env, []string{"TEST_BOT=" + bot, "TEST_OFFICE=" + o.url})
	cmd.Stderr = o.Output()
	require.NoError(o, cmd.Start())
	o.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	return cmd
}

// await waits for what another process does in the store.
func (s *site) await(happened func() bool) {
	s.Helper()
	require.Eventually(s, happened, time.Minute, 20*time.Millisecond)
}

// callOffice is how a bot does something for an item's vendor.
func callOffice(tx *framework.Transaction, words ...string) error {
	body := tx.Data.Text("Vendor") + "\n" + strings.Join(words, " ")
	response, err := http.Post(link(os.Getenv("TEST_OFFICE"), "pid", os.Getpid()), "text/plain", strings.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	problem, err := io.ReadAll(response.Body)
	if len(problem) > 0 {
		return errors.New(strings.TrimSpace(string(problem)))
	}
	return err
}

// intakeBot books the rows of a file, and hands each on to be paid. It asks about the new vendor Wingtip Toys.
func intakeBot() framework.Bot {
	type step = framework.Transaction
	return framework.Bot{Name: "intake", Steps: []framework.Step{
		{Name: "scan", Run: func(ctx context.Context, tx *step) error {
			return tx.Attach(ctx, "scan.txt", []byte("The scan of "+tx.Reference))
		}},
		{Name: "ask", Run: func(_ context.Context, tx *step) error {
			if tx.Data.Text("Vendor") != "Wingtip Toys" {
				return nil
			}
			answer, err := tx.Ask(payIt("Order"))
			if err != nil {
				return err
			}
			tx.SetOutput("Order", answer.Values.Text("Order"))
			return nil
		}},
		{Name: "book", Once: true, Run: func(_ context.Context, tx *step) error {
			return callOffice(tx, "book", tx.Reference, tx.Output.Text("Order"))
		}},
		{Name: "hand on", Run: func(_ context.Context, tx *step) error {
			return tx.AddFollowUpWithFiles("Invoices", tx.Reference, tx.Data, "scan.txt")
		}},
	}}
}

// invoicesBot is the site's bot, with the office for its vendor search and its bank.
func invoicesBot() framework.Bot {
	bot := new(site).bot()
	for i, step := range bot.Steps {
		switch step.Name {
		case "find vendor":
			bot.Steps[i].Run = func(_ context.Context, tx *framework.Transaction) error {
				if err := callOffice(tx, "search"); err != nil {
					return framework.System("ERP_TIMEOUT", "%w", err)
				}
				return nil
			}
		case "pay":
			bot.Steps[i].Run = func(_ context.Context, tx *framework.Transaction) error {
				if err := callOffice(tx, "pay", tx.Reference, tx.Data.Text("Amount")); err != nil {
					return err
				}
				tx.SetOutput("Receipt", "R-"+tx.Reference)
				return nil
			}
		}
	}
	return bot
}
