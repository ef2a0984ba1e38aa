package replay

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/replay/yamlnode"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// observed is everything that could be expected, in the shape of File.Expect.
func (p *Result) observed() *yaml.Node {
	root, jobs, items := yamlnode.Mapping(0), yamlnode.List(), yamlnode.Mapping(0)
	for _, j := range p.Jobs {
		n := yamlnode.Mapping(yaml.FlowStyle)
		if yamlnode.Put(n, "state", yamlnode.Text(j.State)); !j.Crashed {
			yamlnode.Put(n, "reason", yamlnode.Text(string(j.Reason)))
			yamlnode.Put(n, "exit", yamlnode.Number(j.Exit))
		}
		jobs.Content = append(jobs.Content, n)
	}
	for _, s := range p.Items {
		name := yamlnode.Text(s.Name)
		if name.Value == strconv.Itoa(s.Position) {
			name = yamlnode.Number(s.Position)
		}
		items.Content = append(items.Content, name, p.observeItem(s))
	}
	yamlnode.Put(root, "trace", yamlnode.Text(strings.Join(p.Trace, " ")))
	yamlnode.Put(root, "states", yamlnode.Text(strings.Join(p.states, " ")))
	yamlnode.Put(root, "job", jobs)
	yamlnode.Put(root, "items", items)
	return root
}

func (p *Result) observeItem(s *Item) *yaml.Node {
	it, n := s.Last(), yamlnode.Mapping(yaml.FlowStyle)
	verdict := it.Verdict()
	waits, statuses, followUps := yamlnode.List(), yamlnode.List(), yamlnode.List()
	for _, link := range s.Chain {
		statuses.Content = append(statuses.Content, yamlnode.Text(string(link.Status)))
		for _, a := range link.Attempts {
			if a.Then == framework.RetryNow || a.Then == framework.RetryLater {
				waits.Content = append(waits.Content, yamlnode.Plain(WaitAfter(a).String()))
			}
		}
	}
	for _, f := range s.followUps {
		d := table.Data{{Name: "queue", Value: table.TextValue(f.Queue)}, {Name: "reference", Value: table.TextValue(f.Reference)}}
		followUps.Content = append(followUps.Content, format.Data(d).Node())
	}
	if p.File.Queue == nil {
		statuses = yamlnode.List()
	}
	finished := yamlnode.Text("")
	if !it.Ended.IsZero() {
		finished = yamlnode.Plain(string(format.TimeOf(it.Ended.In(p.zone))))
	}
	yamlnode.Put(n, "status", yamlnode.Text(string(verdict.Status)))
	yamlnode.Put(n, "retries", yamlnode.Number(it.Retry))
	yamlnode.Put(n, "step", yamlnode.Text(it.Step))
	yamlnode.Put(n, "code", yamlnode.Text(verdict.Code))
	yamlnode.Put(n, "message", yamlnode.Text(p.Redact(strings.TrimSpace(it.Message))))
	outputs := maskSecrets(it.Output, p.Redact).Node()
	for i, f := range it.Output {
		p.unmasked[outputs.Content[2*i+1]] = f.Value
	}
	yamlnode.Put(n, "outputs", outputs)
	yamlnode.Put(n, "waits", waits)
	yamlnode.Put(n, "queue", statuses)
	yamlnode.Put(n, "ran", s.RanNode())
	yamlnode.Put(n, "follow_ups", followUps)
	yamlnode.Put(n, "finished", finished)
	return n
}

// RanNode is Ran as a scenario expects it.
func (s *Item) RanNode() *yaml.Node {
	n := yamlnode.Mapping(yaml.FlowStyle)
	for _, name := range slices.Sorted(maps.Keys(s.Ran)) {
		yamlnode.Put(n, name, yamlnode.Number(s.Ran[name]))
	}
	return n
}

// WaitAfter is the delay from an attempt's end until its retry was due.
func WaitAfter(a store.Attempt) format.Duration { return format.Duration(max(0, a.At.Sub(a.Ended))) }
