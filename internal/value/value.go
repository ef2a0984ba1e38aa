// Package value holds the typed values that rows, items and outputs are made of: Value and Data,
// how they are decoded into Go types, and their stored form. It reads no files.
package value

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unique"

	"github.com/shopspring/decimal"
)

// Kind says what a Value holds.
type Kind uint8

// The kinds, each with an example of its canonical text.
const (
	Empty    Kind = iota // ""
	Text                 // as typed
	Number               // 4.4, always a JSON number
	Bool                 // true
	Date                 // 2026-03-04
	DateTime             // 2026-03-04T14:30:00; a Go time outside UTC keeps its offset
	Time                 // 14:30:00, or a duration such as 36:00:00 or -00:15:00
	Error                // #N/A
	Nested               // a JSON array or object
)

var kindNames = [...]string{"empty", "text", "number", "bool", "date", "datetime", "time", "error", "json"}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return "kind" + strconv.Itoa(int(k))
}

// Hint is how to read a value whose text alone does not say. It comes from the value's column or cell.
type Hint uint8

// The hints. A value without one has the zero Hint.
const (
	noHint       Hint = iota
	DayFirst          // 03/04/2026 is 3 April
	MonthFirst        // 03/04/2026 is 4 March
	DecimalPoint      // 1,234 is a whole number
	DecimalComma      // 1.234 is a whole number
	Rounded           // a number with more whole digits than Excel keeps
)

var hintNames = [...]string{"", "DMY", "MDY", ".", ",", "rounded"}

// String returns the hint as it is stored, and as DateOrder and DecimalMark spell it.
func (h Hint) String() string { return hintNames[h] }

// WithHint returns v with the hint h. It is no method because Value's methods are public, through framework.Data.
func WithHint(v Value, h Hint) Value {
	v.hint = h
	return v
}

// Value is one cell or named value. It is comparable, and the zero Value is Empty.
type Value struct {
	Kind  Kind
	hint  Hint
	Text  string               // canonical for the Kind
	noted unique.Handle[notes] // zero for most values
}

const (
	dateLayout     = "2006-01-02"
	dateTimeLayout = "2006-01-02T15:04:05.999999999"
)

// TextValue returns s as Text, or Empty for "", as in a cell.
func TextValue(s string) Value {
	if s == "" {
		return Value{}
	}
	return Value{Kind: Text, Text: s}
}

// ValueOf converts a Go value. Midnight gives a Date, which remembers its offset, and the zero
// time is Empty. Unlike in a cell, "" stays Text. A type that is not a scalar goes
// through encoding/json. NaN and infinities are errors.
func ValueOf(v any) (Value, error) {
	switch x := v.(type) {
	case nil:
		return Value{}, nil
	case Value:
		return x, nil
	case string:
		return Value{Kind: Text, Text: x}, nil
	case json.Number:
		if !IsJSONNumber(string(x)) {
			return Value{}, fmt.Errorf("%q is not a number", string(x))
		}
		return Value{Kind: Number, Text: string(x)}, nil
	case decimal.Decimal:
		return Value{Kind: Number, Text: x.String()}, nil
	case decimal.NullDecimal:
		if !x.Valid {
			return Value{}, nil
		}
		return ValueOf(x.Decimal)
	case time.Time:
		if _, offset := x.Zone(); offset != 0 {
			return OfMoment(x), nil
		}
		return OfTime(x), nil
	case time.Duration:
		return OfDuration(x), nil
	}
	rv := reflect.ValueOf(v)
	if rv.Kind() == reflect.Pointer {
		if rv.IsNil() {
			return Value{}, nil
		}
		// A marshaler with a pointer receiver, such as *big.Int, must keep its pointer.
		if elem := rv.Elem().Interface(); isMarshaler(elem) || !isMarshaler(v) {
			return ValueOf(elem)
		}
	}
	if !isMarshaler(v) {
		switch {
		case rv.Kind() == reflect.String:
			return Value{Kind: Text, Text: rv.String()}, nil
		case rv.Kind() == reflect.Bool:
			return Value{Kind: Bool, Text: strconv.FormatBool(rv.Bool())}, nil
		case rv.CanInt():
			return Value{Kind: Number, Text: strconv.FormatInt(rv.Int(), 10)}, nil
		case rv.CanUint():
			return Value{Kind: Number, Text: strconv.FormatUint(rv.Uint(), 10)}, nil
		case rv.CanFloat():
			f := rv.Float()
			if math.IsNaN(f) || math.IsInf(f, 0) {
				return Value{}, fmt.Errorf("%v is not a number that can be stored", f)
			}
			return Value{Kind: Number, Text: strconv.FormatFloat(f, 'f', -1, rv.Type().Bits())}, nil
		}
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return Value{}, fmt.Errorf("a %T cannot be stored: %w", v, err)
	}
	return valueOfJSON(buf.Bytes())
}

