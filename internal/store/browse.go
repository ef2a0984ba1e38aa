package store

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// Order is how a page of items is sorted.
type Order string

// The orders. Newest and Oldest follow an index, except among New items, where NextToRun does.
const (
	Newest        Order = "newest"
	Oldest        Order = "oldest"
	NextToRun     Order = "next"
	ReferenceUp   Order = "reference"
	ReferenceDown Order = "reference-down"
	LastChanged   Order = "changed"
	FirstDeadline Order = "deadline"
)

// An ordering sorts by key and then by id. Without a key it sorts by id alone.
type ordering struct {
	key  string
	down bool
}

var orderings = map[Order]ordering{
	Newest:        {"", true},
	Oldest:        {"", false},
	NextToRun:     {"turn", false},
	ReferenceUp:   {"reference", false},
	ReferenceDown: {"reference", true},
	LastChanged:   {"updated", true},
	FirstDeadline: {"(CASE WHEN deadline = 0 THEN 4611686018427387904 ELSE deadline END)", false},
}

// Cursor is an item's place in an order. The zero value is the start.
type Cursor struct {
	Key string
	ID  int64
}

// PageQuery asks for up to Limit items after a cursor or, with Back, before it.
type PageQuery struct {
	Filter
	// Order is Newest if empty. NextToRun needs the status New.
	Order Order
	From  Cursor
	Back  bool
	Limit int
}

// Page is some items in order. Earlier and Later are zero where there are no more.
type Page struct {
	Items          []*Item
	Earlier, Later Cursor
}

// Browse returns a page of items. It neither counts nor skips rows, so along an index a page takes
// the same time however many items there are.
func (s *Store) Browse(ctx context.Context, q PageQuery) (Page, error) {
	o, ok := orderings[cmp.Or(q.Order, Newest)]
	if !ok || q.Limit < 1 || q.Order == NextToRun && q.Status != New {
		return Page{}, refusal.New(refusal.ErrInvalid, "these items cannot be put in the order %q", q.Order)
	}
	if _, err := strconv.ParseInt(q.From.Key, 10, 64); err != nil && q.From.ID != 0 && o.key != "" && o.key != "reference" {
		return Page{}, refusal.New(refusal.ErrInvalid, "this is not a place in the list; go back to its first page")
	}
	o.down = o.down != q.Back
	return Reading(ctx, s, func(t *Tx) (page Page, err error) {
		places, err := t.places(q, o)
		if err != nil || len(places) == 0 {
			return page, err
		}
		more := len(places) > q.Limit
		places = places[:min(len(places), q.Limit)]
		before, after := q.From.ID != 0, more
		if q.Back {
			slices.Reverse(places)
			before, after = after, before
		}
		if before {
			page.Earlier = places[0]
		}
		if after {
			page.Later = places[len(places)-1]
		}
		ids, position := make([]int64, len(places)), map[int64]int{}
		for i, p := range places {
			ids[i], position[p.ID] = p.ID, i
		}
		page.Items, err = sqldb.All(t, scanItem, selectItems+`WHERE id `+sqldb.In(ids))
		slices.SortFunc(page.Items, func(a, b *Item) int { return position[a.ID] - position[b.ID] })
		return page, err
	})
}

// places finds one more than a page. Two of the indexes begin with the queue, so for those each
// queue gives its own first page, and the pages are merged.
func (t *Tx) places(q PageQuery, o ordering) ([]Cursor, error) {
	f, queues := q.Filter, q.QueueIDs
	f.QueueIDs = nil
	elsewhere := f.Fallout != "" || f.Reference != "" || o.key == "reference"
	if elsewhere || o.key != "" && o.key != "turn" || queues == nil && f.Status == "" || len(queues) > 1 && f.Search != "" {
		w := f.where()
		if elsewhere && queues != nil {
			w.Add(`0 + queue_id ` + sqldb.In(queues)) // the sum keeps the planner off the queue's indexes
		} else if queues != nil {
			w.Add(`queue_id ` + sqldb.In(queues))
		}
		return t.seek(w, "", o, q.From, q.Limit+1)
	}
	if queues == nil {
		var err error
		if queues, err = sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM queues`); err != nil {
			return nil, err
		}
	}
	var merged []Cursor
	f.Status = ""
	for _, id := range queues {
		w, lead := f.where(), ""
		switch q.Status {
		case "":
			lead = "queue_id"
			w.Add(t.pinned(lead), id, id)
		case New:
			w.Add(`queue_id = ? AND status = 'New'`, id)
		default:
			lead = "turn"
			w.Add(`queue_id = ? AND status = ? AND `+t.pinned(lead), id, string(q.Status), 0, 0)
		}
		places, err := t.seek(w, lead, o, q.From, q.Limit+1)
		if err != nil {
			return nil, err
		}
		merged = append(merged, places...)
	}
	slices.SortFunc(merged, func(a, b Cursor) int {
		if o.down {
			a, b = b, a
		}
		// The keys here are empty, or whole numbers that are not negative.
		return cmp.Or(len(a.Key)-len(b.Key), cmp.Compare(a.Key, b.Key), cmp.Compare(a.ID, b.ID))
	})
	return merged[:min(len(merged), q.Limit+1)], nil
}

// pinned says that an index's last column before id has a value, which it takes twice. Told so
// plainly, PostgreSQL sees an order by id alone, and may walk the primary key past all other items.
func (t *Tx) pinned(column string) string {
	if t.Postgres {
		return column + ` >= ? AND ` + column + ` <= ?`
	}
	return column + ` = ? AND ? IS NOT NULL`
}

// seek reads n places after from. lead, if given, is a column that has one value in all of them.
func (t *Tx) seek(w *sqldb.Where, lead string, o ordering, from Cursor, n int) ([]Cursor, error) {
	beyond, direction := ` > ?`, ` ASC`
	if o.down {
		beyond, direction = ` < ?`, ` DESC`
	}
	order := ""
	for _, column := range []string{lead, o.key} {
		if column != "" {
			order += column + direction + `, `
		}
	}
	var found []Cursor
	read := func(condition string, args ...any) error {
		part := sqldb.Where{Parts: slices.Clone(w.Parts), Args: slices.Clone(w.Args)}
		part.AddIf(condition != "", condition, args...)
		query := `SELECT ` + cmp.Or(o.key, `''`) + `, id FROM items ` + part.String() + ` ORDER BY ` + order + `id` + direction + ` LIMIT ` + strconv.Itoa(n-len(found))
		return t.Each(query, part.Args, func(r sqldb.Row) error {
			var c Cursor
			err := r.Scan(&c.Key, &c.ID)
			found = append(found, c)
			return err
		})
	}
	var key any = from.Key
	if o.key != "reference" {
		key, _ = strconv.ParseInt(from.Key, 10, 64)
	}
	var err error
	switch {
	case from.ID == 0:
		err = read("")
	case o.key == "":
		err = read(`id`+beyond, from.ID)
	default:
		// In two reads, since SQLite seeks by only the first value of (key, id) > (?, ?).
		if err = read(t.pinned(o.key)+` AND id`+beyond, key, key, from.ID); err == nil && len(found) < n {
			err = read(o.key+beyond, key)
		}
	}
	return found, err
}

// ScreenshotPaths lists the pictures that the store holds of an item, as its attempts name them.
func (s *Store) ScreenshotPaths(ctx context.Context, itemID int64) ([]string, error) {
	return Reading(ctx, s, func(t *Tx) ([]string, error) {
		return sqldb.All(t, sqldb.ScanOne[string], `SELECT path FROM screenshots WHERE item_id = ?`, itemID)
	})
}
