package replay

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/table"
)

var fold = table.Fold

// wrong is an error about a node of the file.
func wrong(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Data is named values that keep their order, digits and kinds.
type Data table.Data

// UnmarshalYAML reads a mapping.
func (d *Data) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.MappingNode {
		return wrong(n, "write names and values here, such as {Amount: 12.5}")
	}
	*d = Data{}
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].ShortTag() == "!!merge" {
			return wrong(pair[0], "<< cannot be used among values; write each name")
		}
		v, err := valueOf(resolved(pair[1]))
		if err != nil {
			return err
		}
		*d = append(*d, table.Field{Name: resolved(pair[0]).Value, Value: v})
	}
	return nil
}

// MarshalYAML writes a mapping.
func (d Data) MarshalYAML() (any, error) { return d.node(), nil }

func (d Data) node() *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range d {
		n.Content = append(n.Content, text(f.Name), nodeOf(f.Value))
	}
	return n
}

// tagged gives the stored form of the values that YAML has no type for.
var tagged = []struct{ tag, stored string }{
	{"!time", `{"time":%s}`}, {"!error", `{"error":%s}`}, {"!json", `{"json":%s}`},
	{"!dmy", `{"text":%s,"read":"DMY"}`}, {"!mdy", `{"text":%s,"read":"MDY"}`},
	{"!point", `{"text":%s,"read":"."}`}, {"!comma", `{"text":%s,"read":","}`},
}

func storedForm(v table.Value) string {
	return strings.TrimSuffix(strings.TrimPrefix(table.Data{{Value: v}}.Encode(), `{"":`), "}")
}

func fromStored(n *yaml.Node, stored string) (table.Value, error) {
	d, err := table.ParseData(`{"":` + stored + `}`)
	if err != nil || len(d) != 1 {
		return table.Value{}, wrong(n, "this %s value is damaged", n.Tag)
	}
	return d[0].Value, nil
}

// valueOf reads a value as a cell would hold it. What only YAML takes for a number, like 007, is text.
func valueOf(n *yaml.Node) (table.Value, error) {
	if n.Kind != yaml.ScalarNode {
		var v table.Value
		raw, err := jsonOf(n)
		if err == nil {
			err = v.UnmarshalJSON(raw)
		}
		return v, err
	}
	asText := table.Value{Kind: table.Text, Text: n.Value}
	switch tag := n.ShortTag(); tag {
	case "!!null":
		return table.Value{}, nil
	case "!!str":
		return asText, nil
	case "!!bool":
		return table.Value{Kind: table.Bool, Text: strings.ToLower(n.Value)}, nil
	case "!!int", "!!float":
		if v, err := table.ValueOf(json.Number(n.Value)); err == nil {
			return v, nil
		}
		return asText, nil
	case "!!timestamp":
		var t time.Time
		if err := n.Decode(&t); err != nil {
			return table.Value{}, wrong(n, "%q is not a date", n.Value)
		}
		return table.ValueOf(t)
	case "!stored":
		return fromStored(n, n.Value)
	default:
		for _, t := range tagged {
			if t.tag == tag {
				return fromStored(n, fmt.Sprintf(t.stored, storedForm(asText)))
			}
		}
		return table.Value{}, wrong(n, "%s is not a kind of value; if it is part of the text, put the text in quotes", tag)
	}
}

