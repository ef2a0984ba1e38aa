package store

import (
	"context"
	"iter"

	"github.com/reframe/reframe/internal/sqldb"
)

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

func (f Filter) where() *sqldb.Where {
	w := &sqldb.Where{}
	if f.QueueIDs != nil {
		ids := []any{int64(0)}
		if len(f.QueueIDs) > 0 {
			ids = nil
		}
		for _, id := range f.QueueIDs {
			ids = append(ids, id)
		}
		w.Add(`queue_id IN (`+sqldb.Marks(len(ids))+`)`, ids...)
	}
	w.AddIf(f.Status != "", `status = ?`, string(f.Status))
	w.AddIf(f.Status != "" && f.Status != New, `turn = 0`)
	w.AddIf(f.Fallout != "", `fallout <> '' AND fallout = ?`, string(f.Fallout))
	w.AddIf(f.Reference != "", `reference = ?`, f.Reference)
	w.AddTags(f.Tags)
	if f.Search != "" {
		like := "%" + sqldb.EscapeLike(f.Search) + "%"
		w.Add(`(lower(reference) LIKE lower(?) ESCAPE '!' OR lower(data) LIKE lower(?) ESCAPE '!' OR lower(message) LIKE lower(?) ESCAPE '!')`, like, like, like)
	}
	for i, value := range []*string{f.Bot, f.Step, f.Code} {
		if value != nil {
			w.Add([]string{"bot", "step", "code"}[i]+` = ?`, *value)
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
			w.Add(`id > ?`, after)
			page, err := Reading(ctx, s, func(t *Tx) ([]*Item, error) {
				return sqldb.All(t, scanItem, selectItems+w.String()+` ORDER BY id LIMIT ?`, append(w.Args, pageSize)...)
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
	return Reading(ctx, s, func(t *Tx) (*Item, error) {
		it, err := sqldb.First(t, scanItem, selectItems+`WHERE id = ?`, id)
		return it, sqldb.NotFound(err, "there is no item %d in the store %s", id, s)
	})
}

// chainIDs takes a root's id twice.
const chainIDs = `SELECT id FROM items WHERE id = ? UNION ALL SELECT id FROM items WHERE root_id <> 0 AND root_id = ?`

// Chain lists an item's retry chain from the first, itself included.
func (s *Store) Chain(ctx context.Context, it *Item) ([]*Item, error) {
	return Reading(ctx, s, func(t *Tx) ([]*Item, error) {
		return sqldb.All(t, scanItem, selectItems+`WHERE id IN (`+chainIDs+`) ORDER BY id`, it.Root(), it.Root())
	})
}

// Counts counts a queue's or batch's items by status. It reads an index entry for each.
func (s *Store) Counts(ctx context.Context, queueID int64) (map[Status]int, error) {
	return Reading(ctx, s, func(t *Tx) (map[Status]int, error) {
		counts := map[Status]int{}
		return counts, t.Each(`SELECT status, COUNT(*) FROM items WHERE queue_id = ? GROUP BY status`, []any{queueID}, func(r sqldb.Row) error {
			var status string
			var n int
			err := r.Scan(&status, &n)
			counts[Status(status)] = n
			return err
		})
	})
}
