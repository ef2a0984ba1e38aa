package value

import (
	"math"
	"strings"
)

// Cells is a row of values. Most rows are packed into one string, in a third of the memory that their Values take.
// A copy may or may not see a later Set, so keep one Cells for a row that changes.
type Cells struct {
	// packed is the count, then each value's kind and hint, each text's length, and the texts. All but those are a byte.
	packed string
	// loose is nil for a row that is packed.
	loose *[]Value
}

const (
	// maxPacked keeps At and Set quick, since they go through the whole of a packed row.
	maxPacked = 128
	// valueBytes is the size of a Value without its text, which many rows may share.
	valueBytes = 32
	hintShift  = 4
	// usualWidth holds ten columns and their results.
	usualWidth = 20
)

// CellsOf keeps values as they are, which suits a row that is still being filled.
func CellsOf(values []Value) Cells { return Cells{loose: &values} }

// Packed returns the same values in the least memory.
func (c Cells) Packed() Cells {
	if c.loose == nil {
		return c
	}
	values, size := *c.loose, 0
	for _, v := range values {
		if !v.packs() {
			return c
		}
		size += len(v.Text)
	}
	if len(values) > maxPacked || size > valueBytes*len(values) {
		return c
	}
	var b strings.Builder
	b.Grow(1 + 2*len(values) + size)
	b.WriteByte(byte(len(values)))
	for _, v := range values {
		b.WriteByte(v.tag())
	}
	for _, v := range values {
		b.WriteByte(byte(len(v.Text)))
	}
	for _, v := range values {
		b.WriteString(v.Text)
	}
	return Cells{packed: b.String()}
}

// Pack packs c in place. It returns the memory that this sets free, if any, as a row to be Cleared and used again.
// No copy of c must be in use.
func (c *Cells) Pack() (spare Cells) {
	spare, *c = *c, c.Packed()
	if c.loose != nil {
		return Cells{}
	}
	return spare
}

// Cleared returns a row of n empty values to be filled, in c's memory if that is large enough.
func (c Cells) Cleared(n int) Cells {
	if c.loose == nil || cap(*c.loose) < n {
		return CellsOf(make([]Value, n))
	}
	*c.loose = (*c.loose)[:n]
	clear(*c.loose)
	return c
}

func (v Value) packs() bool { return len(v.Text) <= math.MaxUint8 && v.noted == Value{}.noted }
func (v Value) tag() byte   { return byte(v.Kind) | byte(v.hint)<<hintShift }

func tagged(tag byte, text string) Value {
	return Value{Kind: Kind(tag % (1 << hintShift)), hint: Hint(tag >> hintShift), Text: text}
}

// parts divides a packed row.
func (c Cells) parts() (tags, lengths, texts string) {
	if c.packed == "" {
		return "", "", ""
	}
	n := int(c.packed[0])
	return c.packed[1 : 1+n], c.packed[1+n : 1+2*n], c.packed[1+2*n:]
}

// Width counts the values.
func (c Cells) Width() int {
	if c.loose != nil {
		return len(*c.loose)
	}
	tags, _, _ := c.parts()
	return len(tags)
}

// At returns the value at a position.
func (c Cells) At(i int) Value {
	if c.loose != nil {
		return (*c.loose)[i]
	}
	tags, lengths, texts := c.parts()
	start := 0
	for before := range i {
		start += int(lengths[before])
	}
	return tagged(tags[i], texts[start:start+int(lengths[i])])
}

// Values returns them all. The result must not be changed.
func (c Cells) Values() []Value {
	// This is short enough to be inlined, so that a usual row which the caller does not keep stays on its stack.
	return c.valuesIn(make([]Value, 0, usualWidth))
}

// First is Values for the first n, where the caller keeps them.
func (c Cells) First(n int) []Value { return c.valuesIn(nil)[:n] }

// valuesIn unpacks the row into room, if that is large enough.
func (c Cells) valuesIn(room []Value) []Value {
	if c.loose != nil {
		return *c.loose
	}
	tags, lengths, texts := c.parts()
	if cap(room) < len(tags) {
		room = make([]Value, len(tags))
	}
	values := room[:len(tags):len(tags)]
	for i := range values {
		values[i] = tagged(tags[i], texts[:lengths[i]])
		texts = texts[lengths[i]:]
	}
	return values
}

// Set replaces the value at a position. One past the end widens the row with empty values.
func (c *Cells) Set(i int, v Value) {
	if c.loose != nil {
		if missing := i + 1 - len(*c.loose); missing > 0 {
			*c.loose = append(*c.loose, make([]Value, missing)...)
		}
		(*c.loose)[i] = v
		return
	}
	if i < c.Width() && v.packs() && c.At(i).Text == v.Text { // as for a hint
		c.packed = c.packed[:1+i] + string([]byte{v.tag()}) + c.packed[2+i:]
		return
	}
	loose := CellsOf(c.Values())
	loose.Set(i, v)
	*c = loose.Packed()
}
