package replay

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
)

// pass makes a call, with the faults that strike before and after it.
func (j *job) pass(ctx context.Context, p point, tx *framework.Transaction, call func() error) error {
	if j.dead.Load() {
		return errDead
	}
	if j.settle {
		j.calls[p]++
		j.visits = append(j.visits, visit{p, j.calls[p], j.struck})
	}
	faults := j.faults.matches(p, j.number, false)
	if err := j.strike(ctx, p, tx, faults, false); err != nil {
		return err
	}
	err := call()
	if j.dead.Load() {
		return errDead
	}
	return cmp.Or(j.strike(ctx, p, tx, faults, true), err)
}

// strike applies every stop and wait, and then the first fault that ends the call.
func (j *job) strike(ctx context.Context, p point, tx *framework.Transaction, faults []*armed, after bool) error {
	var ending *armed
	for _, f := range faults {
		switch {
		case f.After != after:
			continue
		case f.Do == doStop:
			j.stop()
		case f.Do == doWait:
			j.clock.advance(j.until(f.fault))
		case ending == nil:
			ending = f
		default:
			continue
		}
		if f.fire(p, j.number); f.index < j.added {
			j.struck++
		}
	}
	if ending == nil {
		return nil
	}
	switch ending.Do {
	case doCrash:
		j.crash()
		return errDead
	case doPanic:
		panic(cmp.Or(ending.Message, "injected by the scenario"))
	case doTimeout, doHang:
		return j.outlast(ctx, ending)
	}
	return j.answer(ending.fault, tx)
}

func (j *job) until(f *fault) time.Time {
	return cmp.Or(f.Until.in(j.zone), j.clock.Now().Add(time.Duration(f.For)))
}

// answer ends a call as a fault or a result says.
func (j *job) answer(f *fault, tx *framework.Transaction) error {
	setOutputs(tx, f.Outputs)
	if f.Do == doPostpone {
		return framework.Postpone(j.until(f))
	}
	return f.exception()
}

func setOutputs(tx *framework.Transaction, outputs Data) {
	for _, f := range outputs {
		tx.SetOutput(f.Name, f.Value)
	}
}

// outlast lets a call's time run out. One that hangs does not return while the job lasts.
func (j *job) outlast(ctx context.Context, f *armed) error {
	at := deadline(ctx)
	if at.IsZero() {
		return j.fail(j.file.placed(j.file.at("faults", f.index), "this can never time out, since its TransactionTimeout or HookTimeout is off"))
	}
	if f.Do == doHang {
		j.clock.doom(1)
		defer func() { <-j.over }()
	}
	j.clock.advance(at)
	return ctx.Err()
}

func (j *job) patience() time.Duration { return cmp.Or(j.Patience, 30*time.Second) }

// really runs the bot's own code. Virtual time stands still meanwhile, so real time bounds it.
func (j *job) really(ctx context.Context, p point, call func() error) error {
	patience := j.patience()
	if at := deadline(ctx); !at.IsZero() && at.Sub(j.clock.Now()) < patience {
		defer time.AfterFunc(at.Sub(j.clock.Now()), func() { j.clock.advance(at) }).Stop()
	}
	defer time.AfterFunc(patience, func() {
		_ = j.fail(j.file.placed(nil, "the bot's %s still ran after %s of real time; make it return, allow it more time, or put `do: timeout` in its place", p, patience))
	}).Stop()
	// Once cancelled, it has as long again to return, up to the 12 s that the machine gives.
	defer time.AfterFunc(patience+min(patience, 12*time.Second), func() {
		j.clock.doom(math.MaxInt)
		j.clock.advance(j.clock.Now().Add(100 * 365 * day))
	}).Stop()
	return call()
}

// faultyDesk is the store's desk, with faults in front of it.
type faultyDesk struct {
	*store.Desk
	j *job
}

var fetch = point{at: atFetch}

func (d *faultyDesk) Next(ctx context.Context) (item *framework.Item, err error) {
	err = d.j.pass(ctx, fetch, nil, func() (err error) {
		item, err = d.Desk.Next(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return item, nil
}

func (d *faultyDesk) Resume(ctx context.Context, item *framework.Item) error {
	return d.j.pass(ctx, fetch, nil, func() error { return d.Desk.Resume(ctx, item) })
}

func (d *faultyDesk) Report(ctx context.Context, item *framework.Item, r *framework.Result) error {
	return d.write(ctx, atReport, func() error {
		if err := d.makeQueues(ctx, r); err != nil {
			return err
		}
		return d.Desk.Report(ctx, item, r)
	})
}

// ReportAndNext shares one commit as in a real job, unless a fault is due at either half.
func (d *faultyDesk) ReportAndNext(ctx context.Context, item *framework.Item, r *framework.Result) (next *framework.Item, err error) {
	j := d.j
	if j.dead.Load() || j.faults.matches(j.here(atReport, ""), j.number, true) != nil || j.faults.matches(fetch, j.number, true) != nil {
		return nil, d.Report(ctx, item, r)
	}
	err = d.write(ctx, atReport, func() (err error) {
		if err = d.makeQueues(ctx, r); err == nil {
			next, err = d.Desk.ReportAndNext(ctx, item, r)
		}
		return err
	})
	if next != nil {
		_ = j.pass(ctx, fetch, nil, func() error { return nil }) // counts it
	}
	return next, err
}

func (d *faultyDesk) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	return d.write(ctx, atCheckpoint, func() error { return d.Desk.SaveCheckpoints(ctx, item) })
}

// write answers a dead job with ErrLost, which the machine does not try again.
func (d *faultyDesk) write(ctx context.Context, at string, call func() error) error {
	err := d.j.pass(ctx, d.j.here(at, ""), nil, call)
	if d.j.dead.Load() {
		return framework.ErrLost
	}
	return err
}

// makeQueues makes the queues that follow-up items go to.
func (d *faultyDesk) makeQueues(ctx context.Context, r *framework.Result) error {
	for _, f := range r.FollowUps {
		if _, err := d.j.store.Queue(ctx, f.Queue); err != nil {
			if _, err := d.j.store.CreateQueue(ctx, who, store.Queue{Name: f.Queue, Settings: store.DefaultSettings()}); err != nil {
				return err
			}
		}
	}
	return nil
}