func isMarshaler(v any) bool {
	switch v.(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return true
	}
	return false
}

// valueOfJSON reads the plain form of one value.
func valueOfJSON(raw []byte) (Value, error) {
	var buf bytes.Buffer
	if err := json.Compact(&buf, raw); err != nil { // refuses empty input too
		return Value{}, err
	}
	raw = buf.Bytes()
	switch raw[0] {
	case 'n':
		return Value{}, nil
	case 't', 'f':
		return Value{Kind: Bool, Text: string(raw)}, nil
	case '"':
		v := Value{Kind: Text}
		err := json.Unmarshal(raw, &v.Text)
		return v, err
	case '{', '[':
		var cell map[string]string
		if bytes.HasPrefix(raw, []byte(`{"error":"#`)) && json.Unmarshal(raw, &cell) == nil && len(cell) == 1 {
			return Value{Kind: Error, Text: cell["error"]}, nil
		}
		return Value{Kind: Nested, Text: string(raw)}, nil
	}
	return Value{Kind: Number, Text: string(raw)}, nil
}

// OfTime returns a Date for midnight, Empty for the zero time, and otherwise a DateTime. A time in UTC
// stands for a cell's, which has no zone.
func OfTime(t time.Time) Value {
	h, m, s := t.Clock()
	_, offset := t.Zone()
	switch {
	case t.IsZero():
		return Value{}
	case h == 0 && m == 0 && s == 0 && t.Nanosecond() == 0:
		return Value{Kind: Date, Text: t.Format(dateLayout)}
	case offset != 0:
		return Value{Kind: DateTime, Text: t.Format(time.RFC3339Nano)}
	}
	return Value{Kind: DateTime, Text: t.Format(dateTimeLayout)}
}

// OfDuration returns d as a Time: hh:mm:ss, with as many hours as it has.
func OfDuration(d time.Duration) Value {
	sign, n := "", uint64(d)
	if d < 0 {
		sign, n = "-", -n
	}
	secs, nanos := n/1e9, n%1e9
	s := fmt.Sprintf("%s%02d:%02d:%02d", sign, secs/3600, secs/60%60, secs%60)
	if nanos != 0 {
		s += strings.TrimRight(fmt.Sprintf(".%09d", nanos), "0")
	}
	return Value{Kind: Time, Text: s}
}

// ParseClock reads h:mm and h:mm:ss.fff, with any number of hours.
func ParseClock(s string) (time.Duration, bool) {
	s, negative := strings.CutPrefix(s, "-")
	parts := strings.SplitN(s, ":", 3)
	if len(parts) < 2 {
		return 0, false
	}
	if len(parts) == 2 {
		parts = append(parts, "00")
	}
	secs, frac, hasFrac := strings.Cut(parts[2], ".")
	sixty := func(s string) bool { return len(s) == 2 && AllDigits(s) && s[0] < '6' }
	if !AllDigits(parts[0]) || !sixty(parts[1]) || !sixty(secs) || hasFrac && !AllDigits(frac) {
		return 0, false
	}
	d, err := time.ParseDuration(parts[0] + "h" + parts[1] + "m" + parts[2] + "s")
	if negative {
		d = -d
	}
	return d, err == nil
}

