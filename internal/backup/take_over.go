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
	original, err = store.Writing(ctx, db, func(t *store.Tx) (string, error) {
		original, err := t.Fact(originalFact)
		if err != nil || original == "" {
			return "", err
		}
		return original, t.SetFact(originalFact, "")
	})
	if err != nil || original == "" || original == db.String() {
		return "", err
	}
	workspace.NoteMove(original, db, location)
	return original, nil
}
