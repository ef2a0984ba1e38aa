package store

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"unicode/utf8"
)

// where builds a WHERE clause, whose values are all arguments.
type where struct {
	parts []string
	args  []any
}

func (w *where) add(condition string, args ...any) {
	w.parts, w.args = append(w.parts, condition), append(w.args, args...)
}

func (w *where) addIf(ok bool, condition string, args ...any) {
	if ok {
		w.add(condition, args...)
	}
}

func (w *where) addPrefix(column, prefix string) {
	w.addIf(prefix != "", `substr(`+column+`, 1, ?) = ?`, utf8.RuneCountInString(prefix), prefix)
}

func (w *where) addTags(tags []string) {
	for _, tag := range tags {
		w.add(`lower(tags) LIKE lower(?) ESCAPE '!'`, containing(","+strings.TrimSpace(tag)+","))
	}
}

func (w *where) String() string {
	if len(w.parts) == 0 {
		return ""
	}
	return "WHERE " + strings.Join(w.parts, " AND ")
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// containing is a LIKE pattern, with ! as its escape.
func containing(text string) string { return "%" + likeEscaper.Replace(text) + "%" }

// Filter chooses items. Its zero values choose all.
type Filter struct {
	// QueueIDs, unless nil, are the only queues and batches to look in.
	QueueIDs  []int64
	Status    Status
	Fallout   Fallout
	Reference string
	Tags      []string
	// Search is looked for in the reference, data and message, which reads every item.
	Search string
	// Bot, Step and Code describe the last failure. They are pointers, since each may be empty.
	Bot, Step, Code *string
}

func (f Filter) where() *where {
	w := &where{}
	if f.QueueIDs != nil {
		ids := []any{int64(0)}
		if len(f.QueueIDs) > 0 {
			ids = nil
		}
		for _, id := range f.QueueIDs {
			ids = append(ids, id)
		}
		w.add(`queue_id IN (`+marks(len(ids))+`)`, ids...)
	}
	w.addIf(f.Status != "", `status = ?`, string(f.Status))
	w.addIf(f.Status != "" && f.Status != New, `turn = 0`)
	w.addIf(f.Fallout != "", `fallout <> '' AND fallout = ?`, string(f.Fallout))
	w.addIf(f.Reference != "", `reference = ?`, f.Reference)
	w.addTags(f.Tags)
	if f.Search != "" {
		like := containing(f.Search)
		w.add(`(lower(reference) LIKE lower(?) ESCAPE '!' OR lower(data) LIKE lower(?) ESCAPE '!' OR lower(message) LIKE lower(?) ESCAPE '!')`, like, like, like)
	}
	for i, value := range []*string{f.Bot, f.Step, f.Code} {
		if value != nil {
			w.add([]string{"bot", "step", "code"}[i]+` = ?`, *value)
		}
	}
	return w
}

// pageSize is how many items an iterator holds at a time.
const pageSize = 500

// Items yields the chosen items from the oldest. It holds no connection while the caller works.
func (s *Store) Items(ctx context.Context, f Filter) iter.Seq2[*Item, error] {
	return func(yield func(*Item, error) bool) {
		for after := int64(0); ; {
			w := f.where()
			w.add(`id > ?`, after)
			page, err := reading(ctx, s, func(t *tx) ([]*Item, error) {
				return all(t, scanItem, selectItems+w.String()+` ORDER BY id LIMIT ?`, append(w.args, pageSize)...)
			})
			if err != nil {
				yield(nil, err)
				return
			}
			for _, it := range page {
				if !yield(it, nil) {
					return
				}
				after = it.ID
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// Item finds an item.
func (s *Store) Item(ctx context.Context, id int64) (*Item, error) {
	return reading(ctx, s, func(t *tx) (*Item, error) {
		it, err := first(t, scanItem, selectItems+`WHERE id = ?`, id)
		return it, notFound(err, "there is no item %d in the store %s", id, s)
	})
}

func (it *Item) root() int64 { return cmp.Or(it.RootID, it.ID) }

// chainIDs takes a root's id twice.
const chainIDs = `SELECT id FROM items WHERE id = ? UNION ALL SELECT id FROM items WHERE root_id <> 0 AND root_id = ?`

// Chain lists an item's retry chain from the first, itself included.
func (s *Store) Chain(ctx context.Context, it *Item) ([]*Item, error) {
	return reading(ctx, s, func(t *tx) ([]*Item, error) {
		return all(t, scanItem, selectItems+`WHERE id IN (`+chainIDs+`) ORDER BY id`, it.root(), it.root())
	})
}

// Counts counts a queue's or batch's items by status. It reads an index entry for each.
func (s *Store) Counts(ctx context.Context, queueID int64) (map[Status]int, error) {
	return reading(ctx, s, func(t *tx) (map[Status]int, error) {
		counts := map[Status]int{}
		return counts, t.each(`SELECT status, COUNT(*) FROM items WHERE queue_id = ? GROUP BY status`, []any{queueID}, func(r scanner) error {
			var status string
			var n int
			err := r.Scan(&status, &n)
			counts[Status(status)] = n
			return err
		})
	})
}
