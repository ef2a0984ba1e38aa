package commands

import (
	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/workspace"
)

// storeCommand holds what concerns the store as a whole.
func storeCommand() *cobra.Command {
	var flags StoreFlags
	caughtUp := New("caught-up", "Say that a store which had gone back in time knows of all that was done", cobra.NoArgs, flags.Opening(func(s *Session) error {
		wasBehind, err := ledger.CatchUp(s.Ctx, s.Store, workspace.Who())
		if err != nil {
			return err
		}
		text := "The store was not behind, so nothing was changed."
		if wasBehind {
			text = "Once steps of which the store has no record will run without a check, except for items that are failed or not due now. " +
				"Items that are in doubt still wait for `items settle`."
		}
		return s.Tell(map[string]bool{"was_behind": wasBehind}, "%s", text)
	}))
	caughtUp.Long = caughtUp.Short + ".\n\nFirst run every file and queue that was worked since the copy was made, and settle what is in doubt.\n" +
		"Work that the store does not know of after this will be done again if it comes again."
	behind := New("behind", "Say that the store lacks some of what was done, as a new one or an old copy does", cobra.NoArgs, flags.Creating(func(s *Session) error {
		if err := s.Store.Write(s.Ctx, func(t *store.Tx) error { return ledger.MarkBehind(t, workspace.Who()+" said so.") }); err != nil {
			return err
		}
		return s.Tell(map[string]bool{"behind": true}, "%s", ledger.BehindWarning)
	}))
	return flags.Group("store", "Look after the store", behind, caughtUp)
}
