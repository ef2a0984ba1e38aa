package record

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/secret"
	"github.com/reframe/reframe/internal/value"
)

// redactor keeps secrets and chosen columns out of a recording.
type redactor struct {
	// chosen holds the folded names to redact, and whether each was seen.
	chosen map[string]bool
	config func(string) string
	// standIns maps each hidden value, in lower case, to what stands for it.
	standIns map[string]value.Value
	lengths  []int // of its keys in runes, the longest first
	count    int
}

// learn notes the values to hide. It must see all data before any is hidden.
func (r *redactor) learn(d value.Data) {
	secret.MapValues(d, func(name string, v value.Value) value.Value {
		_, chosen := r.chosen[value.Fold(name)]
		if chosen {
			r.chosen[value.Fold(name)] = true
		}
		given := strings.TrimSpace(v.Text)
		if _, known := r.standIns[lower(given)]; v.Blank() || v.Kind == value.Bool || known && !secret.IsField(name, v) {
			return v
		}
		standIn := value.TextValue(secret.Mask)
		if !secret.IsField(name, v) {
			if !chosen {
				return v
			}
			r.count++
			standIn = standInFor(name, v, r.count)
		}
		quoted := strconv.Quote(given)
		for _, form := range []string{given, quoted[1 : len(quoted)-1], url.QueryEscape(given), url.PathEscape(given),
			plainNumber(v)} {
			if n := len([]rune(form)); n > 0 {
				r.standIns[lower(form)] = standIn
				if !slices.Contains(r.lengths, n) {
					r.lengths = append(r.lengths, n)
					slices.SortFunc(r.lengths, func(a, b int) int { return b - a })
				}
			}
		}
		return v
	})
}

func lower(s string) string { return strings.Map(unicode.ToLower, s) }

// plainNumber is how a step would print v as a number, or "".
func plainNumber(v value.Value) string {
	var d decimal.Decimal
	if v.Decode(&d) != nil {
		return ""
	}
	return d.String()
}

// standInFor is of the same kind as v, so that a step can still decode it.
func standInFor(name string, v value.Value, n int) value.Value {
	switch {
	case v.Kind == value.Number:
		return value.Value{Kind: value.Number, Text: strconv.Itoa(n)}
	case plainNumber(v) != "" && v.Kind == value.Text:
		return value.TextValue(strconv.Itoa(n))
	case v.Kind == value.Time:
		return value.Value{Kind: value.Time, Text: "00:00:00"}
	case v.Decode(new(time.Time)) == nil:
		return value.Value{Kind: value.Date, Text: time.Date(2000, 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)}
	}
	return value.TextValue(fmt.Sprintf("%s-%d", name, n))
}

// replace finds hidden values of at least minLength runes, in any letter case. A short one counts only
// as a whole word.
func (r *redactor) replace(s string, minLength int, with func(standIn value.Value) string) string {
	s = secret.MaskText(r.config(s))
	if len(r.lengths) == 0 {
		return s
	}
	runes, low := []rune(s), []rune(lower(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	changed := false
	for i := 0; i < len(runes); {
		out, length := string(runes[i]), 1
		for _, n := range r.lengths {
			if i+n > len(runes) || n < minLength || n < 6 && (inWord(i-1) || inWord(i+n)) {
				continue
			}
			if standIn, ok := r.standIns[string(low[i:i+n])]; ok {
				out, length, changed = with(standIn), n, true
				break
			}
		}
		b.WriteString(out)
		i += length
	}
	if !changed {
		return s
	}
	return b.String()
}

func masked(value.Value) string { return secret.Mask }

func (r *redactor) message(s string) string { return r.replace(s, 1, masked) }

func (r *redactor) reference(s string) string { return r.replace(s, 1, value.Value.String) }

// data gives stand-ins. Another column is changed only where it quotes a hidden value of some length.
func (r *redactor) data(d value.Data) format.Data {
	return format.Data(secret.MapValues(d, func(name string, v value.Value) value.Value {
		v = value.Compared(value.WithFormer(v, "")) // a replay has no earlier store
		if link := value.Link(v); link != "" {
			v = value.WithLink(v, r.replace(link, 4, value.Value.String))
		}
		switch _, chosen := r.chosen[value.Fold(name)]; {
		case secret.IsField(name, v):
			return value.TextValue(secret.Mask)
		case chosen && v.Kind == value.Bool:
			return value.Value{Kind: value.Bool, Text: "false"}
		case chosen && v.Kind == value.Nested:
			return value.TextValue(secret.Mask)
		case chosen && !v.Blank():
			return r.standIns[lower(strings.TrimSpace(v.Text))]
		case v.Kind != value.Text, len(v.Text) < 6 && plainNumber(v) != "":
			return secret.EditText(v, r.config)
		}
		return secret.EditText(v, func(s string) string { return r.replace(s, 4, value.Value.String) })
	}))
}

// outputs gives masks, which match whatever a step makes of the stand-ins.
func (r *redactor) outputs(d value.Data) format.Data {
	return format.Data(secret.MapValues(d, func(name string, v value.Value) value.Value {
		if _, chosen := r.chosen[value.Fold(name)]; chosen || secret.IsField(name, v) {
			return value.TextValue(secret.Mask)
		}
		return secret.EditText(value.WithLink(v, ""), r.message)
	}))
}
