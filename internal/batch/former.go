package batch

import (
	"context"
	"slices"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

// formerIdents returns, by position in Rows, the identities that differ under the former readings of the
// sheet's values. Identify must come first.
func (s *Sheet) formerIdents() map[int]string {
	hasFormer := func(v value.Value) bool {
		_, ok := value.Former(v)
		return ok
	}
	affected := s.Skips() && s.keys == nil // its content had SkipColumn in it
	for i := 0; i < len(s.Rows) && !affected; i++ {
		affected = slices.ContainsFunc(s.Rows[i].Values(), hasFormer)
	}
	if !affected {
		return nil
	}
	found := map[int]string{}
	var identities identifier
	for i, ident := range s.idents {
		former := ident
		if s.keyAt(i).ID != "" {
			if key := s.FormerKey(i, s.key); key.ID != "" {
				former = identities.identify(key.ID, nil)
			}
		} else if ident != "" {
			data, _ := value.FormerData(s.data(i))
			former = identities.identify("", data)
		}
		if former != ident {
			found[i] = former
		}
	}
	return found
}

// AdoptFormer gives the sheet's identities to the items that are stored under a former reading of their
// rows, such as 2035 for the code 02035. Load, which must come after it, would take those rows for new ones.
func (b *Batch) AdoptFormer(ctx context.Context, s *Sheet) error {
	former := s.formerIdents()
	if len(former) == 0 {
		return nil
	}
	owners := make(map[string]int, len(s.idents))
	for i, ident := range s.idents {
		owners[ident] = i
	}
	return b.store.Write(ctx, func(t *store.Tx) error {
		ids := map[string]int64{}
		err := t.Each(`SELECT ident, id FROM items WHERE queue_id = ?`, []any{b.queue.ID}, func(r sqldb.Row) error {
			var ident string
			var id int64
			err := r.Scan(&ident, &id)
			ids[ident] = id
			return err
		})
		for i := 0; i < len(s.idents) && err == nil; i++ {
			if former[i] != "" && ids[former[i]] == 0 && ids[s.idents[i]] == 0 {
				data, _ := value.FormerData(s.data(i))
				if ids[former[i]], err = t.Revive(b.queue, former[i], data); err != nil {
					return err
				}
			}
			id := ids[former[i]]
			if former[i] == "" || id == 0 || ids[s.idents[i]] != 0 {
				continue
			}
			adopt := true
			if other, contested := owners[former[i]]; contested {
				adopt, err = s.wasStoredAs(t, id, i, other)
			}
			if adopt && err == nil {
				delete(ids, former[i])
				err = t.Do(`UPDATE items SET ident = ? WHERE id = ?`, s.idents[i], id)
			}
		}
		return err
	})
}

// wasStoredAs says whether an item is Rows[i] under its former reading, and not Rows[other], which has the
// item's identity today. Their values decide.
func (s *Sheet) wasStoredAs(t *store.Tx, id int64, i, other int) (bool, error) {
	items, err := t.ItemsWhere(`id = ?`, id)
	if err != nil || len(items) == 0 {
		return false, err
	}
	former, _ := value.FormerData(s.data(i))
	stored := []string{items[0].Data.Hash(), items[0].EditedFrom}
	switch {
	case slices.Contains(stored, s.data(other).Hash()):
		return false, nil
	case slices.Contains(stored, former.Hash()):
		return true, nil
	}
	return false, refusal.New(refusal.ErrInvalid, "%s: the stored row %q could be this one or row %d, whose keys "+
		"differ only by a number format. Run once without the one that was added later, then put it back",
		s.Origin(i), items[0].Reference, s.Rows[other].Number)
}