func jsonOf(n *yaml.Node) ([]byte, error) {
	switch n = resolved(n); n.Kind {
	case yaml.MappingNode:
		var d Data
		if err := d.UnmarshalYAML(n); err != nil {
			return nil, err
		}
		return table.Data(d).MarshalJSON()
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
	v, err := valueOf(n)
	if err != nil {
		return nil, err
	}
	return v.MarshalJSON()
}

// nodeOf writes a value in the plainest form that reads back the same.
func nodeOf(v table.Value) *yaml.Node {
	forms := []*yaml.Node{bare(v.Text)}
	switch v.Kind {
	case table.Empty:
		return bare("null")
	case table.Text:
		forms[0] = text(v.Text)
	case table.DateTime:
		forms = append(forms, bare(strings.Replace(v.Text, "T", " ", 1)))
	}
	for _, t := range tagged {
		forms = append(forms, &yaml.Node{Kind: yaml.ScalarNode, Tag: t.tag, Value: v.Text, Style: yaml.DoubleQuotedStyle})
	}
	for _, n := range forms {
		if back, err := valueOf(n); err == nil && back == v && utf8.ValidString(v.Text) {
			if v.Kind == table.DateTime {
				n.Tag, n.Style = "!!timestamp", yaml.TaggedStyle // its colons may call for quotes
			}
			return n
		}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!stored", Value: storedForm(v), Style: yaml.DoubleQuotedStyle}
}

func bare(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }

func text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\uFFFD")}
	if strings.ContainsAny(s, "\n\r") || s == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Rows is a list of rows, or in a file a number of empty ones.
type Rows []Data

// maxItems bounds a scenario, which is read and compared whole.
const maxItems = 10_000

// UnmarshalYAML reads a list or a count.
func (r *Rows) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode {
		return n.Decode((*[]Data)(r))
	}
	count, err := strconv.Atoi(n.Value)
	if err != nil || count < 0 || count > maxItems {
		return wrong(n, "rows is a list of rows, or a number of them up to %d", maxItems)
	}
	*r = make(Rows, count)
	return nil
}

// counts is one number, from 1, or a list of them.
type counts []int

func (c *counts) UnmarshalYAML(n *yaml.Node) error {
	for _, each := range asList(n) {
		count, err := strconv.Atoi(each.Value)
		if err != nil || count < 1 {
			return wrong(n, "write a number from 1, or a list such as [1, 2]")
		}
		*c = append(*c, count)
	}
	return nil
}

func (c counts) MarshalYAML() (any, error) {
	if len(c) == 1 {
		return c[0], nil
	}
	return []int(c), nil
}

func asList(n *yaml.Node) []*yaml.Node {
	if n = resolved(n); n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// span is a duration: seconds, or text such as 90s or 2d12h.
type span time.Duration

const day = 24 * time.Hour

func parseSpan(s string) (span, bool) {
	const longest = 100 * 365 * day
	if seconds, err := strconv.ParseFloat(s, 64); err == nil {
		return span(math.Round(seconds * 1e9)), seconds >= 0 && seconds <= longest.Seconds()
	}
	s = strings.ReplaceAll(s, " ", "")
	var days uint64
	if before, after, ok := strings.Cut(s, "d"); ok {
		var err error
		if days, err = strconv.ParseUint(before, 10, 15); err != nil {
			return 0, false
		}
		s = "0s" + after
	}
	d, err := time.ParseDuration(s)
	return span(time.Duration(days)*day + d), err == nil && d >= 0 && d <= longest
}

func (s *span) UnmarshalYAML(n *yaml.Node) error {
	var ok bool
	if *s, ok = parseSpan(n.Value); !ok {
		return wrong(n, "%q is not a duration; write it like 90s, 5m, 2h30m or 3d", n.Value)
	}
	return nil
}

func (s span) MarshalYAML() (any, error) { return s.String(), nil }

func (s span) String() string {
	d, out := time.Duration(s), ""
	for i, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if d >= unit {
			out += fmt.Sprintf("%d%c", d/unit, "dhm"[i])
			d %= unit
		}
	}
	if d > 0 || out == "" {
		out += strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + "s"
	}
	return out
}

// moment is a time as it is written: in the scenario's zone, unless it has an offset.
type moment string

const momentLayout = "2006-01-02 15:04:05.999"

func momentOf(t time.Time) moment {
	m := moment(strings.TrimSuffix(t.Format(momentLayout), ":00"))
	if !m.in(t.Location()).Equal(t.Truncate(time.Millisecond)) { // the hour that the clocks repeat
		return moment(t.Format(time.RFC3339Nano))
	}
	return m
}

// in is the zero time for an empty or wrong moment.
func (m moment) in(zone *time.Location) time.Time {
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly, "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(string(m), "T", " ", 1), zone); err == nil {
			return t.In(zone)
		}
	}
	return time.Time{}
}

func (m *moment) UnmarshalYAML(n *yaml.Node) error {
	if *m = moment(n.Value); m.in(time.UTC).Year() < 1971 {
		return wrong(n, "%q is not a time; write it like 2026-01-09 17:30", n.Value)
	}
	return nil
}

func (m moment) MarshalYAML() (any, error) { return bare(string(m)), nil }
