package value

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// shortYear matches what is as likely a code as a date, such as 10-11-12 or 1.2.10.
var shortYear = regexp.MustCompile(`^\d\d?[-. ]\d\d?[-. ]\d\d$`)

// Identity is v as part of a key. IDs are stored, so it must never change.
func Identity(v Value) (string, error) {
	if v.lostDigits() {
		return "", v.lostDigitsError()
	}
	if s := Trim(v.Text); v.Kind == Text && !AllDigits(s) && (len(s) > len("10-11-12") || !shortYear.MatchString(s)) {
		// An ambiguous date would get another ID once a later row showed its column's order.
		if mayBeDate(v.Text) {
			if t, err := v.date(); err == nil {
				v = OfTime(t)
			} else if IsAmbiguous(err) {
				return "", err
			}
		}
		// Exports write the number 1001 as 1001.0.
		if whole, zeros, _ := strings.Cut(s, "."); AllDigits(whole) && (zeros == "0" || zeros == "00") {
			return whole, nil
		}
	}
	return strings.ToLower(norm.NFC.String(CollapseSpaces(v.Text))), nil
}

// Hash identifies d's content in 32 hex digits. It ignores the order of
// fields, the case and spacing of names, blank values, spaces around text,
// hints and kinds: 1001 equals "1001", and 12.5 equals "12.50".
// It ignores uncompared values and the order of lines too.
// Hashes are stored, so the result must never change.
func (d Data) Hash() string {
	if slices.ContainsFunc(d, Field.isLines) {
		return HashLines(d, Data.hashValues)
	}
	return d.hashValues()
}

func (d Data) hashValues() string {
	type pair struct{ name, text string }
	pairs := make([]pair, 0, 32)
	for _, f := range d {
		if !f.Value.Blank() && !f.uncompared() {
			pairs = append(pairs, pair{Fold(f.Name), f.Value.hashText()})
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.text, b.text))
	})
	b := make([]byte, 0, 1024)
	for _, p := range pairs {
		b = appendCounted(appendCounted(b, p.name), p.text)
	}
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:16])
}

func appendCounted(b []byte, s string) []byte {
	return append(append(strconv.AppendInt(b, int64(len(s)), 10), ':'), s...)
}

// hashText is v's text without what a spreadsheet changes merely by saving it.
func (v Value) hashText() string {
	s := Trim(v.Text)
	switch dot := strings.IndexByte(s, '.'); {
	case s == "TRUE" || s == "FALSE" || s == "True" || s == "False":
		return strings.ToLower(s)
	case dot > 0 && IsJSONNumber(s) && AllDigits(s[dot+1:]) && (v.Kind == Number || len(s)-dot != 4):
		// The text 1.000 may be a thousand, so three decimals are left alone.
		return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return strings.ReplaceAll(s, "\r\n", "\n")
}
