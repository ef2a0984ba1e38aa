package record

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/replay/yamlnode"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// validate replays a draft from its text. If that goes as the job did, it is what the draft expects.
func (d *builder) validate(ctx context.Context) (*Recording, error) {
	text, err := d.file.Marshal()
	if err != nil {
		return nil, err
	}
	f, err := format.Parse("the recording", text)
	if err != nil {
		return nil, err
	}
	played, err := replay.Play(ctx, f, replay.Options{})
	if err != nil {
		return nil, err
	}
	defer played.Close()
	if err := d.compare(played); err != nil {
		return nil, fmt.Errorf("%w. The bot's steps, the queue's settings or the retry rules may have changed since, or a person or another robot took part", err)
	}
	if err := played.CheckFaults(); err != nil {
		return nil, err
	}
	expect := played.Expectation(&yaml.Node{})
	d.trimExpectation(expect, played)
	d.file.Expect = *expect
	text, err = d.file.Marshal()
	return &Recording{d.file, text}, err
}

func (d *builder) compare(played *replay.Result) error {
	for i, s := range played.Items {
		var got []store.Attempt
		for _, link := range s.Chain {
			got = append(got, link.Attempts...)
		}
		if i >= len(d.parts) {
			if s.Attempts > 0 {
				return fmt.Errorf("item %s was not reached, and a replay would work it", s.Name)
			}
			continue
		}
		p := d.parts[i]
		want := p.attempts[p.from:p.to]
		if s.Attempts != len(want) {
			return fmt.Errorf("item %s had %d attempts, and a replay would make %d", s.Name, len(want), s.Attempts)
		}
		// The next job, which is not recorded, decides on an attempt that the last one left.
		if want[len(want)-1].cutOff && s.Last().Status == store.InProgress {
			want = want[:len(want)-1]
		}
		if len(got) != len(want) {
			return fmt.Errorf("item %s would not finish its last attempt in a replay", s.Name)
		}
		for n, t := range want {
			if was, is := describe(t.Attempt), describe(got[n]); was != is {
				return fmt.Errorf("attempt %d of item %s ended as %s, and a replay would end it as %s", n+1, s.Name, was, is)
			}
			// A screenshot may fall between an attempt's end and the decision on it.
			const slack = 30 * time.Second
			was, is := replay.WaitAfter(t.Attempt), replay.WaitAfter(got[n])
			if t.Then != "" && time.Duration(was-is).Abs() > slack && t.At.Sub(got[n].At).Abs() > slack {
				return fmt.Errorf("item %s waited %s after attempt %d, and in a replay would wait %s", s.Name, was, n+1, is)
			}
		}
	}
	for i, j := range d.jobs {
		if !d.whole {
			break
		}
		if got := played.Jobs[i]; got.Crashed != d.store.Died(j) || !got.Crashed && string(got.Reason) != j.Reason {
			return fmt.Errorf("job %d ended with %q, and a replay would end as %s %s", j.ID, j.Reason, got.State, got.Reason)
		}
	}
	return nil
}

// trimExpectation takes out of what is expected all that the store does not bear out.
func (d *builder) trimExpectation(expect *yaml.Node, played *replay.Result) {
	var order []string
	for _, t := range d.order {
		order = append(order, fmt.Sprint("P", played.ByName[t.name].Position))
	}
	if !d.whole || !slices.Equal(order, slices.DeleteFunc(slices.Clone(played.Trace), func(word string) bool { return !strings.HasPrefix(word, "P") })) {
		yamlnode.Remove(expect, "trace")
	}
	for i, n := range yamlnode.AsList(yamlnode.Child(expect, "job")) {
		yamlnode.Remove(n, "exit") // it depends on rows that earlier jobs worked
		if d.whole && !played.Jobs[i].Crashed && played.Jobs[i].State != d.jobs[i].State {
			yamlnode.Remove(n, "state")
		}
	}
	if !d.whole {
		yamlnode.Remove(expect, "job")
	}
	items := yamlnode.Child(expect, "items")
	for i, p := range d.parts {
		t := p.attempts[p.to-1]
		// What a step had set before it failed is known only where the replay runs that step.
		known := t.Status == framework.Successful || t.Status == framework.BusinessException && !d.isOnce(t.Step)
		if !known || table.Data(d.redactor.outputs(t.output())).Hash() != played.Items[i].Last().Output.Hash() {
			yamlnode.Remove(items.Content[2*i+1], "outputs")
		}
	}
}
