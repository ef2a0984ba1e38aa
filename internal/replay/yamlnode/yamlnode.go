// Package yamlnode builds and searches trees of YAML nodes.
package yamlnode

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Mapping returns an empty mapping.
func Mapping(style yaml.Style) *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Style: style} }

// List returns an empty sequence.
func List() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode} }

// Plain returns a scalar whose type is read from s, as if a person had typed it.
func Plain(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }

// Number returns a whole number.
func Number(n int) *yaml.Node { return Plain(strconv.Itoa(n)) }

// Text returns a scalar that reads back as text, whatever s looks like.
func Text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\uFFFD")}
	if strings.ContainsAny(s, "\n\r") || s == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Put appends a key and its value to a mapping.
func Put(n *yaml.Node, key string, value *yaml.Node) { n.Content = append(n.Content, Text(key), value) }

// Remove takes a key and its value out of a mapping.
func Remove(n *yaml.Node, name string) {
	if key, _ := Entry(n, name); key != nil {
		i := slices.Index(n.Content, key)
		n.Content = slices.Delete(n.Content, i, i+2)
	}
}

// Resolve returns what an alias stands for, and any other node as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Pairs yields a mapping's keys and values in order, and nothing for any other node.
func Pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Entry finds a key and its value in a mapping, through aliases.
func Entry(n *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range Pairs(Resolve(n)) {
		if key.Value == name {
			return key, Resolve(value)
		}
	}
	return nil, nil
}

// Child is the value that Entry finds.
func Child(n *yaml.Node, name string) *yaml.Node {
	_, value := Entry(n, name)
	return value
}

// AsList returns a sequence's entries, and any other node as a list of one.
func AsList(n *yaml.Node) []*yaml.Node {
	switch n := Resolve(n); {
	case n == nil:
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	default:
		return []*yaml.Node{n}
	}
}

// Detach copies a node without its anchors and aliases, whose other ends may be rewritten.
func Detach(n *yaml.Node) *yaml.Node {
	c := *Resolve(n)
	c.Anchor, c.Content = "", slices.Clone(c.Content)
	for i := range c.Content {
		c.Content[i] = Detach(c.Content[i])
	}
	return &c
}

// Encode writes a node with an indent of two.
func Encode(n *yaml.Node) ([]byte, error) {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return b.Bytes(), err
}

// OneLine writes a node for a message, without its comments.
func OneLine(n *yaml.Node) string {
	flat := *Resolve(n)
	flat.HeadComment, flat.LineComment, flat.FootComment, flat.Anchor = "", "", "", ""
	if flat.Kind != yaml.ScalarNode {
		flat.Style = yaml.FlowStyle
	}
	out, _ := Encode(&flat) // it was decoded, or built here
	return strings.TrimSpace(string(out))
}
