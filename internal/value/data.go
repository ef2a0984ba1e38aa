package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Field is a named value.
type Field struct {
	Name  string
	Value Value
}

// Data is ordered named values: a row, a queue item's content, a step's outputs.
type Data []Field

// DataOf converts a Go value. A map is sorted by key. A struct keeps its field
// order and is named as for Decode. A string becomes the one field "Text", a
// slice "Table" and any other scalar "Value". Nil gives nil.
func DataOf(v any) (Data, error) {
	switch x := v.(type) {
	case nil:
		return nil, nil
	case Data:
		return x, nil
	case []Field:
		return x, nil
	}
	rv := reflect.ValueOf(v)
	if rv.Kind() == reflect.Pointer {
		if rv.IsNil() {
			return nil, nil
		}
		if elem := rv.Elem().Interface(); isMarshaler(elem) || !isMarshaler(v) {
			return DataOf(elem)
		}
	}
	if !isMarshaler(v) {
		switch rv.Kind() {
		case reflect.Map:
			return dataOfMap(rv)
		case reflect.Struct:
			return dataOfStruct(rv)
		case reflect.Slice, reflect.Array:
			if isRow(rv.Type().Elem()) {
				return dataOfRows(rv)
			}
		}
	}
	one, err := FieldValue(v)
	switch {
	case err != nil:
		return nil, err
	case one.Kind == Nested && strings.HasPrefix(one.Text, "{"):
		var d Data
		err = d.UnmarshalJSON([]byte(one.Text))
		return d, err
	case one.Kind == Nested:
		return Data{{"Table", one}}, nil
	case one.Kind == Text:
		return Data{{"Text", one}}, nil
	}
	return Data{{"Value", one}}, nil
}

// FieldValue is ValueOf for what may become an item's data. A time in UTC must say so, or the bot
// that takes the item would read it in its own TimeZone.
func FieldValue(v any) (Value, error) {
	if t, ok := v.(*time.Time); ok && t != nil {
		v = *t
	}
	if t, ok := v.(time.Time); ok {
		return OfMoment(t), nil
	}
	return ValueOf(v)
}

func isRow(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return (t.Kind() == reflect.Struct || t.Kind() == reflect.Map) && !isMarshaler(reflect.New(t).Interface())
}

func dataOfRows(rv reflect.Value) (Data, error) {
	b := []byte{'['}
	for i := range rv.Len() {
		row, err := DataOf(rv.Index(i).Interface())
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
		if i > 0 {
			b = append(b, ',')
		}
		b = row.appendPlain(b)
	}
	return Data{{"Table", Value{Kind: Nested, Text: string(append(b, ']'))}}}, nil
}

func dataOfMap(rv reflect.Value) (Data, error) {
	var d Data
	for it := rv.MapRange(); it.Next(); {
		name := fmt.Sprint(it.Key().Interface())
		value, err := FieldValue(it.Value().Interface())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		d = append(d, Field{name, value})
	}
	slices.SortFunc(d, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	return d, nil
}

func dataOfStruct(rv reflect.Value) (Data, error) {
	var d Data
	var lines reflect.Value
	for _, f := range fieldsOf(rv.Type()) {
		fv, err := rv.FieldByIndexErr(f.index)
		if err != nil {
			continue // behind a nil embedded pointer
		}
		if f.lines {
			lines = fv
			continue
		}
		value, err := FieldValue(fv.Interface())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		d = append(d, Field{f.name, value})
	}
	return withLines(d, lines)
}

func (d Data) find(name string) []int {
	return matchName(name, len(d), func(i int) string { return d[i].Name })
}

// Get returns the value with exactly this name, else the first whose name
// differs only in case or spacing.
func (d Data) Get(name string) (Value, bool) {
	if found := d.find(name); found != nil {
		return d[found[0]].Value, true
	}
	return Value{}, false
}

// With returns a copy of d in which the field that Get would find holds v.
// If there is none, it is appended.
func (d Data) With(name string, v Value) Data {
	out := append(make(Data, 0, len(d)+1), d...)
	if found := d.find(name); found != nil {
		out[found[0]].Value = v
		return out
	}
	return append(out, Field{name, v})
}

// Names returns the fields' names in order.
func (d Data) Names() []string {
	names := make([]string, len(d))
	for i, f := range d {
		names[i] = f.Name
	}
	return names
}

// Map returns the Plain values by name. It is never nil.
func (d Data) Map() map[string]any {
	m := make(map[string]any, len(d))
	for _, f := range d {
		m[f.Name] = f.Value.Plain()
	}
	return m
}

// MarshalJSON writes an object of plain values, in order. Nil is {}.
func (d Data) MarshalJSON() ([]byte, error) { return d.appendPlain(nil), nil }

func (d Data) appendPlain(b []byte) []byte {
	b = append(b, '{')
	for i, f := range d {
		if i > 0 {
			b = append(b, ',')
		}
		b = f.Value.appendPlain(append(appendValidString(b, f.Name), ':'))
	}
	return append(b, '}')
}

// UnmarshalJSON reads an object of plain values, keeping their order and
// every digit. Of a repeated name the last wins. Null and {} give nil.
func (d *Data) UnmarshalJSON(raw []byte) error {
	dec := json.NewDecoder(bytes.NewReader(raw))
	open, err := dec.Token()
	if err != nil {
		return err
	}
	if open == nil {
		*d = nil
		return nil
	}
	if open != json.Delim('{') {
		return errors.New(`data must be a JSON object of named values, such as {"Amount": 12.5}`)
	}
	var out Data
	seen := map[string]int{}
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return err
		}
		var f Field
		f.Name, _ = key.(string)
		if err := dec.Decode(&f.Value); err != nil {
			return err
		}
		if i, ok := seen[f.Name]; ok {
			out[i] = f
			continue
		}
		seen[f.Name] = len(out)
		out = append(out, f)
	}
	if _, err := dec.Token(); err != nil {
		return err
	}
	*d = out
	return nil
}
