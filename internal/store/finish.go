package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/table"
)

// MaxScreenshot is the size in bytes of the largest picture that the store keeps.
const MaxScreenshot = 8 << 20

func (d *Desk) attempt(item *framework.Item, r *framework.Result) Attempt {
	a := AttemptOf(r)
	a.Job, a.Token, a.Retry, a.Workflow = d.job.ID, item.Handle.(Claim).Token, item.Retry, item.Workflow
	return a
}

// finish stores a robot's result, and amends r with what the store made of it.
func (d *Desk) finish(t *Tx, item *framework.Item, r *framework.Result) error {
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
		if err := t.addFollowUps(r.FollowUps); refusal.Is(err) {
			r.Status, r.Final, r.Code = framework.SystemException, true, CodeFollowUp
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
	return t.Finish(it, &stored, a, Failed)
}

// finishLate answers a result that is either a repeat, or from a robot that has lost the item.
func (d *Desk) finishLate(t *Tx, it *Item, item *framework.Item, r *framework.Result) error {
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
func (t *Tx) decide(it *Item, r *framework.Result, as Status) error {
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
	retry.Plan{Bot: it.Bot, Rules: rules, Fallback: q.Policy()}.Apply(&framework.Item{Spent: it.Spent, Checkpoints: it.Checkpoints}, r, t.Now)
	return nil
}

// addFollowUps adds all or, on a refusal, none.
func (t *Tx) addFollowUps(followUps []framework.FollowUp) error {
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
		lock := t.ForUpdate()
		if q, err := t.queueByName(name, ""); err == nil && !q.Unique {
			lock = t.IfPostgres(" FOR KEY SHARE")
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

func (t *Tx) saveScreenshot(itemID int64, path string, picture []byte) error {
	if len(picture) == 0 {
		return nil
	}
	return t.Do(`INSERT INTO screenshots (item_id, path, picture) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, itemID, path, picture)
}

// SaveScreenshot keeps the picture of a remote robot's attempt, under the attempt's Screenshot path.
func (s *Store) SaveScreenshot(ctx context.Context, itemID int64, path string, picture []byte) error {
	if len(picture) > MaxScreenshot {
		return refusal.New(refusal.ErrInvalid, "the screenshot has %d bytes, and the limit is %d", len(picture), MaxScreenshot)
	}
	return s.Write(ctx, func(t *Tx) error { return t.saveScreenshot(itemID, path, picture) })
}

// Screenshot returns the picture of an item's attempt.
func (s *Store) Screenshot(ctx context.Context, itemID int64, path string) ([]byte, error) {
	return Reading(ctx, s, func(t *Tx) ([]byte, error) {
		picture, err := sqldb.First(t, sqldb.ScanOne[[]byte], `SELECT picture FROM screenshots WHERE item_id = ? AND path = ?`, itemID, path)
		return picture, sqldb.NotFound(err, "the store has no such screenshot of item %d", itemID)
	})
}
