package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

// deed holds the flags of a command that acts on items.
type deed struct {
	choice
	all, yes bool
	note     string
}

func (d *deed) addFlags(cmd *cobra.Command, all string) {
	d.choice.addFlags(cmd)
	cmd.Flags().BoolVar(&d.all, "all", false, all)
	cmd.Flags().StringVar(&d.note, "note", "", "why, for the audit trail")
}

const allWaiting = "every waiting item that the other flags choose, in place of ids"

// targets finds the items named by id or, with --all, those that the flags choose and that can take verb.
func (s *session) targets(d *deed, verb store.Verb, args []string) ([]*store.Item, error) {
	switch {
	case d.all && len(args) > 0:
		return nil, errors.New("give ids or --all, and not both")
	case d.all:
		return s.everyTarget(d, verb)
	case len(args) == 0:
		return nil, errors.New("give the ids of the items, or --all; `items list --status waiting` shows those that wait for a person")
	}
	for _, flag := range choiceFlags[2:] {
		if s.cmd.Flags().Changed(flag) {
			return nil, fmt.Errorf("--%s chooses items for --all, and does not go with ids", flag)
		}
	}
	var within *store.Queue
	if d.queue != "" || d.batch != "" {
		var err error
		if within, err = s.scope(&d.choice); err != nil {
			return nil, err
		}
	}
	var items []*store.Item
	seen := map[int64]bool{}
	for _, arg := range args {
		it, err := s.item(arg)
		if err != nil {
			return nil, err
		}
		if within != nil && it.QueueID != within.ID {
			return nil, fmt.Errorf("item %d is in the %s, and not in the %s", it.ID, title(s.queues[it.QueueID]), title(within))
		}
		if !seen[it.ID] {
			items, seen[it.ID] = append(items, it), true
		}
	}
	return items, nil
}

func (s *session) everyTarget(d *deed, verb store.Verb) ([]*store.Item, error) {
	q, err := s.scope(&d.choice)
	if err != nil {
		return nil, err
	}
	fallout := store.Waiting
	if verb == store.Delete {
		fallout = ""
	}
	status, _ := store.Parse("status", d.status, statusNames())
	askedForDoubts := status == string(framework.InDoubt) || strings.EqualFold(d.code, "IN_DOUBT")
	var items []*store.Item
	var passed []string
	for it, err := range s.chosen(&d.choice, q, fallout) {
		switch {
		case err != nil:
			return nil, err
		case it.Status == store.Deleted:
		case needsOwnLook(it, verb, askedForDoubts):
			passed = append(passed, fmt.Sprint(it.ID))
		default:
			it.Data, it.Output, it.Attempts = nil, nil, nil // a bulk action may hold very many
			items = append(items, it)
		}
	}
	if n := len(passed); n > 0 {
		s.note("Passed over %s that this cannot be done to in bulk, such as those in doubt; see `items show %s`.", terminal.Plural(n, "item"), passed[0])
	}
	if len(items) == 0 && !s.json {
		s.say("No item of the %s is chosen, so nothing was changed.", title(q))
	}
	return items, nil
}

// needsOwnLook is true for an item that would refuse a whole bulk action, or whose doubt it would bury.
func needsOwnLook(it *store.Item, verb store.Verb, askedForDoubts bool) bool {
	doubt := it.Doubt() != nil && it.Status != store.Retried && it.Resolution == ""
	switch {
	case it.Status == store.InProgress:
		return true
	case verb == store.Delete:
		return doubt
	case verb == store.Resolve, verb == store.Discard:
		return doubt && !askedForDoubts
	}
	return doubt || it.Unreadable != "" || it.Status == store.Successful || it.IsRow() && it.Code == "MISSING_KEY"
}

// act does a to all the items or to none, and says what became of each.
func (s *session) act(a store.Action, items []*store.Item) error {
	targets := make([]store.Target, len(items))
	for i, it := range items {
		targets[i] = store.Target{ID: it.ID, Version: it.Version}
	}
	a.Who = workspace.Who()
	after, err := s.store.Act(s.ctx, a, targets...)
	if _, refused := errors.AsType[*store.Refusal](err); refused && len(items) > 1 {
		return fmt.Errorf("%w. No item was changed", err)
	} else if err != nil {
		return err
	}
	for i, next := range after {
		if !s.json {
			s.say("%s %s.", label(items[i]), sequel(a.Verb, items[i], next))
		} else if err := terminal.PrintJSON(s.cmd.OutOrStdout(), s.view(next)); err != nil {
			return Fault(err)
		}
	}
	return nil
}

func sequel(verb store.Verb, it, next *store.Item) string {
	done := map[store.Verb]string{
		store.Resolve: "is resolved", store.Discard: "is discarded", store.Delete: "is deleted",
		store.SettleDone: "is settled as done, and ", store.SettleNotDone: "is settled as not done, and ",
	}[verb]
	switch {
	case verb == store.Resolve, verb == store.Discard, verb == store.Delete:
		return done
	case next.Status == store.Deleted:
		return done + "is withdrawn, since its row has left the sheet"
	case next.Fallout() == store.Waiting:
		return done + fmt.Sprintf("still waits, since its row has changed; see `items show %d`", next.ID)
	case next.ID != it.ID:
		return done + fmt.Sprintf("goes on as item %d, when a robot next works the queue", next.ID)
	}
	return done + "goes on when the bot next runs"
}

