package transfer

import (
	"errors"
	"slices"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// group is the drafts that share a key, as the lines of one item.
type group struct {
	reference string
	// drafts are positions among the input's, in order.
	drafts []int
	data   value.Data
}

// groupRows replaces the drafts, one for each of t's rows, with one for each key.
func (in *Input) groupRows(t *table.Table, keys *table.Keys, bad *problems) {
	found := t.Groups(keys, in.options.Key)
	if err := t.CheckHiddenLines(found); err != nil {
		*bad = append(*bad, err.Error())
	}
	groups := make([]group, len(found))
	for n, g := range found {
		groups[n] = group{g.Reference, g.Rows, t.GroupData(g, func(i int) value.Data { return in.Draft(i).Data })}
	}
	in.merge(groups, bad)
}

// groupObjects is groupRows for JSON, whose drafts begin on these lines of the text. As in a sheet, a key
// may have several spellings, and the item gets the same one whichever way the objects are sorted.
func (in *Input) groupObjects(drafts []item.Draft, textLines []int, bad *problems) {
	var groups []group
	position := map[string]int{}
	for i, d := range drafts {
		key := item.KeyIdentity(d.Reference)
		n, seen := position[key]
		if !seen {
			n = len(groups)
			position[key] = n
			groups = append(groups, group{reference: d.Reference})
		}
		groups[n].reference = min(groups[n].reference, d.Reference)
		groups[n].drafts = append(groups[n].drafts, i)
	}
	for n, g := range groups {
		spelling := slices.IndexFunc(g.drafts, func(i int) bool { return drafts[i].Reference == g.reference })
		model := drafts[g.drafts[spelling]].Data
		lines := make([]value.Line, len(g.drafts))
		for l, i := range g.drafts {
			lines[l] = value.Line{Row: textLines[i], Data: withKeyOf(model, drafts[i].Data, in.options.Key)}
		}
		groups[n].data = value.Group(spellNamesAlike(lines))
	}
	in.merge(groups, bad)
}

// withKeyOf spells the key of data as model does, so that it is among the values on which the lines agree.
func withKeyOf(model, data value.Data, key string) value.Data {
	for _, name := range keyNames(model, key) {
		spelt, _ := model.Get(name)
		if own, _ := data.Get(name); !value.Agree(own, spelt) {
			data = data.With(name, spelt)
		}
	}
	return data
}

// spellNamesAlike makes one column of names that differ only in case or spacing, unless an object has both.
func spellNamesAlike(lines []value.Line) []value.Line {
	first := map[string]string{}
	for _, line := range lines {
		for i, f := range line.Data {
			name, seen := first[value.Fold(f.Name)]
			if !seen {
				first[value.Fold(f.Name)] = f.Name
			} else if name != f.Name && !slices.Contains(line.Data.Names(), name) {
				line.Data[i].Name = name
			}
		}
	}
	return lines
}

// merge replaces the drafts with one for each group.
func (in *Input) merge(groups []group, bad *problems) {
	o, worked, former, place := in.options, in.worked, in.formerReferences, in.place
	var merged []item.Draft
	in.worked, in.formerReferences = map[int]bool{}, map[int]string{}
	files := in.files
	in.files = map[int][]namedFile{}
	in.place = func(n int, column string) string { return place(groups[n].drafts[0], column) }
	for n, g := range groups {
		d := in.Draft(g.drafts[0])
		d.Reference, d.Data = g.reference, g.data
		for _, i := range g.drafts {
			in.worked[n] = in.worked[n] || worked[i]
			if len(files[i]) > 0 {
				in.files[n] = append(in.files[n], files[i]...)
			}
		}
		if reference, ok := former[g.drafts[0]]; ok {
			in.formerReferences[n] = reference
		}
		for _, column := range []string{o.PriorityColumn, o.DeadlineColumn, o.PostponeColumn} {
			if column != "" && value.Differs(d.Data, column) {
				bad.add(in.place(n, column), errors.New("the lines of this item differ here; make them agree"))
			}
		}
		if err := item.CheckSize(d.Reference, d.Data); err != nil && len(g.drafts) > 1 {
			bad.add(in.place(n, ""), err)
		}
		merged = append(merged, d)
	}
	in.keep(merged)
}
