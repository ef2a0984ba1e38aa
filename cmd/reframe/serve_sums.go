package main

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/sums"
)

// keepSumming keeps the console's counts quick after what the server's own users and robots have done.
func keepSumming(ctx context.Context, db *store.Store, log *zap.Logger) {
	for {
		if err := sums.Update(ctx, db); err != nil && ctx.Err() == nil {
			log.Warn(sums.Warning(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
		}
	}
}
