package console

import (
	"maps"
	"slices"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// sameKeyLimit is how many other items with its key an item's page lists.
const sameKeyLimit = 10

// sameKeyList is the newest of the other items with a key that a user may see. More counts the rest of those.
type sameKeyList struct {
	Items []itemInQueue
	More  int
	// ExactOnly is true if other spellings of the key have not been looked for.
	ExactOnly bool
}

type itemInQueue struct {
	*item.Item
	Queue *store.Queue
}

func (r *request) sameKey(it *item.Item) (sameKeyList, error) {
	visible, err := r.visibleQueues()
	if err != nil {
		return sameKeyList{}, err
	}
	found, err := query.SameKey(r.ctx, r.store, query.SameKeyRequest{
		Item: it, QueueIDs: slices.Collect(maps.Keys(visible.ByID)), Limit: sameKeyLimit, AnySpelling: r.Form.Has("spellings"),
	})
	list := sameKeyList{More: found.More, ExactOnly: found.ExactOnly}
	for _, other := range found.Items {
		list.Items = append(list.Items, itemInQueue{other, visible.ByID[other.QueueID]})
	}
	return list, err
}
