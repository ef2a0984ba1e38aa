package states

import (
	"errors"
	"fmt"

	"github.com/reframe/reframe/framework"
)

func (w *worker) initialize() trigger {
	w.first.Do(func() { w.firstErr = w.prepare() })
	switch {
	case w.idle:
		return notOpened
	case w.firstErr != nil:
		w.conclude(InitFailed, w.firstErr)
		return notOpened
	case w.tripped():
		err := errors.New(sentences(w.settings.ExceptionMessageConsecutiveErrors,
			fmt.Sprintf("MaxConsecutiveSystemExceptions is %d.", w.settings.MaxConsecutiveSystemExceptions)))
		w.env.Log.Error(err.Error())
		w.conclude(ConsecutiveExceptions, err)
		return notOpened
	}
	if err := w.open(); err != nil {
		if w.abort.Err() != nil {
			w.conclude(Stopped, nil)
		} else {
			w.env.Log.Error("Init failed: " + w.redact(err))
			w.conclude(InitFailed, err)
		}
		return notOpened
	}
	if w.made.Describe != nil {
		w.bot = w.made.Describe()
		if !w.admit() {
			return notOpened
		}
	}
	return opened
}

// prepare is the part of Init that runs once for the whole job, while the other workers wait.
func (w *worker) prepare() error {
	if w.Setup != nil {
		if err := w.guard("Setup", func() error { return w.Setup(w.abort) }); err != nil {
			w.env.Log.Error("Init failed: " + w.redact(err))
			return err
		}
	}
	if w.made.Describe == nil && !w.admit() {
		w.idle = true
		return nil
	}
	if w.source.RetryOwner() == framework.Queue && w.settings.MaxRetryNumber > 0 {
		w.Log.Warn(fmt.Sprintf("MaxRetryNumber is %d, and has no effect: the queue owns retries.", w.settings.MaxRetryNumber))
	}
	if source, ok := w.source.(readier); ok {
		ready, err := source.Ready(w.abort)
		if later, ok := errors.AsType[*framework.Postponement](err); ok {
			w.waitUntil(later.Until, "retry")
		} else if err != nil || !ready {
			if w.idle = true; err != nil {
				w.conclude(SourceError, err)
			}
			return nil
		}
	}
	all := framework.Env{Config: w.Config, Log: w.Log, Replay: w.Replay}
	if err := w.hook(w.abort, "Kill", w.made.Kill, all); err != nil {
		return fmt.Errorf("the first Kill failed: %w", err)
	}
	return nil
}

func (w *worker) tripped() bool {
	limit := w.settings.MaxConsecutiveSystemExceptions
	return limit > 0 && w.failures >= limit
}

// open tries Open 1 + MaxInitRetryNumber times, with a clean-up between the tries.
func (w *worker) open() error {
	for try := 0; ; try++ {
		if err := w.abort.Err(); err != nil {
			return err
		}
		err := w.hook(w.abort, "Open", w.made.Open, w.env)
		if err == nil || try >= w.settings.MaxInitRetryNumber || w.stopping() {
			return err
		}
		w.closeApplications()
	}
}

// admit ends the job unless the bot is well formed and its source takes it.
func (w *worker) admit() bool {
	_, checkpoints := w.source.(framework.Checkpointer)
	err := validate(w.bot, checkpoints)
	if source, ok := w.source.(admitter); ok && err == nil {
		err = source.Admit(w.abort, w.bot)
	}
	if err != nil {
		w.conclude(Refused, err)
	}
	return err == nil
}
