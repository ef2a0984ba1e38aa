package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/command"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/sheet"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/states"
)

// findings is what `check` prints.
type findings struct {
	Source   string   `json:"source"`
	Rows     int      `json:"rows"`
	Plan     []string `json:"plan"`
	Warnings []string `json:"warnings"`
	Problems []string `json:"problems"`
}

type checker struct {
	*setup
	findings
	failure retry.Failure
}

func checkCommand(bots Bots) *cobra.Command {
	var o options
	var failure retry.Failure
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check Config and every row, and show the retry plan; nothing is opened",
		Long:  "Check Config and every row, and show the retry plan. It takes the flags of run, opens no application and changes nothing. It exits with 2 if there are problems.",
		RunE: func(cmd *cobra.Command, args []string) error {
			newBot, err := findBot(bots, cmd, args)
			if err != nil {
				return err
			}
			if newBot == nil {
				name, _ := cmd.Flags().GetString("name")
				newBot = func() framework.Bot {
					return framework.Bot{Name: name, Describe: func() framework.Bot { return framework.Bot{} }}
				}
			}
			s, err := o.read(cmd, newBot, newBot())
			defer s.close()
			if err != nil {
				return s.redacted(err)
			}
			c := &checker{setup: s, failure: failure, findings: findings{Source: s.sourceName(), Plan: []string{}, Warnings: append([]string{}, s.warnings...), Problems: []string{}}}
			return s.redacted(c.run(cmd.Context()))
		},
	}
	o.addFlags(cmd)
	cmd.Flags().StringVar(&failure.Step, "step", "", "with --code, say which retry rule a failure in this step would meet")
	cmd.Flags().StringVar(&failure.Code, "code", "", "say which retry rule a failure with this code would meet")
	cmd.Flags().BoolVar(&failure.Business, "business", false, "with --code, take the failure for a business exception")
	return cmd
}

func (c *checker) problem(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			c.problem(err)
		}
	} else if err != nil {
		c.Problems = append(c.Problems, c.config.Redact(err.Error()))
	}
}

func (c *checker) run(ctx context.Context) error {
	c.problem(c.assetErr)
	c.problem(c.fill(c.bot))
	declared := store.Describe(c.bot)
	if c.bot.Describe == nil {
		c.problem(states.Validate(c.bot))
	} else if c.place.Exists() { // a plugin cannot be asked, but may have said so in an earlier run
		s, err := c.openStore(ctx)
		if err == nil {
			declared, err = s.Bot(ctx, c.bot.Name)
		}
		c.problem(err)
	}
	if c.input != "" {
		c.checkSheet(slices.ContainsFunc(declared.Steps, func(s store.StepInfo) bool { return s.Once }))
	}
	c.problem(c.describePlan(ctx))
	if err := c.print(); err != nil {
		return command.Fault(err)
	}
	if len(c.Problems) > 0 {
		return &command.Exit{Code: 2, Err: errors.New(command.Plural(len(c.Problems), "problem") + " found; the first is " + c.Problems[0])}
	}
	return nil
}

func (c *checker) checkSheet(hasOnce bool) {
	s, err := sheet.Read(c.input, sheet.Options(c.settings, c.bot.Row), c.settings.KeyColumn)
	if c.problem(err); s == nil {
		return
	}
	c.Rows, c.Warnings = len(s.Rows), append(c.Warnings, s.Warnings...)
	if s.Sheet != "" {
		c.Source += ", sheet " + s.Sheet
	}
	if hasOnce && c.settings.KeyColumn == "" {
		c.problem(errors.New("this bot has a step that must not repeat, so its rows need a key: set KeyColumn, or give --key"))
	}
	fatal, cells := s.Check(c.bot.Row)
	c.problem(fatal)
	for i := range s.Rows {
		if text := s.Problem(i); text != "" {
			c.problem(errors.New(text))
		}
	}
	for _, cell := range cells {
		c.problem(cell)
	}
	if c.bot.Describe != nil {
		c.Warnings = append(c.Warnings, "A plugin declares its columns only once it is started, so the cells' types were not checked.")
	} else if c.bot.Row == nil {
		c.Warnings = append(c.Warnings, "The bot declares no Row, so the cells' types were not checked.")
	}
}

func (c *checker) say(format string, args ...any) {
	c.Plan = append(c.Plan, fmt.Sprintf(format, args...))
}

