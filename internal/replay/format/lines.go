package format

import "github.com/reframe/reframe/internal/value"

// Whole returns the item's data with its lines.
func (it Item) Whole() value.Data {
	own := make([]value.Data, len(it.Lines))
	for i, line := range it.Lines {
		own[i] = value.Data(line)
	}
	return value.GroupUnder(value.Data(it.Data), own)
}

// SetWhole gives the item the values that d's lines share as its Data, and the rest as its Lines.
func (it *Item) SetWhole(d value.Data) {
	it.Data, it.Lines = Data(value.Shared(d)), nil
	for _, own := range value.OwnValues(d) {
		it.Lines = append(it.Lines, Data(own))
	}
}
