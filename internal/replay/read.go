package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Read reads and checks a scenario. Its errors begin with the path and the line.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

var linePrefix = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s*)?line (\d+): `)

// Parse is Read for text that is not on disk yet.
func Parse(path string, text []byte) (*File, error) {
	f := &File{path: path, text: text}
	err := f.parse()
	if err == nil {
		return f, nil
	}
	if m := linePrefix.FindStringSubmatch(err.Error()); m != nil {
		return nil, fmt.Errorf("%s:%s: %s", path, m[1], err.Error()[len(m[0]):])
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func (f *File) parse() error {
	var doc, more yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(f.text))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	} else if err != nil {
		return explained(err)
	}
	if err := decoder.Decode(&more); err == nil {
		return wrong(&more, "a file holds one scenario; put what follows --- in a file of its own")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	f.root = doc.Content[0]
	if n := child(f.root, "version"); n != nil {
		switch v, err := strconv.Atoi(n.Value); {
		case err != nil || v < 1:
			return wrong(n, "the version is a whole number from 1")
		case v > version:
			return wrong(n, "this scenario is of version %d, and this release of reframe reads up to version %d; use a newer release", v, version)
		}
	}
	// The library refuses aliases that hold themselves or multiply without end, but only in a full decoding.
	if hasAlias(f.root) {
		if err := f.root.Decode(new(any)); err != nil {
			return err
		}
	}
	if err := checkShape(f.root, reflect.TypeFor[File](), "a scenario"); err != nil {
		return err
	}
	if err := f.root.Decode(f); err != nil {
		return err
	}
	return f.validate()
}

// explained adds the remedy to the library's words for what editors do to a file.
func explained(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "UTF-8"):
		return fmt.Errorf("%w; save the file as UTF-8", err)
	case strings.Contains(text, "cannot start any token"), strings.Contains(text, "tab character"):
		return fmt.Errorf("%w; indent with spaces and not tabs, and quote text that begins with a sign such as @", err)
	}
	return err
}

func hasAlias(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, hasAlias)
}

// entry finds a key and its value in a mapping.
func entry(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n == nil || resolved(n).Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(resolved(n).Content, 2) {
		if pair[0].Value == name {
			return pair[0], resolved(pair[1])
		}
	}
	return nil, nil
}

func child(n *yaml.Node, name string) *yaml.Node {
	_, value := entry(n, name)
	return value
}

// at finds the node that keys and indexes lead to, or the nearest one above it.
func (f *File) at(path ...any) *yaml.Node {
	n := cmp.Or(f.root, &yaml.Node{})
	for _, part := range path {
		if i, ok := part.(int); ok && i < len(asList(n)) {
			n = asList(n)[i]
		} else if name, ok := part.(string); ok {
			n = cmp.Or(child(n, name), n)
		}
	}
	return n
}

// placed begins a message with a node's place.
func (f *File) placed(n *yaml.Node, format string, args ...any) error {
	if n == nil || n.Line == 0 {
		return fmt.Errorf("%s: %w", f.path, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s:%d: %w", f.path, n.Line, fmt.Errorf(format, args...))
}

// checkShape refuses unknown, repeated and empty keys, and values of the wrong shape.
func checkShape(n *yaml.Node, t reflect.Type, what string) error {
	if n = resolved(n); t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	null := n.ShortTag() == "!!null"
	switch {
	case t == reflect.TypeFor[yaml.Node]():
		if null {
			return nil
		}
		return checkShape(n, reflect.TypeFor[expectation](), what)
	case null && t.Kind() == reflect.Struct:
		return wrong(n, "%s is empty; write {} for the defaults", what)
	case null:
		return wrong(n, "%s has no value; give it one, or leave it out", what)
	case t == reflect.TypeFor[Data]():
		return cmp.Or(checkRepeats(n), new(Data).UnmarshalYAML(n))
	case n.Kind == yaml.ScalarNode && reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		return n.Decode(reflect.New(t).Interface())
	case t.Kind() == reflect.Slice:
		if n.Kind != yaml.SequenceNode && t.Elem() != reflect.TypeFor[expectedJob]() {
			return wrong(n, "%s must be a list: [a, b], or lines that begin with a dash", what)
		}
		for _, each := range asList(n) {
			if err := checkShape(each, t.Elem(), "an entry of "+what); err != nil {
				return err
			}
		}
		return nil
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return checkKeys(n, t, what)
	case n.Decode(reflect.New(t).Interface()) != nil, t.Kind() == reflect.Int && n.ShortTag() != "!!int":
		kinds := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number"}
		return wrong(n, "%s must be %s", what, cmp.Or(kinds[t.Kind()], "one value"))
	}
	return nil
}

func checkRepeats(n *yaml.Node) error {
	seen := map[string]bool{}
	for i := 0; i < len(n.Content) && n.Kind == yaml.MappingNode; i += 2 {
		key := n.Content[i]
		if seen[key.Value] {
			return wrong(key, "%q is given twice", key.Value)
		}
		seen[key.Value] = true
	}
	return nil
}

func checkKeys(n *yaml.Node, t reflect.Type, what string) error {
	if n.Kind != yaml.MappingNode {
		return wrong(n, "%s must have keys and values, as in {key: value}", what)
	}
	var names []string
	types := map[string]reflect.Type{}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if name, _, _ := strings.Cut(t.Field(i).Tag.Get("yaml"), ","); name != "" {
			names, types[name] = append(names, name), t.Field(i).Type
		}
	}
	for pair := range slices.Chunk(n.Content, 2) {
		name, inner := pair[0].Value, types[pair[0].Value]
		if t.Kind() == reflect.Map {
			inner = t.Elem()
		}
		if inner == nil {
			return wrong(pair[0], "unknown key %q in %s; %s", name, what, suggest(name, names))
		}
		if err := checkShape(pair[1], inner, name); err != nil {
			return err
		}
	}
	return checkRepeats(n)
}

// suggest names the choice that was probably meant, or else lists them.
func suggest(given string, choices []string) string {
	best, least := "", min(3, len(given)/2+1)
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(fold(given), fold(choice)); d < least {
			best, least = choice, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) > 20:
		return "use one such as " + strings.Join(choices[:5], ", ")
	case len(choices) == 0:
		return "there are none"
	}
	return "use one of " + strings.Join(choices, ", ")
}

func (f *File) zone() (*time.Location, error) {
	zone, err := time.LoadLocation(f.Zone)
	if err != nil || zone == time.Local {
		return nil, wrong(f.at("zone"), "the zone %q is not known; write it like Europe/Berlin or UTC", f.Zone)
	}
	return zone, nil
}

func (f *File) validate() error {
	zone, err := f.zone()
	if err != nil {
		return err
	}
	given := func(name string) bool { return child(f.root, name) != nil }
	switch sources := slices.DeleteFunc([]string{"rows", "items", "workbook"}, func(s string) bool { return !given(s) }); {
	case len(sources) == 0:
		return wrong(f.root, "a scenario needs rows, items or a workbook; `rows: 3` gives three empty rows")
	case len(sources) > 1:
		return wrong(f.at(sources[1]), "give %s or %s, not both", sources[0], sources[1])
	case given("sheet") && !given("workbook"):
		return wrong(f.at("sheet"), "a sheet needs a workbook")
	case max(len(f.Rows), len(f.Items)) > maxItems:
		return wrong(f.at(sources[0]), "a scenario may have up to %d items", maxItems)
	}
	if err := f.Rules.in(zone).Validate(); err != nil {
		return wrong(f.at("rules"), "%s", err)
	}
	for i, it := range f.Items {
		if f.Queue == nil && (it.Priority != "" || it.Deadline != "" || it.NotBefore != "") {
			return wrong(f.at("items", i), "only a queue's items have a priority, deadline or not_before; add `queue: {}`")
		}
		states := []string{stepDone, stepInDoubt, stepSilent}
		for j, s := range valueOr(it.Earlier, earlier{}).Steps {
			if !slices.Contains(states, s.State) {
				return wrong(f.at("items", i, "earlier", "steps", j), "the state %q is not known; %s", s.State, suggest(s.State, states))
			}
		}
	}
	for list, entries := range map[string][]fault{"faults": f.Faults, "results": f.Results} {
		for i := range entries {
			if err := entries[i].validate(list == "results"); err != nil {
				return wrong(f.at(list, i), "%s", err)
			}
		}
	}
	if given("runs") && len(f.Runs) == 0 {
		return wrong(f.at("runs"), "runs is empty; write [{}] for one run")
	}
	for i, r := range f.Runs {
		if err := f.validateRun(i, r, zone); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) validateRun(i int, r run, zone *time.Location) error {
	switch err := r.Rules.in(zone).Validate(); {
	case err != nil:
		return wrong(f.at("runs", i, "rules"), "%s", err)
	case f.Queue == nil && (r.Queue != nil || r.Listen != 0):
		return wrong(f.at("runs", i), "queue and listen need a scenario with a queue; add `queue: {}` at the top")
	case f.Queue != nil && r.RetryFailed:
		return wrong(f.at("runs", i), "retry_failed is for sheets; for a queue's item write person: [{item: 1, do: retry}]")
	case r.Wait != 0 && r.Start != "":
		return wrong(f.at("runs", i), "give wait or start, not both")
	case r.MaxItems < 0:
		return wrong(f.at("runs", i), "max_items cannot be negative")
	}
	for j, a := range r.Person {
		n := f.at("runs", i, "person", j)
		switch {
		case verbs[a.Do] == "":
			return wrong(n, "a person cannot do %q; %s", a.Do, suggest(a.Do, slices.Sorted(maps.Keys(verbs))))
		case a.Do != "retry" && (a.Data != nil || a.Workflow != ""), a.Data != nil && a.Workflow != "":
			return wrong(n, "data or a workflow, but not both, goes with `do: retry`")
		case a.Do != "settle_done" && a.Outputs != nil:
			return wrong(n, "outputs go with `do: settle_done`")
		}
	}
	return nil
}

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
		root.Content = append(root.Content, text("expect"), &f.Expect)
	}
	return encode(&root)
}

func encode(n *yaml.Node) ([]byte, error) {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return b.Bytes(), err
}
