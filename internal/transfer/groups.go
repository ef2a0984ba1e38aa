package transfer

import (
	"errors"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// group replaces the drafts, one for each of t's rows, with one for each key.
func (in *Input) group(t *table.Table, keys []table.Key, o Options, bad *problems) {
	rows, worked, former, place := in.Drafts, in.worked, in.formerReferences, in.place
	groups := t.Groups(keys, o.Key)
	if err := t.CheckHiddenLines(groups); err != nil {
		*bad = append(*bad, err.Error())
	}
	in.Drafts, in.worked, in.formerReferences = nil, map[int]bool{}, map[int]string{}
	in.place = func(n int, column string) string { return place(groups[n].Rows[0], column) }
	for n, g := range groups {
		d := rows[g.Rows[0]]
		d.Reference = g.Reference
		d.Data = t.GroupData(g, func(i int) value.Data { return rows[i].Data })
		for _, i := range g.Rows {
			in.worked[n] = in.worked[n] || worked[i]
		}
		if reference, ok := former[g.Rows[0]]; ok {
			in.formerReferences[n] = reference
		}
		for _, column := range []string{o.PriorityColumn, o.DeadlineColumn, o.PostponeColumn} {
			if column != "" && value.Differs(d.Data, column) {
				bad.add(in.place(n, column), errors.New("the lines of this item differ here; make them agree"))
			}
		}
		if err := item.CheckSize(d.Reference, d.Data); err != nil && len(g.Rows) > 1 {
			bad.add(in.place(n, ""), err)
		}
		in.Drafts = append(in.Drafts, d)
	}
}
