package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
)

// ruleList says how one of the three lists in retry.Rules is edited.
type ruleList[T any] struct {
	name, noun string
	list       func(*retry.Rules) *[]T
	// identity finds an entry again after others have been added or removed.
	identity func(T) string
	defaults T
	form     func(T) url.Values
	// read may also change the rest of the rules.
	read func(r *request, old T, rules *retry.Rules) (T, error)
}

// keys tells apart entries that have the same identity, as rules that are switched off may.
func (e ruleList[T]) keys(rules retry.Rules) []string {
	var keys []string
	seen := map[string]int{}
	for _, each := range *e.list(&rules) {
		id := strings.ToLower(e.identity(each))
		seen[id]++
		keys = append(keys, fmt.Sprintf("%s/%d", id, seen[id]))
	}
	return keys
}

func (e ruleList[T]) edit(r *request) error {
	if !r.CanEditRules() {
		return errForbidden
	}
	rules, version, err := r.store.Rules(r.ctx)
	if err != nil {
		return err
	}
	key := r.req.URL.Query().Get("key")
	i, old := slices.Index(e.keys(rules), key), e.defaults
	if i >= 0 {
		old = (*e.list(&rules))[i]
	} else if key != "" && (!r.posted() || r.ticked("delete")) {
		return errNotFound
	}
	switch {
	case !r.posted():
		asked := r.Form
		r.Form = e.form(old)
		for _, name := range []string{"bot", "step", "code"} {
			if asked.Has(name) {
				r.Form.Set(name, asked.Get(name))
			}
		}
		if e.name == "rule" {
			addPolicyDefaults(r.Form, rules, asked.Get("eligible"))
		}
	case !r.ticked("preview"):
		result, err := e.save(r, i, old)
		if !r.showRefusal(err) {
			return r.redirectWithNotice(err, "/rules", "%s", result)
		}
	}
	r.setVersion(version)
	title := "New " + e.noun
	if i >= 0 {
		title = "Edit " + e.noun
	}
	data := vars{"Existing": i >= 0, "Noun": e.noun, "Policies": policyOptions(rules)}
	if e.name != "error" {
		data["Preview"] = r.policyPreview(rules)
	}
	return r.render(e.name+"_form", title, data)
}

// save stores the form as entry i, or as a new one if i is negative.
func (e ruleList[T]) save(r *request, i int, old T) (string, error) {
	rules, version, err := r.store.Rules(r.ctx)
	if err != nil {
		return "", err
	}
	// The store checks this too, but only after it has validated the rules.
	if r.Form.Get("version") != strconv.FormatInt(version, 10) {
		return "", &refusal.Error{Kind: refusal.ErrStale, Message: "the rules were changed by someone else meanwhile"}
	}
	list, verb, changed := e.list(&rules), "saved", old
	if r.ticked("delete") {
		*list, verb = slices.Delete(*list, i, i+1), "deleted"
	} else if changed, err = e.read(r, old, &rules); err != nil {
		return "", err
	} else if i >= 0 {
		(*list)[i] = changed
	} else {
		*list = append(*list, changed)
	}
	err = r.store.SetRules(r.ctx, r.Me.Name, rules, version, fmt.Sprintf("%s %s %s", verb, e.noun, e.identity(changed)))
	return fmt.Sprintf("The %s is %s. This holds for failures from now on; items that already wait still need a person.", e.noun, verb), err
}

var errorDefinitions = ruleList[retry.Definition]{
	name: "error", noun: "error definition",
	list:     func(r *retry.Rules) *[]retry.Definition { return &r.Errors },
	identity: func(d retry.Definition) string { return d.Code },
	form: func(d retry.Definition) url.Values {
		return formOf("code", d.Code, "description", d.Description, "type", d.Type, "pattern", d.Pattern)
	},
	read: func(r *request, old retry.Definition, _ *retry.Rules) (retry.Definition, error) {
		return retry.Definition{Code: r.text("code"), Description: r.text("description"), Type: r.text("type"), Pattern: r.editedText("pattern", old.Pattern)}, nil
	},
}

