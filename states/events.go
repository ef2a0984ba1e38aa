package states

import (
	"time"

	"github.com/reframe/reframe/framework"
)

// Event is one of [Entered], [Called], [Waiting], [Started] and [Finished]. Later releases may add
// more. The items and results that events point to are valid only during the call.
type Event interface{ event() }

// Entered is sent when a worker enters a state.
type Entered struct {
	Worker int
	State  State
}

// Called is sent after a hook or the source was called. A hook that the bot lacks counts as called.
type Called struct {
	Worker int
	// Name is Open, Close, Kill, Reset or Screenshot; or, only when they fail, Next, Report or
	// SaveCheckpoints.
	Name string
	Err  error
}

// Waiting is sent before a wait.
type Waiting struct {
	Worker int
	For    time.Duration
	// Why is "retry", "source" (it failed) or "idle" (it has nothing yet).
	Why string
}

// Started is sent before an attempt.
type Started struct {
	Worker, Number int
	Item           *framework.Item
}

// Finished is sent after an attempt, once the source has been told.
type Finished struct {
	Item   *framework.Item
	Result *framework.Result
	// Err is why the source did not take the result, if it did not.
	Err error

	field1, field2 string
}

func (Entered) event()  {}
func (Called) event()   {}
func (Waiting) event()  {}
func (Started) event()  {}
func (Finished) event() {}

func (w *worker) emit(e Event) {
	w.log(e)
	if w.Listen != nil {
		w.listenMu.Lock()
		defer w.listenMu.Unlock()
		w.Listen(e)
	}
}
