package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/table"
)

// MaxScreenshot is the size in bytes of the largest picture that the store keeps.
const MaxScreenshot = 8 << 20

func (d *Desk) attempt(item *framework.Item, r *framework.Result) Attempt {
	a := attemptOf(r)
	a.Job, a.Token, a.Retry, a.Workflow = d.job.ID, item.Handle.(Claim).Token, item.Retry, item.Workflow
	return a
}

func attemptOf(r *framework.Result) Attempt {
	a := Attempt{
		Worker: r.Worker, Number: r.Number, Status: r.Status, Step: r.Step, Code: r.Code, Message: r.Message, Then: r.Then,
		At: storable(r.At), Screenshot: r.Screenshot, Started: storable(r.Started), Ended: storable(r.Ended), Steps: r.Steps,
	}
	if r.Status != framework.Successful {
		a.Output = table.Data(r.Output)
	}
	return a
}

// storable brings a time into the years that JSON has, at the store's precision.
func storable(t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	last := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	return time.UnixMilli(min(max(t.UnixMilli(), 1), last.UnixMilli())).UTC()
}

// finish stores a robot's result, and amends r with what the store made of it.
func (d *Desk) finish(t *tx, item *framework.Item, r *framework.Result) error {
	claim := item.Handle.(Claim)
	it, err := t.lockItem(claim.ID)
	if errors.Is(err, ErrNotFound) {
		return framework.ErrLost
	} else if err != nil {
		return err
	}
	if it.Token != claim.Token || it.Status != InProgress {
		return d.finishLate(t, it, item, r)
	}
	if r.Screenshot != "" && !d.remote {
		// The picture is a courtesy: without it, the result must still be stored.
		if info, err := os.Stat(r.Screenshot); err == nil && info.Size() <= MaxScreenshot {
			if picture, err := os.ReadFile(r.Screenshot); err == nil {
				if err := t.saveScreenshot(it.ID, r.Screenshot, picture); err != nil {
					return err
				}
			}
		}
	}
	it.Checkpoints = item.Checkpoints
	if r.Status == framework.Successful {
		if err := t.addFollowUps(r.FollowUps); isRefusal(err) {
			r.Status, r.Final, r.Code = framework.SystemException, true, "FOLLOW_UP"
			r.Message = "all steps succeeded, but a follow-up item was refused: " + err.Error()
		} else if err != nil {
			return err
		}
	}
	if d.batch == nil && r.Status != framework.Successful && r.Status != framework.Postponed {
		if err := t.decide(it, r, Failed); err != nil {
			return err
		}
	}
	a := d.attempt(item, r)
	a.Retry, a.Workflow = it.Retry, it.Workflow
	stored := *r
	if d.batch != nil && r.Then != "" && !r.At.IsZero() {
		stored.At = d.storeTime(r.At) // the robot's clock measured the wait
	}
	return t.conclude(it, &stored, a, Failed)
}

// finishLate answers a result that is either a repeat, or from a robot that has lost the item.
func (d *Desk) finishLate(t *tx, it *Item, item *framework.Item, r *framework.Result) error {
	token := item.Handle.(Claim).Token
	for _, a := range slices.Backward(it.Attempts) {
		if a.Token != token {
			continue
		}
		if a.Refused {
			return framework.ErrLost
		}
		if a.Retry == item.Retry || d.batch == nil {
			r.Status, r.Step, r.Code, r.Message, r.Then, r.At = a.Status, a.Step, a.Code, a.Message, a.Then, a.At
			return nil
		}
	}
	a := d.attempt(item, r)
	a.Refused, a.Then, a.Output = true, "", table.Data(r.Output)
	it.Attempts = append(it.Attempts, a)
	return cmp.Or(t.save(it), framework.ErrLost)
}

// decide applies a queue's switches and the store's rules to a failure or an abandonment.
func (t *tx) decide(it *Item, r *framework.Result, as Status) error {
	q, err := t.queueByID(it.QueueID, "")
	if err != nil {
		return err
	}
	rules, _, err := t.rules()
	if err != nil {
		return err
	}
	if as == Abandoned {
		q.RetryApplication, q.RetryBusiness = q.RetryAbandoned, false
	}
	r.Then, r.At = "", time.Time{}
	r.Final = r.Final || it.Unreadable != ""
	retry.Plan{Bot: it.Bot, Rules: rules, Fallback: q.Policy()}.Apply(&framework.Item{Spent: it.Spent, Checkpoints: it.Checkpoints}, r, t.now)
	return nil
}

