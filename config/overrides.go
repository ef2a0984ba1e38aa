package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/secret"
	"github.com/reframe/reframe/internal/spelling"
	"github.com/reframe/reframe/internal/value"
)

const configPrefix = "REFRAME_CONFIG_"

// Overrides are values that win over the workbook.
type Overrides struct {
	// Environ is the environment, as os.Environ gives it. REFRAME_CONFIG_<Name>
	// sets Name, in any letter case. FetchAssets reads REFRAME_ASSET_ from it.
	Environ []string
	// Set holds Name=Value pairs from the command line. They win over Environ.
	Set []string
}

type override struct{ name, value, origin string }

// parse lists the overrides, the weakest first, and the variables that hold assets.
func (o Overrides) parse() (list []override, assets map[string]string, errs []error) {
	assets = map[string]string{}
	for _, pair := range o.Environ {
		variable, value, _ := strings.Cut(pair, "=")
		if name, ok := cutPrefixFold(variable, configPrefix); ok {
			list = append(list, override{name, value, variable})
		} else if name, ok := cutPrefixFold(variable, assetPrefix); ok {
			assets[envName(name)] = value
		}
	}
	for _, pair := range o.Set {
		name, value, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if ok && name != "" {
			list = append(list, override{name, value, "--set " + name})
			continue
		}
		// What follows the first word may be a secret.
		if i := strings.IndexAny(name, " :"); i >= 0 {
			name = name[:i] + "..."
		}
		errs = append(errs, fmt.Errorf("--set %q: write it as Name=Value", name))
	}
	return list, assets, errs
}

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) <= len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return "", false
	}
	return s[len(prefix):], true
}

// override applies o under the name that the workbook uses for it.
func (s *state) override(o override) error {
	names := s.names()
	same := func(name string) bool {
		return strings.EqualFold(name, o.name) || envName(name) == strings.ToUpper(o.name)
	}
	name := o.name
	if !slices.Contains(names, name) {
		near := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !same(n) })
		slices.Sort(near)
		near = slices.Compact(near)
		switch {
		case len(near) > 1:
			return fmt.Errorf("%s could mean %s; use the exact name with --set", o.origin, strings.Join(near, " or "))
		case len(near) == 1:
			name = near[0]
		case keyNamed(name) == nil:
			// Another override may be the misspelt one.
			names = slices.DeleteFunc(names, func(n string) bool {
				e, _ := s.lookup(n)
				return e.override && e.key == nil
			})
			if other := spelling.Nearest(name, names, value.Fold, min(2, len(name)/4)); other != "" {
				s.warn("%s: there is no setting %s to override; did you mean %s?", o.origin, name, other)
			}
		}
	}
	e := newEntry(name, value.TextValue(o.value), o.origin)
	e.override = true
	if a, ok := s.asset(name); ok && secret.IsName(a.Asset.Asset) {
		e.secret = true
	}
	if old, _ := s.lookup(name); !e.secret && old.value.Kind != value.Text {
		e.value = inferKind(e.value, old.value.Kind)
	}
	s.put(e)
	return nil
}

// inferKind reads an override as a cell would, so that a plugin gets 500 and not
// "500". Text such as 007 stays text.
func inferKind(v value.Value, replaces value.Kind) value.Value {
	if b, err := decode[bool](v); err == nil && !v.Blank() &&
		(replaces == value.Bool || strings.EqualFold(v.Text, strconv.FormatBool(b))) {
		return value.Value{Kind: value.Bool, Text: strconv.FormatBool(b)}
	}
	if n, err := value.ValueOf(json.Number(v.Text)); err == nil && len(v.Text) <= 15 && !strings.ContainsAny(v.Text, "eE") {
		return n
	}
	return v
}

func (s *state) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// misspelt returns the framework key that name was probably meant to be.
func misspelt(name string) string {
	folded := value.Fold(name)
	if folded == "businessprocessname" {
		return "logF_BusinessProcessName"
	}
	// Match is no misspelling of Batch, nor InputFile2 for InputFile.
	if len(folded) < 8 || strings.TrimRight(folded, "0123456789") != folded {
		return ""
	}
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	best := spelling.Nearest(name, names, value.Fold, 2+len(folded)/24)
	// In a short name two edits are a misspelling only if they swap letters: InputFiel, but not InputTitle.
	if len(folded) < 12 && spelling.Nearest(name, names, value.Fold, 1) == "" &&
		sortedLetters(folded) != sortedLetters(value.Fold(best)) {
		return ""
	}
	return best
}

func sortedLetters(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }
