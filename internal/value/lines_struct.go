package value

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
)

// LinesDiffer is what is wrong with a value that a bot wants once for an item whose lines disagree on it.
const LinesDiffer = "the lines of this item differ here, and the bot needs one value for all of them. " +
	"Make them agree, or have the bot read it from each line"

// LinesInto is a target for Decode that takes the data's lines. Slice points to a slice.
type LinesInto struct{ Slice any }

// decodeLines fills the slice that target points to with d's lines, each as by Decode.
func decodeLines(d Data, target any, at Origin) error {
	rv := reflect.ValueOf(target)
	if rv.Kind() != reflect.Pointer || rv.IsNil() || rv.Elem().Kind() != reflect.Slice {
		return fmt.Errorf("cannot decode lines into %T: pass a pointer to a slice of structs, such as &lines", target)
	}
	lines := Lines(d)
	out := reflect.MakeSlice(rv.Elem().Type(), len(lines), len(lines))
	var cells CellErrors
	for i, line := range lines {
		place := at
		if at.Row != 0 && line.Row != 0 {
			place.Row = line.Row
		} else if len(lines) > 1 {
			place = Origin{File: "line " + strconv.Itoa(i+1)}
		}
		err := line.Data.Decode(out.Index(i).Addr().Interface(), place)
		bad, ok := errors.AsType[CellErrors](err)
		if err != nil && !ok {
			return err
		}
		cells = append(cells, bad...)
	}
	rv.Elem().Set(out)
	if cells != nil {
		return cells
	}
	return nil
}

// decodeLines puts d's lines in this field of row, and returns their bad cells.
func (f structField) decodeLines(d Data, row reflect.Value, at Origin) (CellErrors, error) {
	for _, i := range f.index {
		row = followPointers(row).Field(i)
	}
	err := decodeLines(d, row.Addr().Interface(), at)
	if cells, ok := errors.AsType[CellErrors](err); ok {
		return cells, nil
	}
	return nil, err
}

// checkLines refuses a lines field of a type that cannot take them.
func (f structField) checkLines(owner reflect.Type) error {
	if f.typ.Kind() != reflect.Slice || !isRow(f.typ.Elem()) {
		return fmt.Errorf("cannot decode into %s: %s is tagged lines, so it must be a slice of structs", owner, f.name)
	}
	line := structOf(f.blankLine())
	if line != nil && slices.ContainsFunc(fieldsOf(line), func(f structField) bool { return f.lines }) {
		return fmt.Errorf("cannot decode into %s: a line, %s, cannot have lines of its own", owner, line)
	}
	return nil
}

// blankLine is the zero value of a lines field's elements.
func (f structField) blankLine() any { return reflect.Zero(f.typ.Elem()).Interface() }

// withLines returns the data of an item that has head's values in each of the lines in a slice.
func withLines(head Data, slice reflect.Value) (Data, error) {
	if !slice.IsValid() || slice.Kind() != reflect.Slice || slice.Len() == 0 {
		return head, nil
	}
	all := make([]Data, slice.Len())
	for i := range all {
		var err error
		all[i], err = DataOf(slice.Index(i).Interface())
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return GroupUnder(head, all), nil
}

// GroupUnder is Group for lines that each take head's values, except where they have their own.
func GroupUnder(head Data, own []Data) Data {
	if len(own) == 0 {
		return head
	}
	lines := make([]Line, len(own))
	for i := range own {
		lines[i].Data = head
		for _, f := range own[i] {
			lines[i].Data = lines[i].Data.With(f.Name, f.Value)
		}
	}
	return Group(lines)
}
