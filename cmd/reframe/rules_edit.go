package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/transfer"
	"github.com/reframe/reframe/internal/workspace"
)

// editRules stores what change makes of the rules, if that is valid. change says what it did.
func editRules(change func(*commands.Session, *retry.Rules) (string, error)) func(*commands.Session) error {
	return func(s *commands.Session) error {
		r, version, err := s.Store.Rules(s.Ctx)
		if err != nil {
			return err
		}
		did, err := change(s, &r)
		if err == nil {
			err = s.Store.SetRules(s.Ctx, workspace.Who(), r, version, did)
		}
		if err != nil {
			return err
		}
		return s.Tell(rulesView(r), "%s", did)
	}
}

func sameRuleName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// sameRule is true for rules that match the same failures.
func sameRule(a retry.Rule) func(retry.Rule) bool {
	same := func(x, y string) bool { return sameRuleName(cmp.Or(x, "*"), cmp.Or(y, "*")) }
	return func(b retry.Rule) bool { return same(a.Code, b.Code) && same(a.Step, b.Step) && same(a.Bot, b.Bot) }
}

func samePolicy(name string) func(retry.Policy) bool {
	return func(p retry.Policy) bool { return sameRuleName(p.Name, name) }
}

func sameDefinition(code string) func(retry.Definition) bool {
	return func(d retry.Definition) bool { return sameRuleName(d.Code, code) }
}

// entryFor finds an entry of list, or else appends fresh.
func entryFor[T any](list *[]T, is func(T) bool, fresh T) (entry *T, existed bool) {
	if i := slices.IndexFunc(*list, is); i >= 0 {
		return &(*list)[i], true
	}
	*list = append(*list, fresh)
	return &(*list)[len(*list)-1], false
}

func findPolicy(r retry.Rules, name string) (int, error) {
	i := slices.IndexFunc(r.Policies, samePolicy(name))
	if i < 0 {
		return i, fmt.Errorf("there is no policy %q; `reframe rules list` shows them, and `reframe rules policy set` makes one", name)
	}
	return i, nil
}

func ruleName(r retry.Rule) string {
	return fmt.Sprintf("rule for %s in step %s of bot %s", r.Code, cmp.Or(r.Step, "*"), cmp.Or(r.Bot, "*"))
}

func ruleScopeFlags(cmd *cobra.Command, rule *retry.Rule) {
	cmd.Flags().StringVar(&rule.Bot, "bot", "", "the bot that the rule is for (default all)")
	cmd.Flags().StringVar(&rule.Step, "step", "", "the step that the rule is for (default all)")
}

func (t *storeCommands) ruleSet() *cobra.Command {
	var v retry.Rule
	var itemID int64
	cmd := &cobra.Command{
		Use: "set CODE --policy POLICY", Aliases: []string{"add"}, Args: cobra.MaximumNArgs(1),
		Short:   "Make or change the rule for an error code, or for any with *",
		Example: "  reframe rules set ERP_DOWN --policy patient\n  reframe rules set --from-item 7 --policy patient",
	}
	cmd.RunE = t.Opening(editRules(func(s *commands.Session, r *retry.Rules) (string, error) {
		v.Code = strings.TrimSpace(strings.Join(s.Args, ""))
		if itemID != 0 {
			it, err := s.Store.Item(s.Ctx, itemID)
			switch {
			case err != nil:
				return "", err
			case it.IsRow():
				return "", fmt.Errorf("item %d is a sheet's row, and a sheet takes its rules from RetryRules in its bot's Config", it.ID)
			case it.Code == "" && it.Step == "":
				return "", fmt.Errorf("item %d has no failure to make a rule from", it.ID)
			case it.Code == item.CodeInDoubt:
				it.Code = it.Cause // which is what rules are matched with
			}
			v.Code, v.Step, v.Bot = cmp.Or(v.Code, it.Code, "*"), cmp.Or(v.Step, it.Step), cmp.Or(v.Bot, it.Bot)
		}
		if v.Code == "" {
			return "", errors.New(`give the error code, or "*" for any error, or --from-item`)
		}
		rule, existed := entryFor(&r.Rules, sameRule(v), v)
		if !existed && v.Policy == "" {
			return "", errors.New("a new rule needs --policy; `reframe rules policy set` makes one")
		}
		takeFlag(s.Cmd, "policy", &rule.Policy, v.Policy)
		takeFlag(s.Cmd, "active", &rule.Active, v.Active)
		takeFlag(s.Cmd, "allow-edit", &rule.AllowEdit, v.AllowEdit)
		if !rule.Active {
			return fmt.Sprintf("The %s is switched off.", ruleName(*rule)), nil
		}
		return fmt.Sprintf("The %s has the policy %q.", ruleName(*rule), rule.Policy), nil
	}))
	ruleScopeFlags(cmd, &v)
	cmd.Flags().StringVar(&v.Policy, "policy", "", "the policy, which replaces the queue's own retries")
	cmd.Flags().BoolVar(&v.Active, "active", true, "switch the rule off with --active=false")
	cmd.Flags().BoolVar(&v.AllowEdit, "allow-edit", false, "let a person edit the item's data before a retry")
	cmd.Flags().Int64Var(&itemID, "from-item", 0, "take the bot, step and code from the failure of the item with this `id`")
	return cmd
}

