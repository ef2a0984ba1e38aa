package value

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/reframe/reframe/internal/wording"
)

// MaxTyped is the longest text that is tried as a number or date.
const MaxTyped = 80

var (
	typedNumber = regexp.MustCompile(`^((?:Fr|Rs|kr)\. ?-?|[^\d.,]*)([\d.,](?:[\d.,' ]*\d)?)(?:[.,]-{1,2}|[eE]([-+]?\d{1,3}))?(\D*)$`)
	localMoney  = regexp.MustCompile(`^(?:[A-Z]{0,2}\p{Sc}|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|lei|円|元)$`)
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

// ToASCII trims s, and gives the ASCII form of the digits, signs and spaces in it.
func ToASCII(s string) string {
	s = Trim(s)
	if isASCII(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case isSpace(r):
			return ' '
		case r == '−' || r == '–':
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, width.Fold.String(s))
}

// ParseNumber reads a number as people type it, once with a decimal point and
// once with a decimal comma. Each result is a plain decimal, or "" if s is no
// number when read that way.
func ParseNumber(s string) (point, comma string) {
	if len(s) > MaxTyped {
		return "", ""
	}
	s = ToASCII(s)
	if !strings.ContainsFunc(s, func(r rune) bool { return (r < '0' || r > '9') && r != '.' && r != ',' }) {
		return withoutSeparators(s, "."), withoutSeparators(s, ",")
	}
	if !strings.ContainsAny(s, "0123456789") || hasLongWord(s) {
		return "", ""
	}
	m := typedNumber.FindStringSubmatch(s)
	if m == nil {
		return "", ""
	}
	negative, percent, ok := readAffixes(m[1], m[4])
	if !ok {
		return "", ""
	}
	finish := func(n string) string {
		if n == "" {
			return ""
		}
		if negative {
			n = "-" + n
		}
		if m[3] != "" {
			n = decimal.RequireFromString(n + "e" + m[3]).String()
		}
		if percent {
			n = decimal.RequireFromString(n).Shift(-2).String()
		}
		return n
	}
	return finish(withoutSeparators(m[2], ".")), finish(withoutSeparators(m[2], ","))
}

// hasLongWord rules out most texts at a glance: no currency has more than three ASCII letters.
func hasLongWord(s string) bool {
	letters := 0
	for _, c := range []byte(s) {
		if letters++; c|0x20 < 'a' || c|0x20 > 'z' {
			letters = 0
		} else if letters > 3 {
			return true
		}
	}
	return false
}

// readAffixes accepts at most one sign, and one currency or percent sign,
// around the digits.
func readAffixes(before, after string) (negative, percent, ok bool) {
	signs := 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		negative, signs = true, 1
	}
	// In EUR-100 the hyphen may as well belong to a code.
	code, found := strings.CutSuffix(before, "-")
	if found && code != "" && unicode.IsLetter(rune(code[len(code)-1])) && code[0] < unicode.MaxASCII {
		return false, false, false
	}
	var units []string
	for _, side := range []string{before, after} {
		signs += strings.Count(side, "-") + strings.Count(side, "+")
		negative = negative || strings.Contains(side, "-")
		if unit := strings.Trim(side, "+- "); unit != "" {
			units = append(units, unit)
		}
	}
	if signs > 1 || len(units) > 1 {
		return false, false, false
	}
	if len(units) == 0 {
		return negative, false, true
	}
	return negative, units[0] == "%", units[0] == "%" || IsCurrency(units[0])
}

// IsCurrency reports a currency's ISO code or sign.
func IsCurrency(s string) bool {
	if len(s) == 3 && s == strings.ToUpper(s) {
		if _, err := currency.ParseISO(s); err == nil {
			return true
		}
	}
	return localMoney.MatchString(s)
}

// withoutSeparators returns s as a plain decimal, or "" unless its thousands separators
// are all alike and stand where they belong: 1,234,567 or India's 12,34,567.
func withoutSeparators(s, mark string) string {
	whole, fraction, hasMark := strings.Cut(s, mark)
	if hasMark && !AllDigits(fraction) || s == "" {
		return ""
	}
	if n := digitRun(whole); n < len(whole) {
		if n == 0 || n > 3 || whole[0] == '0' {
			return ""
		}
		groups := strings.Split(whole, whole[n:n+1])
		last := len(groups) - 1
		for i, g := range groups[1:] {
			indian := whole[n] == ',' && i+1 < last && len(groups[1]) == 2 && n < 3
			if !AllDigits(g) || indian && len(g) != 2 || !indian && len(g) != 3 {
				return ""
			}
		}
		whole = strings.Join(groups, "")
	} else if mark == "." && n > 0 && s[0] != '0' {
		return s
	}
	whole = strings.TrimLeft(whole, "0")
	if whole == "" {
		whole = "0"
	}
	if hasMark {
		return whole + "." + fraction
	}
	return whole
}

// scientific matches what Excel makes of a long number when it saves a CSV file.
var scientific = regexp.MustCompile(`^\d(?:[.,]\d{1,14})?E\+[1-9]\d$`)

// lostDigits reports whether v was a longer number before Excel cut it.
func (v Value) lostDigits() bool {
	return v.hint == Rounded || v.Kind == Text && strings.Contains(v.Text, "E+") && scientific.MatchString(Trim(v.Text))
}

func (v Value) lostDigitsError() error {
	return badCell("%s is a long number whose last digits Excel has dropped. "+
		"Format the column as Text and enter or import the values again", v.Text)
}

// number returns v as a decimal, with the help of its hint.
func (v Value) number() (decimal.Decimal, error) {
	text := v.Text
	switch v.Kind {
	case Number:
		// An exponent of millions would take as many digits to compare or print.
		if i := strings.IndexAny(text, "eE"); i >= 0 && len(strings.TrimLeft(text[i+1:], "+-0")) > 3 {
			return decimal.Zero, badCell("%s is out of range. Correct the value", wording.Quote(text))
		}
	case Text:
		point, comma := ParseNumber(text)
		switch {
		case comma == "" || point == comma || point != "" && v.hint == DecimalPoint:
			text = point
		case point == "" || v.hint == DecimalComma:
			text = comma
		default:
			return decimal.Zero, CellError{Ambiguous: true, Problem: wording.Quote(text) + " could be " + point + " or " + comma +
				`. Set DecimalMark to "." or "," to say which is the decimal mark`}
		}
	default:
		text = ""
	}
	d, err := decimal.NewFromString(text)
	if err != nil {
		return d, badCell("%s is not a number. Enter one, such as 1250", v.describe())
	}
	return d, nil
}
