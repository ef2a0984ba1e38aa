package store

import (
	"context"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// MaxScreenshot is the size in bytes of the largest picture that the store keeps.
const MaxScreenshot = 8 << 20

// screenshotsOfItem takes an item's id twice.
const screenshotsOfItem = ` FROM attachments WHERE root_id = (SELECT ` + rootOfItem + ` FROM items WHERE id = ?) AND item_id = ?`

// SaveScreenshot attaches the picture of an attempt, under the attempt's Screenshot path.
func (t *Tx) SaveScreenshot(itemID int64, path string, picture []byte) error {
	if len(picture) == 0 {
		return nil
	}
	it, err := t.LockItem(itemID)
	if err != nil {
		return err
	}
	return t.Do(insertAttachment+`VALUES (`+sqldb.Marks(7)+`) ON CONFLICT DO NOTHING`,
		it.Root(), itemID, path, path, len(picture), sqldb.Millis(t.Now), picture)
}

// SaveScreenshot attaches the picture of a remote robot's attempt, under the attempt's Screenshot path.
func (s *Store) SaveScreenshot(ctx context.Context, itemID int64, path string, picture []byte) error {
	if len(picture) > MaxScreenshot {
		return refusal.New(refusal.ErrInvalid, "the screenshot has %d bytes, and the limit is %d", len(picture), MaxScreenshot)
	}
	return s.Write(ctx, func(t *Tx) error { return t.SaveScreenshot(itemID, path, picture) })
}

// Screenshot returns the picture of an item's attempt.
func (s *Store) Screenshot(ctx context.Context, itemID int64, path string) ([]byte, error) {
	return Reading(ctx, s, func(t *Tx) ([]byte, error) {
		picture, err := sqldb.First(t, sqldb.ScanOne[[]byte], `SELECT content`+screenshotsOfItem+` AND name_key = ?`,
			itemID, itemID, path)
		return picture, sqldb.NotFound(err, "the store has no such screenshot of item %d", itemID)
	})
}

// ScreenshotPaths lists the pictures that the store holds of an item, as its attempts name them.
func (s *Store) ScreenshotPaths(ctx context.Context, itemID int64) ([]string, error) {
	return Reading(ctx, s, func(t *Tx) ([]string, error) {
		return sqldb.All(t, sqldb.ScanOne[string], `SELECT name`+screenshotsOfItem, itemID, itemID)
	})
}
