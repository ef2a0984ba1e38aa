package query

import (
	"context"

	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// Asking is the items of a batch or queue that wait for an answer. Its JSON is part of package remote's protocol.
type Asking struct {
	Count int `json:"count"`
	// First holds the oldest few.
	First []Asked `json:"first"`
}

// Asked is an item with its open question.
type Asked struct {
	Item      int64  `json:"item"`
	Reference string `json:"reference"`
	Name      string `json:"name"`
	Text      string `json:"text"`
	// Version is the item's, to which an answer can be pinned.
	Version int64 `json:"version"`
	// Fields name the values that an approval must give.
	Fields []string `json:"-"`
}

// AskingIn reads only the items that have a question.
func AskingIn(ctx context.Context, s *store.Store, queueID int64) (Asking, error) {
	const asking = `question <> '' AND queue_id + 0 = ?`
	return store.Reading(ctx, s, func(t *store.Tx) (a Asking, err error) {
		a.Count, err = sqldb.First(t, sqldb.ScanOne[int], `SELECT COUNT(*) FROM items WHERE `+asking, queueID)
		if err != nil || a.Count == 0 {
			return a, err
		}
		items, err := t.ItemsWhere(asking+` ORDER BY id LIMIT 10`, queueID)
		for _, it := range items {
			if q := it.Question; q != nil { // unless it is unreadable
				a.First = append(a.First, Asked{it.ID, it.Reference, q.Name, q.Text, it.Version, q.Fields})
			}
		}
		return a, err
	})
}
