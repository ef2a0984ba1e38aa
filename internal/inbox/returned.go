package inbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FirstTaken is the name that the file had when it was rejected, if it seems to be a rejected file that has been
// put back, and else "". Correcting a file renews its date, but not the rest of its rows.
//
// It seems so if it still has its number, or if a file of its name was rejected and none has been loaded since.
// loaded are the names of the files that have been.
func (f *File) FirstTaken(loaded []string) string {
	plain := plainName(f.Arrived)
	last := ""
	for _, name := range loaded {
		if strings.EqualFold(plainName(name), plain) && CompareTaken(name, last) > 0 {
			last = name
		}
	}
	var names []string
	if numbered.MatchString(f.Arrived) {
		names = append(names, f.Arrived)
	}
	entries, _ := os.ReadDir(filepath.Join(f.inbox.Folder, rejected)) // without it, nothing was rejected
	for _, e := range entries {
		name := strings.TrimSuffix(e.Name(), reasonEnding)
		if strings.EqualFold(plainName(name), plain) && CompareTaken(name, last) > 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, CompareTaken)
}
