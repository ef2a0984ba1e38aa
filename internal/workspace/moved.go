package workspace

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// After a move, a shell or a service that lacks REFRAME_STORE still reaches the old place, and a job there would do
// again what the new store has done. So the machine that made the move notes it, outside both stores.

// moveFile is the note for the store of this name and ID. The schemas of a PostgreSQL database share one name,
// so there the ID counts too. For a file it does not, since a new store in the old one's place knows even less.
func moveFile(name, id string) (string, error) {
	if !sqldb.IsURL(name) {
		id = ""
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "reframe", "moved", store.Digest(name+"\n"+id)), err
}

// NoteMove records that s, which is at location, has taken over from the store named from. CheckNotMoved then
// refuses that. The move is made whether or not the note can be kept, so a failure is ignored.
func NoteMove(from string, s *store.Store, location string) {
	if path, err := moveFile(from, s.ID); err == nil && from != s.String() {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		_ = atomic.WriteFile(path, strings.NewReader(withSchema(s, location)))
	}
}

// withSchema is the name of s with the search_path of its location. Without that, a person who copied the name
// into --store would get an empty store in another schema.
func withSchema(s *store.Store, location string) string {
	_, query, _ := strings.Cut(location, "?")
	params, _ := url.ParseQuery(query) // it returns those that it can read
	if path := params.Get("search_path"); s.Postgres && path != "" {
		return s.String() + "?search_path=" + url.PathEscape(path)
	}
	return s.String()
}

// ForgetMove makes the place of s usable again, once a backup has been restored there.
func ForgetMove(s *store.Store) {
	if path, err := moveFile(s.String(), s.ID); err == nil {
		_ = os.Remove(path) // a note that stays is named by CheckNotMoved
	}
}

// CheckNotMoved refuses a store from whose place this machine has seen the work move away.
func CheckNotMoved(ctx context.Context, s *store.Store) error {
	id := s.ID
	if id == "" && s.Postgres { // it was opened unchanged, and may be of a format that has no ID
		id, _ = store.Reading(ctx, s, func(t *store.Tx) (string, error) { return t.Fact("id") })
	}
	path, noCache := moveFile(s.String(), id)
	to, noNote := os.ReadFile(path)
	if noCache != nil || noNote != nil {
		return nil //nolint:nilerr // no move is known
	}
	if _, err := os.Stat(string(to)); errors.Is(err, fs.ErrNotExist) && !sqldb.IsURL(string(to)) {
		return refusal.New(refusal.ErrState, "the store %s was moved to %s, which is no longer there. "+
			"Do not name that path, since a job would start an empty store in it. "+
			"Find the moved store, and name it in REFRAME_STORE, or with --store. "+
			"Only if you have since put it here, or the move was a trial and no real work was done there, "+
			"delete the file %s", s, to, path)
	}
	return refusal.New(refusal.ErrState, "the store %s was moved to %s, "+
		"so a job here could repeat what was done there. "+
		"Name the new store in REFRAME_STORE, or with --store. To move back, restore a backup of the new store here. "+
		"Only if the move was a trial, and no real work was done there, delete the file %s", s, to, path)
}
