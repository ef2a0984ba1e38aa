package store

import (
	"strings"

	"github.com/reframe/reframe/internal/sqldb"
)

// CleanFolder spells a folder with single slashes between its parts, and none around them. "/" is no folder.
func CleanFolder(folder string) string {
	var parts []string
	for part := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' || r == '\\' }) {
		part = strings.TrimSpace(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/")
}

// FolderKey is the form in which two spellings of one folder are equal.
func FolderKey(folder string) string { return NameKey(CleanFolder(folder)) }

// Folders lists those that hold a queue or an asset, in each of their stored spellings.
func (t *Tx) Folders() ([]string, error) {
	return sqldb.All(t, sqldb.ScanOne[string], `SELECT folder FROM queues WHERE bot = '' UNION SELECT folder FROM assets`)
}