func (t *storeCommands) ruleRemove() *cobra.Command {
	var v retry.Rule
	cmd := &cobra.Command{Use: "remove CODE", Short: "Remove a rule", Args: cobra.ExactArgs(1)}
	cmd.RunE = t.Opening(editRules(func(s *commands.Session, r *retry.Rules) (string, error) {
		v.Code = s.Args[0]
		if !slices.ContainsFunc(r.Rules, sameRule(v)) {
			return "", fmt.Errorf("there is no %s; give its --step and --bot as `reframe rules list` shows them", ruleName(v))
		}
		r.Rules = slices.DeleteFunc(r.Rules, sameRule(v))
		return fmt.Sprintf("Removed the %s.", ruleName(v)), nil
	}))
	ruleScopeFlags(cmd, &v)
	return cmd
}

func (t *storeCommands) policySet() *cobra.Command {
	var v retry.Policy
	var backoff string
	cmd := &cobra.Command{
		Use: "set NAME --max-retries N", Aliases: []string{"add"},
		Short: "Make a policy, or change the settings that are given", Args: cobra.ExactArgs(1),
		Example: "  reframe rules policy set patient --max-retries 5 --retry-after 10m --backoff exponential --max-delay 4h \\\n" +
			"      --days Mon-Fri --hours 08:00-18:00 --time-zone Europe/Berlin",
	}
	cmd.RunE = t.Creating(editRules(func(s *commands.Session, r *retry.Rules) (string, error) {
		p, existed := entryFor(&r.Policies, samePolicy(s.Args[0]), retry.Policy{Name: strings.TrimSpace(s.Args[0]), Active: true})
		if !takeFlag(s.Cmd, "max-retries", &p.MaxRetries, v.MaxRetries) && !existed {
			return "", errors.New("a new policy needs --max-retries")
		}
		for name, field := range map[string]*time.Duration{"retry-after": &p.RetryAfter, "max-delay": &p.MaxDelay} {
			text, _ := s.Cmd.Flags().GetString(name)
			d, err := transfer.ParseAge(text)
			if takeFlag(s.Cmd, name, field, d) && err != nil {
				return "", fmt.Errorf("policy %q: --%s: %w", p.Name, name, err)
			}
		}
		if takeFlag(s.Cmd, "multiplier", &p.Multiplier, v.Multiplier) {
			p.Exponential = p.Multiplier > 1
		}
		kind, err := refusal.Choose("backoff", backoff, []string{"fixed", "exponential"})
		if takeFlag(s.Cmd, "backoff", &p.Exponential, kind == "exponential") && err != nil {
			return "", fmt.Errorf("policy %q: %w", p.Name, err)
		}
		takeFlag(s.Cmd, "active", &p.Active, v.Active)
		takeFlag(s.Cmd, "days", &p.Days, v.Days)
		takeFlag(s.Cmd, "hours", &p.Hours, v.Hours)
		takeFlag(s.Cmd, "time-zone", &p.TimeZone, v.TimeZone)
		takeFlag(s.Cmd, "eligible", &p.Eligible, v.Eligible)
		if p.LacksZone() && p.Validate() == nil {
			commands.Warn(s.Cmd, "These days and hours have no time zone, so each robot takes them in its own. "+
				"Add one, such as --time-zone Europe/Berlin, so that all robots agree.")
		}
		return fmt.Sprintf("The policy %q: %s.", p.Name, p.Describe()), nil
	}))
	f := cmd.Flags()
	f.SortFlags = false
	f.IntVar(&v.MaxRetries, "max-retries", 0, "from 0 to 50")
	f.String("retry-after", "", "the first wait, such as 90s, 10m or 1d (default none)")
	f.StringVar(&backoff, "backoff", "", "fixed or exponential (default fixed, or exponential with --multiplier)")
	f.Float64Var(&v.Multiplier, "multiplier", 0, "how many times longer each exponential wait is (default 2)")
	f.String("max-delay", "", "the longest wait; 0 is no limit")
	f.StringVar(&v.Days, "days", "", "the days on which retries run, such as Mon-Fri (default all)")
	f.StringVar(&v.Hours, "hours", "", "the hours in which retries run, such as 08:00-18:00 (default all)")
	f.StringVar(&v.TimeZone, "time-zone", "", "the zone of those, such as Europe/Berlin (default each robot's own)")
	f.StringSliceVar(&v.Eligible, "eligible", nil, "the error types that it retries (default all but business)")
	f.BoolVar(&v.Active, "active", true, "with --active=false the policy allows no retry")
	return cmd
}

