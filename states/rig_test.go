package states_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/states"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errDown = errors.New("the application is down")

// rig is a source of the items "1" to "n", and a bot that notes what is done to it.
type rig struct {
	mu      sync.Mutex
	owner   framework.RetryOwner
	items   []*framework.Item
	trace   []string
	results map[string][]framework.Result
	ends    int
	// fail holds errors for the next calls of a hook or of the source, by name.
	fail map[string][]error
	job  states.Job
}

func newRig(n int) *rig {
	r := &rig{owner: framework.Robot, results: map[string][]framework.Result{}, fail: map[string][]error{}}
	for i := range n {
		r.items = append(r.items, &framework.Item{Reference: fmt.Sprint(i + 1)})
	}
	return r
}

func (r *rig) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trace = append(r.trace, text)
}

func (r *rig) fault(name string) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.fail[name]) > 0 {
		err, r.fail[name] = r.fail[name][0], r.fail[name][1:]
	}
	return err
}

func (r *rig) hook(name string) framework.Hook {
	return func(context.Context, *framework.Env) error { r.note(name); return r.fault(name) }
}

func (r *rig) bot(step func(context.Context, *framework.Transaction) error) framework.Bot {
	return framework.Bot{Name: "test", Open: r.hook("O"), Close: r.hook("X"), Steps: []framework.Step{{
		Name: "work", Run: func(ctx context.Context, tx *framework.Transaction) error {
			r.note("P" + tx.Reference)
			return step(ctx, tx)
		},
	}}}
}

func (r *rig) RetryOwner() framework.RetryOwner { return r.owner }

func (r *rig) Next(context.Context) (item *framework.Item, err error) {
	if err := r.fault("Next"); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.items) > 0 {
		item, r.items = r.items[0], r.items[1:]
	}
	return item, nil
}

func (r *rig) Report(_ context.Context, item *framework.Item, result *framework.Result) error {
	if err := r.fault("Report"); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results[item.Reference] = append(r.results[item.Reference], *result)
	return nil
}

func (r *rig) SaveCheckpoints(context.Context, *framework.Item) error { return r.fault("Save") }

func (r *rig) last(reference string) framework.Result {
	return r.results[reference][len(r.results[reference])-1]
}

func (r *rig) String() string { return strings.Join(r.trace, " ") }

func (r *rig) count(text string) int {
	return len(slices.DeleteFunc(slices.Clone(r.trace), func(s string) bool { return s != text }))
}

type settings = map[string]any

func (r *rig) run(ctx context.Context, t require.TestingT, values settings, bots ...framework.Bot) (states.Reason, error) {
	job := r.job
	var err error
	job.Config, err = config.New(values)
	require.NoError(t, err)
	job.Listen = func(e states.Event) {
		if entered, ok := e.(states.Entered); ok && entered.State == states.End {
			r.ends++
		}
	}
	for _, bot := range bots {
		job.Workers = append(job.Workers, states.Worker{Bot: bot, Source: r})
	}
	return states.Run(ctx, job)
}

func firstFails(_ context.Context, tx *framework.Transaction) error {
	if tx.Reference == "1" {
		return errDown
	}
	return nil
}

func succeeds(context.Context, *framework.Transaction) error { return nil }
