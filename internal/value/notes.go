package value

import (
	"slices"
	"unique"
)

// notes are what a few values carry beside their text. They are no part of a hash, a key or the plain JSON form.
type notes struct {
	link   string // the address that the cell links to
	offset string // such as +02:00, of a Go time whose text does not show it
	former string // the text that the first release misread the cell as, under which a store may know its row
	indent string // the spaces before a value of a text file, which only an untrimmed field takes
	zone   string // the name of the zone for a time without an offset; it is never stored

	uncompared bool // the value itself is no part of a hash
}

func (v Value) notes() notes {
	if v.noted == (unique.Handle[notes]{}) {
		return notes{}
	}
	return v.noted.Value()
}

func (v Value) withNotes(n notes) Value {
	v.noted = unique.Handle[notes]{}
	if n != (notes{}) {
		v.noted = unique.Make(n)
	}
	return v
}

// Link returns the address that v's cell links to, or "".
func Link(v Value) string { return v.notes().link }

// WithLink returns v with a link's address. An Empty value has none.
func WithLink(v Value, address string) Value {
	if v.Kind == Empty {
		return v
	}
	n := v.notes()
	n.link = address
	return v.withNotes(n)
}

// WithIndent returns v with the spaces that lead it in a text file.
func WithIndent(v Value, spaces string) Value {
	n := v.notes()
	n.indent = spaces
	return v.withNotes(n)
}

// WithFormer returns v with the text that the first release read its cell as. "" stands for v's own.
func WithFormer(v Value, text string) Value {
	n := v.notes()
	n.former = text
	return v.withNotes(n)
}

// Former returns what the first release read v's cell as, if that differs. It had no uncompared values.
// It is only for keys and hashes.
func Former(v Value) (former Value, differs bool) {
	if text := v.notes().former; text != "" {
		return TextValue(text), true
	}
	return Compared(v), v.notes().uncompared
}

// FormerData returns d with the former readings of its values. If it has none, it is returned itself.
func FormerData(d Data) (former Data, differs bool) { return d.replacing(Former) }

// WithoutNotes returns d with no notes, so that every release can read its stored form.
// If it has none, it is returned itself.
func WithoutNotes(d Data) (bare Data, differs bool) {
	return d.replacing(func(v Value) (Value, bool) { return v.withNotes(notes{}), v.notes() != notes{} })
}

// replacing copies d only if replace changes one of its values.
func (d Data) replacing(replace func(Value) (Value, bool)) (out Data, differs bool) {
	out = d
	for i, f := range d {
		v, changed := replace(f.Value)
		if !changed {
			continue
		}
		if !differs {
			out, differs = slices.Clone(d), true
		}
		out[i].Value = v
	}
	return out, differs
}
