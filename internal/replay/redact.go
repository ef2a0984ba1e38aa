package replay

import (
	"cmp"
	"slices"
	"sync"

	"github.com/reframe/reframe/config"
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

// maskSecrets hides the values with secret-looking names, and applies redact to the rest.
func maskSecrets(d table.Data, redact func(string) string) Data {
	out := slices.Clone(d)
	for i, f := range out {
		if looksSecret(f.Name) && !f.Value.Blank() && f.Value.Kind != table.Bool {
			out[i].Value = table.TextValue(mask)
		} else if masked := redact(f.Value.Text); masked != f.Value.Text {
			out[i].Value = table.TextValue(cmp.Or(masked, mask))
		}
	}
	return Data(out)
}
