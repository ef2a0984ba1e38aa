package format

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/replay/yamlnode"
	"github.com/reframe/reframe/internal/value"
)

// Data is named values that keep their order, digits and kinds.
type Data value.Data

// UnmarshalYAML reads a mapping.
func (d *Data) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.MappingNode {
		return errorAt(n, "write names and values here, such as {Amount: 12.5}")
	}
	*d = Data{}
	for keyNode, valueNode := range yamlnode.Pairs(n) {
		if keyNode.ShortTag() == "!!merge" {
			return errorAt(keyNode, "<< cannot be used among values; write each name")
		}
		v, err := ValueOf(yamlnode.Resolve(valueNode))
		if err != nil {
			return err
		}
		*d = append(*d, value.Field{Name: yamlnode.Resolve(keyNode).Value, Value: v})
	}
	return nil
}

// MarshalYAML writes a mapping.
func (d Data) MarshalYAML() (any, error) { return d.Node(), nil }

// Node is d as a YAML mapping.
func (d Data) Node() *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range d {
		n.Content = append(n.Content, yamlnode.Text(f.Name), nodeOf(f.Value))
	}
	return n
}

// taggedForms gives the stored form of the values that YAML has no type for.
var taggedForms = []struct{ tag, stored string }{
	{"!time", `{"time":%s}`}, {"!error", `{"error":%s}`}, {"!json", `{"json":%s}`},
	{"!dmy", `{"text":%s,"read":"DMY"}`}, {"!mdy", `{"text":%s,"read":"MDY"}`},
	{"!point", `{"text":%s,"read":"."}`}, {"!comma", `{"text":%s,"read":","}`},
}

func storedForm(v value.Value) string {
	return strings.TrimSuffix(strings.TrimPrefix(value.Data{{Value: v}}.Encode(), `{"":`), "}")
}

func fromStored(n *yaml.Node, stored string) (value.Value, error) {
	d, err := value.ParseData(`{"":` + stored + `}`)
	if err != nil || len(d) != 1 {
		return value.Value{}, errorAt(n, "this %s value is damaged", n.Tag)
	}
	return d[0].Value, nil
}

// ValueOf reads a value as a cell would hold it. What only YAML takes for a number, like 007, is text.
func ValueOf(n *yaml.Node) (value.Value, error) {
	if n.Kind != yaml.ScalarNode {
		var v value.Value
		raw, err := jsonOf(n)
		if err == nil {
			err = v.UnmarshalJSON(raw)
		}
		return v, err
	}
	asText := value.Value{Kind: value.Text, Text: n.Value}
	switch tag := n.ShortTag(); tag {
	case "!!null":
		return value.Value{}, nil
	case "!!str":
		return asText, nil
	case "!!bool":
		return value.Value{Kind: value.Bool, Text: strings.ToLower(n.Value)}, nil
	case "!!int", "!!float":
		if v, err := value.ValueOf(json.Number(n.Value)); err == nil {
			return v, nil
		}
		return asText, nil
	case "!!timestamp":
		var t time.Time
		if err := n.Decode(&t); err != nil {
			return value.Value{}, errorAt(n, "%q is not a date", n.Value)
		}
		if value.HasOffset(asText) {
			return value.OfMoment(t), nil
		}
		return value.OfTime(t), nil
	case "!stored":
		return fromStored(n, n.Value)
	default:
		for _, t := range taggedForms {
			if t.tag == tag {
				return fromStored(n, fmt.Sprintf(t.stored, storedForm(asText)))
			}
		}
		return value.Value{}, errorAt(n,
			"%s is not a kind of value; if it is part of the text, put the text in quotes", tag)
	}
}

func jsonOf(n *yaml.Node) ([]byte, error) {
	n = yamlnode.Resolve(n)
	switch n.Kind {
	case yaml.MappingNode:
		var d Data
		if err := d.UnmarshalYAML(n); err != nil {
			return nil, err
		}
		return value.Data(d).MarshalJSON()
	case yaml.SequenceNode:
		parts := make([]string, len(n.Content))
		for i, c := range n.Content {
			raw, err := jsonOf(c)
			if err != nil {
				return nil, err
			}
			parts[i] = string(raw)
		}
		return []byte("[" + strings.Join(parts, ",") + "]"), nil
	}
	v, err := ValueOf(n)
	if err != nil {
		return nil, err
	}
	return v.MarshalJSON()
}

// nodeOf writes a value in the plainest form that reads back the same.
func nodeOf(v value.Value) *yaml.Node {
	forms := []*yaml.Node{yamlnode.Plain(v.Text)}
	switch v.Kind {
	case value.Empty:
		return yamlnode.Plain("null")
	case value.Text:
		forms[0] = yamlnode.Text(v.Text)
	case value.DateTime:
		forms = append(forms, yamlnode.Plain(strings.Replace(v.Text, "T", " ", 1)))
	}
	if t, ok := v.Time(); ok && value.HasOffset(v) {
		forms = append(forms, yamlnode.Plain(t.Format(time.RFC3339Nano)))
	}
	for _, t := range taggedForms {
		forms = append(forms, &yaml.Node{Kind: yaml.ScalarNode, Tag: t.tag, Value: v.Text, Style: yaml.DoubleQuotedStyle})
	}
	for _, n := range forms {
		if back, err := ValueOf(n); err == nil && back == v && utf8.ValidString(v.Text) {
			if v.Kind == value.DateTime || v.Kind == value.Date && value.HasOffset(v) {
				n.Tag, n.Style = "!!timestamp", yaml.TaggedStyle // its colons may call for quotes
			}
			return n
		}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!stored", Value: storedForm(v), Style: yaml.DoubleQuotedStyle}
}

// Rows is a list of rows, or in a file a number of empty ones.
type Rows []Data

// MaxItems bounds a scenario, which is read and compared whole.
const MaxItems = 10_000

// UnmarshalYAML reads a list or a count.
func (r *Rows) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode {
		return n.Decode((*[]Data)(r))
	}
	count, err := strconv.Atoi(n.Value)
	if err != nil || count < 0 || count > MaxItems {
		return errorAt(n, "rows is a list of rows, or a number of them up to %d", MaxItems)
	}
	*r = make(Rows, count)
	return nil
}
