// Package ledger decides what a business key means when it comes again: whether its item is done
// already, takes over from another, waits for a person, or is new work. It decides for sheets, lists
// and queues alike, from the store's record of what each bot has done. docs/once.md has the rules.
package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

// The values of the Config key OncePer. It may also be empty.
const (
	PerKey   = "key"
	PerBatch = "batch"
)

// Policy is how one job treats the keys that the ledger has.
type Policy struct {
	Bot, OncePer string
	// Queue is the job's batch or queue. Of a queue only the ID is needed.
	Queue *store.Queue
	// CarriesOn is true when a person named a batch that exists, to add to it what is not done yet.
	CarriesOn bool
	// Lost is the store's. It may be left out where nothing is to be worked.
	Lost LostTime
	Consent
}

// Consent is what the person who starts a job has said about its bot and its keys. Its JSON is part of
// package remote's protocol.
type Consent struct {
	// NewKey accepts items that are keyed by other columns than the bot's earlier work.
	NewKey bool `json:"new_key,omitempty"`
	// DefaultName is true for a plugin that no one has named, and NameFromConfig for one named only by BotName.
	DefaultName    bool `json:"default_name,omitempty"`
	NameFromConfig bool `json:"name_from_config,omitempty"`
}

// Notice tells a job what the ledger did with an item, or warns it. Its JSON is part of package remote's protocol.
type Notice struct {
	Item      int64  `json:"item,omitempty"`
	Reference string `json:"reference,omitempty"`
	// Status is how the item ended with no step run. It is empty if it did not end.
	Status  framework.Status `json:"status,omitempty"`
	Text    string           `json:"text"`
	Warning bool             `json:"warning,omitempty"`
}

// Match is how an entry came to be found for an item.
type Match int

const (
	// SameKey is an entry with the item's key.
	SameKey Match = iota
	// OtherColumns is one whose key the item has in the columns that the entry was keyed by.
	OtherColumns
	// NearTwin is one with the item's values under another spelling of its key, which is no longer there.
	NearTwin
)

// Earlier is another item's entry that bears on an item.
type Earlier struct {
	*store.LedgerEntry
	Match Match
	// SameData is true when the item has the data that the other had, or had before a person edited it.
	SameData bool
}

// Started says whether a Once step has started for the entry.
func (e Earlier) Started() bool { return len(e.Item.Checkpoints) > 0 }

// Place names the entry's batch or queue.
func (e Earlier) Place() string {
	if e.Queue == nil {
		return "a queue that has been deleted"
	}
	return placeOf(e.Queue)
}

func (e Earlier) where() string {
	if e.Removed {
		return e.Place()
	}
	return fmt.Sprintf("%s (item %d)", e.Place(), e.Item.ID)
}

func placeOf(q *store.Queue) string {
	if q.IsBatch() {
		return fmt.Sprintf("the batch %q", q.Name)
	}
	return fmt.Sprintf("the queue %q", q.Name)
}

// History is what the ledger has of one item's key.
type History struct {
	Item *item.Item
	Key  item.BusinessKey
	// Earlier are the entries of this bot, from the oldest, and OtherBots those of others with the same key.
	Earlier   []Earlier
	OtherBots []*store.LedgerEntry

	lost []lostKey
}

// IsEmpty is true if nothing is known that bears on the item.
func (h History) IsEmpty() bool { return len(h.Earlier)+len(h.lost) == 0 }

// LookUp returns the history of each item that has a key. It takes a few hundred at a time, and locks nothing.
func (p Policy) LookUp(t *store.Tx, items ...*item.Item) ([]History, error) {
	var histories []History
	for _, it := range items {
		if it.HasKey() {
			histories = append(histories, History{Item: it, Key: it.BusinessKey(p.Queue.KeyColumns())})
		}
	}
	if len(histories) == 0 {
		return nil, nil
	}
	usedColumns, err := t.LedgerColumns(p.Bot)
	if err != nil {
		return nil, err
	}
	return histories, p.fill(t, histories, usedColumns, false)
}

