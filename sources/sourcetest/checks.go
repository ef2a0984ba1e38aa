package sourcetest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/states"
)

var checks = []check{
	{"items", 5, everyItemOnce},
	{"held items", 3, heldItems},
	{"concurrent calls", 48, concurrentCalls},
	{"repeated report", 1, repeatedReport},
	{"postponing", 2, postponing},
	{"retries", 4, retries},
	{"final failure", 1, finalFailure},
	{"workers", 24, workers},
	{"next job", 5, nextJob},
	{"checkpoints", 1, checkpoints},
	{"once steps", 4, onceSteps},
	{"doubt", 1, doubt},
	{"approvals", 3, approvals},
	{"changed after approval", 1, changedAfterApproval},
	{"attachments", 2, attachments},
}

func everyItemOnce(r *rig) error {
	items, err := r.drain()
	if err != nil {
		return err
	}
	if len(items) != len(r.rows) {
		return fmt.Errorf("the source handed out %d items; want %d", len(items), len(r.rows))
	}
	keys := map[string]bool{"": true}
	for i, item := range items {
		var row Row
		switch err := item.Data.Decode(&row); {
		case err != nil:
			return err
		case row != r.rows[i]:
			return fmt.Errorf("item %d holds %+v; want %+v", i+1, row, r.rows[i])
		case item.Reference == "":
			return fmt.Errorf("%s has no Reference", row.Key)
		case keys[item.Key]:
			return fmt.Errorf("%s has the Key %q; each item needs its own", row.Key, item.Key)
		case item.Retry != 0, item.Spent != 0, len(item.Checkpoints) > 0, item.Unverified != nil:
			return fmt.Errorf("%s is new, and came with a history", row.Key)
		}
		keys[item.Key] = true
	}
	return r.nothingLeft()
}

func heldItems(r *rig) error {
	return r.direct(func(source framework.Source) error {
		held := map[string]*framework.Item{}
		for range len(r.rows) + 1 {
			item, err := source.Next(r.ctx)
			if _, idle := errors.AsType[*framework.Postponement](err); err != nil && !idle {
				return err
			}
			if item == nil {
				break
			}
			if held[keyOf(item)] != nil {
				return fmt.Errorf("%s was handed out again while it was held", keyOf(item))
			}
			held[keyOf(item)] = item
		}
		if len(held) != len(r.rows) {
			return fmt.Errorf("%d items could be held at once; want %d", len(held), len(r.rows))
		}
		var err error
		for _, item := range held {
			err = errors.Join(err, r.report(source, item, &framework.Result{Status: framework.Successful}))
		}
		return err
	})
}

func concurrentCalls(r *rig) error {
	var mu sync.Mutex
	taken := map[string]bool{}
	work := func(source framework.Source) error {
		for {
			item, err := r.next(source)
			if item == nil {
				return err
			}
			mu.Lock()
			again := taken[keyOf(item)]
			taken[keyOf(item)] = true
			mu.Unlock()
			if again {
				return fmt.Errorf("%s was handed out twice", keyOf(item))
			}
			if err := r.report(source, item, &framework.Result{Status: framework.Successful}); err != nil {
				return err
			}
		}
	}
	err := r.job(8, func(job states.Job) error {
		errs := make([]error, len(job.Workers))
		var wg sync.WaitGroup
		for i, w := range job.Workers {
			wg.Go(func() { errs[i] = work(w.Source) })
		}
		wg.Wait()
		return errors.Join(errs...)
	})
	if err == nil && len(taken) != len(r.rows) {
		err = fmt.Errorf("%d items were handed out; want %d", len(taken), len(r.rows))
	}
	if err != nil {
		return err
	}
	return r.nothingLeft()
}

