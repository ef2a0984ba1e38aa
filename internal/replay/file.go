// Package replay runs scenarios on the real machine and a real store in memory, records stored jobs
// as scenarios, and explores faults. docs/scenarios.md describes the files.
package replay

import (
	"cmp"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
)

// version is the newest format that this release reads.
const version = 1

// File is a scenario. Its YAML is a stored format: keys may be added, and never change their meaning.
type File struct {
	Version  int      `yaml:"version,omitempty"`
	About    string   `yaml:"about,omitempty"`
	Bot      string   `yaml:"bot,omitempty"`
	Scripted bool     `yaml:"scripted,omitempty"`
	Redacted []string `yaml:"redacted,omitempty,flow"`
	Start    moment   `yaml:"start,omitempty"`
	Zone     string   `yaml:"zone,omitempty"`
	Config   Data     `yaml:"config,omitempty"`
	Rules    *rules   `yaml:"rules,omitempty"`

	Steps     []step            `yaml:"steps,omitempty"`
	Workflows map[string][]step `yaml:"workflows,omitempty"`

	Queue    *Queue `yaml:"queue,omitempty"`
	Workbook string `yaml:"workbook,omitempty"`
	Sheet    string `yaml:"sheet,omitempty"`
	Key      string `yaml:"key,omitempty"`
	Rows     Rows   `yaml:"rows,omitempty"`
	Items    []item `yaml:"items,omitempty"`

	Faults  []fault   `yaml:"faults,omitempty"`
	Results []fault   `yaml:"results,omitempty"`
	Runs    []run     `yaml:"runs,omitempty"`
	Expect  yaml.Node `yaml:"expect,omitempty"`

	path string
	text []byte
	root *yaml.Node // nil unless it was read
}

// step is a scripted step, written as its name or in full.
type step struct {
	Name   string `yaml:"name"`
	Once   bool   `yaml:"once,omitempty"`
	Verify bool   `yaml:"verify,omitempty"`
}

func (s *step) UnmarshalYAML(n *yaml.Node) error {
	type plain step
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&s.Name)
	}
	return n.Decode((*plain)(s))
}

func (s step) MarshalYAML() (any, error) {
	type plain step
	if s == (step{Name: s.Name}) {
		return s.Name, nil
	}
	return plain(s), nil
}

// item is the long form of a row.
type item struct {
	Reference string   `yaml:"reference,omitempty"`
	Data      Data     `yaml:"data,omitempty"`
	Priority  string   `yaml:"priority,omitempty"`
	Deadline  moment   `yaml:"deadline,omitempty"`
	NotBefore moment   `yaml:"not_before,omitempty"`
	Earlier   *earlier `yaml:"earlier,omitempty,flow"`
}

// earlier is what jobs before the scenario left on an item.
type earlier struct {
	Retries  int           `yaml:"retries,omitempty"`
	Spent    *int          `yaml:"spent,omitempty"` // Retries, if nil
	Workflow string        `yaml:"workflow,omitempty"`
	Steps    []earlierStep `yaml:"steps,omitempty"`
}

// earlierStep is a Once step that had started.
type earlierStep struct {
	Name    string `yaml:"name"`
	State   string `yaml:"state"`
	Outputs Data   `yaml:"outputs,omitempty"`
}

// The states of an earlierStep.
const (
	stepDone    = "done"
	stepInDoubt = "in_doubt"
	stepSilent  = "silent" // in doubt, and its robot may still be running
)

// Queue holds the settings that differ from a new queue's, or that change between runs.
type Queue struct {
	Name              string `yaml:"name,omitempty"`
	MaxRetries        *int   `yaml:"max_retries,omitempty"`
	RetryApplication  *bool  `yaml:"retry_application,omitempty"`
	RetryBusiness     *bool  `yaml:"retry_business,omitempty"`
	RetryAbandoned    *bool  `yaml:"retry_abandoned,omitempty"`
	AbandonNew        *int   `yaml:"abandon_new_minutes,omitempty"`
	AbandonInProgress *int   `yaml:"abandon_in_progress_minutes,omitempty"`
	FailDead          *bool  `yaml:"fail_dead,omitempty"`
	AllowEdit         *bool  `yaml:"allow_edit,omitempty"`
}

