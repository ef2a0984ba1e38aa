package ledger

import (
	"os"
	"path/filepath"

	"github.com/reframe/reframe/internal/store"
)

// RanSince says whether this machine saw a Once step start that a restored store lacks, whether in this
// place or in any other that its original had.
func RanSince(t *store.Tx) (bool, error) {
	here, err := notesFolder(t)
	if err != nil || here == "" {
		return false, err
	}
	places, _ := os.ReadDir(filepath.Dir(here)) // with none, nothing was noted
	for _, place := range places {
		folder := filepath.Join(filepath.Dir(here), place.Name())
		notes, err := readNotesIn(t, folder)
		if err != nil {
			return false, err
		}
		for _, n := range notes {
			if n.missing && (folder == here || n.storeID == t.Store().ID) {
				return true, nil
			}
		}
	}
	return false, nil
}
