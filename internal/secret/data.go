package secret

import (
	"encoding/json"
	"slices"

	"github.com/reframe/reframe/internal/value"
)

// IsField says whether a named value is a secret. A blank or a boolean never is.
func IsField(name string, v value.Value) bool {
	return !v.Blank() && v.Kind != value.Bool && IsName(name)
}

// MapValues applies change to each value, and to those of lines, or inside a table or other nested value.
func MapValues(d value.Data, change func(name string, v value.Value) value.Value) value.Data {
	if value.IsGroup(d) {
		return value.MapLines(d, func(line value.Data) value.Data { return MapValues(line, change) })
	}
	out := slices.Clone(d)
	for i, f := range out {
		out[i].Value = mapValue(f.Name, f.Value, change)
	}
	return out
}

func mapValue(name string, v value.Value, change func(string, value.Value) value.Value) value.Value {
	if v.Kind != value.Nested {
		return change(name, v)
	}
	var object value.Data
	var array []value.Value
	var inner any
	if json.Unmarshal([]byte(v.Text), &object) == nil {
		changed := MapValues(object, change)
		if slices.Equal(changed, object) {
			return change(name, v)
		}
		inner = changed
	} else if json.Unmarshal([]byte(v.Text), &array) == nil {
		for i := range array {
			array[i] = mapValue("", array[i], change)
		}
		inner = array
	}
	if rewritten, err := value.ValueOf(inner); err == nil {
		return change(name, rewritten)
	}
	return value.TextValue(Mask)
}

// MaskData hides the values with secret-looking names, and applies redact to the rest.
func MaskData(d value.Data, redact func(string) string) value.Data {
	return MapValues(d, func(name string, v value.Value) value.Value {
		if IsField(name, v) {
			return value.TextValue(Mask)
		}
		return EditText(v, func(s string) string { return MaskText(redact(s)) })
	})
}

// EditText is v with its text changed. A nested value is left, since MapValues visits its parts.
func EditText(v value.Value, edit func(string) string) value.Value {
	if v.Kind == value.Nested || v.Kind == value.Bool {
		return v
	}
	if s := edit(v.Text); s != v.Text {
		return value.TextValue(s)
	}
	return v
}
