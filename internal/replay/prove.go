package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// prove replays a draft from its text. If that goes as the job did, it is what the draft expects.
func (d *draft) prove(ctx context.Context) (*Recording, error) {
	text, err := d.file.Marshal()
	if err != nil {
		return nil, err
	}
	f, err := Parse(d.file.path, text)
	if err != nil {
		return nil, err
	}
	played, err := f.Play(ctx, Options{})
	if err != nil {
		return nil, err
	}
	if err := d.compare(played); err != nil {
		return nil, fmt.Errorf("%w. The bot's steps, the queue's settings or the retry rules may have changed since, or a person or another robot took part", err)
	}
	if err := played.checkFaults(); err != nil {
		return nil, err
	}
	expect := played.expectation(&yaml.Node{})
	d.trim(expect, played)
	d.file.Expect = *expect
	text, err = d.file.Marshal()
	return &Recording{d.file, text}, err
}

func (d *draft) compare(played *Played) error {
	for i, s := range played.subjects {
		var got []store.Attempt
		for _, link := range s.chain {
			got = append(got, link.Attempts...)
		}
		if i >= len(d.parts) {
			if s.attempts > 0 {
				return fmt.Errorf("item %s was not reached, and a replay would work it", s.name)
			}
			continue
		}
		p := d.parts[i]
		want := p.tries[p.from:p.to]
		if s.attempts != len(want) {
			return fmt.Errorf("item %s had %d attempts, and a replay would make %d", s.name, len(want), s.attempts)
		}
		// The next job, which is not recorded, decides on an attempt that the last one left.
		if want[len(want)-1].cutOff && s.last().Status == store.InProgress {
			want = want[:len(want)-1]
		}
		if len(got) != len(want) {
			return fmt.Errorf("item %s would not finish its last attempt in a replay", s.name)
		}
		for n, t := range want {
			if was, is := describe(t.Attempt), describe(got[n]); was != is {
				return fmt.Errorf("attempt %d of item %s ended as %s, and a replay would end it as %s", n+1, s.name, was, is)
			}
			// A screenshot may fall between an attempt's end and the decision on it.
			const slack = 30 * time.Second
			was, is := waitAfter(t.Attempt), waitAfter(got[n])
			if t.Then != "" && time.Duration(was-is).Abs() > slack && t.At.Sub(got[n].At).Abs() > slack {
				return fmt.Errorf("item %s waited %s after attempt %d, and in a replay would wait %s", s.name, was, n+1, is)
			}
		}
	}
	for i, j := range d.jobs {
		if !d.whole {
			break
		}
		if got := played.jobs[i]; got.crashed != d.store.Died(j) || !got.crashed && string(got.Reason) != j.Reason {
			return fmt.Errorf("job %d ended with %q, and a replay would end as %s %s", j.ID, j.Reason, got.State, got.Reason)
		}
	}
	return nil
}

func remove(n *yaml.Node, name string) {
	if key, _ := entry(n, name); key != nil {
		i := slices.Index(n.Content, key)
		n.Content = slices.Delete(n.Content, i, i+2)
	}
}

// trim takes out of what is expected all that the store does not bear out.
func (d *draft) trim(expect *yaml.Node, played *Played) {
	var order []string
	for _, t := range d.order {
		order = append(order, fmt.Sprint("P", played.byName[t.name].position))
	}
	if !d.whole || !slices.Equal(order, slices.DeleteFunc(slices.Clone(played.trace), func(word string) bool { return !strings.HasPrefix(word, "P") })) {
		remove(expect, "trace")
	}
	for i, n := range asList(child(expect, "job")) {
		remove(n, "exit") // it depends on rows that earlier jobs worked
		if d.whole && !played.jobs[i].crashed && played.jobs[i].State != d.jobs[i].State {
			remove(n, "state")
		}
	}
	if !d.whole {
		remove(expect, "job")
	}
	items := child(expect, "items")
	for i, p := range d.parts {
		t := p.tries[p.to-1]
		// What a step had set before it failed is known only where the replay runs that step.
		known := t.Status == framework.Successful || t.Status == framework.BusinessException && !d.isOnce(t.Step)
		if !known || table.Data(d.hide.outputs(t.output())).Hash() != played.subjects[i].last().Output.Hash() {
			remove(items.Content[2*i+1], "outputs")
		}
	}
}
