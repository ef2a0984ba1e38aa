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

// OpenChecked is Open for a job. It also refuses pages with parts lost, which SQLite reads without
// complaint, and which would make finished work look new.
func OpenChecked(ctx context.Context, location string) (*Store, error) {
	s, err := Open(ctx, location)
	if err != nil || s.postgres {
		return s, err
	}
	if err := s.checkPages(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// usedMark is a file that tells an emptied store from one that has yet to be made.
func (s *Store) usedMark() string { return filepath.Join(s.lockDir, "used") }

// refuseEmptied keeps SQLite from taking a file that was cut to nothing for a new one.
func (s *Store) refuseEmptied() error {
	file, err := os.Stat(s.name)
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(s.usedMark()) // the store was deleted, to begin anew
	}
	if _, unused := os.Stat(s.usedMark()); err == nil && unused == nil && file.Size() < smallestPage {
		return damaged(s.name, "it has been used, but its file is now empty")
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
