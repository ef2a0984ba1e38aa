package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// FromJSON makes a draft of each object in an array, or in a series such as JSON lines. The object
// is the item's data. Errors give name and the line.
func FromJSON(r io.Reader, name string, o Options) (*Input, error) {
	// PowerShell writes a byte order mark, and often UTF-16.
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	if o.Update && o.Key == "" && o.Defaults.Reference == "" {
		return nil, errNoKeyToUpdate
	}
	if o.GroupObjects && o.Key == "" {
		return nil, table.ErrNoKeyToGroup
	}
	var lines []int
	var drafts []item.Draft
	in := newInput(o)
	in.place = func(i int, field string) string {
		if field == "" {
			return fmt.Sprintf("%s, line %d", name, lines[i])
		}
		return fmt.Sprintf("%s, line %d (%s)", name, lines[i], field)
	}
	var bad problems
	unseen := slices.DeleteFunc(o.columns(), func(s string) bool { return s == "" })
	first := map[string]int{}
	passesOver, err := in.readMarks(text, name)
	if err != nil {
		return nil, err
	}
	err = eachValue(text, func(raw []byte, line int) {
		var data value.Data
		var reference string
		var err error
		if raw[0] != '{' {
			err = errors.New(`an item must be an object of named values, such as {"Amount": 12.5}`)
		} else {
			err = cmp.Or(data.UnmarshalJSON(raw), repeatedName(raw))
		}
		if err == nil && o.Key != "" {
			reference, err = referenceOf(data, o.Key)
		}
		if passesOver(data, reference) {
			return
		}
		if mark, ok := data.Get(o.SkipColumn); ok && o.SkipColumn != "" {
			data = data.With(o.SkipColumn, value.Uncompared(mark))
		}
		i := len(lines)
		lines = append(lines, line)
		if earlier, repeated := first[reference]; repeated && reference != "" && !o.GroupObjects {
			err = fmt.Errorf("the key %q is repeated from line %d; remove or correct one of them. "+
				"If they are the lines of one item, set GroupRows to TRUE", reference, earlier)
		}
		first[reference] = line
		if err != nil {
			bad.add(in.place(i, ""), err)
		}
		unseen = slices.DeleteFunc(unseen, func(field string) bool { _, ok := data.Get(field); return ok })
		drafts = append(drafts, in.checkDraft(i, reference, data, &bad))
	})
	in.keep(drafts)
	in.Rows = in.rowsOfObjects(drafts, lines)
	in.Wrong = in.Rows.WrongCells(o.Key)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s, %w", name, err)
	case len(unseen) > 0 && len(lines) > 0:
		return nil, fmt.Errorf("%s: no object has the field %q", name, unseen[0])
	case o.GroupObjects && bad == nil:
		in.groupObjects(drafts, lines, &bad)
	case len(lines) == 1 && drafts[0].Reference == "" && bytes.TrimSpace(text)[0] == '{':
		// An API's reply, such as {"value": [...]}, looks like one item that has lines.
		data := drafts[0].Data
		isList := func(f value.Field) bool { return f.Value.Kind == value.Nested && strings.HasPrefix(f.Value.Text, "[{") }
		if i := slices.IndexFunc(data, isList); i >= 0 {
			in.Warnings = append(in.Warnings, fmt.Sprintf("%s is one object, and so one item. "+
				"If its list %q holds the items, give that list alone", name, data[i].Name))
		}
	}
	return in, bad.err()
}

// repeatedName refuses an object that gives a name twice, of which a decoder would keep one value.
func repeatedName(object []byte) error {
	decoder, seen := json.NewDecoder(bytes.NewReader(object)), map[json.Token]bool{}
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var name json.Token
		name, err = decoder.Token()
		if seen[name] {
			return fmt.Errorf("the name %q is given twice; remove or rename one", name)
		}
		seen[name] = true
		err = cmp.Or(err, decoder.Decode(new(json.RawMessage)))
	}
	return err
}

// eachValue visits the elements of a text that is one array, or else its top-level values.
func eachValue(text []byte, visit func(raw []byte, line int)) error {
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		return line
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	malformed := func(err error) error {
		offset := int(decoder.InputOffset())
		offset = len(text) - len(bytes.TrimLeft(text[offset:], ", \t\r\n"))
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the text is cut off")
		}
		return fmt.Errorf("line %d: this is not valid JSON (%w). Give an array of objects, or one object on each line",
			lineAt(offset), err)
	}
	array := bytes.HasPrefix(bytes.TrimSpace(text), []byte("["))
	if array {
		_, _ = decoder.Token()
	} else if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("line 1: it is empty; for no items, write []")
	}
	for decoder.More() {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return malformed(err)
		}
		visit(raw, lineAt(int(decoder.InputOffset())-len(raw)))
	}
	if array {
		if _, err := decoder.Token(); err != nil {
			return malformed(err)
		}
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return malformed(errors.New("there is more after its end"))
	}
	return nil
}

// keyNames lists the names that a key is made of. A name may itself have a comma.
func keyNames(data value.Data, key string) []string {
	if _, whole := data.Get(key); whole {
		return []string{key}
	}
	names := strings.Split(key, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

func referenceOf(data value.Data, key string) (string, error) {
	var parts []string
	for _, name := range keyNames(data, key) {
		v, ok := data.Get(name)
		if !ok || v.Kind == value.Nested || v.Kind == value.Error {
			return "", fmt.Errorf("the key %q is missing, or is not a text or a number", name)
		}
		switch {
		case v.Kind != value.Number:
		case strings.ContainsAny(v.Text, "eE"):
			return "", fmt.Errorf("the key %q is %.40s, which may have lost digits; write it in full, as text", name, v.Text)
		case strings.Contains(v.Text, "."): // some programs write every number with a fraction
			v.Text = strings.TrimSuffix(strings.TrimRight(v.Text, "0"), ".")
		}
		parts = append(parts, strings.TrimSpace(v.Text))
	}
	if strings.Join(parts, "") == "" {
		return "", fmt.Errorf("the key %q is blank", key)
	}
	return strings.Join(parts, item.KeySeparator), nil
}