var retryRules = ruleList[retry.Rule]{
	name: "rule", noun: "rule",
	list:     func(r *retry.Rules) *[]retry.Rule { return &r.Rules },
	identity: func(r retry.Rule) string { return r.Bot + "/" + r.Step + "/" + r.Code },
	defaults: retry.Rule{Active: true, AllowEdit: true},
	form: func(r retry.Rule) url.Values {
		return formOf("active", r.Active, "bot", r.Bot, "step", r.Step, "code", r.Code, "policy", r.Policy, "allow_edit", r.AllowEdit)
	},
	read: func(r *request, _ retry.Rule, rules *retry.Rules) (retry.Rule, error) {
		rule := retry.Rule{Active: r.ticked("active"), Bot: r.text("bot"), Step: r.text("step"), Code: r.text("code"), Policy: r.text("policy"), AllowEdit: r.ticked("allow_edit")}
		if rule.Policy != "" {
			return rule, nil
		}
		p, err := r.readPolicy()
		rule.Policy, rules.Policies = p.Name, append(rules.Policies, p)
		return rule, err
	},
}

var retryPolicies = ruleList[retry.Policy]{
	name: "policy", noun: "policy",
	list:     func(r *retry.Rules) *[]retry.Policy { return &r.Policies },
	identity: func(p retry.Policy) string { return p.Name },
	defaults: retry.Policy{Active: true, MaxRetries: 3, RetryAfter: 5 * time.Minute},
	form:     policyForm,
	read: func(r *request, old retry.Policy, rules *retry.Rules) (retry.Policy, error) {
		p, err := r.readPolicy()
		for i, rule := range rules.Rules {
			if strings.EqualFold(strings.TrimSpace(rule.Policy), strings.TrimSpace(old.Name)) {
				rules.Rules[i].Policy = p.Name
			}
		}
		return p, err
	},
}

func policyForm(p retry.Policy) url.Values {
	after, afterUnit := inUnits(p.RetryAfter)
	most, mostUnit := inUnits(p.MaxDelay)
	return formOf("name", p.Name, "policy_active", p.Active, "max_retries", p.MaxRetries, "exponential", p.Exponential, "multiplier", cmp.Or(p.Multiplier, 2),
		"retry_after", after, "retry_after_unit", afterUnit, "max_delay", most, "max_delay_unit", mostUnit,
		"days", p.Days, "hours", p.Hours, "time_zone", p.TimeZone, "eligible", strings.Join(p.Eligible, ", "))
}

// addPolicyDefaults fills the part of a rule's form that makes a new policy along with it.
func addPolicyDefaults(form url.Values, rules retry.Rules, eligible string) {
	p := retryPolicies.defaults
	if code := form.Get("code"); code != "" && code != "*" {
		p.Name = "Retry " + code
	}
	p.Eligible = split(eligible, ",")
	for name, values := range policyForm(p) {
		form[name] = values
	}
	for _, known := range rules.Policies { // a rule may spell its policy in another case
		if strings.EqualFold(strings.TrimSpace(form.Get("policy")), strings.TrimSpace(known.Name)) {
			form.Set("policy", known.Name)
		}
	}
}

func policyOptions(rules retry.Rules) []option {
	list := options("", "A new policy")
	for _, p := range rules.Policies {
		list = append(list, option{p.Name, p.Name + ": " + p.Describe()})
	}
	return list
}

