package purge

import (
	"context"
	"strconv"
	"time"

	"github.com/reframe/reframe/internal/store"
)

// pause is the least time between a bot's unattended purges, since each reads all its items and may rewrite
// the store's file.
const pause = 12 * time.Hour

// Unattended is the purge that follows a job of spec's bot. It does nothing if one succeeded a short while ago.
func Unattended(ctx context.Context, db *store.Store, spec Spec) (Result, error) {
	fact := "purged for " + spec.Bot
	text, err := store.Reading(ctx, db, func(t *store.Tx) (string, error) { return t.Fact(fact) })
	last, _ := strconv.ParseInt(text, 10, 64) // none is long ago
	if err != nil || db.Now().Sub(time.UnixMilli(last)).Abs() < pause {
		return Result{}, err
	}
	plan, err := NewPlan(ctx, db, spec)
	if err != nil {
		return Result{}, err
	}
	done, err := plan.Run(ctx)
	if err == nil {
		err = db.Erase(ctx, false)
	}
	if err != nil {
		return done, err
	}
	return done, db.Write(ctx, func(t *store.Tx) error { return t.SetFact(fact, strconv.FormatInt(t.Now.UnixMilli(), 10)) })
}
