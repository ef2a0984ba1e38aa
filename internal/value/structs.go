package value

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// structField is a field of a Row struct, as its tags describe it.
type structField struct {
	name               string
	index              []int
	typ                reflect.Type
	optional, required bool
	untrimmed, lines   bool
	badOption          string
}

var fieldCache sync.Map // reflect.Type to []structField

// fieldsOf lists a struct's fields in order, with embedded structs opened up.
func fieldsOf(t reflect.Type) []structField {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]structField)
	}
	var fields []structField
	var closed [][]int // embedded fields whose own fields are not columns
	for _, f := range reflect.VisibleFields(t) {
		inside := func(outer []int) bool { return len(outer) < len(f.Index) && slices.Equal(outer, f.Index[:len(outer)]) }
		if slices.ContainsFunc(closed, inside) {
			continue
		}
		name, options, _ := strings.Cut(f.Tag.Get("col"), ",")
		jsonName, jsonOptions, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" {
			name = jsonName
		}
		if f.Anonymous {
			if name == "" && isRow(f.Type) && (f.IsExported() || f.Type.Kind() == reflect.Struct) {
				continue
			}
			closed = append(closed, f.Index)
		}
		if name == "-" || !f.IsExported() {
			continue
		}
		if name == "" {
			name = f.Name
		}
		field := structField{name: name, index: f.Index, typ: f.Type}
		if _, tagged := f.Tag.Lookup("col"); !tagged {
			field.optional = strings.Contains(jsonOptions, "omit")
		}
		for option := range strings.SplitSeq(options, ",") {
			switch strings.TrimSpace(option) {
			case "":
			case "optional":
				field.optional = true
			case "required":
				field.required = true
			case "untrimmed":
				field.untrimmed = true
			case "lines":
				field.lines = true
			default:
				field.badOption = option
			}
		}
		fields = append(fields, field)
	}
	fieldCache.Store(t, fields)
	return fields
}

// structOf returns the struct type that row is or points to, or nil.
func structOf(row any) reflect.Type {
	t := reflect.TypeOf(row)
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	return t
}

// Columns returns the columns that a Row struct asks for, optional ones
// included. It is nil for anything but a struct or a pointer to one.
func Columns(row any) []string {
	t := structOf(row)
	if t == nil {
		return nil
	}
	var names []string
	for _, f := range fieldsOf(t) {
		if !f.lines {
			names = append(names, f.name)
		} else if f.checkLines(t) == nil {
			names = append(names, Columns(f.blankLine())...)
		}
	}
	return names
}

// RowField is one column that a Row struct asks for.
type RowField struct {
	Name     string
	Optional bool
	OfLine   bool              // it is read from each line, and not once for the item
	Check    func(Value) error // the error that decoding a value into the field would give
}

// RowFields describes a bot's Row struct, so that a whole table can be checked against it. Nil or a map has no fields.
func RowFields(row any) ([]RowField, error) {
	t := structOf(row)
	if t == nil {
		if row == nil || reflect.TypeOf(row).Kind() == reflect.Map {
			return nil, nil
		}
		return nil, fmt.Errorf("the bot's Row is a %T: it must be a struct, such as Invoice{}", row)
	}
	fields, err := decodableFields(t)
	scratch := reflect.New(t).Elem()
	var out []RowField
	for _, f := range fields {
		if !f.lines {
			out = append(out, RowField{f.name, f.optional, false, func(v Value) error { return f.decode(v, scratch) }})
			continue
		}
		ofLine, err := RowFields(f.blankLine())
		if err != nil {
			return nil, err
		}
		for _, field := range ofLine {
			field.OfLine = true
			out = append(out, field)
		}
	}
	return out, err
}
