package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/store"
)

const pageSize = 50

// filter reads a list's parameters. It never reaches beyond the visitor's folders.
func (v *visit) filter(query url.Values, r reach) (f store.Filter, err error) {
	get := func(name string) string { return strings.TrimSpace(asShown(query.Get(name))) }
	if id := number(get("queue")); r.ByID[id] != nil {
		f.QueueIDs = []int64{id}
	} else if get("queue") != "" {
		return f, errMissing
	} else if len(v.Me.Folders) > 0 {
		f.QueueIDs = slices.AppendSeq([]int64{}, maps.Keys(r.ByID))
	}
	if f.Search, f.Tags = get("q"), split(get("tag"), ","); get("in") == "reference" {
		f.Reference, f.Search = f.Search, ""
	}
	for name, into := range map[string]**string{"bot": &f.Bot, "step": &f.Step, "code": &f.Code} {
		if query.Has(name) {
			*into = new(query.Get(name))
		}
	}
	if text := get("status"); text != "" {
		f.Status, err = store.Parse("status", text, store.Statuses)
	}
	if text := get("state"); text != "" && err == nil {
		f.Fallout, err = store.Parse("state of a fallout", text, store.Fallouts)
	}
	return f, err
}

// listing is a page of items with the links to its neighbours.
type listing struct {
	Items                 []*store.Item
	First, Earlier, Later string
}

func (v *visit) listing(f store.Filter, order store.Order) (listing, error) {
	q := store.PageQuery{Filter: f, Order: order, Limit: pageSize, Back: v.Form.Has("before")}
	q.From = store.Cursor{Key: v.Form.Get("key"), ID: cmp.Or(number(v.Form.Get("before")), number(v.Form.Get("after")))}
	page, err := v.store.Browse(v.ctx, q)
	if err == nil && len(page.Items) == 0 && q.From.ID != 0 { // what was on this page has been dealt with
		q.From, q.Back = store.Cursor{}, false
		page, err = v.store.Browse(v.ctx, q)
	}
	l := listing{Items: page.Items}
	if c := page.Earlier; c.ID != 0 {
		l.First, l.Earlier = v.With(), v.With("before", c.ID, "key", c.Key)
	}
	if c := page.Later; c.ID != 0 {
		l.Later = v.With("after", c.ID, "key", c.Key)
	}
	return l, err
}

func (r reach) options() []option {
	list := options("", "All")
	for _, q := range r.Queues {
		list = append(list, option{fmt.Sprint(q.ID), q.Name})
	}
	for _, q := range r.Batches {
		list = append(list, option{fmt.Sprint(q.ID), queueName(q) + " (sheet of " + q.Bot + ")"})
	}
	return list
}

func (v *visit) itemList() error {
	r, err := v.reach()
	if err != nil {
		return err
	}
	f, err := v.filter(v.Form, r)
	if err != nil {
		return err
	}
	usual, order := "Newest first", store.Order(v.Form.Get("sort"))
	if f.Status == store.New {
		usual, order = "Next to run", cmp.Or(order, store.NextToRun)
	}
	l, err := v.listing(f, order)
	if err != nil {
		return err
	}
	statuses := options("", "All")
	for _, s := range store.Statuses {
		statuses = append(statuses, option{string(s), statusName(s)})
	}
	return v.show("items", "Items", vars{
		"List": l, "Reach": r, "Queue": r.ByID[number(v.Form.Get("queue"))], "Queues": r.options(), "Statuses": statuses,
		"Filtered": f.Search != "" || f.Reference != "" || f.Status != "" || f.Tags != nil,
		"Orders": options("", usual, string(store.Oldest), "Oldest first", string(store.LastChanged), "Last changed",
			string(store.ReferenceUp), "Reference, A to Z", string(store.ReferenceDown), "Reference, Z to A", string(store.FirstDeadline), "Deadline"),
	})
}

// attemptRow is an attempt of an item in a retry chain.
type attemptRow struct {
	store.Attempt
	Item *store.Item
	// Picture is the screenshot's address, if the store has it.
	Picture string
	Host    string
}

func (v *visit) itemPage() error {
	it, q, err := v.item(v.id())
	if err != nil {
		return err
	}
	chain, err := v.store.Chain(v.ctx, it)
	if err != nil {
		return err
	}
	attempts, err := v.attempts(chain)
	if err != nil {
		return err
	}
	trail, err := v.store.Trail(v.ctx, it)
	if err != nil {
		return err
	}
	waiting, mayEdit := it.Fallout() == store.Waiting && it.Status != store.InProgress, false
	if waiting {
		if mayEdit, err = v.store.MayEdit(v.ctx, it); err != nil {
			return err
		}
	}
	slices.Reverse(trail)
	return v.show("item", label(it), vars{
		"Item": it, "Queue": q, "Chain": chain, "Attempts": attempts, "Trail": trail,
		"Waiting": waiting, "InDoubt": inDoubt(it), "MayEdit": mayEdit,
		"Deletable": !it.IsRow() && it.Status != store.InProgress && it.Status != store.Deleted && !inDoubt(it),
	})
}

// attempts lists those of a whole chain, from the latest.
func (v *visit) attempts(chain []*store.Item) ([]attemptRow, error) {
	var rows []attemptRow
	hosts := map[int64]string{0: ""}
	for _, it := range chain {
		pictures, err := v.store.ScreenshotPaths(v.ctx, it.ID)
		if err != nil {
			return nil, err
		}
		for n, a := range it.Attempts {
			if _, known := hosts[a.Job]; !known {
				if j, err := v.store.Job(v.ctx, a.Job); err == nil {
					hosts[a.Job] = j.Host
				}
			}
			row := attemptRow{Attempt: a, Item: it, Host: hosts[a.Job]}
			if slices.Contains(pictures, a.Screenshot) {
				row.Picture = fmt.Sprintf("/items/%d/screenshots/%d", it.ID, n)
			}
			rows = append(rows, row)
		}
	}
	slices.Reverse(rows)
	return rows, nil
}

// screenshot serves only from the store: an attempt's path is a robot's word, and names no file of ours.
func (v *visit) screenshot() error {
	it, _, err := v.item(v.id())
	if err != nil {
		return err
	}
	n := number(v.r.PathValue("n"))
	if n < 0 || n >= int64(len(it.Attempts)) {
		return errMissing
	}
	picture, err := v.store.Screenshot(v.ctx, it.ID, it.Attempts[n].Screenshot)
	if err != nil {
		return err
	}
	kind := http.DetectContentType(picture)
	if !strings.HasPrefix(kind, "image/") {
		return invalid("what the robot sent as a screenshot is not a picture")
	}
	v.w.Header().Set("Content-Type", kind)
	_, _ = v.w.Write(picture)
	return nil
}
