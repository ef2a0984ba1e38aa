package commands

import (
	"fmt"
	"strings"

	"github.com/reframe/reframe/internal/terminal"
)

// passedOver counts the rows of the job's sheet that are no items.
func (s summary) passedOver() int {
	if s.Queue == nil {
		return 0
	}
	n := 0
	for _, group := range s.Queue.Sheet.PassedOver {
		n += len(group.Rows)
	}
	return n
}

func (s summary) writePassedOver(b *strings.Builder) {
	n := s.passedOver()
	if n == 0 {
		return
	}
	fmt.Fprintf(b, "Passed over: %s, which the results list\n", terminal.Plural(n, "row"))
	for _, group := range s.Queue.Sheet.PassedOver {
		fmt.Fprintf(b, "  %6d  %s\n", len(group.Rows), terminal.OneLine(group.Reason))
	}
	b.WriteString("\n")
}
