package transfer

import (
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/texts"
)

// keyOf is what two references share if Add takes them for the same.
func (in *Input) keyOf(reference string) string {
	if in.anySpelling() {
		return item.KeyIdentity(reference)
	}
	return strings.TrimSpace(sqldb.Clean(reference))
}

// keyIndex has the key of each draft, and after those the key of each marked row.
type keyIndex struct {
	*texts.Index
	count int // of the drafts
	// repeats lists the later drafts that have a key, by its first.
	repeats map[int][]int
}

func (in *Input) keyIndex() *keyIndex {
	if in.keys != nil {
		return in.keys
	}
	in.keys = &keyIndex{texts.NewIndex(), in.Count(), map[int][]int{}}
	for i, reference := range in.references {
		if first := in.keys.Add(in.keyOf(reference)); first != i {
			in.keys.repeats[first] = append(in.keys.repeats[first], i)
		}
	}
	for _, reference := range in.marked {
		in.keys.Add(in.keyOf(reference))
	}
	return in.keys
}

// first returns the first position that has the key of draft i.
func (k *keyIndex) first(i int) int {
	first, _ := k.Find(k.List().At(i))
	return first
}

// drafts lists those that have a key.
func (k *keyIndex) drafts(key string) []int {
	first, found := k.Find(key)
	if !found || first >= k.count {
		return nil
	}
	return append([]int{first}, k.repeats[first]...)
}
