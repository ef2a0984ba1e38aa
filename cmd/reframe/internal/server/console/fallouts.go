package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/query"
)

// falloutGroup is the fallouts of one bot, step and code, from one or more queues.
type falloutGroup struct {
	query.Group
	Queues []string
	Link   string
	// hasUpdates is true if any is a queue's item, whose data changes by an update and not in a sheet.
	hasUpdates bool
}

// Heading names what went wrong.
func (g falloutGroup) Heading() string {
	switch {
	case g.InDoubt == g.Count:
		return "Did “" + g.Step + "” happen?"
	case g.Changed == g.Count && g.hasUpdates:
		return "Changed by an update"
	case g.Changed == g.Count:
		return "Changed in the sheet"
	case g.isHeld():
		return "Changed since it was done"
	}
	return cmp.Or(g.Code, "Error without a code")
}

// isHeld is true for items that no step has failed, so that no rule would apply to them.
func (g falloutGroup) isHeld() bool {
	return g.Changed == g.Count || g.Code == item.CodeDataChanged || g.Code == item.CodeKeyChanged
}

// groupOf sums up a page of fallouts, as far as Heading needs.
func groupOf(items []*item.Item, step, code string) falloutGroup {
	g := falloutGroup{Group: query.Group{Count: len(items), Step: step, Code: code}}
	for _, it := range items {
		if it.InDoubt() {
			g.InDoubt++
		}
		if it.NewData != nil {
			g.Changed++
		}
		g.hasUpdates = g.hasUpdates || !it.IsRow()
	}
	return g
}

// mergeGroups puts doubts first, and then the largest groups. Unless only is 0, its
// links list just that queue.
func mergeGroups(parts []query.Group, state item.Fallout, queues map[int64]*store.Queue, only int64) []falloutGroup {
	merged := map[[3]string]falloutGroup{}
	for _, p := range parts {
		if p.Fallout != state {
			continue
		}
		key := [3]string{p.Bot, p.Step, p.Code}
		g, known := merged[key]
		if known {
			g.AddFallouts(p)
		} else {
			pairs := []any{"state", state, "bot", p.Bot, "step", p.Step, "code", p.Code}
			if only != 0 {
				pairs = append(pairs, "queue", only)
			}
			g = falloutGroup{Group: p, Link: link("/fallouts/items", pairs...)}
		}
		g.Queues = append(g.Queues, queueName(queues[p.QueueID]))
		if q := queues[p.QueueID]; q != nil && !q.IsBatch() {
			g.hasUpdates = true
		}
		merged[key] = g
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b falloutGroup) int {
		return cmp.Or(min(b.InDoubt, 1)-min(a.InDoubt, 1), b.Count-a.Count, cmp.Compare(a.Link, b.Link))
	})
}

func total(groups []falloutGroup) (n int) {
	for _, g := range groups {
		n += g.Count
	}
	return n
}

type falloutTab struct {
	State item.Fallout
	Name  string
	Count int
}

var falloutTabs = []falloutTab{
	{item.Waiting, "Need a person", 0}, {item.Retrying, "Retrying", 0}, {item.Resolved, "Resolved", 0},
	{item.Discarded, "Discarded", 0},
	{item.Replaced, "Replaced", 0},
}

// falloutFilter is filter for the pages of fallouts, which show those that wait unless asked.
func (r *request) falloutFilter(visible visibleQueues) (query.Filter, error) {
	r.Form.Set("state", cmp.Or(r.text("state"), string(item.Waiting)))
	return r.filter(r.Form, visible)
}

func (r *request) falloutGroups(visible visibleQueues) error {
	filter, err := r.falloutFilter(visible)
	if err != nil {
		return err
	}
	queues, only := visible.ByID, parseID(r.text("queue"))
	if only != 0 {
		queues = map[int64]*store.Queue{only: visible.ByID[only]}
	}
	f, err := r.countsOf(queues)
	if err != nil {
		return err
	}
	tabs := slices.Clone(falloutTabs)
	for i := range tabs {
		tabs[i].Count = total(mergeGroups(f.groups, tabs[i].State, queues, only))
	}
	return r.render("fallouts", "Fallouts", vars{
		"Figures": f, "State": filter.Fallout, "Tabs": tabs, "Queues": visible.options(), "Groups": mergeGroups(f.groups, filter.Fallout, queues, only),
		"All": address("/fallouts/items", r.req.URL.Query()),
	})
}

func (r *request) falloutList(visible visibleQueues) error {
	ticked := r.takeTicked()
	f, err := r.falloutFilter(visible)
	if err != nil {
		return err
	}
	l, err := r.listing(f, query.Newest)
	if err != nil {
		return err
	}
	g := groupOf(l.Items, r.Form.Get("step"), r.Form.Get("code"))
	title := "Fallouts that are " + string(f.Fallout)
	if i := slices.IndexFunc(falloutTabs, func(t falloutTab) bool { return t.State == f.Fallout }); i >= 0 {
		title = falloutTabs[i].Name
	}
	if f.Code != nil && f.Step != nil && g.Count > 0 {
		title = g.Heading()
	}
	params := r.req.URL.Query()
	params.Set("state", string(f.Fallout))
	choosing := f.Fallout == item.Waiting && r.Can(accounts.UpdateItems)
	data := vars{
		"List": l, "Visible": visible, "State": f.Fallout, "Grouped": f.Code != nil, "Group": g, "Params": params,
		"Choosing": choosing, "MaxChosen": maxChosen, "MayDefineRule": r.CanEditRules() && !g.isHeld(),
	}
	if choosing {
		data["Ticks"], data["Offers"], err = r.ticksAndOffers(ticked, f, l.Items)
		if err != nil {
			return err
		}
	}
	return r.render("fallout_items", title, data)
}

func (r *request) ticksAndOffers(ticked string, f query.Filter, page []*item.Item) (listTicks, offers, error) {
	ticks, err := r.listTicks(ticked, f, page)
	if err != nil {
		return ticks, offers{}, err
	}
	offered, err := r.offers(slices.Concat(page, ticks.Elsewhere))
	return ticks, offered, err
}
