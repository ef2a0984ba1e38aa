package figure

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// TakeDurations removes Handling and Waiting, and returns them in a stored format that is much quicker to read than
// JSON. For each it has how many lengths there are, and then each length's step up from the last, and its count.
func (c *Counts) TakeDurations() []byte {
	var packed []byte
	for _, d := range []*Durations{&c.Handling, &c.Waiting} {
		packed = binary.AppendUvarint(packed, uint64(len(*d)))
		var last int64
		for _, ms := range slices.Sorted(maps.Keys(*d)) {
			packed = binary.AppendUvarint(packed, uint64(ms-last))
			packed = binary.AppendUvarint(packed, uint64((*d)[ms]))
			last = ms
		}
		*d = nil
	}
	return packed
}

// AddDurations adds what TakeDurations returned.
func (c *Counts) AddDurations(packed []byte) error {
	whole := true
	next := func() uint64 {
		n, size := binary.Uvarint(packed)
		whole = whole && size > 0
		packed = packed[max(0, size):]
		return n
	}
	for _, d := range []*Durations{&c.Handling, &c.Waiting} {
		var ms int64
		for left := next(); left > 0 && whole; left-- {
			ms += int64(next())
			add(d, ms, int(next()))
		}
	}
	if !whole || len(packed) > 0 {
		return errors.New("the stored durations cannot be read")
	}
	return nil
}
