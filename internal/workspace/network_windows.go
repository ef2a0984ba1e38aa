package workspace

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// isOnNetwork is true for a UNC path and for a mapped drive: GetDriveType takes the root of either.
func isOnNetwork(folder string) bool {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(folder) + `\`)
	return err == nil && windows.GetDriveType(root) == windows.DRIVE_REMOTE
}
