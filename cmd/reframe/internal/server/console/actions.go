package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/wording"
)

// maxChosen is the most items in one action, which is one commit.
const maxChosen = 1000

// A deed is a verb of the store with the words for it. Its question and result take what is acted on.
type deed struct {
	verb             store.Verb
	question, result string
	Button, Meaning  string
	Grave            bool
}

var deeds = map[string]deed{
	"retry": {store.Retry, "Retry %s?", "%s will be tried again.", "Retry",
		"A robot tries again, and skips the steps that must not repeat and are already done.", false},
	"restart": {store.RetryFromStart, "Retry %s from the start?", "%s will be tried again from the start.", "Retry from the start",
		"Every step runs again, even one that must not repeat and is already done. A payment that was made will be made a second time.", true},
	"change": {store.RetryEdited, "Change a value in %s and retry?", "%s will be tried again with the new value.", "Change and retry",
		"Each item gets the same new value, of the kind that it has now. Its other values stay as they are.", false},
	"workflow": {store.RetryWorkflow, "Retry %s through a recovery workflow?", "%s will go through the recovery workflow.", "Retry through the workflow",
		"The workflow’s steps run in place of the usual ones, and give the item its outcome.", false},
	"resolve": {store.Resolve, "Mark %s resolved?", "Marked %s resolved.", "Mark resolved",
		"This says that the matter was dealt with by hand. No robot will try again, and this cannot be undone.", false},
	"discard": {store.Discard, "Discard %s?", "Discarded %s.", "Discard",
		"This says that the work will never be done. No robot will try again, and this cannot be undone.", true},
	"happened": {store.SettleDone, "Confirm that the step happened for %s", "Settled: %s will go on after that step.", "Yes, it happened",
		"The step will not run again, and a robot goes on with the steps after it. If it did not really happen, it never will.", false},
	"not-happened": {store.SettleNotDone, "Confirm that the step did not happen for %s", "Settled: the step will run again for %s.", "No, it did not happen",
		"A robot will run the step again. If it did happen after all, it will have happened twice.", false},
	"delete": {store.Delete, "Delete %s?", "Deleted %s.", "Delete",
		"No robot will take a deleted item. It stays in the list, with its history.", true},
}

// chosen is the items of a form, with the versions that their page showed.
type chosen struct {
	items   []*store.Item
	targets []store.Target
	// more is true when further items matched than one action takes.
	more bool
}

func (c chosen) String() string {
	if len(c.items) == 1 {
		return label(c.items[0])
	}
	return wording.Thousands(len(c.items)) + " items"
}

func (v *visit) chosen() (c chosen, err error) {
	r, err := v.reach()
	if err != nil {
		return c, err
	}
	if v.ticked("every") {
		query, _ := url.ParseQuery(v.Form.Get("filter"))
		f, err := v.filter(query, r)
		if err != nil {
			return c, err
		}
		page, err := v.store.Browse(v.ctx, store.PageQuery{Filter: f, Limit: maxChosen})
		c.items, c.more = page.Items, page.Later.ID != 0
		return c, err
	}
	if len(v.Form["item"]) > maxChosen {
		return c, invalid("choose at most %s items at a time", wording.Thousands(maxChosen))
	}
	for _, text := range v.Form["item"] {
		id, version, _ := strings.Cut(text, ":")
		it, err := v.store.Item(v.ctx, number(id))
		if err != nil {
			return c, err
		}
		if r.ByID[it.QueueID] == nil {
			return c, errMissing
		}
		c.items, c.targets = append(c.items, it), append(c.targets, store.Target{ID: it.ID, Version: cmp.Or(number(version), -1)})
	}
	return c, nil
}

