package transfer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// Skipped holds the references that Add passes over although the person may mean them to be worked.
type Skipped struct {
	// Differing have other data in the queue than in the input.
	Differing []string
	// Failed have a last item that failed, and that no person has closed.
	Failed []string
}

// Notes says so in sentences, each naming at most limit references.
func (s Skipped) Notes(limit int) []string {
	var notes []string
	note := func(references []string, format string) {
		if n := len(references); n > 0 {
			count := wording.Count(n, "known reference", "known references")
			notes = append(notes, fmt.Sprintf(format, count, wording.List(references, limit, ", ")))
		}
	}
	note(s.Differing, "The data differs for %s: %s. The queue keeps its own; to correct an item, edit it.")
	note(s.Failed, "The item has failed for %s: %s. Adding does not retry it.")
	return notes
}

// Compare finds the drafts that Add would skip, and of which there is more to say than that.
func (in *Input) Compare(ctx context.Context, s *store.Store, queueID int64) (Skipped, error) {
	if !in.keyed {
		return Skipped{}, nil
	}
	references, err := in.storedSpellings(ctx, s, queueID)
	if err != nil {
		return Skipped{}, err
	}
	stored, err := in.readKnown(ctx, s, queueID, references)
	if err != nil {
		return Skipped{}, err
	}
	var skipped Skipped
	first := map[string]value.Data{} // JSON may repeat a reference, and then its first draft is the one added
	for _, d := range in.Drafts {
		key := in.keyOf(d.Reference)
		k, isKnown := stored[key]
		earlier, isRepeat := first[key]
		if isRepeat && !isKnown {
			k.hashes = []string{earlier.Hash()}
		}
		if k.hashes != nil && !slices.Contains(k.hashes, d.Data.Hash()) {
			skipped.Differing = append(skipped.Differing, d.Reference)
		}
		if !isRepeat {
			first[key] = d.Data
		}
		if k.failed && !isRepeat {
			skipped.Failed = append(skipped.Failed, d.Reference)
		}
	}
	return skipped, nil
}

// keyOf is what two references share if Add takes them for the same.
func (in *Input) keyOf(reference string) string {
	if in.fromSheet {
		return item.KeyIdentity(reference)
	}
	return strings.TrimSpace(sqldb.Clean(reference))
}

// storedSpellings lists the references under which the queue may have the drafts.
func (in *Input) storedSpellings(ctx context.Context, s *store.Store, queueID int64) ([]string, error) {
	keys := map[string]bool{}
	for _, d := range in.Drafts {
		keys[in.keyOf(d.Reference)] = true
	}
	if !in.fromSheet {
		return slices.Collect(maps.Keys(keys)), nil
	}
	spellings := map[string]bool{}
	err := s.EachReference(ctx, queueID, func(reference string) {
		if keys[item.KeyIdentity(reference)] {
			spellings[reference] = true
		}
	})
	return slices.Collect(maps.Keys(spellings)), err
}

// knownKey sums up a queue's items for one key. It has several if its references are not unique.
type knownKey struct {
	hashes []string
	lastID int64
	failed bool // the last of them
}

func (in *Input) readKnown(ctx context.Context, s *store.Store, queueID int64, references []string) (map[string]knownKey, error) {
	stored := map[string]knownKey{}
	scan := func(r sqldb.Row) error {
		var id int64
		var reference, text string
		var failed bool
		if err := r.Scan(&id, &reference, &text, &failed); err != nil {
			return err
		}
		data, _ := value.ParseData(text) // what cannot be read differs
		k := stored[in.keyOf(reference)]
		k.hashes = append(k.hashes, data.Hash())
		if id > k.lastID {
			k.lastID, k.failed = id, failed
		}
		stored[in.keyOf(reference)] = k
		return nil
	}
	for chunk := range slices.Chunk(references, 500) {
		args := []any{queueID}
		for _, reference := range chunk {
			args = append(args, reference)
		}
		// The sum keeps the planner off the queue's indexes, so that it uses the reference's.
		err := s.Read(ctx, func(t *store.Tx) error {
			return t.Each(`SELECT id, reference, data, status IN ('Failed', 'Abandoned') AND resolution = '' FROM items
				WHERE 0 + queue_id = ? AND status <> 'Deleted' AND status <> 'Retried'
				AND reference IN (`+sqldb.Marks(len(chunk))+`)`, args, scan)
		})
		if err != nil {
			return nil, err
		}
	}
	return stored, nil
}
