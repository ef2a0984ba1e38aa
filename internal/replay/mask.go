package replay

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/table"
)

var secretNames sync.Map

// looksSecret asks config, so that a column counts as secret exactly when a setting would.
func looksSecret(name string) bool {
	if known, ok := secretNames.Load(name); ok {
		return known.(bool)
	}
	c, err := config.New(map[string]any{name: "a value"})
	secret := err == nil && slices.ContainsFunc(c.Entries(), func(e config.Entry) bool { return e.Secret })
	secretNames.Store(name, secret)
	return secret
}

func IsSecret(name string, v table.Value) bool {
	return !v.Blank() && v.Kind != table.Bool && looksSecret(name)
}

// MaskEmbedded hides the password in a URL or a connection string.
func MaskEmbedded(s string) string {
	if !strings.ContainsAny(s, "@=") {
		return s
	}
	c, err := config.New(map[string]any{"text": s})
	if err != nil {
		return s
	}
	masked, ok := c.Values(false)["text"].(string)
	if !ok {
		return format.Mask // it is a whole credential
	}
	return masked
}

// MapValues applies change to each value, and to those inside a table or other nested value.
func MapValues(d table.Data, change func(name string, v table.Value) table.Value) format.Data {
	out := slices.Clone(d)
	for i, f := range out {
		out[i].Value = mapValue(f.Name, f.Value, change)
	}
	return format.Data(out)
}

func mapValue(name string, v table.Value, change func(string, table.Value) table.Value) table.Value {
	if v.Kind != table.Nested {
		return change(name, v)
	}
	var object table.Data
	var array []table.Value
	var inner any
	if json.Unmarshal([]byte(v.Text), &object) == nil {
		changed := MapValues(object, change)
		if slices.Equal(changed, format.Data(object)) {
			return change(name, v)
		}
		inner = table.Data(changed)
	} else if json.Unmarshal([]byte(v.Text), &array) == nil {
		for i := range array {
			array[i] = mapValue("", array[i], change)
		}
		inner = array
	}
	if rewritten, err := table.ValueOf(inner); err == nil {
		return change(name, rewritten)
	}
	return table.TextValue(format.Mask)
}

// maskSecrets hides the values with secret-looking names, and applies redact to the rest.
func maskSecrets(d table.Data, redact func(string) string) format.Data {
	return MapValues(d, func(name string, v table.Value) table.Value {
		if IsSecret(name, v) {
			return table.TextValue(format.Mask)
		}
		return EditText(v, func(s string) string { return MaskEmbedded(redact(s)) })
	})
}

// EditText is v with its text changed. A nested value is left, since its parts have been seen.
func EditText(v table.Value, edit func(string) string) table.Value {
	if v.Kind == table.Nested || v.Kind == table.Bool {
		return v
	}
	if s := edit(v.Text); s != v.Text {
		return table.TextValue(s)
	}
	return v
}
