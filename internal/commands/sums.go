package commands

import (
	"context"

	"github.com/reframe/reframe/internal/store/sums"
)

// UpdateSums follows a command that may have added or changed many items, so that the next count is quick.
func (s *Session) UpdateSums() {
	if err := sums.Update(s.Ctx, s.Store); err != nil && s.Ctx.Err() == nil {
		Warn(s.Cmd, sums.Warning(err))
	}
}

// updateSums does the same after a job. It changes nothing of the job's outcome.
func (j *job) updateSums(ctx context.Context) {
	if !j.hasOwnStore() {
		return
	}
	db, err := j.Paths.Open(ctx)
	if err == nil {
		defer db.Close()
		err = sums.Update(ctx, db)
	}
	if err != nil && ctx.Err() == nil {
		j.log.Warn(sums.Warning(err))
	}
}
