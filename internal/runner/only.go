package runner

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/wording"
)

// Only is the keys that --only names.
type Only struct {
	// given are the flag's values, and lists the keys that each holds if its commas part them.
	given []string
	lists [][]string
	// found holds the identities of the keys, whole or parted, that an item has.
	found map[string]bool
	// references holds the keys as they were typed, and as the items that were seen spell them.
	references map[string]bool
	// picked holds the identities of the keys that are meant. It is nil until settle.
	picked map[string]bool
	// passed holds the keys of a list that are only spelled like one that is meant.
	passed map[string]bool
}

// parseOnly reads each value as a line of CSV. It returns nil for none.
func parseOnly(given []string) (*Only, error) {
	if len(given) == 0 {
		return nil, nil
	}
	o := &Only{given: given, found: map[string]bool{}, references: map[string]bool{}}
	for _, text := range given {
		reader := csv.NewReader(strings.NewReader(text))
		reader.TrimLeadingSpace, reader.LazyQuotes = true, true
		lines, err := reader.ReadAll()
		keys := slices.Concat(lines...)
		if err != nil || len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return strings.TrimSpace(key) == "" }) {
			return nil, fmt.Errorf("--only %q lacks a key; give keys or references, parted by commas", text)
		}
		o.lists = append(o.lists, keys)
		for _, key := range append([]string{text}, keys...) {
			o.found[item.KeyIdentity(key)], o.references[key] = false, true
		}
	}
	return o, nil
}

// spellings are the identities by which a person may name an item. key is a row's Ident, or a queue item's Key.
func spellings(reference, key string) []string {
	return []string{item.KeyIdentity(reference), strings.TrimPrefix(key, "key ")}
}

// see notes an item that the run could work.
func (o *Only) see(reference, key string) {
	for _, identity := range spellings(reference, key) {
		if _, named := o.found[identity]; named {
			o.found[identity], o.references[reference] = true, true
		}
	}
}

func (o *Only) seeRows(n int, row func(int) batch.Row) {
	for i := range n {
		r := row(i)
		o.see(r.Reference, r.Ident)
	}
}

// lacksAny is true while settle would refuse a key that no item has.
func (o *Only) lacksAny() bool {
	lacks := func(key string) bool { return !o.found[item.KeyIdentity(key)] }
	for i, text := range o.given {
		if lacks(text) && slices.ContainsFunc(o.lists[i], lacks) {
			return true
		}
	}
	return false
}

// settle decides what was meant, once the items have been seen. A value with commas is one key if an item has it.
func (o *Only) settle(source string) error {
	picked := map[string]bool{}
	var missing []string
	for i, text := range o.given {
		keys := o.lists[i]
		absent := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return o.found[item.KeyIdentity(key)] })
		if len(keys) > 1 && o.found[item.KeyIdentity(text)] {
			if len(absent) == 0 {
				return fmt.Errorf("--only %s could be one key or %d, so nothing was done; "+
					`for one, pass it with double quotes around it, and for several, repeat --only`, text, len(keys))
			}
			keys, absent = []string{text}, nil
		}
		for _, key := range keys {
			picked[item.KeyIdentity(key)] = true
		}
		for _, key := range absent {
			missing = append(missing, wording.Quote(key))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("--only names %s, which %s does not have, so nothing was done",
			wording.List(missing, 20, ", "), source)
	}
	o.picked = picked
	return nil
}

// preferExact is for a list, in which "ab" and "AB" are two items. A key that is spelled as one of them picks only that.
func (o *Only) preferExact(rows []batch.Row) {
	if o == nil {
		return
	}
	named := slices.Concat(o.given, slices.Concat(o.lists...))
	alike := map[string][]string{}
	for _, row := range rows {
		if identity := item.KeyIdentity(row.Reference); o.picked[identity] {
			alike[identity] = append(alike[identity], row.Reference)
		}
	}
	o.passed = map[string]bool{}
	for _, references := range alike {
		exact := slices.ContainsFunc(references, func(reference string) bool { return slices.Contains(named, reference) })
		for _, reference := range references {
			o.passed[reference] = exact && !slices.Contains(named, reference)
		}
	}
}

func (o *Only) picks(reference, key string) bool {
	if o.passed[reference] {
		return false
	}
	return slices.ContainsFunc(spellings(reference, key), func(identity string) bool { return o.picked[identity] })
}

// checkRows refuses keys that a sheet or list lacks, before it is loaded. An inbox has checked all its files.
func (o *Only) checkRows(q *store.Queue, n int, row func(int) batch.Row) error {
	if o == nil || o.picked != nil {
		return nil
	}
	o.seeRows(n, row)
	return o.settle(fmt.Sprintf("the batch %q", q.Name))
}

// Pick is that of opener.Opener.
func (j *job) Pick(queue string, list func() ([]*item.Item, error)) ([]string, error) {
	if j.Only == nil {
		return nil, nil
	}
	items, err := list()
	if err != nil {
		return nil, err
	}
	for _, it := range items {
		j.Only.see(it.Reference, "")
	}
	if err := j.Only.settle(fmt.Sprintf("the queue %q, among the references of its New items,", queue)); err != nil {
		return nil, err
	}
	var references []string
	for _, it := range items {
		if j.Only.picks(it.Reference, "") && !slices.Contains(references, it.Reference) {
			references = append(references, it.Reference)
		}
	}
	return references, nil
}

// checkOnlyFlags refuses the flags that would reopen rows which --only leaves out: a later run would do those.
func (s *Setup) checkOnlyFlags() error {
	if len(s.Only) == 0 {
		return nil
	}
	return s.refuseFlags("--only, since it reopens the other rows too; reopen one with `items retry ID`", "restart", "retry-failed")
}
