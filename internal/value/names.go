package value

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reframe/reframe/internal/spelling"
	"github.com/reframe/reframe/internal/wording"
)

// isSpace includes the invisible characters that come along with pasted text.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' || r == '\u200E' || r == '\u200F' || r == '\u2060'
}

// CollapseSpaces trims s, and turns each run of spaces in it into one.
func CollapseSpaces(s string) string { return strings.Join(strings.FieldsFunc(s, isSpace), " ") }

// Trim removes the spaces around s, invisible ones included.
func Trim(s string) string {
	if s == "" || s[0] > ' ' && s[0] < utf8.RuneSelf && s[len(s)-1] > ' ' && s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return strings.TrimFunc(s, isSpace)
}

// Fold returns the form in which two names are equal if they differ only in
// letter case, spaces, underscores or hyphens. Stored hashes depend on it.
func Fold(name string) string {
	if isASCII(name) { // as most are, for which this is several times quicker
		folded := make([]byte, 0, 64)
		for _, c := range []byte(name) {
			if c != '_' && c != '-' && !unicode.IsSpace(rune(c)) {
				folded = append(folded, byte(unicode.ToLower(rune(c))))
			}
		}
		return string(folded)
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || isSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// FoldLoosely is Fold that also drops full stops, so that "Invoice No." matches InvoiceNo.
func FoldLoosely(name string) string { return strings.ReplaceAll(Fold(name), ".", "") }

// matchName returns the positions of the closest spellings of want among n names.
func matchName(want string, n int, name func(int) string) []int {
	for i := range n {
		if name(i) == want {
			return []int{i}
		}
	}
	var found []int
	for _, form := range []func(string) string{Fold, FoldLoosely} {
		w := form(want)
		for i := range n {
			if form(name(i)) == w {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// Match returns the positions in names of want, or else of its spellings in another case or spacing.
func Match(want string, names []string) []int {
	return matchName(want, len(names), func(i int) string { return names[i] })
}

// Suggest returns ` (did you mean "X"?)` for the nearest of names, or "".
func Suggest(want string, names []string) string {
	best := spelling.NearestOrPrefix(want, names, FoldLoosely, max(2, len(FoldLoosely(want))/3))
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", wording.Quote(best))
}

// SplitList returns the names in a cell that separates them by commas, semicolons or line breaks.
func SplitList(text string) (names []string) {
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		if name := strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