func valueOr[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// over changes s. As in `queue create`, a first maximum above 0 switches retries on.
func (q *Queue) over(s store.Settings) store.Settings {
	s.RetryApplication = valueOr(q.RetryApplication, s.RetryApplication || s.MaxRetries == 0 && valueOr(q.MaxRetries, 0) > 0)
	s.MaxRetries = valueOr(q.MaxRetries, s.MaxRetries)
	s.RetryBusiness = valueOr(q.RetryBusiness, s.RetryBusiness)
	s.RetryAbandoned = valueOr(q.RetryAbandoned, s.RetryAbandoned)
	s.AbandonNew = valueOr(q.AbandonNew, s.AbandonNew)
	s.AbandonInProgress = valueOr(q.AbandonInProgress, s.AbandonInProgress)
	s.FailDead = valueOr(q.FailDead, s.FailDead)
	s.AllowEdit = valueOr(q.AllowEdit, s.AllowEdit)
	return s
}

// run is one job, and what happens before it starts.
type run struct {
	Wait        span     `yaml:"wait,omitempty"`
	Start       moment   `yaml:"start,omitempty"`
	Config      Data     `yaml:"config,omitempty"`
	Queue       *Queue   `yaml:"queue,omitempty"`
	Rules       *rules   `yaml:"rules,omitempty"`
	Person      []action `yaml:"person,omitempty"`
	RetryFailed bool     `yaml:"retry_failed,omitempty"`
	MaxItems    int      `yaml:"max_items,omitempty"`
	Listen      span     `yaml:"listen,omitempty"`
}

// action is something that a person does to an item.
type action struct {
	Item     string `yaml:"item"`
	Do       string `yaml:"do"`
	Data     Data   `yaml:"data,omitempty"`
	Outputs  Data   `yaml:"outputs,omitempty"`
	Workflow string `yaml:"workflow,omitempty"`
}

var verbs = map[string]store.Verb{
	"retry": store.Retry, "retry_from_start": store.RetryFromStart, "resolve": store.Resolve, "discard": store.Discard,
	"settle_done": store.SettleDone, "settle_not_done": store.SettleNotDone, "delete": store.Delete,
}

// rules is retry.Rules as people write it: whatever is listed is active.
type rules struct {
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
	RetryAfter span     `yaml:"retry_after,omitempty"`
	Multiplier float64  `yaml:"multiplier,omitempty"` // set for an exponential policy
	MaxDelay   span     `yaml:"max_delay,omitempty"`
	Days       string   `yaml:"days,omitempty"`
	Hours      string   `yaml:"hours,omitempty"`
	TimeZone   string   `yaml:"time_zone,omitempty"`
	Eligible   []string `yaml:"eligible,omitempty"`
	Active     *bool    `yaml:"active,omitempty"`
}

// in returns the rules, with zone in place of this machine's own.
func (r *rules) in(zone *time.Location) (out retry.Rules) {
	if r == nil {
		return out
	}
	for _, d := range r.Errors {
		out.Errors = append(out.Errors, retry.Definition(d))
	}
	for _, x := range r.Rules {
		out.Rules = append(out.Rules, retry.Rule{Active: valueOr(x.Active, true), Bot: x.Bot, Step: x.Step, Code: x.Code, Policy: x.Policy, AllowEdit: x.AllowEdit})
	}
	for _, p := range r.Policies {
		if isLocal(p.TimeZone) {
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

func isLocal(zone string) bool { return fold(cmp.Or(zone, "local")) == "local" }

// expectation gives the keys of File.Expect, which is compared as it is written.
type expectation struct {
	Trace  string                  `yaml:"trace"`
	States string                  `yaml:"states"`
	Job    []expectedJob           `yaml:"job"`
	Items  map[string]expectedItem `yaml:"items"`
}

type expectedJob struct {
	State  string `yaml:"state"`
	Reason string `yaml:"reason"`
	Exit   int    `yaml:"exit"`
}

type expectedItem struct {
	Status    string   `yaml:"status"`
	Retries   int      `yaml:"retries"`
	Step      string   `yaml:"step"`
	Code      string   `yaml:"code"`
	Message   string   `yaml:"message"`
	Outputs   Data     `yaml:"outputs"`
	Waits     []span   `yaml:"waits"`
	Queue     []string `yaml:"queue"`
	Ran       Data     `yaml:"ran"`
	FollowUps []Data   `yaml:"follow_ups"`
	Finished  moment   `yaml:"finished"`
}
