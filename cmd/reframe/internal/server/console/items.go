package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// filter reads a list's parameters. It chooses nothing outside the user's folders.
func (r *request) filter(params url.Values, visible visibleQueues) (f query.Filter, err error) {
	get := func(name string) string { return strings.TrimSpace(browserText(params.Get(name))) }
	if id := parseID(get("queue")); visible.ByID[id] != nil {
		f.QueueIDs = []int64{id}
	} else if get("queue") != "" {
		return f, errNotFound
	} else {
		f.QueueIDs = r.reach(visible)
	}
	f.Search, f.Tags = get("q"), split(get("tag"), ",")
	if get("in") == "reference" {
		f.Reference, f.Search = f.Search, ""
	}
	for name, into := range map[string]**string{"bot": &f.Bot, "step": &f.Step, "code": &f.Code} {
		if params.Has(name) {
			*into = new(params.Get(name))
		}
	}
	if text := get("status"); text != "" {
		f.Status, err = refusal.Choose("status", text, item.Statuses)
	}
	if text := get("state"); text != "" && err == nil {
		f.Fallout, err = refusal.Choose("state of a fallout", text, item.Fallouts)
	}
	return f, err
}

func (r *request) itemList(visible visibleQueues) error {
	f, err := r.filter(r.Form, visible)
	if err != nil {
		return err
	}
	usual, order := "Newest first", query.Order(r.Form.Get("sort"))
	if f.Status == item.New {
		usual, order = "Next to run", cmp.Or(order, query.NextToRun)
	}
	q := visible.ByID[parseID(r.Form.Get("queue"))]
	l, err := r.listing(f.AsCounted(q != nil && q.IsBatch()), order)
	if err != nil {
		return err
	}
	statuses := options("", "All")
	for _, s := range item.Statuses {
		statuses = append(statuses, option{string(s), statusName(s)})
	}
	return r.render("items", "Items", vars{
		"List": l, "Visible": visible, "Queue": q, "Queues": visible.options(), "Statuses": statuses,
		"Filtered": f.Search != "" || f.Reference != "" || f.Status != "" || f.Tags != nil,
		"Orders": options("", usual, string(query.Oldest), "Oldest first", string(query.LastChanged), "Last changed",
			string(query.ReferenceUp), "Reference, A to Z", string(query.ReferenceDown), "Reference, Z to A",
			string(query.FirstDeadline), "Deadline"),
	})
}

// attemptRow is an attempt of an item in a retry chain.
type attemptRow struct {
	item.Attempt
	Item *item.Item
	// Picture is the screenshot's address, if the store has it.
	Picture string
	Host    string
}

func (r *request) itemPage(it *item.Item, q *store.Queue) error {
	chain, err := r.store.Chain(r.ctx, it)
	if err := cmp.Or(err, r.store.NoteAtWork(r.ctx, it), r.store.NoteOldBatch(r.ctx, it)); err != nil {
		return err
	}
	attempts, err := r.attempts(chain)
	if err != nil {
		return err
	}
	trail, err := r.store.Trail(r.ctx, it)
	if err != nil {
		return err
	}
	mayEdit := it.Allows(item.RetryEdited)
	if mayEdit {
		if mayEdit, err = r.store.MayEdit(r.ctx, it); err != nil {
			return err
		}
	}
	sameKey, err := r.sameKey(it)
	if err != nil {
		return err
	}
	attached, err := r.store.Attachments(r.ctx, it)
	if err != nil {
		return err
	}
	slices.Reverse(trail)
	return r.render("item", label(it), vars{
		"Item": it.Masked(), "Queue": q, "Chain": chain, "Attempts": attempts, "Trail": trail,
		"MayEdit": mayEdit, "SameKey": sameKey, "Attachments": attached, "Answer": r.answerForm(it),
	})
}

// attempts lists those of a whole chain, from the latest.
func (r *request) attempts(chain []*item.Item) ([]attemptRow, error) {
	var rows []attemptRow
	hosts := map[int64]string{0: ""}
	for _, it := range chain {
		pictures, err := r.store.ScreenshotPaths(r.ctx, it.ID)
		if err != nil {
			return nil, err
		}
		for n, a := range it.Attempts {
			if _, known := hosts[a.Job]; !known {
				if j, err := r.store.Job(r.ctx, a.Job); err == nil {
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
