package value

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/internal/wording"
)

var (
	valueType       = reflect.TypeFor[Value]()
	decimalType     = reflect.TypeFor[decimal.Decimal]()
	nullDecimalType = reflect.TypeFor[decimal.NullDecimal]()
	timeType        = reflect.TypeFor[time.Time]()
	durationType    = reflect.TypeFor[time.Duration]()
	jsonNumberType  = reflect.TypeFor[json.Number]()
)

// Decode fills target, a pointer to a struct, a map with string keys or a Data.
// What DataOf made of a string, slice or scalar also decodes into one.
//
// A struct field takes the column named by its col tag, else its json tag, else
// its name, in any case or spacing. `col:"-"` leaves it out. After a comma,
// "optional" allows a missing column or an empty cell, "required" refuses an
// empty cell whatever the type, and "untrimmed" keeps spaces around text. A slice
// tagged "lines" takes d's lines. Everything else takes the values that they share.
//
// Bad values give CellErrors, with every one of them. A target that can never
// be decoded into gives a plain error.
func (d Data) Decode(target any, at Origin) error {
	if into, ok := target.(LinesInto); ok {
		return decodeLines(d, into.Slice, at)
	}
	whole := d
	d = Shared(whole)
	rv := reflect.ValueOf(target)
	if rv.Kind() != reflect.Pointer || rv.IsNil() {
		return fmt.Errorf("cannot decode into %T: pass a pointer to a struct, such as &row", target)
	}
	rv = followPointers(rv.Elem())
	var cells CellErrors
	switch t := rv.Type(); {
	case t == reflect.TypeFor[Data]():
		rv.Set(reflect.ValueOf(slices.Clone(d)))
	case t == reflect.TypeFor[any]():
		rv.Set(reflect.ValueOf(d.Map()))
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String && decodable(t.Elem()):
		if rv.IsNil() {
			rv.Set(reflect.MakeMap(t))
		}
		for _, f := range d {
			elem := reflect.New(t.Elem()).Elem()
			if t.Elem() == reflect.TypeFor[any]() && f.Value.Kind == Error {
				elem.Set(reflect.ValueOf(f.Value.Plain()))
			} else if err := f.Value.decode(elem); err != nil {
				cells = append(cells, ErrorAt(err, at.Cell(f.Name)))
			}
			rv.SetMapIndex(reflect.ValueOf(f.Name).Convert(t.Key()), elem)
		}
	case t.Kind() == reflect.Struct && isRow(t):
		fields, err := decodableFields(t)
		if err != nil {
			return err
		}
		for _, f := range fields {
			switch found := d.find(f.name); {
			case f.lines:
				bad, err := f.decodeLines(whole, rv, at)
				if err != nil {
					return err
				}
				cells = append(cells, bad...)
			case found == nil && Differs(whole, f.name):
				cells = append(cells, CellError{Where: at.Cell(f.name), Problem: LinesDiffer})
			case len(found) == 1:
				if err := f.decode(d[found[0]].Value, rv); err != nil {
					cells = append(cells, ErrorAt(err, at.Cell(d[found[0]].Name)))
				}
			case len(found) > 1 || !f.optional:
				noun := "column"
				if at.Row == 0 {
					noun = "field"
				}
				cells = append(cells, CellError{Where: at.String(), Problem: NoMatch(noun, f.name, d.Names(), found)})
			}
		}
	case len(d) == 1 && slices.Contains([]string{"Text", "Table", "Value"}, d[0].Name) && decodable(t):
		if err := d[0].Value.decode(rv); err != nil {
			cells = append(cells, ErrorAt(err, at.Cell(d[0].Name)))
		}
	default:
		return fmt.Errorf("cannot decode named values into %T: pass a pointer to a struct or map", target)
	}
	if cells != nil {
		return cells
	}
	return nil
}

// NoMatch explains why want is not exactly one of names.
func NoMatch(noun, want string, names []string, found []int) string {
	switch {
	case len(found) > 1:
		return fmt.Sprintf("%s could mean the %s %s or %s. Rename one of them",
			wording.Quote(want), noun, wording.Quote(names[found[0]]), wording.Quote(names[found[1]]))
	case len(names) == 0:
		return fmt.Sprintf("there is no %s %s, nor any other. Add it", noun, wording.Quote(want))
	}
	return fmt.Sprintf("there is no %s %s%s. The %ss are %s. Add it, or correct the name",
		noun, wording.Quote(want), Suggest(want, names), noun, wording.QuoteAll(names))
}

