package replay

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/replay/yamlnode"
)

// Verify plays the scenario and checks it. With update it rewrites what is expected in place of
// failing on it, and says whether the file changed.
func Verify(ctx context.Context, f *format.File, o Options, update bool) (changed bool, err error) {
	played, err := Play(ctx, f, o)
	if err != nil {
		return false, err
	}
	defer played.Close()
	if err = played.Check(); err == nil || !update {
		return false, err
	}
	if err := played.CheckFaults(); err != nil {
		return false, err
	}
	err = f.ReplaceExpect(played.Expectation(&f.Expect))
	return err == nil, err
}

// Expectation is what to expect from now on. With nothing expected so far, it is the usual keys.
// Otherwise old keeps its choice of keys, its comments, and its wording of whatever still holds.
func (p *Result) Expectation(old *yaml.Node) *yaml.Node {
	got, fresh, out := p.observed(), len(old.Content) == 0, yamlnode.Mapping(0)
	for pair := range slices.Chunk(got.Content, 2) {
		name, value := pair[0].Value, pair[1]
		key, was := yamlnode.Entry(old, name)
		switch {
		case was == nil && (!fresh || name == "states"):
			continue
		case name == "items":
			value = p.updatedItems(was, value)
		case name == "job":
			for i, n := range value.Content {
				if was != nil && len(yamlnode.AsList(was)) == len(value.Content) && p.checkKeys("", yamlnode.Resolve(yamlnode.AsList(was)[i]), n) == nil {
					value.Content[i] = yamlnode.Detach(yamlnode.AsList(was)[i])
				}
			}
			if len(value.Content) == 1 {
				value = value.Content[0]
			}
		case was != nil:
			value.LineComment = was.LineComment
		}
		out.Content = append(out.Content, detachedOr(key, pair[0]), value)
	}
	return out
}

func (p *Result) updatedItems(old, got *yaml.Node) *yaml.Node {
	olds := map[string][]*yaml.Node{}
	if old != nil {
		for pair := range slices.Chunk(old.Content, 2) {
			olds[pair[0].Value] = pair
		}
	}
	out := yamlnode.Mapping(0)
	for pair := range slices.Chunk(got.Content, 2) {
		key, was := pair[0], yamlnode.Mapping(yaml.FlowStyle)
		if found := olds[key.Value]; found != nil {
			key, was = found[0], yamlnode.Resolve(found[1])
		}
		if len(was.Content) > 0 && p.checkKeys("", was, pair[1]) == nil {
			out.Content = append(out.Content, yamlnode.Detach(key), yamlnode.Detach(was))
		} else {
			out.Content = append(out.Content, yamlnode.Detach(key), p.updatedItem(was, pair[1]))
		}
	}
	return out
}

func (p *Result) updatedItem(was, got *yaml.Node) *yaml.Node {
	out := yamlnode.Mapping(was.Style)
	out.LineComment = was.LineComment
	for pair := range slices.Chunk(got.Content, 2) {
		name, value := pair[0].Value, pair[1]
		key, old := yamlnode.Entry(was, name)
		empty := value.Value == "" && len(value.Content) == 0
		usual := !empty
		switch name {
		case "message", "ran", "finished":
			usual = false
		case "waits":
			usual = slices.ContainsFunc(value.Content, func(n *yaml.Node) bool { return n.Value != "0s" })
		}
		switch {
		case old != nil && p.same(name, old, value):
			value = yamlnode.Detach(old)
		case !usual && (old == nil || empty):
			continue
		case old != nil && name == "outputs":
			for i := 0; i < len(value.Content); i += 2 {
				if kept := foldedChild(old, value.Content[i].Value); kept != nil && p.same("value", kept, value.Content[i+1]) {
					value.Content[i+1] = yamlnode.Detach(kept)
				}
			}
		}
		if value.Kind != yaml.ScalarNode && value.Line == 0 {
			value.Style = yaml.FlowStyle
		}
		out.Content = append(out.Content, detachedOr(key, pair[0]), value)
	}
	return out
}

func detachedOr(n, otherwise *yaml.Node) *yaml.Node {
	if n == nil {
		return otherwise
	}
	return yamlnode.Detach(n)
}
