package commands

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/terminal"
)

// writeApprovals lists what waits for an answer, each with its commands.
func (s summary) writeApprovals(b *strings.Builder, noun string) {
	const shown = 5
	n := s.Counts.NeedsApproval
	if n == 0 {
		return
	}
	fmt.Fprintf(b, "Needs approval: %s\n", terminal.Plural(n, noun))
	isLocal := len(s.batches()) > 0
	for _, a := range s.Asking[:min(len(s.Asking), shown)] {
		fmt.Fprintf(b, "  %s  (item %d)  %.300s\n", terminal.OneLine(a.Reference), a.Item, terminal.OneLine(a.Text))
		if id := strconv.FormatInt(a.Item, 10); isLocal {
			// A summary may be read days later, when the item asks about other data.
			version := strconv.FormatInt(a.Version, 10)
			fmt.Fprintf(b, "      %-16s %s\n", "to look:", s.suggest("items", "show", id))
			approve := append([]string{"items", "approve", id, "--if-version", version}, fieldsToFill(a.Fields)...)
			fmt.Fprintf(b, "      %-16s %s\n", "to approve:", s.suggest(approve...))
			fmt.Fprintf(b, "      %-16s %s\n", "to reject:", s.suggest("items", "reject", id, "--if-version", version))
		}
	}
	if !isLocal {
		b.WriteString("  Answer where the queue is kept: in its console, or there with `items approve ID` or `items reject ID`.\n")
	} else if n > shown && s.Queue != nil {
		list := slices.Concat([]string{"items", "list"}, s.queueFlags(s.Queue), []string{"--status", "needs-approval"})
		fmt.Fprintf(b, "  All of them: %s\n", s.suggest(list...))
	}
	b.WriteString("  The next run goes on with those that have been answered.\n\n")
}

// questions are for JSON.
func (s summary) questions() []query.Asked {
	asked := slices.Clone(s.Asking)
	for i, a := range asked {
		asked[i].Reference, asked[i].Text = s.Config.Redact(a.Reference), s.Config.Redact(a.Text)
	}
	return asked
}
