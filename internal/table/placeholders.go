package table

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/value"
)

// cellFormat is a whole format code, such as [<=99999]00000;00000-0000.
type cellFormat struct {
	sections []formatSection // the first whose condition holds applies
	// former is what the first section says when its letters are taken at face value. See former.go.
	former numberFormat
}

type formatSection struct {
	numberFormat
	operator string // of its condition; "" if it has none
	limit    float64
}

func simpleFormat(f numberFormat) cellFormat {
	return cellFormat{sections: []formatSection{{numberFormat: f}}, former: f}
}

// sectionFor returns the part of the format that a cell's number is shown by.
func (f cellFormat) sectionFor(text string) numberFormat {
	var n float64
	if len(f.sections) > 0 && f.sections[0].operator != "" {
		n, _ = strconv.ParseFloat(text, 64) // numberFormat.value reports what is no number
	}
	for _, s := range f.sections {
		if s.operator == "" ||
			n < s.limit && strings.Contains(s.operator, "<") ||
			n > s.limit && strings.Contains(s.operator, ">") ||
			n == s.limit && strings.Contains(s.operator, "=") {
			return s.numberFormat
		}
	}
	return numberFormat{}
}

// value gives the meaning of a number as the file spells it.
func (f cellFormat) value(text string, date1904 bool) (value.Value, error) {
	return f.sectionFor(text).value(text, date1904)
}

var (
	// formatToken matches quoted text, an escaped character, a space or a fill, brackets, General
	// in the languages that files spell it in, or any one character.
	formatToken = regexp.MustCompile(`(?si)"[^"]*"?|[\\_*].|\[[^\]]*\]|general|standard|standaard|estándar|.`)
	condition   = regexp.MustCompile(`^\[ *(<=|>=|<>|<|>|=) *([-+.\deE]+) *\]$`)
	elapsedUnit = regexp.MustCompile(`(?i)^\[(?:h+|m+|s+)\]$`)
	// zerosInTime matches the formats whose zeros are no placeholders: ss.000, h:00 and yyyy-mm-dd 00:00.
	zerosInTime = regexp.MustCompile(`(?i)^[^0]*s\]?[.,]0|^[^0]*[hm]\]?[:.]00|yy.*[md]|[md].*yy`)
)

func parseCellFormat(code string) cellFormat {
	f := cellFormat{former: parseFormat(code)}
	if len(code) > maxFormatBytes {
		return f
	}
	var tokens []string
	for _, token := range append(formatToken.FindAllString(code, -1), ";") {
		if token != ";" {
			tokens = append(tokens, token)
			continue
		}
		f.sections = append(f.sections, parseSection(tokens))
		tokens = nil
	}
	return f
}

// parseSection takes a section with digit placeholders for a number, whatever letters stand beside them.
func parseSection(tokens []string) (s formatSection) {
	var code, bare, shown string // without the condition; without any literal text; as a padding
	general := false
	for _, token := range tokens {
		if m := condition.FindStringSubmatch(token); m != nil {
			s.operator = m[1]
			s.limit, _ = strconv.ParseFloat(m[2], 64)
			continue
		}
		code += token
		switch {
		case token[0] == '"':
			shown += strings.Trim(token, `"`)
		case token[0] == '\\':
			shown += token[1:]
		case strings.HasPrefix(token, "[$"): // a currency, a locale, or both
			symbol, _, _ := strings.Cut(strings.TrimSuffix(token[2:], "]"), "-")
			shown += symbol
		case elapsedUnit.MatchString(token):
			bare += token
		case strings.ContainsAny(token[:1], "[_*"):
		case len(token) >= len("general"):
			general = true
			shown += optionalDigit
		case token == "0":
			bare += token
			shown += zeroDigit
		case token == "#" || token == "?":
			bare += token
			shown += optionalDigit
		default:
			bare += token
			shown += token
		}
	}
	s.numberFormat = parseFormat(code)
	isNumber := general || strings.ContainsAny(bare, "#?") || strings.Contains(bare, "0") && !zerosInTime.MatchString(bare)
	if !isNumber {
		return s
	}
	if s.date || s.clock || s.elapsed {
		s.numberFormat = numberFormat{}
	}
	if shown = strings.TrimSpace(shown); s.padding == "" && isCode(bare, shown) {
		s.padding = shown
	}
	if beginsWithCurrency(s.padding) {
		s.padding = ""
	}
	return s
}

// beginsWithCurrency reports a padding such as "CHF "000 or $000. Letters that touch the digits, as in "CAD"0000,
// are a code's.
func beginsWithCurrency(padding string) bool {
	before := strings.TrimRight(padding, anyDigit)
	last, _ := utf8.DecodeLastRuneInString(before)
	return before != "" && !unicode.IsLetter(last) && value.IsCurrency(value.Trim(before))
}

// arithmetic matches a decimal point, thousands, a percentage, a fraction or an exponent.
var arithmetic = regexp.MustCompile(`[0#?][.,/]|[.,][0#?]|%|[0#?][eE][-+]`)

// isCode reports a format that pads a whole number with zeros, and does not show an amount of something.
func isCode(bare, padding string) bool {
	first, last := strings.IndexAny(padding, anyDigit), strings.LastIndexAny(padding, anyDigit)
	if first < 0 || arithmetic.MatchString(bare) {
		return false
	}
	before, digits, after := padding[:first], padding[first:last+1], padding[last+1:]
	if strings.HasPrefix(before, "0") && after == "" {
		return true // the zero is a literal, as in "0"General
	}
	if amount, _ := value.ParseNumber(before + "1" + after); amount != "" && before+after != "" {
		return false // a currency, a percentage or a sign
	}
	zeros := strings.Count(digits, zeroDigit)
	switch {
	case strings.HasPrefix(after, " "): // 000 km is a distance
		return zeros > 3
	case after != "", strings.HasPrefix(digits, optionalDigit):
		return zeros > 2
	}
	return zeros+strings.Count(digits, optionalDigit) > 1
}

// What stands for a placeholder in a padding: 0, and # or ?.
const (
	zeroDigit     = "\x00"
	optionalDigit = "\x01"
	anyDigit      = zeroDigit + optionalDigit
)

// pad fills a padding's placeholders from the right. The first one takes what is left over.
func pad(digits, padding string) string {
	first := strings.IndexAny(padding, anyDigit)
	out := ""
	for i := len(padding) - 1; i >= 0; i-- {
		switch c := padding[i : i+1]; {
		case c != zeroDigit && c != optionalDigit:
			out = c + out
		case digits == "" && c == zeroDigit:
			out = "0" + out
		case i == first:
			out = digits + out
		case digits != "":
			out, digits = digits[len(digits)-1:]+out, digits[:len(digits)-1]
		}
	}
	return out
}
