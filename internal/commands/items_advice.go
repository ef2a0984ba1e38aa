package commands

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/terminal"
)

// advice is a command that would move an item on.
type advice struct {
	args []string
	// When to choose it, as `items show` and a job's summary say it. Each leaves it out if its text is empty.
	onPage, inSummary string
}

// String spells the command for a shell.
func (a advice) String() string {
	var words []string
	for _, arg := range a.args {
		words = append(words, terminal.Quote(arg))
	}
	return strings.Join(words, " ")
}

// fieldsToFill are the flags of `items approve` for a question's fields, each without its value.
func fieldsToFill(fields []string) (args []string) {
	for _, field := range fields {
		args = append(args, "--field", field+"=")
	}
	return args
}

func adviceFor(it *item.Item) []advice {
	do := func(command, onPage, inSummary string) advice {
		return advice{strings.Fields("items " + fmt.Sprintf(command, it.ID)), onPage, inSummary}
	}
	show := do("show %d", "", "to see why")
	resolve, discard := do("resolve %d", "it was dealt with by hand", ""), do("discard %d", "nothing more should be done for it", "")
	switch {
	case it.Allows(item.Approve):
		// The version keeps a command that is run later from answering for other data.
		approve, reject := do("approve %d", "the answer is yes", ""), do("reject %d", "the answer is no", "")
		pin := []string{"--if-version", strconv.FormatInt(it.Version, 10)}
		approve.args, reject.args = append(approve.args, pin...), append(reject.args, pin...)
		if fields := it.Question.Fields; len(fields) > 0 {
			approve.args = append(approve.args, fieldsToFill(fields)...)
			approve.onPage = "the answer is yes; put each value after its ="
		}
		return []advice{show, approve, reject, resolve, discard}
	case it.MayTakeBack():
		return []advice{show, do("reject %d", "take back the approval, on which no robot has acted yet", "")}
	case it.Allows(item.SettleDone):
		return []advice{
			do("settle %d --done", fmt.Sprintf("the application shows that %q happened", it.Doubt().Step), "if it happened"),
			do("settle %d --not-done", "it did not, and no robot is still at it", "if it did not"),
		}
	case it.Allows(item.Retry) && it.MayNotBeOwed():
		discard.inSummary, resolve.inSummary = "if it is out of date", "if it was done by hand"
		retry := do("retry %d", "it is still to be done; this pays or sends it", "if it is still to be done")
		return []advice{show, discard, resolve, retry}
	case it.Allows(item.Retry):
		return []advice{show, do("retry %d", "try again; finished Once steps are skipped", "to try again"), resolve, discard}
	case it.Allows(item.RetryFromStart):
		return []advice{
			do("resolve %d", "accept the change without working it", "to accept that"),
			do("retry %d --from-start", "do it a second time, with the new data; what was paid or sent is paid or sent again",
				"to do it a second time, which pays or sends again"),
		}
	case it.Allows(item.Resolve):
		return []advice{show, resolve, discard}
	}
	return []advice{show}
}
