package store

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/value"
)

// PurgedMessage is the message of a row that came back after it was purged.
const PurgedMessage = "It ended so in an earlier run, whose details have been purged."

// outline is how a purged row ended. It holds none of its values. Its JSON is a stored format.
type outline struct {
	ID         int64                  `json:"id"`
	Status     item.Status            `json:"status"`
	Outcome    framework.Status       `json:"outcome,omitempty"`
	Resolution item.Fallout           `json:"resolution,omitempty"`
	Code       string                 `json:"code,omitempty"`
	JobID      int64                  `json:"job,omitempty"`
	Retry      int                    `json:"retry,omitempty"`
	Started    int64                  `json:"started,omitempty"`
	Ended      int64                  `json:"ended,omitempty"`
	DataHash   string                 `json:"data_hash"`
	EditedFrom string                 `json:"edited_from,omitempty"`
	Steps      []framework.Checkpoint `json:"steps,omitempty"`
}

func outlineOf(it *item.Item) outline {
	o := outline{
		ID: it.ID, Status: it.Status, Outcome: it.Outcome, Resolution: it.Resolution, Code: it.Code,
		JobID: it.JobID, Retry: it.Retry, Started: sqldb.Millis(it.Started), Ended: sqldb.Millis(it.Ended),
		DataHash: it.Data.Hash(), EditedFrom: it.EditedFrom,
	}
	for _, c := range it.Checkpoints {
		o.Steps = append(o.Steps, item.Outline(c))
	}
	return o
}

// RememberPurged records an item that is about to be purged: a row for Revive, and a queue's item so that
// its reference stays known.
func (t *Tx) RememberPurged(it *item.Item) error {
	var name, text string
	switch {
	case it.IsRow() && (it.Status != item.Deleted || it.IsDone() || len(it.Checkpoints) > 0):
		name, text = it.Ident, sqldb.ToJSON(outlineOf(it))
	case it.IsRow(), it.Reference == "", it.Status == item.Deleted, it.Status == item.Retried:
		return nil
	default:
		return t.rememberReference(it)
	}
	return t.Do(`INSERT INTO purged (queue_id, name_hash, related_id, outline) VALUES (?, ?, ?, ?)
		ON CONFLICT (queue_id, name_hash) DO UPDATE SET related_id = excluded.related_id, outline = excluded.outline`,
		it.QueueID, Digest(name), it.RelatedID, text)
}

// HasPurged says whether a batch or queue remembers any purged item.
func (t *Tx) HasPurged(queueID int64) (bool, error) {
	return t.Exists(`SELECT queue_id FROM purged WHERE queue_id = ?`, queueID)
}

// wasPurged says whether a queue had an item with this reference.
func (t *Tx) wasPurged(queueID int64, reference string) (bool, error) {
	if t.store.origin != nil {
		return inOriginal(t, func(from *Tx) (bool, error) { return from.wasPurged(queueID, reference) })
	}
	hash := Digest(reference)
	if err := t.refuseDamage("purged", badPurgedName, queueID, hash); err != nil {
		return false, err
	}
	return t.Exists(`SELECT queue_id FROM purged WHERE queue_id = ? AND name_hash = ?`, queueID, hash)
}

// Revive puts a purged row back in its batch as it ended, under its old ID, which it returns. That is 0 if
// no such row was purged. data is what the sheet holds. If the row ended with other data, it gets
// stand-ins for its values, so that the caller sees a change as it would have without the purge.
func (t *Tx) Revive(q *Queue, ident string, data value.Data) (int64, error) {
	var o outline
	var relatedID int64
	const where = ` FROM purged WHERE queue_id = ? AND name_hash = ?`
	err := t.Each(`SELECT related_id, outline`+where, []any{q.ID, Digest(ident)}, func(r sqldb.Row) error {
		return r.Scan(&relatedID, sqldb.FromJSON(&o))
	})
	if err != nil || o.ID == 0 {
		return 0, err
	}
	guid := uuid.NewString()
	it := &item.Item{
		Version: 1, Status: o.Status, Key: guid, Priority: item.Normal, Bot: q.Bot, JobID: o.JobID, Retry: o.Retry,
		Outcome: o.Outcome, Resolution: o.Resolution, Code: o.Code, Message: PurgedMessage, RelatedID: relatedID,
		Ident: ident, Data: data, Checkpoints: o.Steps, Started: timeOf(o.Started), Ended: timeOf(o.Ended), Updated: t.Now,
	}
	if !value.HasHash(data, o.DataHash) && !value.HasHash(data, o.EditedFrom) {
		it.Data, it.EditedFrom = nil, cmp.Or(o.EditedFrom, o.DataHash)
		for _, f := range value.Lines(data)[0].Data {
			it.Data = append(it.Data, value.Field{Name: f.Name, Value: value.TextValue("(purged)")})
		}
	}
	for i := range it.Checkpoints {
		it.Checkpoints[i].Data = framework.Data(it.Data)
	}
	values := append(t.values(it), q.ID, guid, 0, 0, ident, sqldb.Millis(t.Now), o.ID, true)
	err = t.Do(`INSERT INTO items (`+itemFields+`, `+derivedFields+`, `+fixedFields+`, id, revived)`+
		t.IfPostgres(` OVERRIDING SYSTEM VALUE`)+` VALUES (`+sqldb.Marks(len(values))+`)`, values...)
	if err == nil {
		err = t.DropSums(o.ID)
	}
	if err != nil {
		return 0, err
	}
	return o.ID, t.Do(`DELETE`+where, q.ID, Digest(ident))
}

func timeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