// act does a deed to the chosen items. All but a plain retry of items that were on the page ask first.
func (v *visit) act() error {
	name := v.Form.Get("do")
	if name == "other" {
		name = v.Form.Get("other")
	}
	d, known := deeds[name]
	if d.verb == store.Delete && !v.Can(store.DeleteItems) || d.verb != store.Delete && !v.Can(store.UpdateItems) {
		return errForbidden
	}
	c, err := v.chosen()
	switch {
	case err != nil:
		return err
	case len(c.items) == 0:
		return invalid("no item is chosen; go back and tick at least one")
	case name == "rule":
		return v.defineRule(c.items)
	case !known:
		return invalid("no action is chosen; go back and choose one")
	case d.verb == store.RetryEdited && len(c.items) == 1 && !v.ticked("sure"):
		return v.redirect(itemPath(c.items[0]) + "/correct")
	}
	outputs := v.editor(nil)
	if (v.ticked("sure") || d.verb == store.Retry) && c.targets != nil && !outputs.grew {
		next, err := v.apply(d, c, outputs)
		v.census.forget()
		if err == nil {
			return v.done(nil, local(v.Form.Get("back"), itemPath(next[0])), d.result, c)
		} else if !v.refused(err) {
			return err
		}
		if v.Stale { // the page now shows the items as they are
			v.Problem, v.Stale = v.Problem+" Nothing was done.", false
		}
	}
	data := vars{"Do": name, "Deed": d, "Items": c.items, "More": c.more, "Editor": outputs, "Cancel": local(v.Form.Get("back"), itemPath(c.items[0]))}
	if data["Choices"], err = v.choices(d.verb, c.items); err != nil {
		return err
	}
	return v.show("confirm", fmt.Sprintf(d.question, c), data)
}

// choices lists the workflows, or the names of values, that all the items have.
func (v *visit) choices(verb store.Verb, items []*store.Item) ([]option, error) {
	var shared []string
	workflows := map[string][]string{}
	for i, it := range items {
		var names []string
		switch verb {
		case store.RetryEdited:
			names = latestData(it).Names()
		case store.RetryWorkflow:
			if _, known := workflows[it.Bot]; !known {
				bot, err := v.store.Bot(v.ctx, it.Bot)
				if err != nil {
					return nil, err
				}
				workflows[it.Bot] = bot.Workflows
			}
			names = workflows[it.Bot]
		}
		if i == 0 {
			shared = slices.Clone(names)
		}
		shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(names, name) })
	}
	var list []option
	for _, name := range shared {
		list = append(list, option{name, name})
	}
	return list, nil
}

func (v *visit) apply(d deed, c chosen, outputs *editor) (next []*store.Item, err error) {
	a := store.Action{Verb: d.verb, Who: v.Me.Name, Note: v.text("note"), Workflow: v.Form.Get("workflow")}
	switch d.verb {
	case store.RetryEdited:
		return v.changeAll(a, c)
	case store.SettleDone:
		if a.Data, err = outputs.data(); err != nil {
			return nil, err
		}
	}
	return v.store.Act(v.ctx, a, c.targets...)
}

// changeAll takes a commit for each item, since each has its own data. It checks them all first.
func (v *visit) changeAll(a store.Action, c chosen) ([]*store.Item, error) {
	name, data := v.Form.Get("field"), make([]table.Data, len(c.items))
	for i, it := range c.items {
		old, has := latestData(it).Get(name)
		value, wrong := retype(old, formKind(old), asShown(v.Form.Get("value")))
		switch allowed, err := v.store.MayEdit(v.ctx, it); {
		case err != nil:
			return nil, err
		case it.Version != c.targets[i].Version:
			return nil, &store.Refusal{Kind: store.ErrStale, Message: label(it) + " changed while you were looking at it"}
		case !allowed:
			return nil, invalid("no retry rule or queue lets the data of %s be edited", label(it))
		case it.Fallout() != store.Waiting || it.Doubt() != nil || it.Status == store.Successful:
			return nil, invalid("%s cannot be retried as it stands; untick it", label(it))
		case !has:
			return nil, invalid("%s has no value %q", label(it), name)
		case wrong != nil:
			return nil, invalid("%s: %s", label(it), wrong)
		}
		data[i] = latestData(it).With(name, value)
	}
	var all []*store.Item
	for i, target := range c.targets {
		a.Data = data[i]
		next, err := v.store.Act(v.ctx, a, target)
		if err != nil && i > 0 && v.refused(err) {
			return nil, &failure{v.code, "Done in part", fmt.Sprintf("The first %s changed and retried, and the rest were not. %s", wording.Count(i, "item was", "items were"), v.Problem)}
		} else if err != nil {
			return nil, err
		}
		all = append(all, next...)
	}
	return all, nil
}
