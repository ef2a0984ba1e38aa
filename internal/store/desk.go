package store

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/table"
)

// pollInterval is how often a running job looks for a stop request, and a waiting one for items.
const pollInterval = time.Second

// Desk is one job's way to one queue or batch. It is a framework.Source and a
// framework.Checkpointer, which all the job's workers share.
type Desk struct {
	store *Store
	queue *Queue
	job   Job
	want  Want
	// remote is true when the robot runs in another process, whose files are not ours to read.
	remote bool
	batch  *batchState // nil for a queue

	lock     *flock.Flock
	quit     context.CancelFunc
	watching sync.WaitGroup

	mu       sync.Mutex
	activity func() string
	admitted string
	idle     time.Time // since when the queue has had nothing
	group    group
}

// Want is which items a robot takes, and how long it waits for them.
type Want struct {
	// Reference must equal the item's, and Prefix begin it. The item must have all Tags.
	Reference, Prefix string
	Tags              []string
	// Wait is how long Next keeps listening to a queue that has nothing due.
	Wait time.Duration
}

// Claim is the Handle of an item from a Desk.
type Claim struct{ ID, Token int64 }

// JobSpec describes a job of this process.
type JobSpec struct {
	Bot    string
	Config map[string]any
	// Heartbeat is 10 s if zero, and Patience 60 s.
	Heartbeat, Patience time.Duration
	// OnStop is called when a person asks the job to stop.
	OnStop func()
}

// OpenQueue starts a job of this process on a queue. End it with End.
func (s *Store) OpenQueue(ctx context.Context, name string, spec JobSpec, want Want) (*Desk, error) {
	d := &Desk{store: s, want: want}
	return d.start(ctx, spec, func(t *Tx) (err error) {
		d.queue, err = t.queueByName(name, "")
		return err
	})
}

// RemoteDesk serves a robot in another process, and needs no End. A job whose ID is 0 is a client
// that sends no heartbeats: only the queue's limit on time InProgress frees its items.
func (s *Store) RemoteDesk(q *Queue, job Job, want Want) *Desk {
	return &Desk{store: s, queue: q, job: job, want: want, remote: true}
}

func (d *Desk) start(ctx context.Context, spec JobSpec, find func(*Tx) error) (*Desk, error) {
	s := d.store
	d.job = Job{Bot: spec.Bot, Config: spec.Config, Patience: spec.Patience}
	var err error
	if d.lock, err = s.lockFor(&d.job); err != nil {
		return nil, s.Explain(err)
	}
	err = s.Write(ctx, func(t *Tx) error {
		if err := find(t); err != nil {
			return err
		}
		d.job.QueueID = d.queue.ID
		return t.insertJob(&d.job)
	})
	if err != nil {
		d.unlock()
		return nil, err
	}
	ctx, d.quit = context.WithCancel(context.WithoutCancel(ctx))
	if s.LockDir != "" {
		s.tidyLocks(ctx)
		d.watching.Go(func() { d.watch(ctx, cmp.Or(spec.Heartbeat, 10*time.Second), spec.OnStop) })
	}
	return d, nil
}

// watch sends heartbeats and looks for a stop request. Its faults are left to the next write to report.
func (d *Desk) watch(ctx context.Context, heartbeat time.Duration, onStop func()) {
	ticker := time.NewTicker(min(pollInterval, heartbeat))
	defer ticker.Stop()
	last, told := time.Now(), ""
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		d.mu.Lock()
		describe := d.activity
		d.mu.Unlock()
		activity, stop := "", false
		if describe != nil {
			activity = describe()
		}
		if activity != told || time.Since(last) > heartbeat-min(pollInterval, heartbeat)/2 {
			last, told = time.Now(), activity
			stop, _ = d.store.Heartbeat(ctx, d.job.ID, activity)
		} else if j, err := d.store.Job(ctx, d.job.ID); err == nil {
			stop = j.StopRequested
		}
		if stop && onStop != nil {
			onStop()
			onStop = nil
		}
	}
}

