package console

import (
	"slices"
	"time"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/query"
)

// jobRow is a job with its queue and the items that it holds.
type jobRow struct {
	*store.Job
	Queue *store.Queue
	Items []*item.Item
	Badge badge
}

// Ending says why the job ended.
func (j jobRow) Ending() string {
	switch {
	case j.Reason == "died", j.StopNote() != "":
		return "" // its message says how
	case j.StoppedBy == "":
		return store.Ending(j.Reason)
	case j.Reason == "stop":
		return j.StoppedBy + " asked it to stop."
	}
	return store.Ending(j.Reason) + " " + j.StoppedBy + " had asked it to stop."
}

func (r *request) jobRow(j *store.Job, q *store.Queue) jobRow {
	j = r.store.WithDeath(j) // as the commands show it
	standing := j.Standing()
	row := jobRow{Job: j, Queue: q, Badge: badge{standing, "plain"}}
	switch {
	case standing == store.Dead, j.State == "Faulted":
		row.Badge.Tone = "bad"
	case standing == store.FinishedWithFailures:
		row.Badge.Tone = "warn"
	case standing == store.Finished:
		row.Badge.Tone = "ok"
	case j.State != store.Running:
	case j.StopRequested:
		row.Badge = badge{"Stopping", "warn"}
	default:
		row.Badge.Tone = "info"
	}
	return row
}

// jobs lists the jobs of these queues and no others.
func (r *request) jobs(filter store.JobFilter, queues map[int64]*store.Queue) ([]jobRow, error) {
	if !r.Can(accounts.ReadItems) {
		return nil, nil
	}
	jobs, err := r.store.Jobs(r.ctx, filter)
	var rows []jobRow
	inProgress := map[int64][]*item.Item{}
	for _, j := range jobs {
		if err != nil || queues[j.QueueID] == nil {
			continue
		}
		row := r.jobRow(j, queues[j.QueueID])
		if filter.Running && row.State != store.Running {
			continue
		}
		if _, known := inProgress[j.QueueID]; !known && j.State == store.Running {
			var page query.Result
			page, err = query.Page(r.ctx, r.store,
				query.Request{Filter: query.Filter{QueueIDs: []int64{j.QueueID}, Status: item.InProgress}, Limit: 200})
			inProgress[j.QueueID] = page.Items
		}
		row.Items = slices.DeleteFunc(slices.Clone(inProgress[j.QueueID]), func(it *item.Item) bool { return it.JobID != j.ID })
		rows = append(rows, row)
	}
	return rows, err
}

// BrokeOff says whether the job ended badly.
func (j jobRow) BrokeOff() bool {
	return j.State != store.Running && store.EndType(j.State, j.Reason) != store.JobEnded
}

// worthNotice picks the jobs that broke off or were stopped in the last day, and that no other has followed.
func worthNotice(jobs []jobRow, now time.Time) (picked []jobRow) {
	for _, j := range jobs {
		stopped := j.StopRequested && j.State != store.Running
		if (stopped || j.BrokeOff()) && now.Sub(j.Ended) < 24*time.Hour && !slices.ContainsFunc(jobs, j.isFollowedBy) {
			picked = append(picked, j)
		}
	}
	return picked
}

// isFollowedBy says whether another job of the bot took up the work after this one's end. On a queue, a robot that
// ran beside it is none.
func (j jobRow) isFollowedBy(other jobRow) bool {
	if other.ID <= j.ID || other.Bot != j.Bot || other.QueueID != j.QueueID {
		return false
	}
	end := j.Ended
	if j.Reason == "died" { // it may have lived that long after its last heartbeat
		end = end.Add(j.HeartbeatTimeout)
	}
	return j.Queue.IsBatch() || !other.Started.Before(end)
}

// stopJob's notice stays true after the job has ended, since a page that keeps up to date goes on showing it.
func (r *request) stopJob(j *store.Job, _ *store.Queue) error {
	err := r.store.RequestStop(r.ctx, r.Me.Name, j.ID)
	back := localPath(r.Form.Get("back"), "/")
	return r.redirectWithNotice(err, back, "You asked %s to stop after the item in hand.", j.Bot)
}
