package runner

import (
	"context"
	"fmt"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/workspace"
)

// announcing wraps Spec.Store, so that the first opening tells of a store that is new.
func (j *job) announcing(open func(context.Context) (*store.Store, error)) func(context.Context) (*store.Store, error) {
	return func(ctx context.Context) (*store.Store, error) {
		db, err := open(ctx)
		if err != nil || j.store != nil {
			return db, err
		}
		return db, j.announce(ctx, db)
	}
}

// announce goes by what the store holds, and not by who made its file. So the warning outlasts a job
// that was refused, and so does the note of the store before.
func (j *job) announce(ctx context.Context, db *store.Store) error {
	var hasJobs, hasQueues, restored bool
	err := db.Read(ctx, func(t *store.Tx) error {
		err := t.One(`SELECT (SELECT MAX(id) FROM jobs) IS NOT NULL, (SELECT MAX(id) FROM queues) IS NOT NULL`,
			nil, &hasJobs, &hasQueues)
		if err == nil && !hasJobs {
			restored, err = t.Exists(`SELECT id FROM audit WHERE action = 'restore'`)
		}
		return err
	})
	if err != nil {
		return err
	}
	bot := j.Workers[0].Bot.Name
	if hasJobs || restored {
		workspace.NoteStore(bot, db)
		return nil
	}
	j.newStore, j.previousStore = !hasQueues, workspace.LastStore(bot)
	text := fmt.Sprintf("This is a new store, which knows of no earlier work: %s.", db)
	switch {
	case j.previousStore == db.String():
		j.Log.Warn(text + " This bot has used a store there before. If that was lost, stop and restore it.")
	case j.previousStore != "":
		j.Log.Warn(fmt.Sprintf("%s On this machine the bot %q last used %s. If you meant that, stop and give --store.",
			text, bot, j.previousStore))
	case j.newStore:
		j.Log.Warn(text)
	}
	return nil
}
