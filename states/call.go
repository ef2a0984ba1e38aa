package states

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
)

const (
	// gracePeriod is how long cancelled code may take to return. It outlasts the 10 s after which a
	// plugin is killed.
	gracePeriod = 12 * time.Second
	// sourcePause separates the tries of a failing source.
	sourcePause = 5 * time.Second
)

var (
	errHung   = errors.New("it ignored its cancelled context and is still running; make it return when ctx is done")
	errExited = errors.New("its goroutine exited")
)

// call runs the author's code on the worker's own goroutine. Code that outlasts ctx by the grace
// period is left running, and that faults the job: nothing else may share its applications.
func (w *worker) call(ctx context.Context, name string, f func(context.Context) error) error {
	if w.calls == nil {
		w.calls = make(chan func())
		go func(calls <-chan func()) {
			for call := range calls {
				call()
			}
		}(w.calls)
	}
	done := make(chan error, 1)
	w.calls <- func() {
		err := errExited
		defer func() { done <- err }()
		err = w.catchPanic(name, func() error { return f(ctx) })
	}
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		graceCtx, cancel := w.Clock.WithTimeout(context.Background(), gracePeriod)
		defer cancel()
		select {
		case err = <-done:
		case <-graceCtx.Done():
			err = errHung
			w.noteEnd(StepHung, fmt.Errorf("%s: %w", name, err))
		}
	}
	if errors.Is(err, errHung) || errors.Is(err, errExited) {
		w.endGoroutine()
	}
	return err
}

// endGoroutine lets the worker's goroutine end.
func (w *worker) endGoroutine() {
	if w.calls != nil {
		close(w.calls)
		w.calls = nil
	}
}

// catchPanic turns a panic into a system exception.
func (w *worker) catchPanic(name string, f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = framework.System(item.CodePanic, "panic: %v", r)
			w.env.Log.Warn(name+" panicked.", zap.String("stack", string(debug.Stack())))
		}
	}()
	return f()
}

// timeoutOrCancel says why ctx ended, as a system exception that quotes err. It is nil while ctx lasts.
func timeoutOrCancel(ctx context.Context, setting string, limit time.Duration, err error) error {
	if ctx.Err() == nil {
		return nil
	}
	code, text := item.CodeCancelled, "cancelled by a second stop request"
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		code, text = item.CodeTimeout, fmt.Sprintf("timed out after %s (%s)", limit, setting)
	}
	if err == nil || err.Error() == ctx.Err().Error() {
		return framework.System(code, "%s", text)
	}
	return framework.System(code, "%s: %w", text, err)
}

// hook calls an optional hook within HookTimeout.
func (w *worker) hook(ctx context.Context, name string, hook framework.Hook, env framework.Env) error {
	var err error
	if hook != nil {
		ctx, cancel := w.withLimit(ctx, w.settings.HookTimeout)
		defer cancel()
		err = w.call(ctx, name, func(ctx context.Context) error { return hook(ctx, &env) })
		if late := timeoutOrCancel(ctx, "HookTimeout", w.settings.HookTimeout, err); late != nil {
			err = late
		}
	}
	w.emit(Called{Worker: env.Worker, Name: name, Err: err})
	return err
}

// closeApplications calls Close, and Kill if that fails, even after the job was cancelled.
func (w *worker) closeApplications() {
	ctx := context.WithoutCancel(w.stepCtx)
	if w.hook(ctx, "Close", w.bot.Close, w.env) != nil {
		_ = w.hook(ctx, "Kill", w.bot.Kill, w.env) // logged, and there is nothing more to try
	}
}

// retryWrite tries a write to the source up to RetryNumberSetTransactionStatus times. Neither kind of
// stop request cancels it, since the work that it records is real.
func (w *worker) retryWrite(name string, write func(context.Context) error) error {
	ctx := context.WithoutCancel(w.stepCtx)
	for try := 1; ; try++ {
		err := w.catchPanic(name, func() error { return write(ctx) })
		if err == nil || errors.Is(err, framework.ErrLost) {
			return err
		}
		w.emit(Called{Worker: w.env.Worker, Name: name, Err: err})
		if try >= w.settings.RetryNumberSetTransactionStatus {
			return err
		}
		w.waitUntil(w.Clock.Now().Add(sourcePause), "source")
	}
}
