// Package yamlnode builds and searches trees of YAML nodes.
package yamlnode

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func Mapping(style yaml.Style) *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Style: style} }

func Put(n *yaml.Node, key string, value *yaml.Node) { n.Content = append(n.Content, Text(key), value) }

func List() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode} }

func Number(n int) *yaml.Node { return Plain(strconv.Itoa(n)) }

func OneLine(n *yaml.Node) string {
	flat := *Resolve(n)
	flat.HeadComment, flat.LineComment, flat.FootComment, flat.Anchor = "", "", "", ""
	if flat.Kind != yaml.ScalarNode {
		flat.Style = yaml.FlowStyle
	}
	out, _ := Encode(&flat) // it was decoded, or built here
	return strings.TrimSpace(string(out))
}

func Remove(n *yaml.Node, name string) {
	if key, _ := Entry(n, name); key != nil {
		i := slices.Index(n.Content, key)
		n.Content = slices.Delete(n.Content, i, i+2)
	}
}

// Entry finds a key and its value in a mapping.
func Entry(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n == nil || Resolve(n).Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(Resolve(n).Content, 2) {
		if pair[0].Value == name {
			return pair[0], Resolve(pair[1])
		}
	}
	return nil, nil
}

func Child(n *yaml.Node, name string) *yaml.Node {
	_, value := Entry(n, name)
	return value
}

func Encode(n *yaml.Node) ([]byte, error) {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return b.Bytes(), err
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

func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func Plain(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }

func Text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\uFFFD")}
	if strings.ContainsAny(s, "\n\r") || s == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func AsList(n *yaml.Node) []*yaml.Node {
	if n = Resolve(n); n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}
