package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// smallestPage is the least that a SQLite file with anything in it holds.
const smallestPage = 512

// OpenChecked is Open for a job. It also refuses the damage that SQLite reads without complaint,
// and that would make finished work look new: a file that was emptied, and pages with parts lost.
func OpenChecked(ctx context.Context, location string) (*Store, error) {
	if IsURL(location) {
		return Open(ctx, location)
	}
	if err := refuseEmptied(location); err != nil {
		return nil, err
	}
	s, err := Open(ctx, location)
	if err != nil {
		return nil, err
	}
	if err := s.checkPages(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	_ = os.WriteFile(usedMark(s.name), nil, 0o600) // a folder that refuses this refuses the job's lock too
	return s, nil
}

// usedMark is a file that tells an emptied store from one that has yet to be made.
func usedMark(path string) string { return filepath.Join(path+".locks", "used") }

func refuseEmptied(location string) error {
	path, err := filepath.EvalSymlinks(location)
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(usedMark(location)) // the store was deleted, to begin anew
	}
	file, err := os.Stat(path)
	if _, unused := os.Stat(usedMark(path)); err == nil && unused == nil && file.Mode().IsRegular() && file.Size() < smallestPage {
		return damaged(path, "jobs have used it, but its file is now empty")
	}
	return nil
}

// checkPages reads the tables that say what was done. It leaves out the screenshots, which are large.
func (s *Store) checkPages(ctx context.Context) error {
	return s.read(ctx, func(t *tx) error {
		for _, name := range []string{"queues", "items", "jobs", "bots"} {
			found, err := first(t, scanOne[string], `SELECT * FROM pragma_quick_check(?) LIMIT 1`, name)
			if err != nil {
				return err
			}
			if found != "ok" {
				return damaged(s.name, "its table of "+name+" fails SQLite's integrity check")
			}
		}
		return nil
	})
}

func damaged(path, how string) error {
	return &Fault{fmt.Errorf("the store %s is damaged: %s. Restore it from a backup: a new store would not know what was already done", path, how)}
}
