package store

import (
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/value"
)

// PurgedReference is what a queue keeps of the last item that it purged under a reference. Its JSON is a
// stored format.
type PurgedReference struct {
	DataHash   string `json:"data_hash"`
	EditedFrom string `json:"edited_from,omitempty"`
}

// Differs says whether data is neither what the item ended with, nor what a person edited it from.
func (p PurgedReference) Differs(data value.Data) bool {
	return !value.HasHash(data, p.DataHash) && !value.HasHash(data, p.EditedFrom)
}

// keyDigest is the same for all spellings of a key. It is no reference's digest, since none holds a NUL.
func keyDigest(reference string) string { return Digest("\x00" + item.KeyIdentity(reference)) }

// rememberReference records a queue's item under its exact reference, and under its key.
func (t *Tx) rememberReference(it *item.Item) error {
	kept := sqldb.ToJSON(PurgedReference{DataHash: it.Data.Hash(), EditedFrom: it.EditedFrom})
	return t.Do(`INSERT INTO purged (queue_id, name_hash, related_id, outline) VALUES (?, ?, 0, ?), (?, ?, 0, ?)
		ON CONFLICT (queue_id, name_hash) DO UPDATE SET outline = excluded.outline`,
		it.QueueID, Digest(it.Reference), kept, it.QueueID, keyDigest(it.Reference), kept)
}

// FindPurged is nil if a queue has purged no item with this reference or, with anySpelling, with its key.
func (t *Tx) FindPurged(queueID int64, reference string, anySpelling bool) (found *PurgedReference, err error) {
	digests := []string{Digest(reference)}
	if anySpelling {
		digests = append(digests, keyDigest(reference))
	}
	for _, digest := range digests {
		err = t.Each(`SELECT outline FROM purged WHERE queue_id = ? AND name_hash = ?`, []any{queueID, digest},
			func(r sqldb.Row) error {
				found = &PurgedReference{}
				return r.Scan(sqldb.FromJSON(found))
			})
		if err != nil || found != nil {
			break
		}
	}
	return found, err
}
