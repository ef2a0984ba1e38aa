package replay

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"go.yaml.in/yaml/v3"
)

// Verify plays the scenario and checks it. With update it rewrites what is expected in place of
// failing on it, and says whether the file changed.
func (f *File) Verify(ctx context.Context, o Options, update bool) (played *Played, changed bool, err error) {
	if played, err = f.Play(ctx, o); err != nil {
		return nil, false, err
	}
	if err = played.Check(); err == nil || !update {
		return played, false, err
	}
	if err := played.checkFaults(); err != nil {
		return played, false, err
	}
	text, err := f.withExpect(played.expectation(&f.Expect))
	if err == nil {
		err = writeFile(f.path, text)
	}
	return played, err == nil, err
}

// writeFile replaces a file whole or not at all, and makes its folder.
func writeFile(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}

// expectation is what to expect from now on. With nothing expected so far, it is the usual keys.
// Otherwise old keeps its choice of keys, its comments, and its wording of whatever still holds.
func (p *Played) expectation(old *yaml.Node) *yaml.Node {
	got, fresh, out := p.observed(), len(old.Content) == 0, mapping(0)
	for pair := range slices.Chunk(got.Content, 2) {
		name, value := pair[0].Value, pair[1]
		key, was := entry(old, name)
		switch {
		case was == nil && (!fresh || name == "states"):
			continue
		case name == "items":
			value = p.items(was, value)
		case name == "job":
			for i, n := range value.Content {
				if was != nil && len(asList(was)) == len(value.Content) && p.checkKeys("", resolved(asList(was)[i]), n) == nil {
					value.Content[i] = detached(asList(was)[i])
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

func (p *Played) items(old, got *yaml.Node) *yaml.Node {
	olds := map[string][]*yaml.Node{}
	if old != nil {
		for pair := range slices.Chunk(old.Content, 2) {
			olds[pair[0].Value] = pair
		}
	}
	out := mapping(0)
	for pair := range slices.Chunk(got.Content, 2) {
		key, was := pair[0], mapping(yaml.FlowStyle)
		if found := olds[key.Value]; found != nil {
			key, was = found[0], resolved(found[1])
		}
		if len(was.Content) > 0 && p.checkKeys("", was, pair[1]) == nil {
			out.Content = append(out.Content, detached(key), detached(was))
		} else {
			out.Content = append(out.Content, detached(key), p.item(was, pair[1]))
		}
	}
	return out
}

func (p *Played) item(was, got *yaml.Node) *yaml.Node {
	out := mapping(was.Style)
	out.LineComment = was.LineComment
	for pair := range slices.Chunk(got.Content, 2) {
		name, value := pair[0].Value, pair[1]
		key, old := entry(was, name)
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
			value = detached(old)
		case !usual && (old == nil || empty):
			continue
		case old != nil && name == "outputs":
			for i := 0; i < len(value.Content); i += 2 {
				if kept := folded(old, value.Content[i].Value); kept != nil && p.same("value", kept, value.Content[i+1]) {
					value.Content[i+1] = detached(kept)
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

// detached copies a node without its anchors and aliases, whose other ends may be rewritten.
func detached(n *yaml.Node) *yaml.Node {
	c := *resolved(n)
	c.Anchor, c.Content = "", slices.Clone(c.Content)
	for i := range c.Content {
		c.Content[i] = detached(c.Content[i])
	}
	return &c
}

func detachedOr(n, otherwise *yaml.Node) *yaml.Node {
	if n == nil {
		return otherwise
	}
	return detached(n)
}

// withExpect returns the file's text with a new expect, and every other line as it was.
func (f *File) withExpect(expect *yaml.Node) ([]byte, error) {
	doc := mapping(0)
	put(doc, "expect", expect)
	block, err := encode(doc)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(f.text, []byte("\r\n")) {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(f.text), "\r\n", "\n"), "\n"), "\n")
	from, to := len(lines), len(lines)
	if key, _ := entry(f.root, "expect"); key != nil {
		from = min(key.Line-1, to)
		if next := slices.Index(f.root.Content, key) + 2; next < len(f.root.Content) {
			to = min(f.root.Content[next].Line-1, to)
		}
		for to > from+1 && (strings.TrimSpace(lines[to-1]) == "" || lines[to-1][0] == '#') {
			to--
		}
	}
	lines = slices.Replace(lines, from, to, strings.Split(strings.TrimRight(string(block), "\n"), "\n")...)
	text := []byte(strings.Join(lines, newline) + newline)
	if _, err := Parse(f.path, text); err != nil || f.root.Style == yaml.FlowStyle {
		return nil, errors.Join(f.placed(nil, "this file cannot be updated; save it as UTF-8, with each of its top keys at the start of a line"), err)
	}
	return text, nil
}
