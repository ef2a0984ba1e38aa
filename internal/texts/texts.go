// Package texts holds millions of short strings in a quarter of the memory that a slice or a map would take,
// and with no pointers for the collector to follow.
package texts

import (
	"hash/maphash"
	"math"
	"strings"
)

// List keeps texts end to end, up to 4 GB in all. The zero List is empty, and one in use must not be copied.
type List struct {
	all  strings.Builder
	ends []uint32
}

// Add appends a text.
func (l *List) Add(text string) {
	if uint64(l.all.Len())+uint64(len(text)) > math.MaxUint32 {
		panic("texts: a list has passed 4 GB")
	}
	l.all.WriteString(text)
	l.ends = append(l.ends, uint32(l.all.Len()))
}

// Len counts the texts.
func (l *List) Len() int { return len(l.ends) }

// At returns the text at a position. It shares memory with all the others.
func (l *List) At(i int) string {
	var start uint32
	if i > 0 {
		start = l.ends[i-1]
	}
	return l.all.String()[start:l.ends[i]]
}

// Index is a List in which a text can be found.
type Index struct {
	list *List
	seed maphash.Seed
	// slots is a hash table of positions plus one. Its size is a power of two, and at most half of it is in use.
	slots []uint32
}

// NewIndex returns an empty Index.
func NewIndex() *Index {
	return &Index{list: &List{}, seed: maphash.MakeSeed(), slots: make([]uint32, 8)}
}

// Add appends a text, even one that is there already. It returns the first position that has it.
func (x *Index) Add(text string) (first int) {
	if 2*x.list.Len() >= len(x.slots) {
		x.grow()
	}
	slot := x.slot(text)
	x.list.Add(text)
	if *slot == 0 {
		*slot = uint32(x.list.Len())
	}
	return int(*slot) - 1
}

// Find returns the first position that has a text.
func (x *Index) Find(text string) (first int, found bool) {
	slot := *x.slot(text)
	return int(slot) - 1, slot != 0
}

// List returns the texts in the order in which they were added. It is only for reading.
func (x *Index) List() *List { return x.list }

// slot returns the one that has a text, or else the empty one in which it belongs.
func (x *Index) slot(text string) *uint32 {
	for at := maphash.String(x.seed, text); ; at++ {
		slot := &x.slots[at&uint64(len(x.slots)-1)]
		if *slot == 0 || x.list.At(int(*slot)-1) == text {
			return slot
		}
	}
}

func (x *Index) grow() {
	x.slots = make([]uint32, 2*len(x.slots))
	for i := range x.list.Len() {
		if slot := x.slot(x.list.At(i)); *slot == 0 {
			*slot = uint32(i + 1)
		}
	}
}
