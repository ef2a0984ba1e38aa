package store

import (
	"context"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// MaxScreenshot is the size in bytes of the largest picture that the store keeps.
const MaxScreenshot = 8 << 20

// SaveScreenshot keeps the picture of an attempt, under the attempt's Screenshot path.
func (t *Tx) SaveScreenshot(itemID int64, path string, picture []byte) error {
	if len(picture) == 0 {
		return nil
	}
	return t.Do(`INSERT INTO screenshots (item_id, path, picture) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, itemID, path, picture)
}

// SaveScreenshot keeps the picture of a remote robot's attempt, under the attempt's Screenshot path.
func (s *Store) SaveScreenshot(ctx context.Context, itemID int64, path string, picture []byte) error {
	if len(picture) > MaxScreenshot {
		return refusal.New(refusal.ErrInvalid, "the screenshot has %d bytes, and the limit is %d", len(picture), MaxScreenshot)
	}
	return s.Write(ctx, func(t *Tx) error { return t.SaveScreenshot(itemID, path, picture) })
}

// Screenshot returns the picture of an item's attempt.
func (s *Store) Screenshot(ctx context.Context, itemID int64, path string) ([]byte, error) {
	return Reading(ctx, s, func(t *Tx) ([]byte, error) {
		picture, err := sqldb.First(t, sqldb.ScanOne[[]byte], `SELECT picture FROM screenshots WHERE item_id = ? AND path = ?`, itemID, path)
		return picture, sqldb.NotFound(err, "the store has no such screenshot of item %d", itemID)
	})
}