// fill adds to each history the entries that bear on its item. With lock, their items are locked.
func (p Policy) fill(t *store.Tx, histories []History, usedColumns []string, lock bool) error {
	var keys, twins []any
	for i, h := range histories {
		if p.Lost.Ever {
			if err := p.readLost(t, &histories[i], usedColumns); err != nil {
				return err
			}
		}
		twins = append(twins, h.Key.Twin)
		for _, hash := range h.hashes(usedColumns) {
			keys = append(keys, hash)
		}
	}
	entries, err := t.LedgerEntries(keys, twins, lock)
	if err != nil || len(entries) == 0 {
		return err
	}
	byHash := map[string][]*store.LedgerEntry{}
	for _, e := range entries {
		byHash[e.Hash], byHash[e.Twin] = append(byHash[e.Hash], e), append(byHash[e.Twin], e)
	}
	for i := range histories {
		h := &histories[i]
		var found []*store.LedgerEntry
		for _, hash := range append(h.hashes(usedColumns), h.Key.Twin) {
			found = append(found, byHash[hash]...)
		}
		slices.SortStableFunc(found, func(a, b *store.LedgerEntry) int { return cmp.Compare(a.RootID, b.RootID) })
		for _, e := range found {
			if err := h.add(t, p.Bot, e, usedColumns); err != nil {
				return err
			}
		}
	}
	return nil
}

// hashes are the item's own key, its former reading, and the keys that it has in the columns that the bot has used before.
func (h *History) hashes(usedColumns []string) []string {
	hashes := []string{h.Key.Hash}
	if h.Key.Former != "" {
		hashes = append(hashes, h.Key.Former)
	}
	for _, columns := range usedColumns {
		if !h.Key.FromData || columns == "" || columns == h.Key.Columns {
			continue
		}
		under := h.Item.KeyHashesUnder(columns)
		if under == nil { // the column may have been renamed, and made part of a wider key
			under = h.Item.KeyPartHashes()
		}
		hashes = append(hashes, under...)
	}
	return hashes
}

// isKeyedAs says whether the item has an entry's key in the columns that the entry was keyed by.
func (h *History) isKeyedAs(e *store.LedgerEntry, usedColumns []string) bool {
	if e.Columns != "" {
		usedColumns = []string{e.Columns}
	}
	return slices.Contains(h.hashes(usedColumns), e.Hash)
}

// add keeps an entry, if it bears on the item.
func (h *History) add(t *store.Tx, bot string, e *store.LedgerEntry, usedColumns []string) error {
	it, other := h.Item, e.Item
	if e.Bot != bot && e.Hash == h.Key.Hash {
		h.OtherBots = append(h.OtherBots, e)
	}
	inThisBatch := it.IsRow() && other.QueueID == it.QueueID
	known := slices.ContainsFunc(h.Earlier, func(k Earlier) bool { return k.RootID == e.RootID })
	if e.Bot != bot || e.RootID == it.Root() || known || inThisBatch && other.Row > 0 {
		return nil
	}
	sameData := it.MatchesHashes(e.DataHashes(), e.Columns) || value.HasHash(it.Data, other.EditedFrom) ||
		other.Data != nil && it.HasDataOf(other, h.Key)
	found := Earlier{LedgerEntry: e, SameData: sameData}
	ownKey := e.Hash == h.Key.Hash || e.Hash == h.Key.Former
	switch {
	case e.Alias && (inThisBatch || !ownKey || !slices.Contains(it.KeyHashesUnder(e.Columns), e.Hash)):
		return nil
	case ownKey && !inThisBatch && !e.Alias:
		found.Match = SameKey
	case e.Alias, !inThisBatch && h.isKeyedAs(e, usedColumns):
		found.Match = OtherColumns
	case e.Hash == h.Key.Hash, e.Twin == h.Key.Twin:
		found.Match = NearTwin
		if err := t.Fetch(`reference = ? AND queue_id = ?`, other.Reference, it.QueueID); err != nil {
			return err
		}
		// Keys that came in one file are two, however alike.
		together, err := t.Exists(`SELECT id FROM items WHERE reference = ? AND queue_id = ? AND id <> ?
			AND (sheet_row > 0 OR ident = '' AND created = (SELECT created FROM items WHERE id = ?))`,
			other.Reference, it.QueueID, it.ID, it.Root())
		if err != nil || together && !e.Removed {
			return err
		}
	default:
		return nil
	}
	h.Earlier = append(h.Earlier, found)
	return nil
}
