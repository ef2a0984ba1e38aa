package batch

import (
	"cmp"
	"fmt"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// Repeats are the items for which a Once step has run before, while OncePer is empty.
type Repeats struct {
	// again will be done again, and known will not.
	again, known ledger.SomeRows
	example      *ledger.Earlier
}

// Find adds those of a few hundred items. It changes nothing.
func (r *Repeats) Find(t *store.Tx, policy ledger.Policy, items []*item.Item) error {
	histories, err := policy.LookUp(t, items...)
	for _, h := range histories {
		d := policy.Decide(h, func(*item.Item) bool { return false })
		if d.Repeats != nil {
			r.again.Add(h.Item.Reference)
			r.example = cmp.Or(r.example, d.Repeats)
		} else if d.Because != nil && !policy.CarriesOn {
			r.known.Add(h.Item.Reference)
		}
	}
	return err
}

// Warnings say what was found.
func (r Repeats) Warnings() (warnings []string) {
	if r.again.Count > 0 {
		warnings = append(warnings, ledger.RepeatWarning(r.again.Count, r.again.Examples, r.example))
	}
	if r.known.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("A step that must not repeat has already started elsewhere for %s, so a run will stop or hold them. "+
			"Set OncePer in Config to say what a key that comes again means.", r.known))
	}
	return warnings
}

// FindRepeats looks up the rows that a run of the batch would have to work, without loading them.
func (s *Sheet) FindRepeats(t *store.Tx, bot string, spec Spec) (repeats Repeats, err error) {
	q, err := t.LastBatch(bot, spec.Name)
	if err != nil || s.key == "" {
		return repeats, err
	}
	policy := ledger.Policy{Bot: bot, Queue: cmp.Or(q, &store.Queue{Bot: bot, Name: spec.Name}), CarriesOn: spec.carriesOn(q != nil)}
	s.Identify(nil, nil)
	if policy.Queue.Sheet, err = s.Describe(false); err != nil {
		return repeats, err
	}
	finished, mayRepeat := map[string]bool{}, map[string]bool{}
	err = t.Each(`SELECT ident, status <> 'New' OR once OR must_repeat, may_repeat FROM items WHERE queue_id = ?`,
		[]any{policy.Queue.ID}, func(r sqldb.Row) error {
			var ident string
			var done, may bool
			err := r.Scan(&ident, &done, &may)
			finished[ident], mayRepeat[ident] = done, may
			return err
		})
	var rows []*item.Item
	for i := 0; i < len(s.Rows) && err == nil; i++ {
		if row := s.Row(i); !finished[row.Ident] && row.Ident != "" {
			rows = append(rows, &item.Item{
				QueueID: policy.Queue.ID, Status: item.New, Ident: row.Ident, Reference: row.Reference, Data: row.Data,
				MayRepeat: mayRepeat[row.Ident] || spec.Named && !policy.CarriesOn,
			})
		}
		if len(rows) == 400 || i == len(s.Rows)-1 {
			err = repeats.Find(t, policy, rows)
			rows = nil
		}
	}
	return repeats, err
}
