package console

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/reframe/reframe/internal/store"
)

func (v *visit) queueList() error {
	const shownBatches = 50
	r, err := v.reach()
	if err != nil {
		return err
	}
	f, err := v.figuresOf(r.ByID)
	if err != nil {
		return err
	}
	batches := r.Batches
	if !v.ticked("all") {
		batches = batches[:min(len(batches), shownBatches)]
	}
	return v.show("queues", "Queues", vars{"Figures": f, "Queues": f.rows(r.Queues), "Batches": f.rows(batches), "Hidden": len(r.Batches) - len(batches)})
}

func (v *visit) queuePage() error {
	q, err := v.queue(v.id())
	if err != nil {
		return err
	}
	only := map[int64]*store.Queue{q.ID: q}
	f, err := v.figuresOf(only)
	if err != nil {
		return err
	}
	jobs, err := v.jobs(store.JobFilter{QueueID: q.ID, Limit: 10}, only)
	if err != nil {
		return err
	}
	return v.show("queue", queueName(q), vars{"Figures": f, "Queue": f.rows([]*store.Queue{q})[0], "Jobs": jobs})
}

// trueQueue loads the queue of the path, and refuses a batch.
func (v *visit) trueQueue() (*store.Queue, error) {
	q, err := v.queue(v.id())
	if err == nil && q.IsBatch() {
		return nil, invalid("%q is a sheet's batch: its rows come from its sheet, and its settings from Config.xlsx", q.Name)
	}
	return q, err
}

func queueForm(q *store.Queue) url.Values {
	return formOf("name", q.Name, "folder", q.Folder, "description", q.Description, "paused", q.Paused,
		"max_retries", q.MaxRetries, "retry_application", q.RetryApplication, "retry_business", q.RetryBusiness, "retry_abandoned", q.RetryAbandoned,
		"abandon_new", q.AbandonNew, "abandon_in_progress", q.AbandonInProgress, "fail_dead", q.FailDead, "unique", q.Unique, "allow_edit", q.AllowEdit)
}

// readQueue returns q as the form has it.
func (v *visit) readQueue(q store.Queue) (store.Queue, error) {
	q.Name, q.Folder, q.Description, q.Paused = v.text("name"), v.text("folder"), v.edited("description", q.Description), v.ticked("paused")
	q.RetryApplication, q.RetryBusiness, q.RetryAbandoned = v.ticked("retry_application"), v.ticked("retry_business"), v.ticked("retry_abandoned")
	q.FailDead, q.Unique, q.AllowEdit, q.Version = v.ticked("fail_dead"), v.ticked("unique"), v.ticked("allow_edit"), v.version()
	var errs [4]error
	q.MaxRetries, errs[0] = v.whole("max_retries", "the number of retries")
	q.AbandonNew, errs[1] = v.whole("abandon_new", "the limit on waiting")
	q.AbandonInProgress, errs[2] = v.whole("abandon_in_progress", "the limit on time in progress")
	errs[3] = v.checkFolder(q.Folder)
	return q, cmp.Or(errs[:]...)
}

func (v *visit) checkFolder(folder string) error {
	if !v.Me.Reaches(folder) {
		return invalid("the folder must be one of yours, or under one: %s", strings.Join(v.Me.Folders, ", "))
	}
	return nil
}

// ownFolder is where a visitor's new things go unless they choose.
func (v *visit) ownFolder() string {
	if v.Me.Reaches("") {
		return ""
	}
	return v.Me.Folders[0]
}

func (v *visit) newQueue() error {
	if v.posted() {
		q, err := v.readQueue(store.Queue{})
		made := &q
		if err == nil {
			made, err = v.store.CreateQueue(v.ctx, v.Me.Name, q)
		}
		if err == nil {
			return v.done(nil, queuePath(made), "The queue %s is ready for items.", made.Name)
		} else if !v.refused(err) {
			return err
		}
	} else {
		q := &store.Queue{Folder: v.ownFolder(), Settings: store.DefaultSettings()}
		q.RetryApplication = true // so that a number of retries takes effect, as it does in `queue create`
		v.Form = queueForm(q)
	}
	return v.show("queue_form", "New queue", vars{"Queue": (*store.Queue)(nil)})
}

func (v *visit) editQueue() error {
	old, err := v.trueQueue()
	if err != nil {
		return err
	}
	if v.posted() {
		q, err := v.readQueue(*old)
		if err == nil {
			_, err = v.store.UpdateQueue(v.ctx, v.Me.Name, q)
		}
		if !v.refused(err) {
			return v.done(err, queuePath(old), "The settings are saved.")
		}
	} else {
		v.Form = queueForm(old)
	}
	v.stamp(old.Version)
	return v.show("queue_form", "Settings of "+old.Name, vars{"Queue": old})
}

func (v *visit) pauseQueue() error {
	q, err := v.trueQueue()
	if err != nil {
		return err
	}
	q.Paused = v.ticked("paused")
	if _, err = v.store.UpdateQueue(v.ctx, v.Me.Name, *q); q.Paused {
		return v.done(err, queuePath(q), "%s is paused. Robots finish what they hold, and take nothing more.", q.Name)
	}
	return v.done(err, queuePath(q), "Robots can take items from %s again.", q.Name)
}

func (v *visit) deleteQueue() error {
	q, err := v.trueQueue()
	if err != nil {
		return err
	}
	if v.posted() {
		err := invalid("to delete this queue, type its name: %s", q.Name)
		if strings.EqualFold(v.text("name"), q.Name) {
			err = v.store.DeleteQueue(v.ctx, v.Me.Name, q.ID, v.ticked("force"))
			v.census.forget()
		}
		if !v.refused(err) {
			return v.done(err, "/queues", "The queue %s is deleted.", q.Name)
		}
	}
	f, err := v.countOf(map[int64]*store.Queue{q.ID: q})
	if err != nil {
		return err
	}
	return v.show("queue_delete", "Delete "+q.Name+"?", vars{"Queue": f.rows([]*store.Queue{q})[0]})
}