// ShowActivity gives the desk a function that says what the job is doing, for operators.
func (d *Desk) ShowActivity(describe func() string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.activity = describe
}

// Queue is the desk's queue or batch.
func (d *Desk) Queue() *Queue { return d.queue }

// JobID is the desk's job.
func (d *Desk) JobID() int64 { return d.job.ID }

// hungLocks keeps the locks of jobs with a hung step from being collected, and so released.
var hungLocks sync.Map

// End records how the job ended, and lets go of the rows that it kept for a retry.
func (d *Desk) End(ctx context.Context, state, reason, message string) error {
	d.stopWatching()
	err := d.store.EndJob(ctx, d.job.ID, state, reason, message)
	if err == nil && d.batch != nil {
		err = d.store.Write(ctx, func(t *Tx) error { return t.releaseRows(d.queue.ID, d.job.ID) })
	}
	// The lock's file is what later proves this process dead, so it stays wherever that may matter.
	if err != nil || reason == "step_hung" || reason == "source_error" {
		hungLocks.Store(d.lock, true)
	} else {
		d.unlock()
	}
	return err
}

// Discard forgets a job that was refused before it did anything, and a batch that only it knew.
func (d *Desk) Discard(ctx context.Context) error {
	d.stopWatching()
	defer d.unlock()
	return d.store.Write(ctx, func(t *Tx) error {
		if err := t.Do(`DELETE FROM jobs WHERE id = ?`, d.job.ID); err != nil || d.batch == nil || !d.batch.fresh {
			return err
		}
		if _, err := t.remove(`queue_id = ?`, d.queue.ID); err != nil {
			return err
		}
		return t.Do(`DELETE FROM queues WHERE id = ?`, d.queue.ID)
	})
}

// Crash leaves the store as the death of the job's process would.
func (d *Desk) Crash(ctx context.Context) error {
	d.stopWatching()
	defer d.unlock()
	d.store.mu.Lock()
	delete(d.store.chores, d.queue.ID)
	d.store.mu.Unlock()
	return d.store.Write(ctx, func(t *Tx) error { return t.Do(`UPDATE jobs SET gone = TRUE WHERE id = ?`, d.job.ID) })
}

func (d *Desk) stopWatching() {
	d.quit()
	d.watching.Wait()
}

func (d *Desk) unlock() {
	if d.lock != nil {
		_ = d.lock.Close()
		_ = os.Remove(d.lock.Path())
	}
}

// RetryOwner is the robot for a batch, and the queue for a queue.
func (d *Desk) RetryOwner() framework.RetryOwner {
	if d.batch != nil {
		return framework.Robot
	}
	return framework.Queue
}

// Next claims the next item that is due.
func (d *Desk) Next(ctx context.Context) (*framework.Item, error) {
	item, err := d.Exchange(ctx, nil, nil, AnyToken)
	if item != nil || err != nil {
		return item, err
	}
	if d.batch != nil {
		ready, err := d.Ready(ctx)
		if ready { // it came due just now
			err = framework.Postpone(d.robotTime(d.store.Now().Add(time.Millisecond)))
		}
		return nil, err
	}
	now := d.store.Now()
	d.mu.Lock()
	if d.idle.IsZero() {
		d.idle = now
	}
	left := d.idle.Add(d.want.Wait).Sub(now)
	d.mu.Unlock()
	if left <= 0 {
		return nil, nil
	}
	due, err := Reading(ctx, d.store, func(t *Tx) (time.Time, error) { return t.nextDue(d.queue.ID, `TRUE`) })
	if err != nil {
		return nil, err
	}
	if !due.IsZero() {
		left = min(left, max(due.Sub(now), time.Millisecond))
	}
	if d.store.LockDir != "" { // in memory, no one else can add an item
		left = min(left, pollInterval/2)
	}
	return nil, framework.Postpone(d.robotTime(now.Add(left)))
}

