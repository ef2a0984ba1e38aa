package store

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/table"
)

// Item is a queue's item or a sheet's row.
type Item struct {
	ID, QueueID int64
	// Version grows with every change.
	Version int64
	Status  Status
	// GUID is this item's own. Key is shared by its retry copies, until a person starts it afresh.
	GUID, Key string
	// RootID is the first item of the retry chain, and AncestorID the one before; 0 on the first.
	RootID, AncestorID int64

	Reference, Description, Comment string
	Tags                            []string
	Priority                        Priority
	Deadline, NotBefore             time.Time
	// Postponed tells a postponement or a long wait from a retry that the robot sits out.
	Postponed bool
	Progress  string
	Data      table.Data
	Output    table.Data

	// Retry counts earlier attempts, and Spent those that used the allowance.
	Retry, Spent int
	// Manual is true from a person's retry on.
	Manual   bool
	Workflow string

	// Bot is the last to take it, in the job JobID. Outcome to Exhausted describe its last attempt,
	// or on a fresh retry copy its ancestor's.
	Bot                        string
	JobID                      int64
	Outcome                    framework.Status
	Step, Code, Cause, Message string
	Exhausted                  bool
	// Resolution is Resolved or Discarded once a person has closed the fallout.
	Resolution Fallout
	// Review is Orchestrator's review status, which changes nothing here.
	Review string

	Checkpoints []framework.Checkpoint
	Attempts    []Attempt

	// Row is a row's number in its sheet, and 0 once it has left. Ident is what it is known by.
	Row   int
	Ident string
	// NewData is what the sheet holds now, when that differs and it is too late to take it unasked.
	NewData table.Data

	Created, Started, Ended, Updated time.Time

	// Token is the claim of the robot that holds the item, or 0.
	Token int64
	// Unreadable says why part of the stored item could not be read. It is then never worked.
	Unreadable string

	resumes    int    // free resumes after crashes
	unverified bool   // in doubt, and Verify is still to be asked
	onceJob    int64  // the job that last started a Once step
	mayRepeat  bool   // a person accepted that another batch has this key
	editedFrom string // the hash of the sheet's row when a person edited the item
	partial    bool   // only the columns of a claim were read, and there is more to it
}

// Attempt is one try at an item. Its JSON is a stored format.
type Attempt struct {
	Job        int64               `json:"job,omitempty"`
	Token      int64               `json:"token,omitempty"`
	Worker     int                 `json:"worker,omitempty"`
	Number     int                 `json:"number,omitempty"`
	Retry      int                 `json:"retry"`
	Workflow   string              `json:"workflow,omitempty"`
	Status     framework.Status    `json:"status"`
	Step       string              `json:"step,omitempty"`
	Code       string              `json:"code,omitempty"`
	Message    string              `json:"message,omitempty"`
	Then       framework.Sequel    `json:"then,omitempty"`
	At         time.Time           `json:"at,omitzero"`
	Screenshot string              `json:"screenshot,omitempty"`
	Started    time.Time           `json:"started,omitzero"`
	Ended      time.Time           `json:"ended"`
	Steps      []framework.StepRun `json:"steps,omitempty"`
	// Output is set on an attempt that did not succeed; a success's is the item's.
	Output table.Data `json:"output,omitempty"`
	// Refused is true for a result that came after its robot had lost the item.
	Refused bool `json:"refused,omitempty"`
}

// Pending is the Bot Status of an item with no final outcome.
const Pending framework.Status = "Pending"

// IsRow says whether the item belongs to a batch.
func (it *Item) IsRow() bool { return it.Ident != "" }

// Doubt returns the Once step that is not known to have happened, or nil.
func (it *Item) Doubt() *framework.Checkpoint { return retry.Doubt(it.Checkpoints) }

// Counted is false for a row that has left its sheet and left no unfinished Once step behind.
func (it *Item) Counted() bool {
	return !it.IsRow() || it.Row > 0 || len(it.Checkpoints) > 0 && it.Status != Successful && it.Resolution == ""
}

