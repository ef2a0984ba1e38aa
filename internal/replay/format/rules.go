package format

import (
	"cmp"
	"slices"
	"time"

	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/value"
)

// RulesOf leaves out the rules and policies that decide nothing.
func RulesOf(in retry.Rules) *Rules {
	out := &Rules{}
	for _, e := range in.Errors {
		out.Errors = append(out.Errors, definition{Code: e.Code, Type: e.Type, Pattern: e.Pattern})
	}
	for _, r := range in.Rules {
		if r.Active {
			out.Rules = append(out.Rules, rule{Bot: r.Bot, Step: r.Step, Code: r.Code, Policy: r.Policy, AllowEdit: r.AllowEdit})
		}
	}
	for _, p := range in.Policies {
		if slices.ContainsFunc(out.Rules, func(r rule) bool { return value.Fold(r.Policy) == value.Fold(p.Name) }) {
			written := policy{
				Name: p.Name, MaxRetries: p.MaxRetries, RetryAfter: Duration(p.RetryAfter), MaxDelay: Duration(p.MaxDelay),
				Days: p.Days, Hours: p.Hours, TimeZone: p.TimeZone, Eligible: p.Eligible,
			}
			if p.Exponential {
				written.Multiplier = cmp.Or(p.Multiplier, 2)
			}
			if !p.Active {
				written.Active = new(false)
			}
			out.Policies = append(out.Policies, written)
		}
	}
	return out
}

// Rules is retry.Rules as people write it: whatever is listed is active.
type Rules struct {
	Errors   []definition `yaml:"errors,omitempty"`
	Rules    []rule       `yaml:"rules,omitempty"`
	Policies []policy     `yaml:"policies,omitempty"`
}

type definition struct {
	Code        string `yaml:"code"`
	Description string `yaml:"description,omitempty"`
	Type        string `yaml:"type,omitempty"`
	Pattern     string `yaml:"pattern,omitempty"`
}

type rule struct {
	Bot       string `yaml:"bot,omitempty"`
	Step      string `yaml:"step,omitempty"`
	Code      string `yaml:"code"`
	Policy    string `yaml:"policy"`
	AllowEdit bool   `yaml:"allow_edit,omitempty"`
	Active    *bool  `yaml:"active,omitempty"`
}

type policy struct {
	Name       string   `yaml:"name"`
	MaxRetries int      `yaml:"max_retries"`
	RetryAfter Duration `yaml:"retry_after,omitempty"`
	Multiplier float64  `yaml:"multiplier,omitempty"` // set for an exponential policy
	MaxDelay   Duration `yaml:"max_delay,omitempty"`
	Days       string   `yaml:"days,omitempty"`
	Hours      string   `yaml:"hours,omitempty"`
	TimeZone   string   `yaml:"time_zone,omitempty"`
	Eligible   []string `yaml:"eligible,omitempty"`
	Active     *bool    `yaml:"active,omitempty"`
}

// In returns the rules, with zone in place of this machine's own.
func (r *Rules) In(zone *time.Location) (out retry.Rules) {
	if r == nil {
		return out
	}
	for _, d := range r.Errors {
		out.Errors = append(out.Errors, retry.Definition(d))
	}
	for _, x := range r.Rules {
		out.Rules = append(out.Rules, retry.Rule{
			Active: valueOr(x.Active, true), Bot: x.Bot, Step: x.Step, Code: x.Code, Policy: x.Policy, AllowEdit: x.AllowEdit,
		})
	}
	for _, p := range r.Policies {
		if IsLocal(p.TimeZone) {
			p.TimeZone = zone.String()
		}
		out.Policies = append(out.Policies, retry.Policy{
			Name: p.Name, Active: valueOr(p.Active, true), Exponential: p.Multiplier != 0, Multiplier: p.Multiplier,
			RetryAfter: time.Duration(p.RetryAfter), MaxDelay: time.Duration(p.MaxDelay), MaxRetries: p.MaxRetries,
			Days: p.Days, Hours: p.Hours, TimeZone: p.TimeZone, Eligible: p.Eligible,
		})
	}
	return out
}

// IsLocal says whether a policy's time zone means that of the machine.
func IsLocal(zone string) bool { return value.Fold(cmp.Or(zone, "local")) == "local" }
