package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/terminal"
)

func (t *itemCommands) retry() *cobra.Command {
	var d actionFlags
	var c dataFlags
	var fromStart bool
	var workflow string
	cmd := &cobra.Command{
		Use: "retry ID...", Short: "Try failed items again; Once steps that finished are skipped",
		Example: "  items retry 7 9\n  items retry 7 --set Amount=950\n  items retry --all --queue invoices --code ERP_DOWN",
		RunE: t.run(func(s *itemSession, args []string) error {
			a := item.Action{Verb: item.Retry, Note: d.note, Workflow: workflow}
			switch {
			case c.given() && len(args) != 1:
				return errors.New("--set and --data edit one item; give its id")
			case c.given():
				a.Verb = item.RetryEdited
			case fromStart:
				a.Verb = item.RetryFromStart
			case s.Cmd.Flags().Changed("workflow"):
				a.Verb = item.RetryWorkflow
			}
			items, err := s.targets(&d, a.Verb, args)
			if err != nil || len(items) == 0 {
				return err
			}
			if it := items[0]; c.given() && it.NewData != nil {
				a.Data, err = c.apply(it.NewData)
			} else if c.given() {
				a.Data, err = c.apply(it.Data)
			}
			if err != nil {
				return err
			}
			return s.act(a, items, c.warnings...)
		}),
	}
	d.addFlags(cmd, allWaiting)
	c.addFlags(cmd)
	cmd.Flags().BoolVar(&fromStart, "from-start", false, "run finished Once steps again too; it asks first")
	cmd.Flags().BoolVar(&d.yes, "yes", false, "do not ask")
	cmd.Flags().StringVar(&workflow, "workflow", "", "run this recovery workflow of the bot in place of its usual steps")
	cmd.MarkFlagsMutuallyExclusive("from-start", "workflow", "set")
	cmd.MarkFlagsMutuallyExclusive("from-start", "workflow", "data")
	return cmd
}

// describeRepeats says what a retry from the start would do again.
func describeRepeats(items []*item.Item) string {
	var steps []string
	for _, it := range items {
		for _, c := range it.Checkpoints {
			if name := fmt.Sprintf("%q", c.Step); !slices.Contains(steps, name) {
				steps = append(steps, name)
			}
		}
	}
	text := "This runs every step again for " + terminal.Plural(len(items), "item")
	if i := slices.IndexFunc(items, (*item.Item).HeldAsDone); i >= 0 {
		return fmt.Sprintf("%s, though item %d seems to have done the same work. If it did, that work will have been done twice.",
			text, items[i].RelatedID)
	}
	if len(steps) == 0 {
		return text + "."
	}
	return text + ", and so repeats " + strings.Join(steps, " and ") + ", which must normally happen only once."
}
