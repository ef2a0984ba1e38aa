package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/inbox"
	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/wording"
)

// findForgotten looks for files in done of which the store has no batch. A purge keeps a batch's name, so these
// show that the store has lost work. While it is behind, no Once step runs unchecked, and they are returned to be
// worked again. Otherwise that would repeat their steps, so they are only named.
func (r *inboxRun) findForgotten(ctx context.Context) ([]*inbox.File, error) {
	behind, err := store.Reading(ctx, r.db, ledger.IsBehind)
	if err != nil {
		return nil, err
	}
	r.owesWarning = behind
	files, err := r.folder.Done()
	if err != nil {
		return nil, err
	}
	// Bots may share a folder.
	queues, err := store.Reading(ctx, r.db, func(t *store.Tx) ([]*store.Queue, error) { return t.QueuesWhere(`bot <> ''`) })
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, q := range queues {
		if q.Sheet.Arrival != nil {
			known[store.NameKey(q.Name)] = true
		}
	}
	files = slices.DeleteFunc(files, func(f *inbox.File) bool { return known[store.NameKey(f.Name)] })
	if len(files) == 0 {
		return nil, nil
	}
	found := fmt.Sprintf("The store has no record of %s in the inbox's folder done (%s)",
		wording.Count(len(files), "file", "files"), someNames(files))
	if behind {
		r.log.Warn(found + ". Each is worked again, so that its rows are checked.")
		return files, nil
	}
	r.log.Warn(found + ", so a row of those that comes again would be done twice. If another store worked them, use that one. " +
		"If it is lost or this one is an old copy, give the command `store behind` and run this again: each row is then checked. " +
		"Only if none of their rows can come again, move them out of done.")
	return nil, nil
}

func someNames(files []*inbox.File) string {
	const most = 10
	var names []string
	for _, f := range files[:min(len(files), most)] {
		names = append(names, f.Name)
	}
	if len(files) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