// repeatedReport sends each result twice, as a robot does whose first reply was lost.
func repeatedReport(r *rig) error {
	twice := func(wantRetry int, result func(framework.Source) framework.Result) error {
		return r.direct(func(source framework.Source) error {
			item, err := r.take(source)
			if err != nil {
				return err
			}
			if item.Retry != wantRetry || item.Spent != wantRetry {
				return fmt.Errorf("after %d failures the item has Retry %d and Spent %d", wantRetry, item.Retry, item.Spent)
			}
			same := result(source)
			for range 2 {
				sent := same
				if err := r.report(source, item, &sent); err != nil {
					return err
				}
				same.Started, same.Ended = sent.Started, sent.Ended
				if sent.Status == framework.SystemException && sent.Then != framework.RetryLater {
					return fmt.Errorf("a failure with retries left came back with Then %q; want RetryLater", sent.Then)
				}
			}
			return nil
		})
	}
	if err := twice(0, failure); err != nil {
		return err
	}
	if err := twice(1, func(framework.Source) framework.Result { return framework.Result{Status: framework.Successful} }); err != nil {
		return err
	}
	return r.nothingLeft()
}

func postponing(r *rig) error {
	err := r.direct(func(source framework.Source) error {
		for _, until := range []time.Time{time.Now().Add(24 * time.Hour), past()} {
			item, err := r.take(source)
			if err == nil {
				err = r.report(source, item, &framework.Result{Status: framework.Postponed, Step: "work", At: until})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	items, err := r.drain()
	for _, item := range items {
		if keyOf(&item) == key(1) {
			return errors.New("an item that is postponed until tomorrow was handed out")
		}
	}
	switch {
	case err != nil:
		return err
	case len(items) != 1:
		return fmt.Errorf("an item whose postponement is over was handed out %d times; want once", len(items))
	case items[0].Retry != 0 || items[0].Spent != 0:
		return errors.New("a postponement cost a retry")
	}
	return nil
}

func step(name string, run func(row string, tx *framework.Transaction) error) framework.Step {
	return framework.Step{Name: name,
		Run: func(_ context.Context, tx *framework.Transaction) error { return run(tx.Data.Text("Key"), tx) }}
}

var (
	errDown = framework.System("DOWN", "the application is down")
	succeed = step("work", func(string, *framework.Transaction) error { return nil })
)

func retries(r *rig) error {
	h, err := r.run(1, 0, step("work", func(row string, tx *framework.Transaction) error {
		switch {
		case row == key(1), row == key(2) && tx.Retry == 0:
			return errDown
		case row == key(3):
			return framework.Business("RULE", "it breaks a rule")
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return errors.Join(h.expect(1, framework.SystemException, 0, 1, 2), h.expect(2, framework.Successful, 0, 1),
		h.expect(3, framework.BusinessException, 0), h.expect(4, framework.Successful, 0), r.nothingLeft())
}

func finalFailure(r *rig) error {
	err := r.direct(func(source framework.Source) error {
		taken, err := r.take(source)
		if err != nil {
			return err
		}
		result := &framework.Result{Status: framework.SystemException, Step: "work", Code: item.CodeUnknownStep,
			Message: "no retry would mend it", Final: true}
		err = r.report(source, taken, result)
		if err == nil && result.Then != "" {
			err = errors.New("a Final failure is to be retried")
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.nothingLeft()
}

func workers(r *rig) error {
	flaky := func(amount int) bool { return amount%3 == 0 }
	h, err := r.run(4, 0, step("work", func(_ string, tx *framework.Transaction) error {
		var row Row
		if err := tx.Decode(&row); err != nil || !flaky(row.Amount) || tx.Retry > 0 {
			return err
		}
		return errDown
	}))
	for i, row := range r.rows {
		if err != nil {
			return err
		}
		retries := []int{0}
		if flaky(row.Amount) {
			retries = []int{0, 1}
		}
		err = h.expect(i+1, framework.Successful, retries...)
	}
	return errors.Join(err, r.nothingLeft())
}

// nextJob shows that a job that ends early leaves the rest for the next.
func nextJob(r *rig) error {
	first, err := r.run(1, 2, succeed)
	if err != nil {
		return err
	}
	if first.reason != states.Limit || len(first.retries) != 2 {
		return fmt.Errorf("a job limited to 2 items worked %d, and ended with %s", len(first.retries), first.reason)
	}
	second, err := r.run(1, 0, succeed)
	for i := range r.rows {
		if err == nil && i < 2 {
			err = second.expect(i+1, "")
		} else if err == nil {
			err = second.expect(i+1, framework.Successful, 0)
		}
	}
	return err
}
