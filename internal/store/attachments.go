package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/attachment"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// Attachment describes a file of a retry chain.
type Attachment struct {
	// Name passes attachment.Check, and no other file of the chain has its attachment.Key.
	Name  string
	Size  int64
	Added time.Time
	// Screenshot is set for a picture, and is that of an attempt of the item ItemID. Steps do not see these.
	Screenshot string
	ItemID     int64

	key string
}

// Attachments lists the files of an item's retry chain by name, and then its screenshots. It reads no content.
func (s *Store) Attachments(ctx context.Context, it *item.Item) ([]Attachment, error) {
	byRoot, err := s.AttachmentsOf(ctx, []int64{it.Root()})
	return byRoot[it.Root()], err
}

// AttachmentsOf is Attachments for many chains, by item.Item.Root. One with no files has no entry.
func (s *Store) AttachmentsOf(ctx context.Context, roots []int64) (map[int64][]Attachment, error) {
	return Reading(ctx, s, func(t *Tx) (map[int64][]Attachment, error) { return t.attachmentsOf(roots...) })
}

func (t *Tx) attachmentsOf(roots ...int64) (map[int64][]Attachment, error) {
	byRoot := map[int64][]Attachment{}
	in, args := sqldb.InArgs(roots)
	err := t.Each(`SELECT root_id, item_id, name_key, name, size, added FROM attachments WHERE root_id `+in,
		args, func(r sqldb.Row) error {
			var root int64
			var a Attachment
			err := r.Scan(&root, &a.ItemID, &a.key, &a.Name, &a.Size, sqldb.Time(&a.Added))
			byRoot[root] = append(byRoot[root], a)
			return err
		})
	for _, list := range byRoot {
		slices.SortFunc(list, func(a, b Attachment) int { // the two databases sort texts differently
			if a.ItemID != b.ItemID {
				return int(a.ItemID - b.ItemID)
			}
			return strings.Compare(a.key, b.key)
		})
		nameScreenshots(list)
	}
	return byRoot, err
}

// nameScreenshots turns their paths, which robots chose, into names. The other files come first in list.
func nameScreenshots(list []Attachment) {
	taken := map[string]bool{}
	for i := range list {
		a := &list[i]
		if a.ItemID != 0 {
			a.Screenshot = a.Name
			a.Name = a.Name[strings.LastIndexAny(a.Name, `/\`)+1:]
			for n := i + 1; taken[attachment.Key(a.Name)] || attachment.Check(a.Name, 0) != nil; n++ {
				a.Name = fmt.Sprintf("screenshot-%d.png", n)
			}
		}
		taken[attachment.Key(a.Name)] = true
	}
}

// Attachment returns the content of a file that Attachments lists, by its name in any letter case.
func (s *Store) Attachment(ctx context.Context, it *item.Item, name string) ([]byte, error) {
	return Reading(ctx, s, func(t *Tx) ([]byte, error) {
		byRoot, err := t.attachmentsOf(it.Root())
		if err != nil {
			return nil, err
		}
		for _, a := range byRoot[it.Root()] {
			if attachment.Key(a.Name) == attachment.Key(name) {
				return t.content(it.Root(), a.ItemID, a.key, name)
			}
		}
		return nil, attachment.Missing(name)
	})
}

func (t *Tx) content(root, itemID int64, key, name string) ([]byte, error) {
	found, err := sqldb.All(t, sqldb.ScanOne[[]byte],
		`SELECT content FROM attachments WHERE root_id = ? AND item_id = ? AND name_key = ?`,
		root, itemID, key)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, attachment.Missing(name)
	}
	return found[0], nil
}

// Attached lists the files of a retry chain that are no screenshots, by name.
func (t *Tx) Attached(root int64) ([]Attachment, error) {
	byRoot, err := t.attachmentsOf(root)
	return slices.DeleteFunc(byRoot[root], func(a Attachment) bool { return a.ItemID != 0 }), err
}

// ReadAttached returns the content of a file that Attached lists.
func (t *Tx) ReadAttached(root int64, name string) ([]byte, error) {
	return t.content(root, 0, attachment.Key(name), name)
}

const insertAttachment = `INSERT INTO attachments (root_id, item_id, name_key, name, size, added, content) `

// Attach keeps a file with a locked item, in place of any with its name.
func (t *Tx) Attach(it *item.Item, f item.File) error {
	if err := attachment.Check(f.Name, int64(len(f.Content))); err != nil {
		return err
	}
	var others int
	err := t.One(`SELECT COUNT(*) FROM attachments WHERE root_id = ? AND item_id = 0 AND name_key <> ?`,
		[]any{it.Root(), attachment.Key(f.Name)}, &others)
	if err != nil {
		return err
	}
	if others >= attachment.MaxCount {
		return refusal.New(refusal.ErrInvalid, "%s has %d attachments, which is the limit", it.Label(), others)
	}
	if f.Content == nil {
		f.Content = []byte{} // nil would be NULL
	}
	return t.Do(insertAttachment+`VALUES (?, 0, ?, ?, ?, ?, ?) ON CONFLICT (root_id, item_id, name_key)
		DO UPDATE SET name = excluded.name, size = excluded.size, added = excluded.added, content = excluded.content`,
		it.Root(), attachment.Key(f.Name), f.Name, len(f.Content), sqldb.Millis(t.Now), f.Content)
}

// CopyAttached gives an item those of another's files whose names it lacks. One that both have counts as added
// when the other's was, which tells whether an approver saw it.
func (t *Tx) CopyAttached(from, to *item.Item) error { return t.copyAttached(from, to, `TRUE`) }

func (t *Tx) copyAttached(from, to *item.Item, condition string, args ...any) error {
	return t.Do(insertAttachment+`SELECT CAST(? AS BIGINT), 0, name_key, name, size, added, content FROM attachments
		WHERE root_id = ? AND item_id = 0 AND `+condition+` ON CONFLICT (root_id, item_id, name_key)
		DO UPDATE SET added = excluded.added WHERE attachments.content = excluded.content`,
		append([]any{to.Root(), from.Root()}, args...)...)
}

// removeAttachments deletes the screenshots of the items that meet a condition, and the files of the
// chains that have no other item.
func (t *Tx) removeAttachments(where string, args ...any) error {
	chosen := `(SELECT id FROM items WHERE ` + where + `)`
	return t.Do(`DELETE FROM attachments WHERE root_id IN (SELECT `+rootOfItem+` FROM items WHERE `+where+`)
		AND (item_id IN `+chosen+` OR item_id = 0
			AND NOT EXISTS (SELECT 1 FROM items o WHERE o.id = attachments.root_id AND o.id NOT IN `+chosen+`)
			AND NOT EXISTS (SELECT 1 FROM items o WHERE o.root_id <> 0 AND o.root_id = attachments.root_id AND o.id NOT IN `+chosen+`))`,
		slices.Repeat(args, 4)...)
}

// rootOfItem is item.Item.Root in SQL.
const rootOfItem = `CASE WHEN items.root_id = 0 THEN items.id ELSE items.root_id END`