// conclude ends an attempt whose sequel is decided. A last failure has the status as.
func (t *tx) conclude(it *Item, r *framework.Result, a Attempt, as Status) error {
	if a.Ended.IsZero() {
		a.Started, a.Ended = storable(it.Started), storable(t.now)
	}
	// Verifying a last attempt is part of that attempt.
	if n := len(it.Attempts); it.unverified && n > 0 {
		last := &it.Attempts[n-1]
		last.Status, last.Step, last.Code, last.Message, last.Then = a.Status, a.Step, a.Code, a.Message, a.Then
		last.Token, last.Steps = a.Token, append(last.Steps, a.Steps...)
	} else {
		it.Attempts = append(it.Attempts, a)
	}
	it.Outcome, it.Step, it.Code, it.Cause, it.Message = r.Status, r.Step, r.Code, r.Cause, r.Message
	it.Exhausted, it.Output, it.Ended = r.Exhausted, table.Data(r.Output), t.now
	it.unverified, it.Postponed = r.Then == framework.Verify, false
	if r.Then != framework.RetryNow && r.Then != framework.Verify {
		it.Token = 0
	}
	var due time.Time
	if r.At.After(t.now) {
		due = storable(r.At.Add(time.Millisecond - 1)) // never early
	}

	retrying := r.Then == framework.RetryNow || r.Then == framework.RetryLater
	switch {
	case r.Status == framework.Successful:
		as = Successful
	case r.Status == framework.Postponed:
		as, it.NotBefore, it.Postponed, it.Ended = New, storable(r.At), true, time.Time{}
	case retrying && it.IsRow():
		as, it.NotBefore, it.Postponed, it.Ended = New, due, r.Then == framework.RetryLater, time.Time{}
		it.Retry++
		it.Spent++
	}
	if err := it.become(as); err != nil {
		return err
	}
	if !retrying || it.IsRow() {
		return t.save(it)
	}
	_, err := t.retryCopy(it, func(c *Item) {
		c.Spent++
		c.NotBefore, c.Postponed = due, !due.IsZero()
	})
	return err
}

// retryCopy makes a queue's failed item Retried, and puts a New copy at the back of the queue.
func (t *tx) retryCopy(it *Item, adjust func(*Item)) (*Item, error) {
	if err := it.become(Retried); err != nil {
		return nil, err
	}
	c := *it
	c.Status, c.GUID, c.AncestorID, c.RootID = New, uuid.NewString(), it.ID, cmp.Or(it.RootID, it.ID)
	c.Retry++
	c.Checkpoints = slices.Clone(it.Checkpoints)
	c.Attempts, c.Output, c.JobID, c.Review, c.Exhausted = nil, nil, 0, "", false
	c.Started, c.Ended, c.NotBefore = time.Time{}, time.Time{}, time.Time{}
	adjust(&c)
	if err := t.save(it); err != nil {
		return nil, err
	}
	return &c, t.insert(&c)
}

// addFollowUps adds all or, on a refusal, none.
func (t *tx) addFollowUps(followUps []framework.FollowUp) error {
	drafts := map[string][]Draft{}
	var names []string
	for _, f := range followUps {
		name := nameKey(f.Queue)
		drafts[name] = append(drafts[name], Draft{Reference: f.Reference, Data: table.Data(f.Data)})
		names = append(names, name)
	}
	slices.Sort(names) // robots lock queues in one order
	var items []*Item
	for _, name := range slices.Compact(names) {
		// Robots take turns only where references must be compared, since a paused one holds up the rest.
		lock := t.store.forUpdate()
		if q, err := t.queueByName(name, ""); err == nil && !q.Unique {
			lock = t.store.ifPostgres(" FOR KEY SHARE")
		}
		q, err := t.queueByName(name, lock)
		if err != nil {
			return err
		}
		_, vetted, err := t.vet(q, drafts[name], AllOrNothing)
		if err != nil {
			return err
		}
		items = append(items, vetted...)
	}
	return t.insertAll(items)
}

func (t *tx) saveScreenshot(itemID int64, path string, picture []byte) error {
	if len(picture) == 0 {
		return nil
	}
	return t.do(`INSERT INTO screenshots (item_id, path, picture) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, itemID, path, picture)
}

// SaveScreenshot keeps the picture of a remote robot's attempt, under the attempt's Screenshot path.
func (s *Store) SaveScreenshot(ctx context.Context, itemID int64, path string, picture []byte) error {
	if len(picture) > MaxScreenshot {
		return refuse(ErrInvalid, "the screenshot has %d bytes, and the limit is %d", len(picture), MaxScreenshot)
	}
	return s.write(ctx, func(t *tx) error { return t.saveScreenshot(itemID, path, picture) })
}

// Screenshot returns the picture of an item's attempt.
func (s *Store) Screenshot(ctx context.Context, itemID int64, path string) ([]byte, error) {
	return reading(ctx, s, func(t *tx) ([]byte, error) {
		picture, err := first(t, scanOne[[]byte], `SELECT picture FROM screenshots WHERE item_id = ? AND path = ?`, itemID, path)
		return picture, notFound(err, "the store has no such screenshot of item %d", itemID)
	})
}
