package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// mask hides a secret. In what is expected it stands for any text.
const mask = "****"

func mapping(style yaml.Style) *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Style: style} }

func put(n *yaml.Node, key string, value *yaml.Node) { n.Content = append(n.Content, text(key), value) }

func list() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode} }

func number(n int) *yaml.Node { return bare(strconv.Itoa(n)) }

// observed is everything that could be expected, in the shape of File.Expect.
func (p *Played) observed() *yaml.Node {
	root, jobs, items := mapping(0), list(), mapping(0)
	for _, j := range p.jobs {
		n := mapping(yaml.FlowStyle)
		if put(n, "state", text(j.State)); !j.crashed {
			put(n, "reason", text(string(j.Reason)))
			put(n, "exit", number(j.Exit))
		}
		jobs.Content = append(jobs.Content, n)
	}
	for _, s := range p.subjects {
		name := text(s.name)
		if name.Value == strconv.Itoa(s.position) {
			name = number(s.position)
		}
		items.Content = append(items.Content, name, p.observe(s))
	}
	put(root, "trace", text(strings.Join(p.trace, " ")))
	put(root, "states", text(strings.Join(p.states, " ")))
	put(root, "job", jobs)
	put(root, "items", items)
	return root
}

func (p *Played) observe(s *subject) *yaml.Node {
	it, n := s.last(), mapping(yaml.FlowStyle)
	verdict := it.Verdict()
	waits, statuses, followUps, ran := list(), list(), list(), mapping(0)
	for _, link := range s.chain {
		statuses.Content = append(statuses.Content, text(string(link.Status)))
		for _, a := range link.Attempts {
			if a.Then == framework.RetryNow || a.Then == framework.RetryLater {
				waits.Content = append(waits.Content, bare(waitAfter(a).String()))
			}
		}
	}
	for _, f := range s.followUps {
		d := table.Data{{Name: "queue", Value: table.TextValue(f.Queue)}, {Name: "reference", Value: table.TextValue(f.Reference)}}
		followUps.Content = append(followUps.Content, Data(d).node())
	}
	for _, name := range slices.Sorted(maps.Keys(s.ran)) {
		put(ran, name, number(s.ran[name]))
	}
	if p.file.Queue == nil {
		statuses = list()
	}
	finished := text("")
	if !it.Ended.IsZero() {
		finished = bare(string(momentOf(it.Ended.In(p.zone))))
	}
	put(n, "status", text(string(verdict.Status)))
	put(n, "retries", number(it.Retry))
	put(n, "step", text(it.Step))
	put(n, "code", text(verdict.Code))
	put(n, "message", text(p.redact(strings.TrimSpace(it.Message))))
	outputs := maskSecrets(it.Output, p.redact).node()
	for i, f := range it.Output {
		p.unmasked[outputs.Content[2*i+1]] = f.Value
	}
	put(n, "outputs", outputs)
	put(n, "waits", waits)
	put(n, "queue", statuses)
	put(n, "ran", ran)
	put(n, "follow_ups", followUps)
	put(n, "finished", finished)
	return n
}

func waitAfter(a store.Attempt) span { return span(max(0, a.At.Sub(a.Ended))) }

// Check returns the first difference in the trace, the first in the items, and each fault that
// never fired. It is nil if all is as expected.
func (p *Played) Check() error {
	f, got := p.file, p.observed()
	if len(f.Expect.Content) == 0 {
		return f.placed(nil, "the scenario expects nothing; write expect, or have it written with --update (REFRAME_UPDATE=1 in go test)")
	}
	errs := []error{p.checkWords("trace", p.trace), p.checkWords("states", p.states), p.checkItems(child(got, "items"))}
	if errors.Join(errs...) == nil {
		errs = append(errs, p.checkJobs(child(got, "job")))
	}
	if errors.Join(errs...) != nil {
		if i := slices.IndexFunc(p.jobs, func(j ended) bool { return j.err != nil }); i >= 0 {
			errs = append(errs, fmt.Errorf("run %d ended with: %s", i+1, p.redact(p.jobs[i].err.Error())))
		}
	}
	err := errors.Join(append(errs, p.checkFaults())...)
	if err != nil && len(f.Redacted) > 0 {
		err = fmt.Errorf("%w\nThe steps saw stand-ins for %s, which were redacted; if they depend on those, write in values that work", err, strings.Join(f.Redacted, ", "))
	}
	return err
}

func (p *Played) checkFaults() error {
	const shown = 3
	var errs []error
	for _, a := range p.faults.all {
		why := a.unfired()
		if why == "" || len(errs) == shown {
			continue
		}
		var steps []string
		for _, s := range p.steps {
			steps = append(steps, s.Name)
		}
		if a.Item != "" && p.byName[a.Item] == nil {
			why += ": " + p.unknownItem(a.Item).Error()
		} else if a.Step != "" && steps != nil && !slices.Contains(steps, a.Step) {
			why += fmt.Sprintf(": there is no step %q; %s", a.Step, suggest(a.Step, steps))
		}
		errs = append(errs, p.file.placed(p.file.at("faults", a.index), "this fault %s", why))
	}
	for i, r := range p.file.Results {
		known := slices.ContainsFunc(p.steps, func(s store.StepInfo) bool { return s.Name == r.Step })
		if r.Step != "" && p.steps != nil && !known && !slices.ContainsFunc(p.file.Steps, func(s step) bool { return s.Name == r.Step }) && len(errs) < shown {
			errs = append(errs, p.file.placed(p.file.at("results", i), "there is no step %q", r.Step))
		}
	}
	return errors.Join(errs...)
}