// describePlan says who retries, how often and when.
func (c *checker) describePlan(ctx context.Context) error {
	plan, err := c.plan()
	if err != nil {
		return err
	}
	switch {
	case c.queue == "" && c.bot.Source != nil:
		c.say("The bot has a source of its own. If that leaves retries to the robot, as sources/list does, this is the plan.")
	case c.queue == "":
		c.say("The robot owns retries.")
	default:
		c.say("The queue owns retries: the robot reports a failure and takes whatever is next.")
		if n := c.settings.MaxRetryNumber; n > 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("MaxRetryNumber is %d, and has no effect with a queue.", n))
		}
		if c.orchestrator != "" {
			c.say("The number of attempts is that of the queue's settings on the server.")
			return nil
		}
		if plan, err = c.queuePlan(ctx); err != nil {
			return err
		}
	}

	most := plan.Fallback.MaxRetries
	c.say("By default an item gets at most %s%s.", command.Plural(most+1, "attempt"), waits(plan.Fallback))
	if slices.Contains(plan.Fallback.Eligible, "business") {
		c.say("This queue retries business exceptions.")
	} else {
		c.say("Business exceptions are not retried by default.")
	}
	for _, rule := range plan.Rules.Rules {
		i := slices.IndexFunc(plan.Rules.Policies, func(p retry.Policy) bool { return strings.EqualFold(p.Name, rule.Policy) })
		if rule.Active && i >= 0 && (rule.Bot == "" || rule.Bot == "*" || strings.EqualFold(rule.Bot, c.bot.Name)) {
			policy := plan.Rules.Policies[i]
			c.say("%s, the policy %q replaces that: %s.", strings.TrimSuffix("For "+rule.Code+" in step "+rule.Step, " in step "), policy.Name, strings.TrimSuffix(policy.Describe(), "."))
			if policy.Active {
				most = max(most, policy.MaxRetries)
			}
		}
	}
	if most > plan.Fallback.MaxRetries {
		c.say("Under any rule, an item gets at most %s.", command.Plural(most+1, "attempt"))
	}
	if plan.Local && most > 0 {
		c.say("A wait longer than %s (MaxRetryWait) postpones the row, and the job moves on.", plan.MaxWait)
	}
	if limit := c.settings.MaxConsecutiveSystemExceptions; limit > 0 {
		c.say("The job stops after %s in a row.", command.Plural(limit, "system exception"))
		if limit <= most+1 {
			c.Warnings = append(c.Warnings, fmt.Sprintf(
				"MaxConsecutiveSystemExceptions is %d and counts attempts, so one bad row with its %s can stop the job; raise it to %d or more.",
				limit, command.Plural(most+1, "attempt"), most+2))
		}
	}
	if f := c.failure; f.Code != "" || f.Step != "" {
		f.Bot = c.bot.Name
		d := plan.Rules.Decide(f, 0, plan.Fallback, time.Now())
		meets := "no rule"
		if d.Rule != nil {
			meets = fmt.Sprintf("the rule with the policy %q", d.Rule.Policy)
		}
		c.say("A first failure with the code %q in step %q meets %s: %s.", f.Code, f.Step, meets, d.Why)
	}
	return nil
}

func (c *checker) queuePlan(ctx context.Context) (retry.Plan, error) {
	s, err := c.openStore(ctx)
	if err != nil {
		return retry.Plan{}, err
	}
	q, err := s.Queue(ctx, c.queue)
	if err != nil {
		return retry.Plan{}, err
	}
	if q.Paused {
		c.Warnings = append(c.Warnings, "The queue is paused.")
	}
	rules, _, err := s.Rules(ctx)
	return retry.Plan{Rules: rules, Fallback: q.Policy()}, err
}

func waits(p retry.Policy) string {
	if p.MaxRetries == 0 {
		return ""
	}
	if p.RetryAfter == 0 {
		return ", with no wait between them"
	}
	var list []string
	now := time.Now()
	for n := 1; n <= min(p.MaxRetries, 10); n++ {
		list = append(list, p.Due(n, now).Sub(now).String())
	}
	if p.MaxRetries > len(list) {
		list = append(list, "and so on")
	}
	return ", after waits of " + strings.Join(list, ", ")
}

func (c *checker) print() error {
	if c.json {
		return command.PrintJSON(c.cmd.OutOrStdout(), c.findings)
	}
	text := "Source: " + c.Source
	if c.input != "" {
		text += ", " + command.Plural(c.Rows, "row")
	}
	for i, lines := range [][]string{c.Plan, c.Warnings, c.Problems} {
		if len(lines) > 0 {
			text += "\n\n" + []string{"Retry plan", "Warnings", "Problems"}[i] + ":\n  " + strings.Join(lines, "\n  ")
		}
	}
	if len(c.Problems) == 0 {
		text += "\n\nNo problems found."
	}
	_, err := fmt.Fprintln(c.cmd.OutOrStdout(), command.Printable(text))
	return err
}
