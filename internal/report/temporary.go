package report

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
)

var temporaryName = regexp.MustCompile(`^\.reframe-[A-Z2-7]{10}(?:\.[^.]*)?$`)

// temporaryBeside names a file in which the next content of path can be written.
func temporaryBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".reframe-"+rand.Text()[:10]+filepath.Ext(path))
}

// clearTemporaries removes what killed saves left in a folder. A save that is under way holds its file,
// which keeps it from this.
func clearTemporaries(dir string) {
	entries, _ := os.ReadDir(dir) // a folder may take files that it does not list
	for _, e := range entries {
		if e.Type().IsRegular() && temporaryName.MatchString(e.Name()) {
			removeUnlessHeld(filepath.Join(dir, e.Name()))
		}
	}
}
