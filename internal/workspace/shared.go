package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/reframe/reframe/internal/sqldb"
)

// syncedFolder matches the folders that sync programs make, such as "OneDrive - Contoso" or
// "Dropbox (Personal)". macOS keeps iCloud's in Mobile Documents, and the others' in CloudStorage.
var syncedFolder = regexp.MustCompile(`(?i)/((?:OneDrive|Dropbox|Google ?Drive|iCloud ?Drive|Nextcloud|ownCloud)` +
	`(?: - [^/]+| \([^/]+\))?|My Drive|Shared drives|Box Sync|Library/(?:Mobile Documents|CloudStorage))/`)

// StoreWarning warns of a SQLite store on a network share or in a synced folder. Otherwise it is "".
func (p Paths) StoreWarning() string {
	if sqldb.IsURL(p.Location()) || sqldb.Name(p.Location()) != p.Location() {
		return ""
	}
	path := resolve(p.Location())
	var danger string
	if match := syncedFolder.FindStringSubmatch(filepath.ToSlash(path)); match != nil {
		danger = fmt.Sprintf("is in a synced folder (%s), which can damage it or put an older copy in its place", match[1])
	} else if isOnNetwork(existingFolder(path)) {
		danger = "is on a network share, where SQLite's locks cannot be trusted"
	} else {
		return ""
	}
	return fmt.Sprintf("The store %s %s, so work could be done twice. While no job runs, move it with the "+
		"files beside it to a local disk, and give its new path in --store or REFRAME_STORE.", path, danger)
}

// existingFolder is the nearest folder above path that exists.
func existingFolder(path string) string {
	folder := filepath.Dir(path)
	if _, err := os.Stat(folder); err != nil && folder != path {
		return existingFolder(folder)
	}
	return folder
}
