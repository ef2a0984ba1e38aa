package table

import (
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/value"
)

// A store knows a row by its values, and the first release misread some: 2035 for the code 02035, a date
// for 80 CHF, a time not rounded. Such a value keeps that former reading, so that a row which was stored
// under it is recognised and not worked again.

// valueWithFormer is value, with the former reading noted on the result.
func (s *sheetReader) valueWithFormer(kind, text string, format cellFormat) (value.Value, error) {
	v, err := s.value(kind, text, format)
	var former value.Value
	switch {
	case err != nil || text == "":
	case kind == "d":
		if unrounded, ok := isoMoment(text, time.Nanosecond); ok {
			former = unrounded
		}
	case (kind == "" || kind == "n") && format.sectionFor(text) != format.former:
		former, err = format.former.value(strings.TrimSpace(text), s.book.Date1904)
	}
	if former.Text != "" && former.Text != v.Text {
		v = value.WithFormer(v, former.Text)
	}
	return v, err
}

// FormerKey returns the key of Rows[i] under its former readings, or the zero Key if it has none.
func (t *Table) FormerKey(i int, keyColumn string) Key {
	var values []value.Value
	for c, v := range t.Rows[i].Values() {
		if former, ok := value.Former(v); ok {
			if values == nil {
				values = slices.Clone(t.Rows[i].Values())
			}
			values[c] = former
		}
	}
	if values == nil {
		return Key{}
	}
	alone := *t
	alone.Rows = []Row{{Number: t.Rows[i].Number, Cells: value.CellsOf(values)}}
	keys, _, err := alone.Keys(keyColumn)
	if err != nil { // so nothing was stored under it
		return Key{}
	}
	return keys.At(0)
}
