package claim

import (
	"slices"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
)

// maxResumes is how often a row of a bot with a Once step may resume after a crash for free.
const maxResumes = 3

// TakeOver clears what earlier jobs left of a batch, unless one of them still lives.
func TakeOver(db *store.Store, t *store.Tx, q *store.Queue, plan retry.Plan) error {
	jobs, err := t.JobsWhere(`queue_id = ? AND state = 'Running'`, q.ID)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		l := db.Liveness(j)
		if !l.Stopped() {
			return refusal.New(refusal.ErrState,
				"the batch %q is being worked by job %d on %s, which started at %s; let it end, or stop it",
				q.Name, j.ID, j.Host, j.Started.Format(time.DateTime))
		}
		if err := t.MarkDead(j, l); err != nil {
			return err
		}
	}
	items, err := t.ItemsWhere(`queue_id = ? AND status IN ('InProgress', 'Failed')
		AND (status = 'InProgress' OR token = ?)`+t.ForUpdate(), q.ID, store.CutOffToken)
	for _, it := range items {
		if err == nil {
			err = interruptRow(db, t, it, plan)
		}
	}
	if err != nil {
		return err
	}
	return releaseRows(t, q.ID, 0)
}

// cutOffRow puts in doubt a row whose job is over inside a Once step, so that a person can settle it at once. That
// fences a robot which is only paused. If the step has a Verify and no one settles it, the next job takes this back,
// and decides as if it had found the row itself.
func cutOffRow(t *store.Tx, it *item.Item, j *store.Job, l store.Liveness) error {
	if it.Unverified { // it has the outcome of its last attempt, and only its Verify was cut off
		return interruptRow(t.Store(), t, it, retry.Plan{})
	}
	r := store.Interrupt(it, j, l)
	retry.GiveUp(&framework.Item{Checkpoints: it.Checkpoints}, r)
	if _, err := it.Finish(r, attemptOf(it, r, j), item.Failed, t.Now); err != nil {
		return err
	}
	it.Token, it.Unverified = store.CutOffToken, it.Doubt().Verifiable
	return t.Save(it)
}

// undoCutOff makes a row as it was before cutOffRow, but for any result that was refused since.
func undoCutOff(it *item.Item) {
	it.Status, it.Unverified = item.InProgress, false
	for i, a := range slices.Backward(it.Attempts) {
		if !a.Refused {
			it.Attempts = slices.Delete(it.Attempts, i, i+1)
			return
		}
	}
}

// attemptOf is the record of an attempt that a job did not report.
func attemptOf(it *item.Item, r *framework.Result, j *store.Job) item.Attempt {
	a := item.AttemptOf(r)
	a.Job, a.Retry, a.Workflow, a.Version = j.ID, it.Retry, it.Workflow, j.BotVersion
	return a
}

func interruptRow(db *store.Store, t *store.Tx, it *item.Item, plan retry.Plan) error {
	if it.Token == store.CutOffToken && !it.Unverified {
		return nil // with no Verify, no plan would decide otherwise
	}
	if it.Token == store.CutOffToken {
		undoCutOff(it)
	}
	j, err := t.Job(it.JobID)
	if err != nil {
		return err
	}
	r := store.Interrupt(it, j, db.Liveness(j))
	doubt := it.Doubt()
	free := j.HasOnce && it.Resumes < maxResumes && (doubt == nil || doubt.Verifiable) && it.Unreadable == ""
	if free {
		it.Resumes++
	}
	switch {
	case it.Unverified && doubt != nil:
		r = it.DoubtResult()
		if free {
			r.Then = framework.Verify
		}
	case free:
		r.Then, it.Unverified = framework.RetryNow, false
	default:
		r.Final, it.Unverified = it.Unreadable != "", false
		plan.Apply(&framework.Item{Spent: it.Spent, Checkpoints: it.Checkpoints}, r, t.Now)
	}
	a := attemptOf(it, r, j)
	it.Token = 0 // it is no robot's
	if free && r.Then == framework.RetryNow {
		it.Retry-- // Finish counts a retry, and this is none
		it.Spent--
	}
	return t.Finish(it, r, a, item.Failed)
}

// releaseRows lets go of the rows that a job, or with 0 any job, kept for a retry or a Verify.
func releaseRows(t *store.Tx, queueID, jobID int64) error {
	items, err := t.ItemsWhere(`fallout <> '' AND fallout IN ('retrying', 'waiting') AND queue_id = ? AND status <> 'InProgress'
		AND (token > 0 AND job_id = ? OR token <> 0 AND ?)`+t.ForUpdate(), queueID, jobID, jobID == 0)
	for _, it := range items {
		it.Token = 0
		if err == nil {
			err = t.Save(it)
		}
	}
	return err
}