func (p *Played) checkWords(key string, got []string) error {
	n := child(&p.file.Expect, key)
	if n == nil {
		return nil
	}
	want, i := strings.Fields(n.Value), 0
	for i < min(len(want), len(got)) && sameWord(want[i], got[i]) {
		i++
	}
	if i == max(len(want), len(got)) {
		return nil
	}
	const around = 8
	from := max(0, i-around)
	show := func(words []string) string {
		shown := slices.Concat(got[from:i], words[i:min(len(words), i+around)])
		if from > 0 {
			shown = slices.Insert(shown, 0, "...")
		}
		if len(words) > i+around {
			shown = append(shown, "...")
		}
		return strings.Join(shown, " ")
	}
	indent := len(show(got[:i])) + min(i, 1)
	return p.file.placed(n, "the %s differs at word %d\n  expected: %s\n  got:      %s\n            %s^",
		either(key == "states", "list of states", key), i+1, show(want), show(got), strings.Repeat(" ", indent))
}

func sameWord(want, got string) bool {
	d, ok := parseSpan(strings.Trim(want, "()"))
	return strings.EqualFold(want, got) || ok && "("+d.String()+")" == got
}

func (p *Played) checkItems(got *yaml.Node) error {
	want := child(&p.file.Expect, "items")
	if want == nil {
		return nil
	}
	var first error
	others := 0
	for pair := range slices.Chunk(want.Content, 2) {
		var err error
		if s := p.byName[pair[0].Value]; s == nil {
			err = p.file.placed(pair[0], "%w", p.unknownItem(pair[0].Value))
		} else {
			err = p.checkKeys("item "+s.name, resolved(pair[1]), got.Content[2*s.position-1])
		}
		if first == nil {
			first = err
		} else if err != nil {
			others++
		}
	}
	if others > 0 {
		return fmt.Errorf("%w\n  more items that differ: %d", first, others)
	}
	return first
}

func (p *Played) checkJobs(got *yaml.Node) error {
	n := child(&p.file.Expect, "job")
	if n == nil {
		return nil
	}
	want := asList(n)
	if len(want) != len(got.Content) {
		return p.file.placed(n, "the number of jobs differs; list one for each run\n  expected: %s\n  got:      %s", oneLine(n), oneLine(got))
	}
	for i := range want {
		if err := p.checkKeys(fmt.Sprint("job ", i+1), resolved(want[i]), got.Content[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys compares the keys that want has.
func (p *Played) checkKeys(what string, want, got *yaml.Node) error {
	for pair := range slices.Chunk(want.Content, 2) {
		key := pair[0].Value
		value := cmp.Or(child(got, key), text(""))
		if p.same(key, pair[1], value) {
			continue
		}
		why := ""
		if message := child(got, "message"); message != nil && message.Value != "" && key != "message" {
			why = fmt.Sprintf("\n  step %s said: %s", child(got, "step").Value, strings.TrimSpace(child(got, "code").Value+" "+message.Value))
		}
		return p.file.placed(pair[0], "%s differs in its %s\n  expected: %s\n  got:      %s%s", what, key, oneLine(pair[1]), oneLine(value), why)
	}
	return nil
}

// same compares values as people write them: names and statuses in any case, 60s as 1m, 12.5 as 12.50.
func (p *Played) same(key string, want, got *yaml.Node) bool {
	want = resolved(want)
	switch {
	case want.Value == mask:
		return true
	case key == "value":
		a, _ := valueOf(want)
		b, known := p.unmasked[got]
		if !known {
			b, _ = valueOf(got)
		}
		if a.Kind == table.Number && b.Kind == table.Number {
			return table.Data{{Value: a}}.Hash() == table.Data{{Value: b}}.Hash()
		}
		if a.Kind == table.Nested { // a mask inside it may stand for a number
			a.Text = strings.ReplaceAll(a.Text, `"`+mask+`"`, mask)
		}
		return matches(a.Text, b.Text)
	case key == "ran":
		return !slices.ContainsFunc(slices.Collect(slices.Chunk(want.Content, 2)), func(pair []*yaml.Node) bool {
			return pair[1].Value != cmp.Or(child(got, pair[0].Value), number(0)).Value
		})
	case want.Kind != got.Kind || len(want.Content) != len(got.Content):
		return false
	case want.Kind == yaml.SequenceNode:
		return slices.EqualFunc(want.Content, got.Content, func(a, b *yaml.Node) bool { return p.same(key, a, b) })
	case want.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(want.Content, 2) {
			if value := folded(got, pair[0].Value); value == nil || !p.same("value", pair[1], value) {
				return false
			}
		}
		return true
	case key == "waits":
		return sameWord(want.Value, "("+got.Value+")")
	case key == "finished":
		return moment(want.Value).in(p.zone).Equal(moment(got.Value).in(p.zone).Truncate(time.Millisecond))
	case key == "status", key == "state", key == "reason", key == "queue":
		return fold(want.Value) == fold(got.Value)
	}
	return matches(want.Value, got.Value)
}

func folded(n *yaml.Node, name string) *yaml.Node {
	for pair := range slices.Chunk(n.Content, 2) {
		if fold(pair[0].Value) == fold(name) {
			return pair[1]
		}
	}
	return nil
}

func matches(pattern, text string) bool {
	if !strings.Contains(pattern, mask) {
		return pattern == text
	}
	matched, _ := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), regexp.QuoteMeta(mask), ".*")+"$", text)
	return matched
}

func oneLine(n *yaml.Node) string {
	flat := *resolved(n)
	flat.HeadComment, flat.LineComment, flat.FootComment, flat.Anchor = "", "", "", ""
	if flat.Kind != yaml.ScalarNode {
		flat.Style = yaml.FlowStyle
	}
	out, _ := encode(&flat) // it was decoded, or built here
	return strings.TrimSpace(string(out))
}
