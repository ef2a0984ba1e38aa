package report

import (
	"errors"
	"io/fs"
	"os"
	"unsafe"

	"github.com/natefinch/atomic"
	"golang.org/x/sys/windows"
)

// hold keeps removeUnlessHeld from a file until the result is closed, or the process dies.
func hold(name string) (*os.File, error) { return os.Open(name) }

// removeUnlessHeld relies on Windows, which does not remove a file that Go has open.
func removeUnlessHeld(name string) { _ = os.Remove(name) }

// inherit leaves its work to moveOver.
func inherit(*os.File, string, fs.FileInfo) {}

var replaceFileW = windows.NewLazySystemDLL("kernel32.dll").NewProc("ReplaceFileW")

// moveOver puts the held file in the place of path. ReplaceFile keeps the access list, the attributes and
// the creation time of the file that it replaces, where a rename would give it those of its folder.
func moveOver(held *os.File, path string) error {
	name := held.Name()
	_ = held.Close() // it was only held
	if _, err := os.Stat(path); err != nil {
		return atomic.ReplaceFile(name, path)
	}
	copyOwner(path, name)
	replaced, err1 := windows.UTF16PtrFromString(path)
	replacement, err2 := windows.UTF16PtrFromString(name)
	// Without a backup, a ReplaceFile that fails half way has removed the old file.
	backupName := name + ".old"
	backup, err3 := windows.UTF16PtrFromString(backupName)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	const ignoreMergeErrors = 2 // some shares have no access lists
	ok, _, err := replaceFileW.Call(uintptr(unsafe.Pointer(replaced)), uintptr(unsafe.Pointer(replacement)),
		uintptr(unsafe.Pointer(backup)), ignoreMergeErrors, 0, 0)
	switch {
	case ok != 0:
		_ = os.Remove(backupName) // the results are in place either way
		return nil
	case errors.Is(err, windows.ERROR_UNABLE_TO_MOVE_REPLACEMENT_2): // the old file is under the backup's name
		return errors.Join(err, atomic.ReplaceFile(backupName, path))
	case errors.Is(err, windows.ERROR_NOT_SUPPORTED), errors.Is(err, windows.ERROR_INVALID_FUNCTION):
		return atomic.ReplaceFile(name, path)
	}
	return err
}

// copyOwner does what ReplaceFile does not. Only an account that may restore files can give one away.
func copyOwner(from, to string) {
	const part = windows.OWNER_SECURITY_INFORMATION
	security, err := windows.GetNamedSecurityInfo(from, windows.SE_FILE_OBJECT, part)
	if err != nil || security == nil {
		return
	}
	if owner, _, err := security.Owner(); err == nil {
		_ = windows.SetNamedSecurityInfo(to, windows.SE_FILE_OBJECT, part, owner, nil, nil, nil)
	}
}
