package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
)

// A repeat is a draft for which a Once step ran from a sheet. It gets a warning and no refusal,
// since the queue's bot may do other work for the same keys.
type repeat struct {
	draft            int
	reference, batch string
}

// findRepeats asks the ledger, which also knows the rows that have been purged.
func findRepeats(ctx context.Context, s *store.Store, drafts store.Series) ([]repeat, error) {
	const perQuery = 400
	return store.Reading(ctx, s, func(t *store.Tx) ([]repeat, error) {
		hasBatches, err := t.Exists(`SELECT id FROM queues WHERE bot <> ''`)
		if err != nil || !hasBatches {
			return nil, err
		}
		var found []repeat
		for start, part := range drafts.Parts(perQuery) {
			batches, err := batchesThatStarted(t, part)
			if err != nil {
				return nil, err
			}
			for i, batch := range batches {
				if batch != "" {
					found = append(found, repeat{start + i, part[i].Reference, batch})
				}
			}
		}
		return found, nil
	})
}

// batchesThatStarted names, for each draft, the last batch in which a Once step started for its key, or "".
func batchesThatStarted(t *store.Tx, drafts []item.Draft) ([]string, error) {
	keys := make([]item.BusinessKey, len(drafts))
	var hashes, twins []any
	for i, d := range drafts {
		if d.Reference != "" {
			keys[i] = (&item.Item{Reference: d.Reference, Data: d.Data}).BusinessKey("")
			hashes, twins = append(hashes, keys[i].Hash, keys[i].Former), append(twins, keys[i].Twin)
		}
	}
	entries, err := t.LedgerEntries(hashes, twins, false)
	byHash := map[string]string{}
	for _, e := range entries {
		if e.Queue != nil && e.Queue.IsBatch() && len(e.Item.Checkpoints) > 0 {
			byHash[e.Hash] = e.Queue.Name
		}
	}
	batches := make([]string, len(drafts))
	for i, key := range keys {
		batches[i] = cmp.Or(byHash[key.Hash], byHash[key.Former])
	}
	return batches, err
}

func (in *Input) warnOf(repeats []repeat, remedy string) {
	if len(repeats) > 0 {
		in.Warnings = append(in.Warnings,
			fmt.Sprintf("A step that must not repeat has already run for %d of these items, such as %q in the batch %q. "+
				"A robot on this queue will do them again, unless its OncePer is key. If you mean neither, %s",
				len(repeats), repeats[0].reference, repeats[0].batch, remedy))
	}
}

// warnOfAdded takes each draft's new item, or 0.
func (in *Input) warnOfAdded(repeats []repeat, ids []int64) {
	const listed = 100
	repeats = slices.DeleteFunc(repeats, func(r repeat) bool { return ids[r.draft] == 0 })
	if len(repeats) > listed {
		in.warnOf(repeats, "pause the queue, delete its new items, and add only the rows still to do")
		return
	}
	words := []string{"reframe items delete"}
	for _, r := range repeats {
		words = append(words, fmt.Sprint(ids[r.draft]))
	}
	in.warnOf(repeats, "remove them with `"+strings.Join(words, " ")+"`")
}
