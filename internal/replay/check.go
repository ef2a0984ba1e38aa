package replay

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/replay/yamlnode"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// Check returns the first difference in the trace, the first in the items, and each fault that
// never fired. It is nil if all is as expected.
func (p *Result) Check() error {
	f, got := p.File, p.observed()
	if len(f.Expect.Content) == 0 {
		return f.Errorf(nil, "the scenario expects nothing; write expect, or have it written with --update (REFRAME_UPDATE=1 in go test)")
	}
	errs := []error{p.checkWords("trace", "trace", p.Trace), p.checkWords("states", "list of states", p.states), p.checkItems(yamlnode.Child(got, "items"))}
	if errors.Join(errs...) == nil {
		errs = append(errs, p.checkJobs(yamlnode.Child(got, "job")))
	}
	if errors.Join(errs...) != nil {
		if i := slices.IndexFunc(p.Jobs, func(j JobEnd) bool { return j.Err != nil }); i >= 0 {
			errs = append(errs, fmt.Errorf("run %d ended with: %s", i+1, p.Redact(p.Jobs[i].Err.Error())))
		}
	}
	err := errors.Join(append(errs, p.CheckFaults())...)
	if err != nil && len(f.Redacted) > 0 {
		err = fmt.Errorf("%w\nThe steps saw stand-ins for %s, which were redacted; if they depend on those, write in values that work", err, strings.Join(f.Redacted, ", "))
	}
	return err
}

func (p *Result) CheckFaults() error {
	const shown = 3
	var errs []error
	for _, a := range p.faults.all {
		why := a.unfired()
		if why == "" || len(errs) == shown {
			continue
		}
		var steps []string
		for _, s := range p.Steps {
			steps = append(steps, s.Name)
		}
		if a.Item != "" && p.ByName[a.Item] == nil {
			why += ": " + p.unknownItem(a.Item).Error()
		} else if a.Step != "" && steps != nil && !slices.Contains(steps, a.Step) {
			why += fmt.Sprintf(": there is no step %q; %s", a.Step, format.Suggest(a.Step, steps))
		}
		errs = append(errs, p.File.Errorf(p.File.Node("faults", a.index), "this fault %s", why))
	}
	for i, r := range p.File.Results {
		known := slices.ContainsFunc(p.Steps, func(s store.StepInfo) bool { return s.Name == r.Step })
		if r.Step != "" && p.Steps != nil && !known && !slices.ContainsFunc(p.File.Steps, func(s format.Step) bool { return s.Name == r.Step }) && len(errs) < shown {
			errs = append(errs, p.File.Errorf(p.File.Node("results", i), "there is no step %q", r.Step))
		}
	}
	return errors.Join(errs...)
}

func (p *Result) checkWords(key, label string, got []string) error {
	n := yamlnode.Child(&p.File.Expect, key)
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
	return p.File.Errorf(n, "the %s differs at word %d\n  expected: %s\n  got:      %s\n            %s^",
		label, i+1, show(want), show(got), strings.Repeat(" ", indent))
}

func sameWord(want, got string) bool {
	d, ok := format.ParseDuration(strings.Trim(want, "()"))
	return strings.EqualFold(want, got) || ok && "("+d.String()+")" == got
}

func (p *Result) checkItems(got *yaml.Node) error {
	want := yamlnode.Child(&p.File.Expect, "items")
	if want == nil {
		return nil
	}
	var first error
	others := 0
	for pair := range slices.Chunk(want.Content, 2) {
		var err error
		if s := p.ByName[pair[0].Value]; s == nil {
			err = p.File.Errorf(pair[0], "%w", p.unknownItem(pair[0].Value))
		} else {
			err = p.checkKeys("item "+s.Name, yamlnode.Resolve(pair[1]), got.Content[2*s.Position-1])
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

func (p *Result) checkJobs(got *yaml.Node) error {
	n := yamlnode.Child(&p.File.Expect, "job")
	if n == nil {
		return nil
	}
	want := yamlnode.AsList(n)
	if len(want) != len(got.Content) {
		return p.File.Errorf(n, "the number of jobs differs; list one for each run\n  expected: %s\n  got:      %s", yamlnode.OneLine(n), yamlnode.OneLine(got))
	}
	for i := range want {
		if err := p.checkKeys(fmt.Sprint("job ", i+1), yamlnode.Resolve(want[i]), got.Content[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys compares the keys that want has.
func (p *Result) checkKeys(what string, want, got *yaml.Node) error {
	for pair := range slices.Chunk(want.Content, 2) {
		key := pair[0].Value
		value := cmp.Or(yamlnode.Child(got, key), yamlnode.Text(""))
		if p.same(key, pair[1], value) {
			continue
		}
		why := ""
		if message := yamlnode.Child(got, "message"); message != nil && message.Value != "" && key != "message" {
			why = fmt.Sprintf("\n  step %s said: %s", yamlnode.Child(got, "step").Value, strings.TrimSpace(yamlnode.Child(got, "code").Value+" "+message.Value))
		}
		return p.File.Errorf(pair[0], "%s differs in its %s\n  expected: %s\n  got:      %s%s", what, key, yamlnode.OneLine(pair[1]), yamlnode.OneLine(value), why)
	}
	return nil
}

// same compares values as people write them: names and statuses in any case, 60s as 1m, 12.5 as 12.50.
func (p *Result) same(key string, want, got *yaml.Node) bool {
	want = yamlnode.Resolve(want)
	switch {
	case want.Value == format.Mask:
		return true
	case key == "value":
		a, _ := format.ValueOf(want)
		b, known := p.unmasked[got]
		if !known {
			b, _ = format.ValueOf(got)
		}
		if a.Kind == table.Number && b.Kind == table.Number {
			return table.Data{{Value: a}}.Hash() == table.Data{{Value: b}}.Hash()
		}
		if a.Kind == table.Nested { // a mask inside it may stand for a number
			a.Text = strings.ReplaceAll(a.Text, `"`+format.Mask+`"`, format.Mask)
		}
		return matches(a.Text, b.Text)
	case key == "ran":
		return !slices.ContainsFunc(slices.Collect(slices.Chunk(want.Content, 2)), func(pair []*yaml.Node) bool {
			return pair[1].Value != cmp.Or(yamlnode.Child(got, pair[0].Value), yamlnode.Number(0)).Value
		})
	case want.Kind != got.Kind || len(want.Content) != len(got.Content):
		return false
	case want.Kind == yaml.SequenceNode:
		return slices.EqualFunc(want.Content, got.Content, func(a, b *yaml.Node) bool { return p.same(key, a, b) })
	case want.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(want.Content, 2) {
			if value := foldedChild(got, pair[0].Value); value == nil || !p.same("value", pair[1], value) {
				return false
			}
		}
		return true
	case key == "waits":
		return sameWord(want.Value, "("+got.Value+")")
	case key == "finished":
		return format.Time(want.Value).In(p.zone).Equal(format.Time(got.Value).In(p.zone).Truncate(time.Millisecond))
	case key == "status", key == "state", key == "reason", key == "queue":
		return table.Fold(want.Value) == table.Fold(got.Value)
	}
	return matches(want.Value, got.Value)
}

func foldedChild(n *yaml.Node, name string) *yaml.Node {
	for pair := range slices.Chunk(n.Content, 2) {
		if table.Fold(pair[0].Value) == table.Fold(name) {
			return pair[1]
		}
	}
	return nil
}

func matches(pattern, text string) bool {
	if !strings.Contains(pattern, format.Mask) {
		return pattern == text
	}
	matched, _ := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), regexp.QuoteMeta(format.Mask), ".*")+"$", text)
	return matched
}
