package commands

import (
	"fmt"
	"strings"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
)

func (s summary) passedGroups() (groups []store.PassedRows) {
	for _, q := range s.batches() {
		groups = append(groups, q.Sheet.PassedOver...)
	}
	return groups
}

// passedOver counts the rows of the job's sheet that are no items.
func (s summary) passedOver() int {
	n := 0
	for _, group := range s.passedGroups() {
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
	for _, group := range s.passedGroups() {
		fmt.Fprintf(b, "  %6d  %s\n", len(group.Rows), terminal.OneLine(group.Reason))
	}
	b.WriteString("\n")
}
