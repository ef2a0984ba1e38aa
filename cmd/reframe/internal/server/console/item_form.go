package console

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/reframe/reframe/internal/store"
)

// draftForm has the field "work" when the data and the timing can be changed too.
func draftForm(d store.Draft, work bool) url.Values {
	return formOf("work", work, "reference", d.Reference, "description", d.Description, "comment", d.Comment, "tags", strings.Join(d.Tags, ", "),
		"priority", cmp.Or(d.Priority, store.Normal), "deadline", minute(d.Deadline), "not_before", minute(d.NotBefore))
}

// readDraft returns d as the form has it.
func (v *visit) readDraft(d store.Draft, e *editor) (store.Draft, error) {
	d.Description, d.Comment, d.Tags = v.edited("description", d.Description), v.edited("comment", d.Comment), split(v.text("tags"), ",")
	if !v.ticked("work") {
		return d, nil
	}
	d.Reference, d.Priority = v.edited("reference", d.Reference), store.Priority(v.text("priority"))
	var errs [3]error
	d.Data, errs[0] = e.data()
	d.Deadline, errs[1] = v.moment("deadline", "the deadline", d.Deadline)
	d.NotBefore, errs[2] = v.moment("not_before", "the time to postpone to", d.NotBefore)
	return d, cmp.Or(errs[:]...)
}

func (v *visit) addItem() error {
	q, err := v.trueQueue()
	if err != nil {
		return err
	}
	e := v.editor(nil)
	switch {
	case !v.posted():
		v.Form = draftForm(store.Draft{}, true)
		if err := v.suggestNames(q, e); err != nil {
			return err
		}
	case !e.grew:
		d, err := v.readDraft(store.Draft{}, e)
		var added store.Added
		if err == nil {
			added, err = v.store.Add(v.ctx, v.Me.Name, q.ID, []store.Draft{d}, store.AllOrNothing)
			v.census.forget()
		}
		if !v.refused(err) {
			to := queuePath(q)
			if err == nil && v.Can(store.ReadItems) {
				to = itemPath(&store.Item{ID: added.IDs[0]})
			}
			return v.done(err, to, "The item is added to %s.", q.Name)
		}
	}
	return v.show("item_form", "Add an item to "+q.Name, vars{"Queue": q, "Item": (*store.Item)(nil), "Editor": e})
}

// suggestNames starts a new item with the names and kinds of the queue's latest.
func (v *visit) suggestNames(q *store.Queue, e *editor) error {
	if !v.Can(store.ReadItems) {
		return nil
	}
	page, err := v.store.Browse(v.ctx, store.PageQuery{Filter: store.Filter{QueueIDs: []int64{q.ID}}, Limit: 1})
	if len(page.Items) > 0 {
		*e = *newEditor(page.Items[0].Data)
		e.clear()
	}
	return err
}

func (v *visit) editItem() error {
	it, q, err := v.item(v.id())
	if err != nil {
		return err
	}
	e := v.editor(it.Data)
	switch {
	case !v.posted():
		v.Form = draftForm(it.Draft(), it.Status == store.New && !it.IsRow())
	case !e.grew:
		d, err := v.readDraft(it.Draft(), e)
		if err == nil {
			_, err = v.store.Edit(v.ctx, v.Me.Name, store.Target{ID: it.ID, Version: v.version()}, d)
		}
		if !v.refused(err) {
			return v.done(err, itemPath(it), "The item is saved.")
		}
	}
	v.stamp(it.Version)
	return v.show("item_form", "Edit "+label(it), vars{"Queue": q, "Item": it, "Editor": e})
}

func (v *visit) correctItem() error {
	it, q, err := v.item(v.id())
	if err != nil {
		return err
	}
	e := v.editor(latestData(it))
	if v.posted() && !e.grew {
		data, err := e.data()
		var next []*store.Item
		if err == nil {
			action := store.Action{Verb: store.RetryEdited, Who: v.Me.Name, Note: v.text("note"), Data: data}
			next, err = v.store.Act(v.ctx, action, store.Target{ID: it.ID, Version: v.version()})
			v.census.forget()
		}
		if err == nil {
			return v.done(nil, itemPath(next[0]), "%s will be tried again with the corrected data.", label(it))
		} else if !v.refused(err) {
			return err
		}
	}
	v.stamp(it.Version)
	return v.show("item_correct", "Correct "+label(it)+" and retry", vars{"Queue": q, "Item": it, "Editor": e})
}
