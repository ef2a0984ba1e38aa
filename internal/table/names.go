package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// isSpace includes the invisible characters that come along with pasted text.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' || r == '\u200E' || r == '\u200F' || r == '\u2060'
}

func trim(s string) string {
	if s == "" || s[0] > ' ' && s[0] < utf8.RuneSelf && s[len(s)-1] > ' ' && s[len(s)-1] < utf8.RuneSelf {
		return s
	}
	return strings.TrimFunc(s, isSpace)
}

// Fold returns the form in which two names are equal if they differ only in
// letter case, spaces, underscores or hyphens. Stored hashes depend on it.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || isSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// loose also drops full stops, so that "Invoice No." matches InvoiceNo.
func loose(name string) string { return strings.ReplaceAll(Fold(name), ".", "") }

// matchName returns the positions of the closest spellings of want among n names.
func matchName(want string, n int, name func(int) string) []int {
	for i := range n {
		if name(i) == want {
			return []int{i}
		}
	}
	var found []int
	for _, form := range []func(string) string{Fold, loose} {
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

func matchIn(want string, names []string) []int {
	return matchName(want, len(names), func(i int) string { return names[i] })
}

// suggest returns ` (did you mean "X"?)` for the nearest of names, or "".
func suggest(want string, names []string) string {
	w := loose(want)
	best, limit := "", max(2, len(w)/3)+1
	for _, name := range names {
		n := loose(name)
		if len(n) > 200 || len(w) > 200 {
			continue
		}
		d := levenshtein.ComputeDistance(w, n)
		if len(w) > 2 && len(n) > 2 && (strings.HasPrefix(n, w) || strings.HasPrefix(w, n)) {
			d = min(d, 2)
		}
		if d < limit && d < len(w) {
			best, limit = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", quote(best))
}

// quote shows a user's text in a message, shortened if it is long.
func quote(s string) string {
	if utf8.RuneCountInString(s) > 60 {
		return fmt.Sprintf("%.57q...", s)
	}
	return fmt.Sprintf("%q", s)
}

// several joins the first few of items.
func several(items []string, limit int, sep string) string {
	if len(items) <= limit {
		return strings.Join(items, sep)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:limit], sep), sep, len(items)-limit)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return several(quoted, 30, ", ")
}