// robotTime and storeTime convert between the database's clock and this machine's.
func (d *Desk) robotTime(t time.Time) time.Time { return t.Add(-d.store.Skew()) }
func (d *Desk) storeTime(t time.Time) time.Time { return t.Add(d.store.Skew()) }

// Report stores an attempt's result.
func (d *Desk) Report(ctx context.Context, item *framework.Item, result *framework.Result) error {
	_, err := d.Exchange(ctx, item, result, 0)
	return err
}

// ReportAndNext stores a result and claims the next item in one commit.
func (d *Desk) ReportAndNext(ctx context.Context, item *framework.Item, result *framework.Result) (*framework.Item, error) {
	return d.Exchange(ctx, item, result, AnyToken)
}

// Resume records the start of another attempt at a row that the robot kept.
func (d *Desk) Resume(ctx context.Context, item *framework.Item) error {
	now := sqldb.Millis(d.store.Now())
	return d.fenced(ctx, item, `status = 'InProgress', turn = 0, started = ?, updated = ?`, ``, now, now)
}

// SaveCheckpoints stores an item's checkpoints, if this robot still holds it.
func (d *Desk) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	doubt := Doubt(item.Checkpoints)
	return d.fenced(ctx, item, `checkpoints = ?, once = ?, once_job = CASE WHEN ? THEN job_id ELSE once_job END`, ` AND status = 'InProgress'`,
		EncodeCheckpoints(item.Checkpoints), len(item.Checkpoints) > 0, doubt != nil && !doubt.Ended)
}

// SetProgress stores an item's progress, if this robot still holds it.
func (d *Desk) SetProgress(ctx context.Context, item *framework.Item, text string) error {
	if len(text) > MaxData {
		return refusal.New(refusal.ErrInvalid, "the progress has %d bytes, and the limit is %d", len(text), MaxData)
	}
	return d.fenced(ctx, item, `progress = ?, updated = ?`, ` AND status = 'InProgress'`, text, sqldb.Millis(d.store.Now()))
}

// fenced makes a change that may safely be repeated, under the item's claim.
func (d *Desk) fenced(ctx context.Context, item *framework.Item, set, and string, args ...any) error {
	claim, ok := item.Handle.(Claim)
	if !ok || claim.Token == 0 {
		return framework.ErrLost
	}
	var changed int64
	s := sqldb.Statement{
		SQL:  `UPDATE items SET ` + set + `, version = version + 1 WHERE id = ? AND token = ?` + and,
		Args: append(args, claim.ID, claim.Token), Changed: &changed,
	}
	err := d.store.Send(ctx, s)
	if err != nil && d.store.Postgres {
		err = d.store.Write(ctx, func(t *Tx) error { return t.Run(s) })
	}
	if err == nil && changed == 0 {
		return framework.ErrLost
	}
	return d.store.Explain(err)
}

// hand turns a claimed item into what the machine takes.
func (d *Desk) hand(it *Item) *framework.Item {
	item := &framework.Item{
		Reference: it.Reference, Key: it.Key, Workflow: it.Workflow, Data: framework.Data(it.Data),
		Retry: it.Retry, Spent: it.Spent, Checkpoints: it.Checkpoints, Handle: Claim{it.ID, it.Token},
	}
	item.SetProgress = func(ctx context.Context, text string) error { return d.SetProgress(ctx, item, text) }
	if it.Unverified {
		item.Unverified = &framework.Result{
			Status: framework.InDoubt, Step: it.Step, Code: it.Code, Cause: it.Cause, Message: it.Message,
			Exhausted: it.Exhausted, Output: framework.Data(it.Output),
		}
	}
	if d.batch != nil && it.Row > 0 {
		origin := d.queue.Sheet.origin(d.batch.columns, it.Row)
		item.Decode = func(data framework.Data, target any) error { return table.Data(data).Decode(target, origin) }
	}
	return item
}