var units = map[string]time.Duration{"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour, "days": 24 * time.Hour}

func inUnits(d time.Duration) (amount, unit string) {
	if d == 0 {
		return "0", "minutes"
	}
	for _, unit := range []string{"days", "hours", "minutes"} {
		if d%units[unit] == 0 {
			return strconv.FormatInt(int64(d/units[unit]), 10), unit
		}
	}
	return strconv.FormatFloat(d.Seconds(), 'f', -1, 64), "seconds"
}

// decimal reads a number that may have decimals, and takes an empty field for 0.
func (r *request) decimal(name, label string) (float64, error) {
	f, err := strconv.ParseFloat(cmp.Or(r.text(name), "0"), 64)
	if err == nil && f >= 0 && f <= 100_000 {
		return f, nil
	}
	return 0, invalid("%s must be a number from 0 to 100,000, and %q is not", label, r.text(name))
}

func (r *request) duration(name, label string) (time.Duration, error) {
	f, err := r.decimal(name, label)
	return time.Duration(f * float64(cmp.Or(units[r.text(name+"_unit")], time.Second))).Round(time.Microsecond), err
}

func (r *request) readPolicy() (retry.Policy, error) {
	p := retry.Policy{
		Name: r.text("name"), Active: r.ticked("policy_active"), Exponential: r.ticked("exponential"),
		Days: r.text("days"), Hours: r.text("hours"), TimeZone: r.text("time_zone"), Eligible: split(r.text("eligible"), ","),
	}
	var errs [4]error
	p.MaxRetries, errs[0] = r.integer("max_retries", "the number of retries")
	p.RetryAfter, errs[1] = r.duration("retry_after", "the first wait")
	p.MaxDelay, errs[2] = r.duration("max_delay", "the longest wait")
	if p.Exponential {
		p.Multiplier, errs[3] = r.decimal("multiplier", "the multiplier")
	}
	return p, cmp.Or(errs[:]...)
}

// policyPreview is when a policy would retry an item that fails now.
type policyPreview struct {
	Words, Problem string
	Times          []time.Time
	Asked          bool
}

// policyPreview shows the policy that the form has chosen, or else the one that it describes.
func (r *request) policyPreview(rules retry.Rules) policyPreview {
	p, err := r.readPolicy()
	if i := slices.IndexFunc(rules.Policies, func(p retry.Policy) bool { return p.Name == r.text("policy") }); i >= 0 {
		p, err = rules.Policies[i], nil
	}
	if err = cmp.Or(err, p.Validate()); err != nil {
		return policyPreview{Problem: sentence(err.Error()), Asked: r.ticked("preview")}
	}
	return policyPreview{Words: sentence(p.Describe()), Times: p.Preview(r.store.Now()), Asked: r.ticked("preview")}
}

func (r *request) rulesPage() error {
	rules, _, err := r.store.Rules(r.ctx)
	if err != nil {
		return err
	}
	return r.render("rules", "Retry rules", vars{
		"Rules": rules, "Now": r.store.Now(),
		"RuleKeys": retryRules.keys(rules), "PolicyKeys": retryPolicies.keys(rules), "ErrorKeys": errorDefinitions.keys(rules),
	})
}

func (r *request) ruleForItem(it *item.Item, _ *store.Queue) error {
	return r.defineRule([]*item.Item{it})
}

// defineRule leads to the narrowest rule that covers the failures of these items.
func (r *request) defineRule(items []*item.Item) error {
	if !r.CanEditRules() {
		return errForbidden
	}
	shared := func(of func(*item.Item) string) string {
		if slices.ContainsFunc(items, func(it *item.Item) bool { return of(it) != of(items[0]) }) {
			return ""
		}
		return of(items[0])
	}
	rule := retry.Rule{
		Bot: shared(func(it *item.Item) string { return it.Bot }), Step: shared(func(it *item.Item) string { return it.Step }),
		Code: cmp.Or(shared(causeOf), "*"),
	}
	eligible := ""
	if shared(func(it *item.Item) string { return string(it.Outcome) }) == "Business exception" {
		eligible = "business"
	}
	if !slices.ContainsFunc(items, func(it *item.Item) bool { return !it.IsRow() }) {
		return r.render("rule_sheet", "Define a rule for a sheet", vars{"Rule": rule, "Eligible": eligible, "Item": items[0]})
	}
	rules, _, err := r.store.Rules(r.ctx)
	if err != nil {
		return err
	}
	if key := strings.ToLower(retryRules.identity(rule)) + "/1"; slices.Contains(retryRules.keys(rules), key) {
		return r.redirect(link("/rules/rule", "key", key))
	}
	return r.redirect(link("/rules/rule", "bot", rule.Bot, "step", rule.Step, "code", rule.Code, "eligible", eligible))
}

// causeOf is the code that rules see: an item in doubt had another before.
func causeOf(it *item.Item) string {
	if it.Code == item.CodeInDoubt {
		return it.Cause
	}
	return it.Code
}