func removePolicy(s *commands.Session, r *retry.Rules) (string, error) {
	i, err := findPolicy(*r, s.Args[0])
	if err != nil {
		return "", err
	}
	if err := r.CheckUnused(r.Policies[i].Name); err != nil {
		return "", err
	}
	r.Policies = slices.Delete(r.Policies, i, i+1)
	return fmt.Sprintf("Removed the policy %q.", s.Args[0]), nil
}

func (t *storeCommands) definitionSet() *cobra.Command {
	var v retry.Definition
	cmd := &cobra.Command{
		Use: "set CODE", Aliases: []string{"add"}, Short: "Define an error code, or change the parts that are given",
		Args:    cobra.ExactArgs(1),
		Example: `  reframe rules error set ERP_DOWN --type outage --pattern "connection refused|503"`,
		RunE: t.Creating(editRules(func(s *commands.Session, r *retry.Rules) (string, error) {
			d, _ := entryFor(&r.Errors, sameDefinition(s.Args[0]), retry.Definition{Code: strings.TrimSpace(s.Args[0])})
			takeFlag(s.Cmd, "type", &d.Type, v.Type)
			takeFlag(s.Cmd, "pattern", &d.Pattern, v.Pattern)
			takeFlag(s.Cmd, "description", &d.Description, v.Description)
			return fmt.Sprintf("The error %s is defined.", d.Code), nil
		})),
	}
	cmd.Flags().StringVar(&v.Type, "type", "", "business, system, or a word of your own that policies may list as eligible")
	cmd.Flags().StringVar(&v.Pattern, "pattern", "",
		"a text or a regular expression; an error with no code gets this one if its message matches")
	cmd.Flags().StringVar(&v.Description, "description", "", "a description")
	return cmd
}

func removeDefinition(s *commands.Session, r *retry.Rules) (string, error) {
	if !slices.ContainsFunc(r.Errors, sameDefinition(s.Args[0])) {
		return "", fmt.Errorf("the error %s is not defined; `reframe rules list` shows those that are", s.Args[0])
	}
	r.Errors = slices.DeleteFunc(r.Errors, sameDefinition(s.Args[0]))
	return fmt.Sprintf("Removed the definition of %s.", s.Args[0]), nil
}

func (t *storeCommands) rulesImport() *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Take the sheets Errors, RetryRules and RetryPolicies of a workbook", Args: cobra.ExactArgs(1),
		Long: "Take the sheets Errors, RetryRules and RetryPolicies of a workbook.\n\nEach row replaces the store's entry of the same name. The store's other entries stay, unless --replace is given.",
		RunE: t.Creating(editRules(func(s *commands.Session, r *retry.Rules) (string, error) {
			read, err := retry.ReadSheets(s.Args[0])
			if err != nil {
				return "", err
			}
			if len(read.Rules)+len(read.Policies)+len(read.Errors) == 0 {
				return "", fmt.Errorf("%s has no rows in sheets named Errors, RetryRules or RetryPolicies", s.Args[0])
			}
			if replace {
				*r = retry.Rules{}
			}
			r.Rules = mergeEntries(r.Rules, read.Rules, sameRule)
			r.Policies = mergeEntries(r.Policies, read.Policies,
				func(p retry.Policy) func(retry.Policy) bool { return samePolicy(p.Name) })
			r.Errors = mergeEntries(r.Errors, read.Errors,
				func(d retry.Definition) func(retry.Definition) bool { return sameDefinition(d.Code) })
			return fmt.Sprintf("Imported from %s: rules %d, policies %d, error definitions %d.", s.Args[0],
				len(read.Rules), len(read.Policies), len(read.Errors)), nil
		})),
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "also remove what the workbook does not have")
	return cmd
}

func mergeEntries[T any](old, read []T, same func(T) func(T) bool) []T {
	return append(slices.DeleteFunc(old, func(entry T) bool { return slices.ContainsFunc(read, same(entry)) }), read...)
}