func (s *session) confirm(yes bool, question string) error {
	if yes || Confirm(s.cmd, question+" Go on?") {
		return nil
	}
	return fmt.Errorf("%s Nothing was changed; give --yes to go on", question)
}

func (t *tool) retry() *cobra.Command {
	var d deed
	var c change
	var fromStart bool
	var workflow string
	cmd := &cobra.Command{
		Use: "retry ID...", Short: "Try failed items again; Once steps that finished are skipped",
		Example: "  items retry 7 9\n  items retry 7 --set Amount=950\n  items retry --all --queue invoices --code ERP_DOWN",
		RunE: t.run(func(s *session, args []string) error {
			a := store.Action{Verb: store.Retry, Note: d.note, Workflow: workflow}
			switch {
			case c.given() && len(args) != 1:
				return errors.New("--set and --data edit one item; give its id")
			case c.given():
				a.Verb = store.RetryEdited
			case fromStart:
				a.Verb = store.RetryFromStart
			case s.cmd.Flags().Changed("workflow"):
				a.Verb = store.RetryWorkflow
			}
			items, err := s.targets(&d, a.Verb, args)
			if err != nil || len(items) == 0 {
				return err
			}
			if it := items[0]; c.given() && it.NewData != nil {
				a.Data, err = c.apply(it.NewData)
			} else if c.given() {
				a.Data, err = c.apply(it.Data)
			} else if fromStart {
				err = s.confirm(d.yes, repeats(items))
			}
			if err != nil {
				return err
			}
			return s.act(a, items)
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

// repeats says what a retry from the start would do again.
func repeats(items []*store.Item) string {
	var steps []string
	for _, it := range items {
		for _, c := range it.Checkpoints {
			if name := fmt.Sprintf("%q", c.Step); !slices.Contains(steps, name) {
				steps = append(steps, name)
			}
		}
	}
	text := "This runs every step again for " + terminal.Plural(len(items), "item")
	if len(steps) == 0 {
		return text + "."
	}
	return text + ", and so repeats " + strings.Join(steps, " and ") + ", which must normally happen only once."
}

func (t *tool) settle() *cobra.Command {
	var d deed
	var done, notDone bool
	var outputs []string
	cmd := &cobra.Command{
		Use: "settle ID... --done|--not-done", Short: "Say whether a step in doubt happened, so that the item can go on", Args: cobra.MinimumNArgs(1),
		Long: "Say whether a step in doubt happened, so that the item can go on.\n\nLook in the application first. With --done the step is skipped, and with --not-done it runs again.",
		RunE: t.run(func(s *session, args []string) error {
			a := store.Action{Verb: store.SettleNotDone, Note: d.note}
			switch {
			case done == notDone:
				return errors.New("look in the application, then give --done if the step happened, or --not-done if it did not")
			case len(outputs) > 0 && (notDone || len(args) > 1):
				return errors.New("--output goes with --done and one id")
			case done:
				a.Verb = store.SettleDone
			}
			items, err := s.targets(&d, a.Verb, args)
			if err == nil {
				a.Data, err = Pairs("--output", outputs)
			}
			if err != nil {
				return err
			}
			return s.act(a, items)
		}),
	}
	f := cmd.Flags()
	f.BoolVar(&done, "done", false, "the step happened")
	f.BoolVar(&notDone, "not-done", false, "the step did not happen")
	f.StringArrayVar(&outputs, "output", nil, "an output that the step would have set, as Name=Value; may be repeated")
	f.StringVar(&d.note, "note", "", "why, for the audit trail")
	return cmd
}

// closing is resolve or discard.
func (t *tool) closing(verb store.Verb) *cobra.Command {
	var d deed
	cmd := &cobra.Command{
		Use:   string(verb) + " ID...",
		Short: map[store.Verb]string{store.Resolve: "Mark failed items as dealt with by hand", store.Discard: "Mark failed items as never to be done"}[verb],
		RunE: t.run(func(s *session, args []string) error {
			items, err := s.targets(&d, verb, args)
			if err != nil || len(items) == 0 {
				return err
			}
			return s.act(store.Action{Verb: verb, Note: d.note}, items)
		}),
	}
	d.addFlags(cmd, allWaiting)
	return cmd
}

func (t *tool) remove() *cobra.Command {
	var d deed
	cmd := &cobra.Command{
		Use: "delete ID...", Short: "Mark a queue's items Deleted, which frees their references",
		RunE: t.run(func(s *session, args []string) error {
			items, err := s.targets(&d, store.Delete, args)
			if err != nil || len(items) == 0 {
				return err
			}
			if d.all {
				question := fmt.Sprintf("This deletes %s of the %s, whose references can then be added again.", terminal.Plural(len(items), "item"), title(s.queues[items[0].QueueID]))
				if err := s.confirm(d.yes, question); err != nil {
					return err
				}
			}
			return s.act(store.Action{Verb: store.Delete, Note: d.note}, items)
		}),
	}
	d.addFlags(cmd, "every item that the other flags choose, in place of ids; it asks first")
	cmd.Flags().BoolVar(&d.yes, "yes", false, "do not ask")
	return cmd
}