// Fallout says what has become of the item's failure.
func (it *Item) Fallout() Fallout {
	failed := it.Outcome != "" && it.Outcome != framework.Successful && it.Outcome != framework.Postponed
	switch {
	case it.Status == Deleted, it.Status == Retried:
		return ""
	case it.NewData != nil:
		return Waiting
	case it.Resolution != "":
		return it.Resolution
	case !it.Counted():
		return ""
	case it.Status == Failed, it.Status == Abandoned:
		return Waiting
	case failed:
		return Retrying
	}
	return ""
}

// Verdict is the truth about an item, as the results file tells it.
type Verdict struct {
	Status        framework.Status
	Code, Message string
	// NeedsPerson is true for what makes a job exit with 3.
	NeedsPerson bool
}

// Verdict sums the item up.
func (it *Item) Verdict() Verdict {
	v := Verdict{Status: it.Outcome, Code: it.Code, Message: it.Message}
	doubt := it.Doubt()
	switch open := it.Status == New || it.Status == InProgress; {
	case it.Unreadable != "":
		return Verdict{framework.SystemException, "UNREADABLE", it.Unreadable, true}
	case doubt != nil && (it.Status != New || it.NewData != nil):
		v.Status, v.Code = framework.InDoubt, "IN_DOUBT"
		v.Message = fmt.Sprintf("Step %q may or may not have happened: %s", doubt.Step, it.Message)
	case it.NewData != nil && it.Status == Successful:
		v.Code, v.Message = "DATA_CHANGED", "This row changed after it was done, and was not done again: "+it.changes()
	case it.NewData != nil:
		v = Verdict{framework.SystemException, "DATA_CHANGED", "This row changed after work on it began, and waits for a person: " + it.changes(), true}
	case it.Status == New && it.Postponed:
		v.Status = framework.Postponed
		v.Message = fmt.Sprintf("Until %s. %s", it.NotBefore.Format(time.DateTime), it.Message)
	case open, it.Status == Deleted && it.Outcome == "":
		v.Status = Pending
	}
	if it.Resolution != "" {
		v.Message = fmt.Sprintf("Marked %s by a person. %s", it.Resolution, v.Message)
	}
	v.NeedsPerson = it.Fallout() == Waiting && v.Status != framework.BusinessException
	return v
}

// changes describes how NewData differs from Data.
func (it *Item) changes() string {
	text := ""
	names := append(it.NewData.Names(), it.Data.Names()...)
	for i, name := range names {
		was, _ := it.Data.Get(name)
		is, _ := it.NewData.Get(name)
		if (table.Data{{Value: was}}).Hash() != (table.Data{{Value: is}}).Hash() && slices.Index(names, name) == i {
			text += fmt.Sprintf("%s was %q and is now %q. ", name, was, is)
		}
	}
	return strings.TrimSpace(text)
}

// A New item's turn is its place, or its wake-up time above asleep, or parked while no robot may
// take it. Other items have turn 0, so one index serves robots and lists.
const (
	asleep int64 = 1 << 60
	parked int64 = 1 << 62
)

// place puts priority Deadline first, then items with a deadline, then the rest, each by priority.
func (it *Item) place() int64 {
	const span = 1 << 48 // beyond any time in milliseconds
	if it.IsRow() {
		return int64(it.Row)
	}
	class := int64(slices.Index(Priorities, it.Priority))
	if !it.Deadline.IsZero() {
		return class*span + min(max(ms(it.Deadline), 0), span-2)
	}
	if it.Priority == Deadline {
		return span - 1
	}
	return (class + 3) * span
}

func (it *Item) turn(now time.Time) int64 {
	switch {
	case it.Status != New:
		return 0
	case it.Token != 0, it.NewData != nil:
		return parked
	case ms(it.NotBefore) > ms(now):
		return asleep + ms(it.NotBefore)
	}
	return it.place()
}
