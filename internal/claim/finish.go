package claim

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

func (s *Source) attempt(held *framework.Item, r *framework.Result) item.Attempt {
	a := item.AttemptOf(r)
	a.Job, a.Token, a.Retry, a.Workflow = s.job.ID, held.Handle.(Handle).Token, held.Retry, held.Workflow
	s.mu.Lock()
	defer s.mu.Unlock()
	a.Version = s.job.BotVersion
	return a
}

// finish stores a robot's result, and amends r with what the store made of it.
func (s *Source) finish(t *store.Tx, held *framework.Item, r *framework.Result) error {
	handle := held.Handle.(Handle)
	it, err := t.LockItem(handle.ID)
	if errors.Is(err, refusal.ErrNotFound) {
		return framework.ErrLost
	} else if err != nil {
		return err
	}
	if it.Token != handle.Token || it.Status != item.InProgress {
		return s.finishLate(t, it, held, r)
	}
	if r.Screenshot != "" && !s.remote {
		// The picture is a courtesy: without it, the result must still be stored.
		if info, err := os.Stat(r.Screenshot); err == nil && info.Size() <= store.MaxScreenshot {
			if picture, err := os.ReadFile(r.Screenshot); err == nil {
				if err := t.SaveScreenshot(it.ID, r.Screenshot, picture); err != nil {
					return err
				}
			}
		}
	}
	it.Checkpoints = held.Checkpoints
	if r.Status == framework.Successful {
		if err := t.AddFollowUps(it, s.Who, r.FollowUps); refusal.Is(err) {
			item.RefuseFollowUps(r, err.Error())
		} else if err != nil {
			return err
		}
	}
	if s.batch == nil && r.Status != framework.Successful && r.Status != framework.Postponed {
		if err := decide(t, it, r, item.Failed); err != nil {
			return err
		}
	}
	a := s.attempt(held, r)
	a.Retry, a.Workflow = it.Retry, it.Workflow
	stored := *r
	if s.batch != nil && r.Then != "" && !r.At.IsZero() {
		stored.At = r.At.Add(s.store.Skew()) // the robot's clock measured the wait
	}
	return t.Finish(it, &stored, a, item.Failed)
}

// finishLate answers a result that is either a repeat, or from a robot that has lost the item.
func (s *Source) finishLate(t *store.Tx, it *item.Item, held *framework.Item, r *framework.Result) error {
	token := held.Handle.(Handle).Token
	for _, a := range slices.Backward(it.Attempts) {
		if a.Token != token {
			continue
		}
		if a.Refused {
			return framework.ErrLost
		}
		if a.Retry == held.Retry || s.batch == nil {
			r.Status, r.Step, r.Code, r.Message, r.Then, r.At = a.Status, a.Step, a.Code, a.Message, a.Then, a.At
			return nil
		}
	}
	a := s.attempt(held, r)
	a.Refused, a.Then, a.Output = true, "", value.Data(r.Output)
	it.Attempts = append(it.Attempts, a)
	return cmp.Or(t.Save(it), framework.ErrLost)
}

// decide applies a queue's switches and the store's rules to a failure or an abandonment.
func decide(t *store.Tx, it *item.Item, r *framework.Result, as item.Status) error {
	q, err := t.QueueByID(it.QueueID, "")
	if err != nil {
		return err
	}
	rules, _, err := t.Rules()
	if err != nil {
		return err
	}
	if as == item.Abandoned {
		q.RetryApplication, q.RetryBusiness = q.RetryAbandoned, false
	}
	r.Then, r.At = "", time.Time{}
	r.Final = r.Final || it.Unreadable != ""
	retry.Plan{Bot: it.Bot, Rules: rules,
		Fallback: q.Policy()}.Apply(&framework.Item{Spent: it.Spent, Checkpoints: it.Checkpoints}, r, t.Now)
	return nil
}
