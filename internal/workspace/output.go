package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/reframe/reframe/internal/sqldb"
)

// CheckOutput refuses to write a file in place of the store, Config or one of inputs, by whatever
// path or link, and whether or not that exists yet. Empty paths are passed over.
func (p Paths) CheckOutput(path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	refuse := func(what string) error {
		return fmt.Errorf("%s is %s, and would be replaced; name another file", path, what)
	}
	if !sqldb.IsURL(p.Location()) {
		for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
			if SamePlace(path, resolve(p.Location())+suffix) {
				return refuse("a file of the store")
			}
		}
	}
	if SamePlace(path, p.ConfigPath()) {
		return refuse("Config")
	}
	for _, input := range append([]string{p.Input}, inputs...) {
		if SamePlace(path, input) {
			return fmt.Errorf("%w, or have `run` or `report` add the results to it with --write-back", refuse("an input"))
		}
	}
	return nil
}

// SamePlace is SameFile for files that need not exist yet.
func SamePlace(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	a, b = resolve(a), resolve(b)
	for !SameFile(a, b) {
		if filepath.Dir(a) == a || !sameName(filepath.Base(a), filepath.Base(b)) {
			return false
		}
		a, b = filepath.Dir(a), filepath.Dir(b)
	}
	return true
}

// sameName compares names as this system's usual file system does.
func sameName(a, b string) bool {
	return a == b || (runtime.GOOS == "windows" || runtime.GOOS == "darwin") && strings.EqualFold(a, b)
}

// resolve makes a path absolute and follows its links, those to a file that is yet to be made too.
func resolve(path string) string {
	const maxLinks = 40 // ends a circle
	for range maxLinks {
		// Neither Split nor EvalSymlinks cleans the path first, which would misread "link/..".
		folder, name := filepath.Split(path)
		parent := strings.TrimRight(filepath.FromSlash(folder), string(filepath.Separator))
		if parent != filepath.VolumeName(path) {
			folder = resolveFolder(parent)
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	if filepath.IsLocal(path) || strings.HasPrefix(path, "..") {
		here, _ := os.Getwd()
		return filepath.Join(resolveFolder(here), path)
	}
	if absolute, err := filepath.Abs(path); err == nil { // on Windows, such as \work\store.db
		return absolute
	}
	return path
}

// resolveFolder follows the links in as much of a folder's path as exists.
func resolveFolder(folder string) string {
	if target, err := filepath.EvalSymlinks(folder); err == nil {
		return target
	}
	if parent := filepath.Dir(folder); parent != folder {
		return filepath.Join(resolveFolder(parent), filepath.Base(folder))
	}
	return folder
}
