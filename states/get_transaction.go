package states

import (
	"errors"

	"github.com/reframe/reframe/framework"
)

func (w *worker) getTransaction() trigger {
	// An item claimed with the last result is already recorded as started, so it is worked.
	if item := w.claimed; item != nil {
		w.claimed = nil
		w.current = hand{item: item, number: w.nextNumber()}
		return gotItem
	}
	for failed := 0; ; {
		if w.again.item == nil {
			w.adopt()
		}
		if w.stopping() {
			w.conclude(Stopped, nil)
			return noItem
		}
		var err error
		if w.again.item != nil {
			err = w.resume()
		} else if w.reserve() {
			err = w.fetch()
		} else {
			w.conclude(Limit, nil)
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
		case errors.Is(err, framework.ErrLost) && w.again.item != nil:
			w.again = hand{}
		case w.abort.Err() == nil:
			w.emit(Called{Worker: w.env.Worker, Name: "Next", Err: err})
			if failed++; failed >= w.settings.RetryNumberGetTransactionItem {
				w.conclude(SourceError, err)
				return noItem
			}
			w.waitUntil(w.Clock.Now().Add(sourcePause), "source")
		}
	}
}

// fetch asks the source for a new item, in a place that has been reserved.
func (w *worker) fetch() error {
	var item *framework.Item
	err := w.guard("Next", func() (err error) {
		item, err = w.source.Next(w.abort)
		return err
	})
	if err != nil || item == nil {
		w.release()
		return err
	}
	w.current = hand{item: item, number: w.nextNumber()}
	return nil
}

// resume takes up the item that was kept for a retry, under its old number.
func (w *worker) resume() error {
	if source, ok := w.source.(resumer); ok {
		if err := source.Resume(w.abort, w.again.item); err != nil {
			return err
		}
	}
	w.current, w.again = w.again, hand{}
	return nil
}

// adopt takes over a retry that another worker left when it ended.
func (w *worker) adopt() {
	w.mu.Lock()
	if len(w.orphans) > 0 {
		w.again, w.orphans = w.orphans[0], w.orphans[1:]
	}
	w.mu.Unlock()
	w.waitUntil(w.again.at, "retry")
}
