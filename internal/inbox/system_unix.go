//go:build unix

package inbox

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// isHidden is false, since here a file is hidden by its name.
func isHidden(fs.FileInfo) bool { return false }

// renameNew renames a file unless the new name is taken. On a file system that cannot promise that
// in one call, as NFS cannot, it looks first.
func renameNew(from, to string) error {
	err := renameExclusive(from, to)
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return unix.Rename(from, to)
}
