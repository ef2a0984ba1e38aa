package backup

import (
	"context"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/workspace"
)

// originalFact names the store whose backup was restored here, for as long as this may be only a trial.
const originalFact = "restored from"

// TakeOver is for a store that has caught up, and so does real work from now on. If it was restored from another
// place, that ends the move: this machine refuses the other place, whose name is returned.
func TakeOver(ctx context.Context, db *store.Store, location string) (original string, err error) {
	original, err = store.Reading(ctx, db, func(t *store.Tx) (string, error) { return t.Fact(originalFact) })
	if err != nil || original == "" {
		return "", err
	}
	if original == db.String() {
		original = ""
	} else {
		workspace.NoteMove(original, db, location) // before the fact is cleared, so that a kill cannot lose both
	}
	return original, db.Write(ctx, func(t *store.Tx) error { return t.SetFact(originalFact, "") })
}
