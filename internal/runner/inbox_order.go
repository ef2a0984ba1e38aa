package runner

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/inbox"
	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/store"
)

// This file keeps the rows of an inbox's older files from winning over its newer ones.

// order parts the batches that are due. first are from the oldest. last, from the newest, are those
// that share a key with a newer one or with a file to load, or may, since that file cannot be read.
func (r *inboxRun) order(ctx context.Context) (first, last []*inboxBatch, err error) {
	settled, err := r.settled(ctx)
	if err != nil {
		return nil, nil, err
	}
	var newer map[string]bool
	var allRead bool
	for _, b := range slices.Backward(r.batches) {
		if settled[b.queue.ID] != "" {
			continue
		}
		standing, err := r.standing(ctx, b.queue)
		if err != nil {
			return nil, nil, err
		}
		if !standing.Due {
			continue
		}
		if newer == nil {
			newer, allRead = r.identsToLoad()
		}
		if !allRead || slices.ContainsFunc(standing.Idents, func(ident string) bool { return newer[ident] }) {
			last = append(last, b)
		} else {
			first = append(first, b)
		}
		for _, ident := range standing.Idents {
			newer[ident] = true
		}
	}
	slices.Reverse(first)
	return first, last, nil
}

// identsToLoad reads the files that are ready, and says whether that is all of them.
func (r *inboxRun) identsToLoad() (idents map[string]bool, all bool) {
	idents = map[string]bool{}
	for _, f := range r.files {
		if f.Left != nil {
			return idents, false
		}
		s := r.peek(f.Path())
		if s == nil {
			return idents, false
		}
		for _, ident := range s.Idents() {
			idents[ident] = true
		}
	}
	return idents, true
}

// peek reads a file outside its turn. It is nil if that fails; what is wrong is found when its turn comes.
func (r *inboxRun) peek(path string) *batch.Sheet {
	path = r.folder.Find(path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	s, err := batch.ReadSheet(path, batch.ReadOptions(r.Settings, r.Bot.Row), r.Settings.KeyColumn)
	if err != nil {
		return nil
	}
	s.Identify(nil, nil)
	return s
}

// correctsByKey is true where a row of one file may correct that of another.
func (r *inboxRun) correctsByKey() bool {
	return r.Settings.OncePer != ledger.PerBatch && r.Settings.KeyColumn != ""
}

// leftAfter finds a file that this run has left, and that may correct the rows of b.
func (r *inboxRun) leftAfter(b *inboxBatch) *inbox.File {
	for _, f := range r.left {
		if r.correctsByKey() && f.Dated().UnixMilli() >= b.queue.Sheet.Arrival.Dated {
			return f
		}
	}
	return nil
}

// placeAmongOthers tells an arrival which of the inbox's other files are older, and which may be newer.
func (r *inboxRun) placeAmongOthers(ctx context.Context, a *arrival) error {
	a.olderAmong = func([]int64) ([]*store.Queue, error) { return nil, nil }
	if !r.correctsByKey() {
		return nil
	}
	var names []string
	for _, b := range r.batches {
		names = append(names, b.queue.Name)
	}
	for _, b := range r.idle {
		names = append(names, b.Name)
	}
	f := a.file
	firstTaken, dated := f.FirstTaken(names), f.Dated().UnixMilli()
	isNewer := func(b store.BatchName) bool {
		return b.Dated > dated || firstTaken != "" && inbox.CompareTaken(b.Name, firstTaken) > 0
	}
	isRival := func(q *store.Queue) bool { return isNewer(store.BatchName{Name: q.Name, Dated: q.Sheet.Arrival.Dated}) }
	if err := r.readIdle(ctx, isNewer); err != nil {
		return err
	}
	a.rivals = r.rivalsOf(f, isRival)
	a.olderAmong = func(ids []int64) (older []*store.Queue, err error) {
		err = r.readIdleAmong(ctx, ids)
		for _, b := range r.batches {
			if !isRival(b.queue) && slices.Contains(ids, b.queue.ID) {
				older = append(older, b.queue)
			}
		}
		return older, err
	}
	return nil
}

// rivalsOf lists the files that may be newer than f, from the oldest. isRival says which of the loaded ones are.
func (r *inboxRun) rivalsOf(f *inbox.File, isRival func(*store.Queue) bool) (rivals []batch.Rival) {
	for _, b := range r.batches {
		if q := b.queue; isRival(q) {
			rivals = append(rivals, batch.Rival{Name: q.Name, Batch: q, Marked: r.marksOf(q.Sheet.File)})
		}
	}
	slices.SortStableFunc(rivals, func(a, b batch.Rival) int {
		return cmp.Compare(a.Batch.Sheet.Arrival.Dated, b.Batch.Sheet.Arrival.Dated)
	})
	for _, next := range r.files[slices.Index(r.files, f)+1:] {
		rival := batch.Rival{Name: next.Arrived, Marked: r.marksOf(next.Path()), Data: r.forgottenData[next]}
		if len(rival.Marked)+len(rival.Data) > 0 {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// marksOf reads a file for the keys that it marks, since the store has no marked row.
func (r *inboxRun) marksOf(path string) map[string]bool {
	marked, known := r.marked[path]
	if known || r.Settings.SkipColumn == "" {
		return marked
	}
	if s := r.peek(path); s != nil {
		marked = s.MarkedIdents()
	}
	r.marked[path] = marked
	return marked
}