// followPointers follows rv's pointers, making those that are nil.
func followPointers(rv reflect.Value) reflect.Value {
	for rv.Kind() == reflect.Pointer {
		if rv.IsNil() {
			rv.Set(reflect.New(rv.Type().Elem()))
		}
		rv = rv.Elem()
	}
	return rv
}

func decodable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer:
		return decodable(t.Elem())
	case reflect.Interface:
		return t.NumMethod() == 0
	case reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer, reflect.Uintptr:
		return false
	}
	return true
}

func decodableFields(t reflect.Type) ([]structField, error) {
	fields := fieldsOf(t)
	if len(fields) == 0 && t.NumField() > 0 {
		return nil, fmt.Errorf("cannot decode into %s: it has no exported fields. Start their names with a capital letter", t)
	}
	for _, f := range fields {
		if f.badOption != "" {
			return nil, fmt.Errorf("cannot decode into %s: the col tag of %s has the option %q. "+
				"Use optional, required, untrimmed or lines", t, f.name, f.badOption)
		}
		if f.lines {
			if err := f.checkLines(t); err != nil {
				return nil, err
			}
		}
		if !decodable(f.typ) {
			return nil, fmt.Errorf("cannot decode into %s: no cell can hold %s, a %s. Tag it `col:\"-\"`", t, f.name, f.typ)
		}
	}
	return fields, nil
}

// decode puts v in this field of row.
func (f structField) decode(v Value, row reflect.Value) error {
	for _, i := range f.index {
		row = followPointers(row).Field(i)
	}
	switch {
	case v.Blank() && f.required:
		return errEmpty
	case v.Blank() && f.optional:
		row.SetZero()
		return nil
	case v.Kind == Text && !f.untrimmed:
		v.Text = Trim(v.Text)
	case v.Kind == Text:
		v.Text = v.notes().indent + v.Text
	}
	return v.decode(row)
}

var errEmpty error = CellError{Problem: "it is empty. Fill it in"}

// Decode puts v in the variable that target points to. Text keeps the spaces
// around it. A bad value gives a CellError without a place.
func (v Value) Decode(target any) error {
	rv := reflect.ValueOf(target)
	if rv.Kind() != reflect.Pointer || rv.IsNil() || !decodable(rv.Type()) {
		return fmt.Errorf("cannot decode into %T: pass a pointer to a string, number, bool, time or struct", target)
	}
	return v.decode(rv.Elem())
}

// ErrorTexts are the results of a failed formula.
var ErrorTexts = []string{"#N/A", "#DIV/0!", "#REF!", "#NUM!", "#NULL!", "#VALUE!", "#NAME?", "#SPILL!", "#CALC!"}

// IsError reports an error cell, or the text that one becomes in a CSV file. A cell too narrow to show counts too.
func IsError(v Value) bool {
	s := Trim(v.Text)
	return v.Kind == Error || v.Kind == Text && strings.HasPrefix(s, "#") &&
		(slices.Contains(ErrorTexts, s) || len(s) > 4 && strings.Trim(s, "#") == "")
}

// Spoilt says what is wrong with an error cell or with a number that Excel has cut, and is nil for any other value.
func Spoilt(v Value) error {
	switch {
	case IsError(v):
		return badCell("it holds the error %s. Correct the formula or enter a value", v.Text)
	case v.lostDigits():
		return v.lostDigitsError()
	}
	return nil
}

func (v Value) describe() string {
	switch v.Kind {
	case Date, DateTime:
		return "the date " + v.Text
	case Time:
		return "the time " + v.Text
	}
	return wording.Quote(v.Text)
}

func (v Value) decode(rv reflect.Value) error {
	t := rv.Type()
	switch {
	case t == valueType:
		rv.Set(reflect.ValueOf(v))
		return nil
	case IsError(v):
		return Spoilt(v)
	case v.Blank():
		return v.decodeBlank(rv)
	case t.Kind() == reflect.Pointer:
		elem := reflect.New(t.Elem())
		if err := v.decode(elem.Elem()); err != nil {
			return err
		}
		rv.Set(elem)
		return nil
	}
	switch t {
	case decimalType:
		return setter(rv)(v.exactNumber())
	case nullDecimalType:
		d, err := v.exactNumber()
		return setter(rv)(decimal.NewNullDecimal(d), err)
	case jsonNumberType:
		d, err := v.exactNumber()
		return setter(rv)(json.Number(d.String()), err)
	case timeType:
		return setter(rv)(v.date())
	case durationType:
		return setter(rv)(v.duration())
	}
	if v.lostDigits() && !rv.CanFloat() {
		return v.lostDigitsError()
	}
	if u, ok := rv.Addr().Interface().(encoding.TextUnmarshaler); ok && v.Kind != Nested {
		if err := u.UnmarshalText([]byte(v.Text)); err != nil {
			return badCell("%s is not valid: %v. Correct the value", v.describe(), err)
		}
		return nil
	}
	switch {
	case t.Kind() == reflect.String:
		rv.SetString(v.Text)
	case t.Kind() == reflect.Bool:
		return setter(rv)(v.boolean())
	case t.Kind() == reflect.Interface:
		if plain := v.Plain(); plain != nil {
			rv.Set(reflect.ValueOf(plain))
		}
	case rv.CanInt() || rv.CanUint() || rv.CanFloat():
		return v.decodeNumber(rv)
	default:
		return v.decodeNested(rv)
	}
	return nil
}

