// Package attachment holds the rules for a file that is kept with an item: its name and its size.
package attachment

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reframe/reframe/internal/refusal"
)

const (
	// MaxSize is the most bytes of one file.
	MaxSize = 25 << 20
	// MaxCount is the most files that may be attached to one item. Screenshots do not count.
	MaxCount = 100

	maxName = 200
)

// device matches the names that Windows keeps for devices, with any extension.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// Check refuses a file that is too large, or whose name is not that of a file in one folder on every system.
func Check(name string, size int64) error {
	// Format characters can turn a name around, so that it seems to have another extension.
	forbidden := func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Cf) || strings.ContainsRune(`/\:*?"<>|`, r)
	}
	switch {
	case name == "" || len(name) > maxName || !utf8.ValidString(name):
		return refusal.New(refusal.ErrInvalid, "an attachment needs a name of at most %d bytes, such as scan.pdf", maxName)
	case strings.ContainsFunc(name, forbidden), strings.TrimRight(strings.TrimSpace(name), ".") != name, device.MatchString(name):
		return refusal.New(refusal.ErrInvalid, `%q cannot name an attachment; give a plain file name such as scan.pdf, `+
			`with no folder and none of / \ : * ? " < > |`, name)
	case size > MaxSize:
		return refusal.New(refusal.ErrInvalid,
			"the attachment %q has %d bytes, and the limit is %d MB; keep it elsewhere, and note where",
			name, size, MaxSize>>20)
	}
	return nil
}

// Key is equal for names that are one file on Windows and macOS, which ignore letter case.
func Key(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Missing is the error for a name that an item lacks. It matches both refusal.ErrNotFound and fs.ErrNotExist.
type Missing string

func (name Missing) Error() string {
	return fmt.Sprintf("the item has no attachment %.200q", string(name))
}

func (name Missing) Unwrap() []error {
	return []error{refusal.New(refusal.ErrNotFound, "%s", name.Error()), fs.ErrNotExist}
}
