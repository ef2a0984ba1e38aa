package sourcetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/host"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/states"
)

const (
	botName = "sourcetest"
	// maxRetries is both the source's allowance and the robot's, so that a product of the two shows.
	maxRetries = 2
	// patience bounds one check, so that a source that hangs fails it.
	patience = 2 * time.Minute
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
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	r := &rig{ctx: ctx}
	for i := 1; i <= c.rows; i++ {
		r.rows = append(r.rows, Row{Key: key(i), Amount: 100 + i, Note: fmt.Sprintf(`Müller & "Söhne", <%d>`, i)})
	}
	r.config, err = config.New(map[string]any{"MaxRetryNumber": maxRetries, "RetryNumberGetTransactionItem": 1, "RetryNumberSetTransactionStatus": 1})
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

// job opens the source for some workers, calls work, and ends the job.
func (r *rig) job(workers int, work func([]framework.Source) error) (err error) {
	h := &host.Host{
		Store: func(context.Context) (*store.Store, error) { return r.store() },
		Job:   store.JobSpec{Bot: botName},
		Batch: store.BatchSpec{Plan: retry.Local(botName, r.config.Framework(), retry.Rules{})},
	}
	defer func() {
		if h.Desk != nil {
			err = errors.Join(err, h.Desk.End(context.WithoutCancel(r.ctx), "Successful", string(states.NoMoreData), ""))
		}
	}()
	var sources []framework.Source
	for range workers {
		if len(sources) > 0 {
			if _, own := sources[0].(host.PerWorker); !own {
				sources = append(sources, sources[0])
				continue
			}
		}
		source, openErr := r.backlog.Source(host.With(r.ctx, h), &framework.Env{Config: r.config, Log: zap.NewNop()})
		if openErr != nil {
			return fmt.Errorf("the source did not open: %w", openErr)
		}
		if closer, ok := source.(io.Closer); ok {
			defer func() { err = errors.Join(err, closer.Close()) }()
		}
		sources = append(sources, source)
	}
	if owner := sources[0].RetryOwner(); owner != framework.Robot && owner != framework.Queue {
		return fmt.Errorf("RetryOwner is %q; it must be framework.Robot or framework.Queue", owner)
	}
	return work(sources)
}

// direct is a job in which the check calls the source itself.
func (r *rig) direct(work func(framework.Source) error) error {
	return r.job(1, func(sources []framework.Source) error { return work(sources[0]) })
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
	outputs  map[string]framework.Data
	reason   states.Reason
}

// run runs the real machine.
func (r *rig) run(workers, maxItems int, steps ...framework.Step) (history, error) {
	h := history{retries: map[string][]int{}, keys: map[string][]string{}, statuses: map[string]framework.Status{}, outputs: map[string]framework.Data{}}
	err := r.job(workers, func(sources []framework.Source) (err error) {
		stop, halt := context.WithCancel(r.ctx)
		defer halt()
		var fault error
		job := states.Job{Config: r.config, Stop: stop, MaxItems: maxItems}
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
					h.statuses[k], h.outputs[k] = e.Result.Status, e.Result.Output
				}
				fault = cmp.Or(fault, e.Err)
			}
		}
		for _, source := range sources {
			job.Workers = append(job.Workers, states.Worker{Bot: framework.Bot{Name: botName, Steps: steps}, Source: source})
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
