package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/wording"
)

// alwaysReady has a plugin opened for a file of which --only may pick no row. Only then are the file's columns
// checked, and until they are, it stays unloaded and holds up the rows of older files.
type alwaysReady struct{ *claim.Source }

func (alwaysReady) Ready(context.Context) (bool, error) { return true, nil }

// checkOnly refuses keys that are neither in a file to load nor in a batch of the inbox.
func (r *inboxRun) checkOnly(ctx context.Context) error {
	only := r.spec.Only
	if only == nil {
		return nil
	}
	for _, f := range r.files {
		if s := r.peek(f.Path()); s != nil {
			only.seeRows(len(s.Rows), s.Row)
		}
	}
	ids, err := only.batchesWithReferences(ctx, r.db)
	if err == nil {
		err = cmp.Or(r.readIdleAmong(ctx, ids), r.showBatches(ctx))
	}
	if err == nil && only.lacksAny() {
		err = cmp.Or(r.readAllIdle(ctx), r.showBatches(ctx))
	}
	if err != nil {
		return err
	}
	return only.settle(r.sourceName())
}

// showBatches lets --only see the rows of batches.
func (r *inboxRun) showBatches(ctx context.Context) error {
	for _, b := range r.batches {
		if err := r.spec.Only.seeStored(ctx, r.db, b.queue, eachStored); err != nil {
			return err
		}
	}
	return nil
}

// missedPicks warns of the rows that --only names and that are still to be worked, and says whether there are any.
func (r *inboxRun) missedPicks(ctx context.Context) (bool, error) {
	only := r.spec.Only
	if only == nil {
		return false, nil
	}
	var missed []string
	for _, b := range r.batches {
		err := eachStored(ctx, r.db, b.queue, func(it *item.Item) {
			if it.Status == item.New && only.picks(it.Reference, it.Key) {
				missed = append(missed, it.Reference)
			}
		})
		if err != nil {
			return false, err
		}
	}
	for _, f := range r.left {
		s := r.peek(f.Path())
		for i := 0; s != nil && i < len(s.Rows); i++ {
			if row := s.Row(i); only.picks(row.Reference, row.Ident) {
				missed = append(missed, row.Reference)
			}
		}
	}
	if len(missed) == 0 {
		return false, nil
	}
	slices.Sort(missed)
	r.log.Warn(fmt.Sprintf("Of what --only names, this %s left for a later run: %s.",
		r.was(), wording.List(slices.Compact(missed), 20, ", ")))
	return true, nil
}
