package sourcetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/states"
)

const (
	botName = "sourcetest"
	// maxRetries is both the source's allowance and the robot's, so that a product of the two shows.
	maxRetries = 2
	// checkTimeout bounds one check, so that a source that hangs fails it.
	checkTimeout = 2 * time.Minute
)

// A check is one promise of the contract, tried on a backlog of some rows.
type check struct {
	name string
	rows int
	try  func(*rig) error
}

// rig gives a check what the runtime gives a job.
type rig struct {
	ctx     context.Context
	rows    []Row
	backlog Backlog
	config  *config.Config
	store   func() (*store.Store, error)
}

func (c check) on(t *testing.T, fill func(*testing.T, []Row, int) Backlog) (err error) {
	ctx, cancel := context.WithTimeout(t.Context(), checkTimeout)
	defer cancel()
	r := &rig{ctx: ctx}
	for i := 1; i <= c.rows; i++ {
		r.rows = append(r.rows, Row{Key: key(i), Amount: 100 + i, Note: fmt.Sprintf(`Müller & "Söhne", <%d>`, i)})
	}
	r.config, err = config.New(map[string]any{"MaxRetryNumber": maxRetries, "RetryNumberGetTransactionItem": 1,
		"RetryNumberSetTransactionStatus": 1})
	if err != nil {
		return err
	}
	r.backlog = fill(t, slices.Clone(r.rows), maxRetries)
	location := cmp.Or(r.backlog.Store, filepath.Join(t.TempDir(), "store.db"))
	r.store = sync.OnceValues(func() (*store.Store, error) {
		s, err := store.Open(ctx, location)
		if err == nil {
			t.Cleanup(func() { _ = s.Close() })
		}
		return s, err
	})
	return c.try(r)
}

func key(n int) string { return fmt.Sprintf("K-%03d", n) }

func keyOf(item *framework.Item) string { return item.Data.Text("Key") }

// job runs a job of some workers, in which work stands in for the machine.
func (r *rig) job(workers int, work func(states.Job) error) error {
	var workErr error
	spec := runner.Spec{
		Job:   states.Job{Config: r.config},
		Store: func(context.Context) (*store.Store, error) { return r.store() },
		Machine: func(_ context.Context, job states.Job) (states.Reason, error) {
			if owner := job.Workers[0].Source.RetryOwner(); owner != framework.Robot && owner != framework.Queue {
				workErr = fmt.Errorf("RetryOwner is %q; it must be framework.Robot or framework.Queue", owner)
			} else {
				workErr = work(job)
			}
			return states.NoMoreData, nil
		},
	}
	for range workers {
		spec.Workers = append(spec.Workers, states.Worker{Bot: framework.Bot{Name: botName, Source: r.backlog.Source}})
	}
	summary, err := runner.Run(r.ctx, spec)
	if err != nil {
		return fmt.Errorf("the source did not open: %w", err)
	}
	return errors.Join(workErr, summary.Err, summary.CleanupErr)
}

// direct is a job in which the check calls the source itself.
func (r *rig) direct(work func(framework.Source) error) error {
	return r.job(1, func(job states.Job) error { return work(job.Workers[0].Source) })
}

// next is Next, asked again for as long as it says to.
func (r *rig) next(source framework.Source) (*framework.Item, error) {
	for {
		item, err := source.Next(r.ctx)
		later, idle := errors.AsType[*framework.Postponement](err)
		if !idle && err != nil {
			return nil, fmt.Errorf("Next failed: %w", err) //nolint:staticcheck // a method's name
		} else if !idle {
			return item, nil
		}
		select {
		case <-time.After(time.Until(later.Until)):
		case <-r.ctx.Done():
			return nil, errors.New("the source kept saying to ask again, and never that it had no more")
		}
	}
}

// take is next where there must be an item.
func (r *rig) take(source framework.Source) (*framework.Item, error) {
	item, err := r.next(source)
	if item == nil && err == nil {
		err = errors.New("the source said that it had no more, while an item was due")
	}
	return item, err
}

