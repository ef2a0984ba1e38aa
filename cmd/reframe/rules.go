package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/transfer"
)

func rulesCommand() *cobra.Command {
	t := &storeCommands{}
	return t.Group("rules", "Manage the retry rules of a store's queues",
		commands.New("list", "List the rules, policies and error definitions", cobra.NoArgs, t.Opening(listRules)),
		t.ruleSet(), t.ruleRemove(), t.rulesImport(), t.rulesPreview(), t.rulesMatch(),
		commands.Group("policy", "Manage the policies that rules name", t.policySet(),
			commands.New("remove NAME", "Remove a policy that no rule names", cobra.ExactArgs(1), t.Opening(editRules(removePolicy)))),
		commands.Group("error", "Manage error definitions", t.definitionSet(),
			commands.New("remove CODE", "Remove an error definition", cobra.ExactArgs(1), t.Opening(editRules(removeDefinition)))))
}

// rulesView has lists that are never null in JSON.
func rulesView(r retry.Rules) retry.Rules {
	return retry.Rules{Errors: append([]retry.Definition{}, r.Errors...), Rules: append([]retry.Rule{}, r.Rules...),
		Policies: append([]retry.Policy{}, r.Policies...)}
}

func listRules(s *commands.Session) error {
	r, _, err := s.Store.Rules(s.Ctx)
	if err != nil {
		return err
	}
	if s.JSON || len(r.Rules)+len(r.Policies)+len(r.Errors) == 0 {
		return s.Tell(rulesView(r), "There are no rules, so each queue's own settings decide its retries.")
	}
	rows := terminal.NewTable(s.Cmd.OutOrStdout(), "RULE FOR", "STEP", "BOT", "POLICY", "ACTIVE", "ALLOW EDIT")
	for _, rule := range r.Rules {
		rows.Row(rule.Code, cmp.Or(rule.Step, "*"), cmp.Or(rule.Bot, "*"), rule.Policy, yesOrNo(rule.Active), yesOrNo(rule.AllowEdit))
	}
	rows.Row()
	rows.Row("POLICY", "WHAT IT DOES")
	for _, p := range r.Policies {
		rows.Row(p.Name, p.Describe())
	}
	if len(r.Errors) > 0 {
		rows.Row()
		rows.Row("ERROR", "TYPE", "PATTERN", "DESCRIPTION")
	}
	for _, d := range r.Errors {
		rows.Row(d.Code, d.Type, d.Pattern, d.Description)
	}
	return commands.Fault(rows.Flush())
}

const rulesTimeLayout = "Mon 2006-01-02 15:04:05 MST"

// rulesTime reads --at, which is now if empty.
func rulesTime(now time.Time, text string) (time.Time, error) {
	at, err := transfer.ParseTime(text, now)
	if err != nil {
		return at, fmt.Errorf("--at: %w", err)
	}
	return cmp.Or(at, now).Truncate(time.Second), nil
}

func (t *storeCommands) rulesPreview() *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use: "preview POLICY", Short: "Show when a policy would retry an item that keeps failing", Args: cobra.ExactArgs(1),
		RunE: t.Opening(func(s *commands.Session) error {
			r, _, err := s.Store.Rules(s.Ctx)
			if err != nil {
				return err
			}
			i, err := findPolicy(r, s.Args[0])
			if err != nil {
				return err
			}
			failed, err := rulesTime(s.Store.Now(), at)
			if err != nil {
				return err
			}
			p, times := r.Policies[i], []time.Time{}
			for _, due := range p.Preview(failed) {
				times = append(times, due.UTC())
			}
			err = s.Tell(map[string]any{"policy": p, "failed": failed.UTC(), "retries": times}, "%s: %s.", p.Name, p.Describe())
			if err != nil || s.JSON {
				return err
			}
			zone, err := time.LoadLocation(cmp.Or(strings.TrimSpace(p.TimeZone), "Local"))
			if err != nil {
				zone = time.Local
			}
			rows := terminal.NewTable(s.Cmd.OutOrStdout(), "Failure", failed.In(zone).Format(rulesTimeLayout))
			for n, due := range times {
				rows.Row(fmt.Sprint("Retry ", n+1), due.In(zone).Format(rulesTimeLayout))
			}
			return commands.Fault(rows.Flush())
		}),
	}
	cmd.Flags().StringVar(&at, "at", "", `the time of the first failure, such as "2026-03-06 17:30" (default now)`)
	return cmd
}

func (t *storeCommands) rulesMatch() *cobra.Command {
	var failure retry.Failure
	var queue, at string
	var spent uint
	cmd := &cobra.Command{
		Use: "match [CODE]", Short: "Say which rule a failure would meet, and what would follow", Args: cobra.MaximumNArgs(1),
		Example: "  reframe rules match ERP_DOWN --bot invoices --step post --queue invoices\n  reframe rules match --message \"connection refused\"",
		RunE: t.Opening(func(s *commands.Session) error {
			failure.Code = strings.Join(s.Args, "")
			if failure.Code == "" && failure.Message == "" {
				return errors.New("give an error code, or --message for an error that has none")
			}
			r, _, err := s.Store.Rules(s.Ctx)
			if err != nil {
				return err
			}
			q := &store.Queue{}
			if queue != "" {
				if q, err = s.Store.Queue(s.Ctx, queue); err != nil {
					return err
				}
			}
			now, err := rulesTime(s.Store.Now(), at)
			if err != nil {
				return err
			}
			d := r.Decide(failure, int(spent), q.Policy(), now)
			text := strings.ToUpper(d.Why[:1]) + d.Why[1:] + "."
			if d.Rule == nil && queue == "" {
				d.Why = "no rule matches, so the queue's own settings decide"
				text = "No rule matches, so the queue's own settings decide; give --queue to see how."
			} else if d.Rule == nil {
				text = "No rule matches, so the queue's own settings decide. " + text
			}
			d.At = d.At.UTC()
			if failure.Code == "" && r.Name(failure) != "" {
				text = "The message gives it the code " + r.Name(failure) + ". " + text
			}
			return s.Tell(struct {
				Code string `json:"code"`
				retry.Decision
			}{r.Name(failure), d}, "%s", text)
		}),
	}
	f := cmd.Flags()
	f.StringVar(&failure.Bot, "bot", "", "the bot that fails")
	f.StringVar(&failure.Step, "step", "", "the step that fails")
	f.StringVar(&failure.Message, "message", "", "the error's text, in which definitions look for their patterns")
	f.BoolVar(&failure.Business, "business", false, "it is a business exception")
	f.StringVar(&queue, "queue", "", "the queue whose settings apply where no rule does")
	f.UintVar(&spent, "retries-used", 0, "the automatic retries that the item has had")
	f.StringVar(&at, "at", "", "the time of the failure (default now)")
	return cmd
}
