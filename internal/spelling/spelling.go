// Package spelling finds the name that a person probably meant, for "did you mean" in messages.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that is fewest edits from name, or "" if none is within the given number of edits.
// Both sides are compared as fold gives them. Of choices that are equally near, the first wins.
func Nearest(name string, choices []string, fold func(string) string, edits int) string {
	return nearest(name, choices, fold, edits, false)
}

// NearestOrPrefix is Nearest, where a name that is cut short or runs on counts as two edits at most.
func NearestOrPrefix(name string, choices []string, fold func(string) string, edits int) string {
	return nearest(name, choices, fold, edits, true)
}

// maxBytes bounds the names that are compared, since the time grows with the square of their length.
const maxBytes = 200

func nearest(name string, choices []string, fold func(string) string, edits int, prefixes bool) (best string) {
	want := fold(name)
	for _, choice := range choices {
		have := fold(choice)
		if max(len(have), len(want)) > maxBytes {
			continue
		}
		d := levenshtein.ComputeDistance(want, have)
		if prefixes && min(len(have), len(want)) > 2 && (strings.HasPrefix(have, want) || strings.HasPrefix(want, have)) {
			d = min(d, 2)
		}
		if d <= edits && d < len(want) {
			best, edits = choice, d-1
		}
	}
	return best
}
