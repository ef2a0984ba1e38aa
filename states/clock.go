package states

import (
	"context"
	"time"
)

// Clock is the machine's only source of time.
type Clock interface {
	Now() time.Time
	// Sleep returns after d, or as soon as ctx is done.
	Sleep(ctx context.Context, d time.Duration)
	// WithTimeout is context.WithTimeout on this clock. After d the context's cause must be
	// context.DeadlineExceeded.
	WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc)
}

type wallClock struct{}

func (wallClock) Now() time.Time { return time.Now() }

func (wallClock) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (wallClock) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d)
}

// waitUntil sleeps until t or a stop request.
func (w *worker) waitUntil(t time.Time, why string) {
	if d := t.Sub(w.Clock.Now()); d > 0 && !w.stopping() {
		w.emit(Waiting{Worker: w.env.Worker, For: d, Why: why})
		w.Clock.Sleep(w.stopCtx, d)
	}
}

// withLimit bounds ctx by d, where zero is no bound.
func (w *worker) withLimit(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if d == 0 {
		return context.WithCancel(ctx)
	}
	return w.Clock.WithTimeout(ctx, d)
}