// setter returns a function that takes a parser's two results, and on success puts the first in rv.
func setter(rv reflect.Value) func(any, error) error {
	return func(x any, err error) error {
		if err == nil {
			rv.Set(reflect.ValueOf(x).Convert(rv.Type()))
		}
		return err
	}
}

func (v Value) decodeBlank(rv reflect.Value) error {
	switch t := rv.Type(); {
	case t == decimalType || t == timeType || t == jsonNumberType || rv.CanInt() || rv.CanUint() || rv.CanFloat():
		return errEmpty
	case t.Kind() == reflect.String:
		rv.SetString(v.Text)
	case t.Kind() == reflect.Interface && v.Kind == Text:
		rv.Set(reflect.ValueOf(v.Text))
	default:
		rv.SetZero()
	}
	return nil
}

func (v Value) exactNumber() (decimal.Decimal, error) {
	if v.lostDigits() {
		return decimal.Zero, v.lostDigitsError()
	}
	return v.number()
}

func (v Value) decodeNumber(rv reflect.Value) error {
	d, err := v.number()
	if err != nil {
		return err
	}
	if rv.CanFloat() {
		if f := d.InexactFloat64(); !math.IsInf(f, 0) && !rv.OverflowFloat(f) {
			rv.SetFloat(f)
			return nil
		}
	} else if !d.IsInteger() {
		return badCell("%s is not a whole number. Enter one without a fraction", v.describe())
	} else if n := d.BigInt(); rv.CanInt() && n.IsInt64() && !rv.OverflowInt(n.Int64()) {
		rv.SetInt(n.Int64())
		return nil
	} else if rv.CanUint() && n.IsUint64() && !rv.OverflowUint(n.Uint64()) {
		rv.SetUint(n.Uint64())
		return nil
	}
	return badCell("%s is out of range for this field (%s). Correct the value", v.describe(), rv.Kind())
}

func (v Value) boolean() (bool, error) {
	switch strings.ToLower(Trim(v.Text)) {
	case "true", "yes", "y", "t", "1", "on", "x", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "vero", "waar",
		"sim", "verdadeiro":
		return true, nil
	case "false", "no", "n", "f", "0", "off", "falsch", "nein", "faux", "non", "falso", "onwaar", "nee", "não":
		return false, nil
	}
	return false, badCell("%s is neither yes nor no. Enter TRUE or FALSE", v.describe())
}

// decodeNested fills a slice, map or struct from JSON. Rows that JSON's own
// rules do not fit follow those of Data.Decode, so that what DataOf wrote comes back.
func (v Value) decodeNested(rv reflect.Value) error {
	raw := v.appendPlain(nil)
	if s := Trim(v.Text); v.Kind == Text && (s[0] == '[' || s[0] == '{') {
		raw = []byte(s)
	}
	if !json.Valid(raw) {
		return badCell("%s is not valid JSON. Correct the value", v.describe())
	}
	t := rv.Type()
	isTable := t.Kind() == reflect.Slice && isRow(t.Elem()) && structOf(reflect.Zero(t.Elem()).Interface()) != nil
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	if isTable {
		dec.DisallowUnknownFields()
	}
	rv.SetZero()
	err := dec.Decode(rv.Addr().Interface())
	if err == nil {
		return nil
	}
	var rows []Data
	if !isTable || json.Unmarshal(raw, &rows) != nil {
		return badCell("%s is not JSON that fits %s (%v). Correct the value", v.describe(), t, err)
	}
	out := reflect.MakeSlice(t, len(rows), len(rows))
	for i, row := range rows {
		if err := InZone(row, v.notes().zone).Decode(out.Index(i).Addr().Interface(), Origin{}); err != nil {
			return badCell("entry %d: %v", i+1, err)
		}
	}
	rv.Set(out)
	return nil
}
