package console

import (
	"strings"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

func (r *request) queueList(visible visibleQueues) error {
	const shownBatches = 50
	f, err := r.figuresOf(visible.ByID)
	if err != nil {
		return err
	}
	batches := visible.Batches
	if !r.ticked("all") {
		batches = batches[:min(len(batches), shownBatches)]
	}
	return r.render("queues", "Queues", vars{"Figures": f, "Queues": f.rows(visible.Queues), "Batches": f.rows(batches),
		"Hidden": len(visible.Batches) - len(batches)})
}

func (r *request) queuePage(q *store.Queue) error {
	only := map[int64]*store.Queue{q.ID: q}
	f, err := r.figuresOf(only)
	if err != nil {
		return err
	}
	jobs, err := r.jobs(store.JobFilter{QueueID: q.ID, Limit: 10}, only)
	if err != nil {
		return err
	}
	later, err := query.LaterIn(r.ctx, r.store, q.ID)
	if err != nil {
		return err
	}
	row := f.rows([]*store.Queue{q})[0]
	return r.render("queue", queueName(q), vars{"Figures": f, "Queue": row, "Jobs": jobs, "Later": later})
}

func (r *request) pauseQueue(q *store.Queue) error {
	q.Paused = r.ticked("paused")
	_, err := r.store.UpdateQueue(r.ctx, r.Me.Name, *q)
	if q.Paused {
		return r.redirectWithNotice(err, queuePath(q), "%s is paused. Robots finish what they hold, and take nothing more.", q.Name)
	}
	return r.redirectWithNotice(err, queuePath(q), "Robots can take items from %s again.", q.Name)
}

func (r *request) deleteQueue(q *store.Queue) error {
	if r.posted() {
		err := invalid("to delete this queue, type its name: %s", q.Name)
		if strings.EqualFold(r.text("name"), q.Name) {
			err = r.store.DeleteQueue(r.ctx, r.Me.Name, q.ID, r.ticked("force"))
			r.counts.invalidate()
		}
		if !r.showRefusal(err) {
			return r.redirectWithNotice(err, "/queues", "The queue %s is deleted.", q.Name)
		}
	}
	f, err := r.countsOf(map[int64]*store.Queue{q.ID: q})
	if err != nil {
		return err
	}
	return r.render("queue_delete", "Delete "+q.Name+"?", vars{"Queue": f.rows([]*store.Queue{q})[0]})
}
