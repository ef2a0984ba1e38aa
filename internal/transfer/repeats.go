package transfer

import (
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

func findRepeats(ctx context.Context, s *store.Store, drafts []item.Draft) ([]repeat, error) {
	worked := map[string]string{}
	err := s.EachOnceRow(ctx, func(batch, reference string) { worked[item.KeyIdentity(reference)] = batch })
	var found []repeat
	for i := 0; i < len(drafts) && len(worked) > 0; i++ {
		if batch, ok := worked[item.KeyIdentity(drafts[i].Reference)]; ok {
			found = append(found, repeat{i, drafts[i].Reference, batch})
		}
	}
	return found, err
}

func (in *Input) warnOf(repeats []repeat, remedy string) {
	if len(repeats) > 0 {
		in.Warnings = append(in.Warnings, fmt.Sprintf("A step that must not repeat has already run for %d of these items, such as %q in the batch %q. "+
			"A robot on this queue will do them again, unless its OncePer is key. If you mean neither, %s",
			len(repeats), repeats[0].reference, repeats[0].batch, remedy))
	}
}

// WarnOfRepeats gives, ahead of Add, its warning about rows that were worked from a sheet.
func (in *Input) WarnOfRepeats(ctx context.Context, s *store.Store) error {
	repeats, err := findRepeats(ctx, s, in.Drafts)
	in.warnOf(repeats, "remove them from the sheet.")
	return err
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
