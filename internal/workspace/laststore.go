package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/reframe/reframe/internal/store"
)

// lastStoreFile is in the user's cache, since it must outlive the store and the bot's folder.
func lastStoreFile(bot string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "reframe", "last-store", store.Digest(bot)), err
}

// LastStore names the store that this user's bot last used on this machine, or is "" if none is known.
func LastStore(bot string) string {
	path, err := lastStoreFile(bot)
	if err != nil {
		return ""
	}
	name, _ := os.ReadFile(path)
	return string(name)
}

// NoteStore records s for LastStore, without any password. No job needs the note, so a failure is ignored.
func NoteStore(bot string, s *store.Store) {
	path, err := lastStoreFile(bot)
	if err != nil || LastStore(bot) == s.String() {
		return
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = atomic.WriteFile(path, strings.NewReader(s.String()))
}
