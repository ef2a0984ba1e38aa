// Package states is the machine of four states that runs every job, real or replayed. It knows no
// file, database or wall clock: [Run] is handed bots, a source and a clock.
package states

import (
	"context"
	"fmt"
	"strings"

	"github.com/looplab/fsm"
)

// State is one of the four states.
type State string

// The states.
const (
	Init           State = "Init"
	GetTransaction State = "GetTransaction"
	Process        State = "Process"
	End            State = "End"
)

// A trigger is why a state was left.
type trigger string

const (
	opened      trigger = "applications are open"
	notOpened   trigger = "failed, breaker tripped, or nothing to do"
	gotItem     trigger = "there is an item"
	noItem      trigger = "no item, stop request, or source failed"
	carryOn     trigger = "success, business exception or postponed"
	retryAtOnce trigger = "retry without a restart"
	restart     trigger = "system exception, or Reset failed"
	fault       trigger = "result not stored, or step hung"
)

// transitions is the whole machine.
var transitions = []struct {
	from State
	when trigger
	to   State
}{
	{Init, opened, GetTransaction},
	{Init, notOpened, End},
	{GetTransaction, gotItem, Process},
	{GetTransaction, noItem, End},
	{Process, carryOn, GetTransaction},
	{Process, retryAtOnce, GetTransaction},
	{Process, restart, Init},
	{Process, fault, End},
}

// Diagram draws the transition table in Mermaid's syntax.
func Diagram() string {
	var b strings.Builder
	fmt.Fprintf(&b, "stateDiagram-v2\n    [*] --> %s\n", Init)
	for _, t := range transitions {
		fmt.Fprintf(&b, "    %s --> %s: %s\n", t.from, t.to, t.when)
	}
	fmt.Fprintf(&b, "    %s --> [*]\n", End)
	return b.String()
}

// run drives one worker from Init to End. The work is done here and not in fsm's callbacks, and
// events get a context that never ends, because a cancelled one leaves fsm stuck for good.
func (w *worker) run() {
	var events fsm.Events
	for _, t := range transitions {
		events = append(events, fsm.EventDesc{Name: string(t.when), Src: []string{string(t.from)}, Dst: string(t.to)})
	}
	machine := fsm.NewFSM(string(Init), events, nil)
	for {
		state := State(machine.Current())
		w.emit(Entered{Worker: w.env.Worker, State: state})
		var next trigger
		switch state {
		case Init:
			next = w.initialize()
		case GetTransaction:
			next = w.getTransaction()
		case Process:
			next = w.process()
		case End:
			w.end()
			return
		}
		if err := machine.Event(context.Background(), string(next)); err != nil {
			panic(fmt.Sprintf("states: %s has no transition for %q: %v", state, next, err))
		}
	}
}
