package runner

import (
	"context"
	"fmt"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/workspace"
)

// DefaultPluginName is the name of a plugin that neither --name nor BotName names.
const DefaultPluginName = "bot"

// checkNewName refuses a BotName that would hide what was done for this file under the default name.
// A Config may have had a row of that name for a purpose of its own.
func (s *Setup) checkNewName(ctx context.Context) error {
	if !s.Plugin || s.Given("name") || s.Bot.Name == DefaultPluginName || s.Input == "" || !s.Paths.Exists() {
		return nil
	}
	db, err := s.openStore(ctx)
	if err != nil {
		return err
	}
	own, err := db.Jobs(ctx, store.JobFilter{Bot: s.Bot.Name, Limit: 1})
	if err != nil || len(own) > 0 {
		return err
	}
	unnamed, err := db.Bot(ctx, DefaultPluginName)
	if err != nil || !unnamed.HasOnce() {
		return err
	}
	batches, err := db.Batches(ctx)
	for _, q := range batches {
		if q.Bot == DefaultPluginName && workspace.SameFile(q.Sheet.File, s.Input) {
			return fmt.Errorf("BotName is %q, but %s was worked under the name %q, and its rows would be done again. "+
				"If this is the same bot, set BotName to %[3]s. If it is another, give --name once",
				s.Bot.Name, s.Input, DefaultPluginName)
		}
	}
	return err
}