func (r *rig) report(source framework.Source, item *framework.Item, result *framework.Result) error {
	now := time.Now()
	result.Started, result.Ended, result.Worker = cmp.Or(result.Started, now), cmp.Or(result.Ended, now), 1
	if err := source.Report(r.ctx, item, result); err != nil {
		return fmt.Errorf("a Report of %s as %s failed: %w", keyOf(item), result.Status, err)
	}
	return nil
}

// failure is a system exception after which the item comes back through Next.
func failure(source framework.Source) framework.Result {
	result := framework.Result{Status: framework.SystemException, Step: "work", Code: "DOWN", Message: "the application is down"}
	if source.RetryOwner() == framework.Robot {
		result.Then, result.At = framework.RetryLater, past()
	}
	return result
}

// past is a time that is over on any machine whose clock is roughly right.
func past() time.Time { return time.Now().Add(-time.Minute) }

// drain takes whatever is due in a new job, and reports each item as successful.
func (r *rig) drain() (items []framework.Item, err error) {
	err = r.direct(func(source framework.Source) error {
		for len(items) <= 2*len(r.rows) {
			item, err := r.next(source)
			if item == nil {
				return err
			}
			items = append(items, *item)
			if err := r.report(source, item, &framework.Result{Status: framework.Successful}); err != nil {
				return err
			}
		}
		return errors.New("the source keeps handing out items that were reported as successful")
	})
	return items, err
}

// nothingLeft checks that a new job finds no work.
func (r *rig) nothingLeft() error {
	items, err := r.drain()
	if len(items) > 0 {
		return fmt.Errorf("a later job was handed %s, of which nothing was left to do", keyOf(&items[0]))
	}
	return err
}

// history is what the attempts of a real job were given, and how they ended, by the row's key.
type history struct {
	retries  map[string][]int
	keys     map[string][]string
	statuses map[string]framework.Status
	codes    map[string]string
	outputs  map[string]framework.Data
	reason   states.Reason
}

// run runs the real machine.
func (r *rig) run(workers, maxItems int, steps ...framework.Step) (history, error) {
	h := history{
		retries: map[string][]int{}, keys: map[string][]string{}, statuses: map[string]framework.Status{},
		codes: map[string]string{}, outputs: map[string]framework.Data{},
	}
	err := r.job(workers, func(job states.Job) (err error) {
		stop, halt := context.WithCancel(job.Stop)
		defer halt()
		var fault error
		job.Stop, job.MaxItems = stop, maxItems
		job.Listen = func(event states.Event) {
			switch e := event.(type) {
			case states.Started:
				k := keyOf(e.Item)
				if e.Item.Unverified == nil {
					h.retries[k], h.keys[k] = append(h.retries[k], e.Item.Retry), append(h.keys[k], e.Item.Key)
				}
				if len(h.retries[k]) > (maxRetries+1)*(maxRetries+1) {
					fault = fmt.Errorf("%s is handed out without end", k)
					halt()
				}
			case states.Finished:
				// Another worker may have finished the retry before this event is sent.
				if k := keyOf(e.Item); !slices.ContainsFunc(h.retries[k], func(n int) bool { return n > e.Item.Retry }) {
					h.statuses[k], h.codes[k], h.outputs[k] = e.Result.Status, e.Result.Code, e.Result.Output
				}
				fault = cmp.Or(fault, e.Err)
			}
		}
		for i := range job.Workers {
			job.Workers[i].Bot.Steps = steps
		}
		h.reason, err = states.Run(r.ctx, job)
		return cmp.Or(fault, err, r.ctx.Err())
	})
	return h, err
}

// expect checks the retry numbers of a row's attempts, and how the last ended.
func (h history) expect(row int, status framework.Status, retries ...int) error {
	k := key(row)
	switch keys := slices.Compact(slices.Clone(h.keys[k])); {
	case !slices.Equal(h.retries[k], retries):
		return fmt.Errorf("%s was attempted with the retry numbers %v; want %v", k, h.retries[k], retries)
	case h.statuses[k] != status:
		return fmt.Errorf("%s ended as %q; want %q", k, h.statuses[k], status)
	case len(keys) > 1:
		return fmt.Errorf("the attempts at %s had the Keys %q; an item keeps one Key through its retries", k, keys)
	}
	return nil
}
