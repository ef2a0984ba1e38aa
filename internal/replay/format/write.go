package format

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/replay/yamlnode"
)

// Marshal writes the scenario, with an entry of a list on each line.
func (f *File) Marshal() ([]byte, error) {
	body := *f
	body.Expect = yaml.Node{}
	var root yaml.Node
	if err := root.Encode(&body); err != nil {
		return nil, err
	}
	var flow func(n *yaml.Node)
	flow = func(n *yaml.Node) {
		for _, c := range n.Content {
			if n.Kind == yaml.SequenceNode && c.Kind == yaml.MappingNode {
				c.Style = yaml.FlowStyle
			} else {
				flow(c)
			}
		}
	}
	flow(&root)
	if !f.Expect.IsZero() {
		root.Content = append(root.Content, yamlnode.Text("expect"), &f.Expect)
	}
	return yamlnode.Encode(&root)
}

// WriteFile replaces a file whole or not at all, and makes its folder.
func WriteFile(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}

// ReplaceExpect rewrites the file with a new expect, and every other line as it was.
func (f *File) ReplaceExpect(expect *yaml.Node) error {
	doc := yamlnode.Mapping(0)
	yamlnode.Put(doc, "expect", expect)
	block, err := yamlnode.Encode(doc)
	if err != nil {
		return err
	}
	newline := "\n"
	if bytes.Contains(f.text, []byte("\r\n")) {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(f.text), "\r\n", "\n"), "\n"), "\n")
	from, to := len(lines), len(lines)
	if key, _ := yamlnode.Entry(f.root, "expect"); key != nil {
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
		return errors.Join(f.Errorf(nil, "this file cannot be updated; "+
			"save it as UTF-8, with each of its top keys at the start of a line"), err)
	}
	return WriteFile(f.path, text)
}
