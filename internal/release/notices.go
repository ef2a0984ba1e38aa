package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// noticesFile holds what the BSD, MIT and Apache licences ask to be passed on with a compiled program.
const noticesFile = "THIRD_PARTY_NOTICES.txt"

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)(-[\w-]+)?(\.txt|\.md)?$`)

// notices returns the licence files of each other module in a target's programs.
func (r release) notices(target string) ([]byte, error) {
	const format = `{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}{{"\t"}}{{.Module.Dir}}{{"\t"}}{{.Dir}}{{end}}`
	listing, err := r.goFor(target, "list", "-deps", "-f", format)
	if err != nil {
		return nil, err
	}
	return noticesOf(string(listing))
}

// noticesOf takes a line for each package, with its module's name, its module's folder and its own.
// A licence may stand in any folder from the one to the other.
func noticesOf(listing string) ([]byte, error) {
	texts := map[string][]byte{}
	for line := range strings.Lines(listing) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		module, top, found := fields[0], fields[1], false
		for dir := fields[2]; strings.HasPrefix(dir, top); dir = filepath.Dir(dir) {
			entries, err := os.ReadDir(dir)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
					continue
				}
				path := filepath.Join(dir, entry.Name())
				if texts[module+": "+filepath.ToSlash(path[len(top)+1:])], err = os.ReadFile(path); err != nil {
					return nil, err
				}
				found = true
			}
		}
		if !found {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, top)
		}
	}
	// Go's own LICENSE is the same text, and Debian's and Homebrew's GOROOT may lack it.
	all := []byte("The programs in this archive include the software below, under these terms.\n" +
		"They also include Go's runtime and standard library, under the same terms as golang.org/x/sys.\n")
	rule := strings.Repeat("=", 80)
	for _, title := range slices.Sorted(maps.Keys(texts)) {
		all = fmt.Appendf(all, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, title, bytes.Trim(texts[title], "\r\n"))
	}
	return all, nil
}