// AllDigits reports one or more ASCII digits and nothing else.
func AllDigits(s string) bool { return s != "" && digitRun(s) == len(s) }

// digitRun counts the digits that s starts with.
func digitRun(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

// IsJSONNumber reports whether s is a number as JSON spells it.
func IsJSONNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	n := digitRun(s)
	if n == 0 || n > 1 && s[0] == '0' {
		return false
	}
	s = s[n:]
	if s != "" && s[0] == '.' {
		n = digitRun(s[1:])
		if n == 0 {
			return false
		}
		s = s[1+n:]
	}
	if len(s) > 1 && (s[0] == 'e' || s[0] == 'E') {
		s = s[1:]
		if s[0] == '+' || s[0] == '-' {
			s = s[1:]
		}
		return AllDigits(s)
	}
	return s == ""
}

// String returns the canonical text, which is "" for an empty value.
func (v Value) String() string { return v.Text }

// Blank reports whether v is empty or holds nothing but spaces.
func (v Value) Blank() bool {
	return v.Kind == Empty || v.Kind == Text && Trim(v.Text) == ""
}

// Plain returns what v is in JSON output: nil, a string, a json.Number, a
// bool, ISO text for dates and times, {"error": text}, or the nested value.
func (v Value) Plain() any {
	switch v.Kind {
	case Empty:
		return nil
	case Number:
		if IsJSONNumber(v.Text) {
			return json.Number(v.Text)
		}
	case Bool:
		return v.Text == "true"
	case Error:
		return map[string]any{"error": v.Text}
	case Nested:
		var nested any
		dec := json.NewDecoder(strings.NewReader(v.Text))
		dec.UseNumber()
		if dec.Decode(&nested) == nil {
			return nested
		}
	}
	return v.Text
}

// Time returns a Date or DateTime. One without an offset is in the job's TimeZone, or else in UTC.
// A Time is counted from midnight of 30 December 1899, Excel's day zero.
func (v Value) Time() (time.Time, bool) {
	switch v.Kind {
	case Date:
		t, err := time.Parse(dateLayout, v.Text)
		return v.placed(t), err == nil
	case DateTime:
		t, err := time.Parse(dateTimeLayout, v.Text)
		if err != nil {
			t, err = time.Parse(time.RFC3339Nano, v.Text)
		}
		return v.placed(t), err == nil
	case Time:
		d, ok := ParseClock(v.Text)
		return DayZero.Add(d), ok
	}
	return time.Time{}, false
}

// DayZero is the day that Excel counts from.
var DayZero = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// Duration returns the length of a Time.
func (v Value) Duration() (time.Duration, bool) {
	if v.Kind != Time {
		return 0, false
	}
	return ParseClock(v.Text)
}

// MarshalJSON writes the plain form.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendPlain(nil), nil }

// UnmarshalJSON reads the plain form, in which a date is text.
func (v *Value) UnmarshalJSON(raw []byte) (err error) {
	*v, err = valueOfJSON(raw)
	return err
}

func (v Value) appendPlain(b []byte) []byte {
	switch {
	case v.Kind == Empty:
		return append(b, "null"...)
	case v.Kind == Bool:
		return strconv.AppendBool(b, v.Text == "true")
	case v.Kind == Number && IsJSONNumber(v.Text), v.Kind == Nested && json.Valid([]byte(v.Text)):
		return append(b, strings.ToValidUTF8(v.Text, "\uFFFD")...)
	case v.Kind == Error:
		return append(appendValidString(append(b, `{"error":`...), v.Text), '}')
	}
	return appendValidString(b, v.Text)
}

func appendValidString(b []byte, s string) []byte {
	return appendString(b, strings.ToValidUTF8(s, "\uFFFD"))
}
