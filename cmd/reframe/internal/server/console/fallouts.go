package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reframe/reframe/internal/store"
)

// group is the fallouts of one bot, step and code, from one or more queues.
type group struct {
	store.FalloutGroup
	Queues []string
	Link   string
}

// Heading names what went wrong.
func (g group) Heading() string {
	switch {
	case g.InDoubt == g.Count:
		return "Did “" + g.Step + "” happen?"
	case g.Changed == g.Count:
		return "Changed in the sheet"
	}
	return cmp.Or(g.Code, "Error without a code")
}

// mergeGroups puts doubts first, and then the largest groups. Its links keep to the queue only, unless that is 0.
func mergeGroups(parts []store.FalloutGroup, state store.Fallout, queues map[int64]*store.Queue, only int64) []group {
	merged := map[[3]string]group{}
	for _, p := range parts {
		if p.Fallout != state {
			continue
		}
		key := [3]string{p.Bot, p.Step, p.Code}
		g, known := merged[key]
		if known {
			g.Count, g.Exhausted, g.InDoubt = g.Count+p.Count, g.Exhausted+p.Exhausted, g.InDoubt+p.InDoubt
			g.Business, g.Changed = g.Business+p.Business, g.Changed+p.Changed
			if p.Latest.After(g.Latest) {
				g.Latest, g.Message = p.Latest, p.Message
			}
			if p.Next.Before(g.Next) {
				g.Next = p.Next
			}
		} else {
			pairs := []any{"state", state, "bot", p.Bot, "step", p.Step, "code", p.Code}
			if only != 0 {
				pairs = append(pairs, "queue", only)
			}
			g = group{FalloutGroup: p, Link: link("/fallouts/items", pairs...)}
		}
		g.Queues = append(g.Queues, queueName(queues[p.QueueID]))
		merged[key] = g
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b group) int {
		return cmp.Or(min(b.InDoubt, 1)-min(a.InDoubt, 1), b.Count-a.Count, cmp.Compare(a.Link, b.Link))
	})
}

func total(groups []group) (n int) {
	for _, g := range groups {
		n += g.Count
	}
	return n
}

type falloutTab struct {
	State store.Fallout
	Name  string
	Count int
}

var falloutTabs = []falloutTab{
	{store.Waiting, "Need a person", 0}, {store.Retrying, "Retrying", 0}, {store.Resolved, "Resolved", 0}, {store.Discarded, "Discarded", 0},
}

// falloutFilter is filter for the pages of fallouts, which show those that wait unless asked.
func (v *visit) falloutFilter() (store.Filter, reach, error) {
	r, err := v.reach()
	if err != nil {
		return store.Filter{}, r, err
	}
	v.Form.Set("state", cmp.Or(v.text("state"), string(store.Waiting)))
	f, err := v.filter(v.Form, r)
	return f, r, err
}

func (v *visit) falloutGroups() error {
	filter, r, err := v.falloutFilter()
	if err != nil {
		return err
	}
	queues, only := r.ByID, number(v.text("queue"))
	if only != 0 {
		queues = map[int64]*store.Queue{only: r.ByID[only]}
	}
	f, err := v.countOf(queues)
	if err != nil {
		return err
	}
	tabs := slices.Clone(falloutTabs)
	for i := range tabs {
		tabs[i].Count = total(mergeGroups(f.groups, tabs[i].State, queues, only))
	}
	return v.show("fallouts", "Fallouts", vars{
		"Figures": f, "State": filter.Fallout, "Tabs": tabs, "Queues": r.options(), "Groups": mergeGroups(f.groups, filter.Fallout, queues, only),
		"All": address("/fallouts/items", v.r.URL.Query()),
	})
}

func (v *visit) falloutList() error {
	f, r, err := v.falloutFilter()
	if err != nil {
		return err
	}
	l, err := v.listing(f, store.Newest)
	if err != nil {
		return err
	}
	title := falloutTabs[slices.IndexFunc(falloutTabs, func(t falloutTab) bool { return t.State == f.Fallout })].Name
	doubts := 0
	for _, it := range l.Items {
		if inDoubt(it) {
			doubts++
		}
	}
	if f.Code != nil {
		title = cmp.Or(*f.Code, "Failures without a code")
		if f.Step != nil && doubts > 0 && doubts == len(l.Items) {
			title = "Did “" + *f.Step + "” happen?"
		}
	}
	return v.show("fallout_items", title, vars{
		"List": l, "Reach": r, "State": f.Fallout, "Grouped": f.Code != nil, "Doubts": doubts, "Filter": v.Form.Encode(), "MaxChosen": maxChosen,
		"Choosing": f.Fallout == store.Waiting && v.Can(store.UpdateItems),
	})
}
