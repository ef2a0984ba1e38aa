package replay

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/store"
)

// withFaults makes a call, with the faults that fire before and after it.
func (j *job) withFaults(ctx context.Context, p Point, tx *framework.Transaction, call func() error) error {
	if j.halted.Load() {
		return errHalted
	}
	if j.Exploring {
		j.callCounts[p]++
		j.Calls = append(j.Calls, Call{p, j.callCounts[p], j.addedFired, !deadline(ctx).IsZero()})
	}
	faults := j.faults.of(p.Item).matches(p, j.number, false)
	if err := j.applyFaults(ctx, p, tx, faults, false); err != nil {
		return err
	}
	err := call()
	if j.halted.Load() {
		return errHalted
	}
	return cmp.Or(j.applyFaults(ctx, p, tx, faults, true), err)
}

// applyFaults applies every stop and wait, and then the first fault that ends the call.
func (j *job) applyFaults(ctx context.Context, p Point, tx *framework.Transaction, faults []*trackedFault, after bool) error {
	var ending *trackedFault
	for _, f := range faults {
		switch {
		case f.After != after:
			continue
		case f.Do == format.DoStop:
			j.stop()
		case f.Do == format.DoWait:
			j.clock.advance(j.until(f.Fault))
		case ending == nil:
			ending = f
		default:
			continue
		}
		f.markFired(p, j.number)
		if f.index < j.AddedFaults {
			j.addedFired++
		}
	}
	if ending == nil {
		return nil
	}
	switch ending.Do {
	case format.DoCrash:
		j.crash()
		return errHalted
	case format.DoPanic:
		panic(cmp.Or(ending.Message, "injected by the scenario"))
	case format.DoTimeout, format.DoHang:
		return j.timeOut(ctx, ending)
	}
	return j.respond(ctx, ending.Fault, tx)
}

func (j *job) until(f *format.Fault) time.Time {
	return cmp.Or(f.Until.In(j.zone), j.clock.Now().Add(time.Duration(f.For)))
}

// respond ends a call as a fault or a result says.
func (j *job) respond(ctx context.Context, f *format.Fault, tx *framework.Transaction) error {
	if f.Do == format.DoAsk {
		answer, err := tx.Ask(f.Question.Asked())
		if err != nil {
			return err
		}
		if !answer.Approved {
			why := cmp.Or(f.Message, answer.Note, "rejected by "+answer.By)
			return framework.Business(cmp.Or(f.Code, "REJECTED"), "%s", why)
		}
	}
	setOutputs(tx, f.Outputs)
	if err := j.attach(ctx, tx, f.Attachments); err != nil {
		return err
	}
	if f.Do == format.DoPostpone {
		return framework.Postpone(j.until(f))
	}
	return f.Err()
}

func setOutputs(tx *framework.Transaction, outputs format.Data) {
	for _, f := range outputs {
		tx.SetOutput(f.Name, f.Value)
	}
}

// timeOut lets a call's time run out. One that hangs does not return while the job lasts.
func (j *job) timeOut(ctx context.Context, f *trackedFault) error {
	at := deadline(ctx)
	if at.IsZero() {
		return j.fail(j.File.Errorf(j.File.Node("faults", f.index),
			"this can never time out, since its TransactionTimeout or HookTimeout is off"))
	}
	if f.Do == format.DoHang {
		j.clock.expireNext(1)
		defer func() { <-j.finished }()
	}
	j.clock.advance(at)
	return ctx.Err()
}

func (j *job) realTimeLimit() time.Duration { return cmp.Or(j.RealTimeLimit, 30*time.Second) }

// runReal runs the bot's own code. Virtual time stands still meanwhile, so real time bounds it.
func (j *job) runReal(ctx context.Context, p Point, call func() error) error {
	limit := j.realTimeLimit()
	if at := deadline(ctx); !at.IsZero() && at.Sub(j.clock.Now()) < limit {
		defer time.AfterFunc(at.Sub(j.clock.Now()), func() { j.clock.advance(at) }).Stop()
	}
	defer time.AfterFunc(limit, func() {
		_ = j.fail(j.File.Errorf(nil, "the bot's %s still ran after %s of real time; "+
			"make it return, allow it more time, or put `do: timeout` in its place", p, limit))
	}).Stop()
	// Once cancelled, it has as long again to return, up to the 12 s that the machine gives.
	defer time.AfterFunc(limit+min(limit, 12*time.Second), func() {
		j.clock.expireNext(math.MaxInt)
		j.clock.advance(j.clock.Now().Add(100 * 365 * 24 * time.Hour))
	}).Stop()
	return call()
}

// faultySource is the job's source, with faults in front of it.
type faultySource struct {
	*claim.Source
	j *job
}

var fetchPoint = Point{At: format.AtFetch}

func (d *faultySource) Next(ctx context.Context) (item *framework.Item, err error) {
	err = d.j.withFaults(ctx, fetchPoint, nil, func() (err error) {
		item, err = d.Source.Next(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return item, nil
}

func (d *faultySource) Resume(ctx context.Context, item *framework.Item) error {
	return d.j.withFaults(ctx, fetchPoint, nil, func() error { return d.Source.Resume(ctx, item) })
}

func (d *faultySource) Report(ctx context.Context, item *framework.Item, r *framework.Result) error {
	return d.write(ctx, format.AtReport, func() error {
		if err := d.makeQueues(ctx, r); err != nil {
			return err
		}
		if err := d.Source.Report(ctx, item, r); err != nil || r.Question == nil {
			return err
		}
		return d.j.answerAtOnce(ctx, item, r.Question)
	})
}

// ReportAndNext shares one commit as in a real job, unless a fault is due at either half or an
// answer may come between them.
func (d *faultySource) ReportAndNext(ctx context.Context, item *framework.Item,
	r *framework.Result) (next *framework.Item, err error) {
	j := d.j
	due := func(p Point) bool { return j.faults.of(p.Item).matches(p, j.number, true) != nil }
	if j.halted.Load() || r.Question != nil || due(j.pointAt(format.AtReport, "")) || due(fetchPoint) {
		return nil, d.Report(ctx, item, r)
	}
	err = d.write(ctx, format.AtReport, func() (err error) {
		if err = d.makeQueues(ctx, r); err == nil {
			next, err = d.Source.ReportAndNext(ctx, item, r)
		}
		return err
	})
	if next != nil {
		_ = j.withFaults(ctx, fetchPoint, nil, func() error { return nil }) // counts it
	}
	return next, err
}

func (d *faultySource) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	return d.write(ctx, format.AtCheckpoint, func() error { return d.Source.SaveCheckpoints(ctx, item) })
}

// write answers a halted job with ErrLost, which the machine does not try again.
func (d *faultySource) write(ctx context.Context, at string, call func() error) error {
	err := d.j.withFaults(ctx, d.j.pointAt(at, ""), nil, call)
	if d.j.halted.Load() {
		return framework.ErrLost
	}
	return err
}

// makeQueues makes the queues that follow-up items go to.
func (d *faultySource) makeQueues(ctx context.Context, r *framework.Result) error {
	for _, f := range r.FollowUps {
		if _, err := d.j.Store.Queue(ctx, f.Queue); err != nil {
			if _, err := d.j.Store.CreateQueue(ctx, actor, store.Queue{Name: f.Queue, Settings: store.DefaultSettings()}); err != nil {
				return err
			}
		}
	}
	return nil
}
