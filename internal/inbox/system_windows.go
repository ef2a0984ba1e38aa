package inbox

import (
	"errors"
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"
)

func isHidden(info fs.FileInfo) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return ok && data.FileAttributes&syscall.FILE_ATTRIBUTE_HIDDEN != 0
}

// renameNew renames a file unless the new name is taken.
func renameNew(from, to string) error {
	oldName, err1 := windows.UTF16PtrFromString(from)
	newName, err2 := windows.UTF16PtrFromString(to)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return windows.MoveFileEx(oldName, newName, windows.MOVEFILE_WRITE_THROUGH)
}
