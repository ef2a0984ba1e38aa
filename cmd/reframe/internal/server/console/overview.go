package console

import (
	"slices"
	"time"

	"github.com/reframe/reframe/internal/store"
)

// queueRow is a queue or batch with its figures, which are empty for a visitor who may not see items.
type queueRow struct {
	*store.Queue
	counts  map[store.Status]int
	Waiting int
	Chart   chart
}

type statusCount struct {
	Status store.Status
	Name   string
	Count  int
}

// Counts gives the statuses in their usual order.
func (r queueRow) Counts() []statusCount {
	var list []statusCount
	for _, s := range store.Statuses {
		list = append(list, statusCount{s, statusName(s), r.counts[s]})
	}
	return list
}

// Total counts all its items.
func (r queueRow) Total() (n int) {
	for _, c := range r.counts {
		n += c
	}
	return n
}

// figures is what the caches hold of some queues.
type figures struct {
	counts   map[int64]map[store.Status]int
	groups   []store.FalloutGroup
	outcomes map[int64][]store.Outcomes
	period   period
	at       time.Time
}

// countOf reads the counts and fallouts of these queues and no others.
func (v *visit) countOf(queues map[int64]*store.Queue) (figures, error) {
	f := figures{period: periodOf(v.Form.Get("period"), v.store.Now()), at: time.Now()}
	if !v.Can(store.ReadItems) {
		return f, nil
	}
	census, at, err := v.census.get(v.ctx)
	f.counts, f.at = census.Counts, at
	for _, g := range census.Groups {
		if queues[g.QueueID] != nil {
			f.groups = append(f.groups, g)
		}
	}
	return f, err
}

// figuresOf is countOf with the outcomes for charts.
func (v *visit) figuresOf(queues map[int64]*store.Queue) (figures, error) {
	f, err := v.countOf(queues)
	if err != nil || !v.Can(store.ReadItems) {
		return f, err
	}
	outcomes, at, err := v.outcomes.get(v.ctx)
	if f.outcomes = map[int64][]store.Outcomes{}; at.Before(f.at) {
		f.at = at
	}
	for _, o := range outcomes {
		if queues[o.QueueID] != nil {
			f.outcomes[o.QueueID] = append(f.outcomes[o.QueueID], o)
		}
	}
	return f, err
}

// Age is when the figures were read, or zero if that is as good as now.
func (f figures) Age() time.Time {
	if time.Since(f.at) < 3*time.Second {
		return time.Time{}
	}
	return f.at
}

// Chart shows all the queues together.
func (f figures) Chart() chart {
	var all []store.Outcomes
	for _, outcomes := range f.outcomes {
		all = append(all, outcomes...)
	}
	return f.period.chart(all)
}

func (f figures) rows(queues []*store.Queue) []queueRow {
	waiting := map[int64]int{}
	for _, g := range f.groups {
		if g.Fallout == store.Waiting {
			waiting[g.QueueID] += g.Count
		}
	}
	var rows []queueRow
	for _, q := range queues {
		rows = append(rows, queueRow{q, f.counts[q.ID], waiting[q.ID], f.period.chart(f.outcomes[q.ID])})
	}
	return rows
}

// jobRow is a job with its queue and the items that it holds.
type jobRow struct {
	*store.Job
	Queue *store.Queue
	Items []*store.Item
	Badge badge
}

var endings = map[string]string{
	"no_more_data": "No work was left.", "limit": "It reached its limit of items.", "stop": "It was asked to stop.",
	"init_failed": "Its applications did not open.", "consecutive_exceptions": "Too many system exceptions in a row.",
	"source_error": "Its source or store failed.", "step_hung": "A step hung.",
}

// Ending says why the job ended.
func (j jobRow) Ending() string { return endings[j.Reason] }

// jobs lists the jobs of these queues and no others.
func (v *visit) jobs(filter store.JobFilter, queues map[int64]*store.Queue) ([]jobRow, error) {
	if !v.Can(store.ReadItems) {
		return nil, nil
	}
	jobs, err := v.store.Jobs(v.ctx, filter)
	var rows []jobRow
	held := map[int64][]*store.Item{}
	for _, j := range jobs {
		if err != nil || queues[j.QueueID] == nil {
			continue
		}
		row := jobRow{Job: j, Queue: queues[j.QueueID], Badge: badge{j.State, "plain"}}
		switch {
		case j.State == "Faulted":
			row.Badge.Tone = "bad"
		case j.State == "Successful":
			row.Badge = badge{"Finished", "ok"}
		case j.State != store.Running:
		case v.store.Now().Sub(j.Heartbeat) > j.Patience:
			row.Badge = badge{"Silent", "bad"}
		case j.StopRequested:
			row.Badge = badge{"Stopping", "warn"}
		default:
			row.Badge.Tone = "info"
		}
		if _, known := held[j.QueueID]; !known && j.State == store.Running {
			var page store.Page
			page, err = v.store.Browse(v.ctx, store.PageQuery{Filter: store.Filter{QueueIDs: []int64{j.QueueID}, Status: store.InProgress}, Limit: 200})
			held[j.QueueID] = page.Items
		}
		row.Items = slices.DeleteFunc(slices.Clone(held[j.QueueID]), func(it *store.Item) bool { return it.JobID != j.ID })
		rows = append(rows, row)
	}
	return rows, err
}

func (v *visit) overview() error {
	const shownBatches, shownGroups = 8, 5
	r, err := v.reach()
	if err != nil {
		return err
	}
	if !v.Can(store.ReadQueues) && !v.Can(store.ReadItems) {
		r = reach{}
	}
	f, err := v.figuresOf(r.ByID)
	if err != nil {
		return err
	}
	running, err := v.jobs(store.JobFilter{Running: true, Limit: 1000}, r.ByID)
	if err != nil {
		return err
	}
	recent, err := v.jobs(store.JobFilter{}, r.ByID)
	if err != nil {
		return err
	}
	groups := mergeGroups(f.groups, store.Waiting, r.ByID, 0)
	return v.show("overview", "Overview", vars{
		"Figures": f, "Empty": len(r.ByID) == 0, "Jobs": running, "Broken": broken(recent, v.store.Now()),
		"Waiting": total(groups), "Groups": groups[:min(len(groups), shownGroups)], "MoreGroups": max(0, len(groups)-shownGroups),
		"Queues": f.rows(r.Queues), "Batches": f.rows(r.Batches[:min(len(r.Batches), shownBatches)]), "MoreBatches": len(r.Batches) > shownBatches,
	})
}

// broken picks, from jobs that are listed from the newest, those that ended badly in the last day
// and whose bot has not run on that queue since.
func broken(jobs []jobRow, now time.Time) []jobRow {
	type work struct {
		bot   string
		queue int64
	}
	seen := map[work]bool{}
	return slices.DeleteFunc(jobs, func(j jobRow) bool {
		again := seen[work{j.Bot, j.QueueID}]
		seen[work{j.Bot, j.QueueID}] = true
		bad := j.State == "Faulted" || j.Reason == "init_failed" || j.Reason == "consecutive_exceptions"
		return again || !bad || now.Sub(j.Ended) > 24*time.Hour
	})
}

func (v *visit) stopJob() error {
	j, err := v.store.Job(v.ctx, v.id())
	if err == nil {
		_, err = v.queue(j.QueueID)
	}
	if err != nil {
		return err
	}
	return v.done(v.store.RequestStop(v.ctx, v.Me.Name, j.ID), local(v.Form.Get("back"), "/"), "%s will stop once it has finished the item in hand.", j.Bot)
}
