package batch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/table"
)

var (
	paid      = framework.Result{Status: framework.Successful}
	overLimit = framework.Result{Status: framework.BusinessException, Step: "check", Code: "OVER_LIMIT"}

	plainBot = framework.Bot{Steps: []framework.Step{{Name: "pay"}}}
	onceBot  = framework.Bot{Steps: []framework.Step{{Name: "pay", Once: true}}}
)

// rig is an empty store, and the jobs of one bot on a sheet with the columns Invoice and Amount.
type rig struct {
	*testing.T
	db *store.Store
	// spec, key and bot are for the next job.
	spec batch.Spec
	key  string
	bot  framework.Bot
	// job is the last that was opened, and running is true until it ends or crashes.
	job     *batch.Batch
	running bool
}

// onBothDatabases runs each case with a rig of its own.
func onBothDatabases(t *testing.T, cases map[string]func(*rig)) {
	t.Parallel()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				r := &rig{T: t, db: storetest.Open(t, location), key: "Invoice", bot: plainBot}
				r.spec = batch.Spec{Name: "invoices", Plan: retry.Plan{Bot: "payer", Local: true}}
				t.Cleanup(r.end)
				test(r)
			})
		})
	}
}

func (r *rig) allowRetries(n int) { r.spec.Plan.Fallback = retry.Policy{Active: true, MaxRetries: n} }

// open starts a job, and leaves the last as it is.
func (r *rig) open() error {
	job, err := batch.Open(r.Context(), r.db, r.spec, claim.JobSpec{Bot: "payer"})
	if err == nil {
		r.job, r.running = job, true
	}
	return err
}

func (r *rig) end() {
	if r.running {
		r.running = false
		require.NoError(r, r.job.Source.End(context.Background(), "Successful", "no_more_data", ""))
	}
}

func (r *rig) crash() {
	r.running = false
	require.NoError(r, r.job.Source.Crash(r.Context()))
}

// tryStart ends the last job, and starts one on a sheet with these lines. It returns the refusal of
// the sheet or of the bot.
func (r *rig) tryStart(lines ...string) error {
	r.Helper()
	path := filepath.Join(r.TempDir(), "invoices.csv")
	require.NoError(r, os.WriteFile(path, []byte("Invoice,Amount\n"+strings.Join(lines, "\n")), 0o600))
	sheet, err := batch.ReadSheet(path, table.Options{}, r.key)
	require.NoError(r, err)
	sheet.Identify(nil, nil)
	described, err := sheet.Describe(false)
	require.NoError(r, err)

	r.end()
	require.NoError(r, r.open())
	if err := r.job.Load(r.Context(), described, len(sheet.Rows), sheet.Row); err != nil {
		return err
	}
	return r.job.Source.Admit(r.Context(), r.bot)
}

func (r *rig) start(lines ...string) {
	r.Helper()
	require.NoError(r, r.tryStart(lines...))
}

func (r *rig) take() *framework.Item {
	r.Helper()
	held, err := r.job.Source.Next(r.Context())
	require.NoError(r, err)
	require.NotNil(r, held, "a row should be due")
	return held
}

// takeAndPay takes a row, and records how far its Once step came.
func (r *rig) takeAndPay(c framework.Checkpoint) *framework.Item {
	r.Helper()
	held := r.take()
	c.Step, c.Data = "pay", held.Data
	held.Checkpoints = []framework.Checkpoint{c}
	require.NoError(r, r.job.Source.SaveCheckpoints(r.Context(), held))
	return held
}

func (r *rig) report(held *framework.Item, result framework.Result) {
	r.Helper()
	require.NoError(r, r.job.Source.Report(r.Context(), held, &result))
}

// finishes reports every row that is due as paid, and compares them in order, each as "reference amount".
func (r *rig) finishes(want ...string) {
	r.Helper()
	var got []string
	for range len(want) + 1 {
		held, err := r.job.Source.Next(r.Context())
		require.NoError(r, err)
		if held == nil {
			break
		}
		r.report(held, paid)
		got = append(got, held.Reference+" "+held.Data.Text("Amount"))
	}
	require.Equal(r, want, got)
}

// items are all of the last job's batch, in the order that they were added.
func (r *rig) items() (items []*item.Item) {
	r.Helper()
	for it, err := range query.Items(r.Context(), r.db, query.Filter{QueueIDs: []int64{r.job.Source.Queue().ID}}) {
		require.NoError(r, err)
		items = append(items, it)
	}
	return items
}

// expect compares items, each as "reference@row status", with the code that the results file gives it.
func (r *rig) expect(want ...string) {
	r.Helper()
	var got []string
	for _, it := range r.items() {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s@%d %s %s", it.Reference, it.Row, it.Status, it.Verdict().Code)))
	}
	require.Equal(r, want, got)
}

// act is a person's action on the first item.
func (r *rig) act(a item.Action) {
	r.Helper()
	_, err := r.db.Act(r.Context(), a, store.Target{ID: r.items()[0].ID})
	require.NoError(r, err)
}
