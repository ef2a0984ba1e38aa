package states

import (
	"errors"

	"github.com/reframe/reframe/framework"
)

func (w *worker) getTransaction() trigger {
	// An item claimed with the last result is already recorded as started, so it is worked.
	if item := w.claimed; item != nil {
		w.claimed = nil
		w.current = heldItem{item: item, number: w.nextNumber()}
		return gotItem
	}
	for failed := 0; ; {
		if w.kept.item == nil {
			w.takeLeftRetry()
		}
		if w.stopping() {
			w.noteEnd(Stopped, nil)
			return noItem
		}
		var err error
		if w.kept.item != nil {
			err = w.resume()
		} else if w.reserveItem() {
			err = w.fetch()
		} else {
			w.noteEnd(Limit, nil)
			return noItem
		}
		later, idle := errors.AsType[*framework.Postponement](err)
		switch {
		case err == nil && w.current.item == nil:
			return noItem
		case err == nil:
			return gotItem
		case idle:
			w.waitUntil(later.Until, "idle")
		case errors.Is(err, framework.ErrLost) && w.kept.item != nil:
			w.kept = heldItem{}
		case w.stepCtx.Err() == nil:
			w.emit(Called{Worker: w.env.Worker, Name: "Next", Err: err})
			failed++
			if failed >= w.settings.RetryNumberGetTransactionItem {
				w.noteEnd(SourceError, err)
				return noItem
			}
			w.waitUntil(w.Clock.Now().Add(sourcePause), "source")
		}
	}
}

// fetch asks the source for a new item, which reserveItem has counted.
func (w *worker) fetch() error {
	var item *framework.Item
	err := w.catchPanic("Next", func() (err error) {
		item, err = w.source.Next(w.stepCtx)
		return err
	})
	if err != nil || item == nil {
		w.releaseItem()
		return err
	}
	w.current = heldItem{item: item, number: w.nextNumber()}
	return nil
}

// resume takes up the item that was kept for a retry, under its old number.
func (w *worker) resume() error {
	if source, ok := w.source.(retryRecorder); ok {
		if err := source.Resume(w.stepCtx, w.kept.item); err != nil {
			return err
		}
	}
	w.current, w.kept = w.kept, heldItem{}
	return nil
}

// takeLeftRetry takes over a retry that another worker left when it ended.
func (w *worker) takeLeftRetry() {
	w.mu.Lock()
	if len(w.leftRetries) > 0 {
		w.kept, w.leftRetries = w.leftRetries[0], w.leftRetries[1:]
	}
	w.mu.Unlock()
	w.waitUntil(w.kept.at, "retry")
}
