package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/reframe/reframe/internal/table"
)

// The limits of a queue's item. The first two are Orchestrator's.
const (
	MaxReference = 128        // characters
	MaxData      = 500 * 1024 // bytes
	maxText      = 8000       // bytes of a description, comment, progress, or all tags
)

// Draft is what a person or a dispatcher says about a queue's item.
type Draft struct {
	Reference, Description, Comment string
	Tags                            []string
	// Priority is Normal if empty.
	Priority            Priority
	Deadline, NotBefore time.Time
	Progress            string
	Data                table.Data
}

// Draft returns the item's editable parts.
func (it *Item) Draft() Draft {
	return Draft{it.Reference, it.Description, it.Comment, it.Tags, it.Priority, it.Deadline, it.NotBefore, it.Progress, it.Data}
}

// Validate checks what needs no store: the limits, the priority and the tags.
func (d Draft) Validate() error {
	if n := utf8.RuneCountInString(d.Reference); n > MaxReference {
		return refuse(ErrInvalid, "the reference %.40q... has %d characters, and the limit is %d", d.Reference, n, MaxReference)
	}
	if size := len(d.Data.Encode()); size > MaxData {
		return refuse(ErrInvalid, "the data of item %q has %d bytes, and the limit is %d; keep large content in a file and add its path", d.Reference, size, MaxData)
	}
	if max(len(d.Description), len(d.Comment), len(d.Progress), len(strings.Join(d.Tags, ","))) > maxText {
		return refuse(ErrInvalid, "item %q: a description, comment, progress or list of tags may have at most %d bytes", d.Reference, maxText)
	}
	if i := slices.IndexFunc(d.Tags, func(tag string) bool { return strings.Contains(tag, ",") }); i >= 0 {
		return refuse(ErrInvalid, "the tag %q has a comma, which separates tags", d.Tags[i])
	}
	_, err := Parse("priority", string(cmp.Or(d.Priority, Normal)), Priorities)
	return err
}

// apply takes a draft that is valid.
func (it *Item) apply(d Draft) {
	it.Reference, it.Description, it.Comment = strings.TrimSpace(clean(d.Reference)), d.Description, d.Comment
	it.Deadline, it.NotBefore, it.Progress, it.Data = storable(d.Deadline), storable(d.NotBefore), d.Progress, d.Data
	it.Priority, _ = Parse("priority", string(cmp.Or(d.Priority, Normal)), Priorities)
	it.Postponed, it.Tags = !d.NotBefore.IsZero(), nil
	for _, tag := range d.Tags {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(it.Tags, tag) {
			it.Tags = append(it.Tags, tag)
		}
	}
}

// AddMode says what a refused draft does to the others.
type AddMode int

const (
	// AllOrNothing adds none if one is refused.
	AllOrNothing AddMode = iota
	// SkipKnown is AllOrNothing, but passes over references that the queue already has.
	SkipKnown
	// StopAtFirst adds those before the first that is refused.
	StopAtFirst
	// Independently adds all that are not refused.
	Independently
)

// Added is what became of some drafts.
type Added struct {
	// IDs has an entry for each draft: its new item, or 0.
	IDs []int64
	// Count is how many were added, and Skipped how many SkipKnown passed over.
	Count, Skipped int
	// Refused holds each refusal by the draft's index.
	Refused map[int]error
}

// Add adds drafts to a queue in one commit. Where a refusal keeps all of them out, it is also the
// error.
func (s *Store) Add(ctx context.Context, who string, queueID int64, drafts []Draft, mode AddMode) (Added, error) {
	var added Added
	err := s.write(ctx, func(t *tx) error {
		q, err := t.queueByID(queueID, s.forUpdate())
		if err != nil {
			return err
		}
		var items []*Item
		if added, items, err = t.vet(q, drafts, mode); err != nil {
			return err
		}
		if err := t.insertAll(items); err != nil {
			return err
		}
		for i, it := range items {
			if it != nil {
				added.IDs[i] = it.ID
				added.Count++
			}
		}
		switch {
		case added.Count == 0:
			return nil
		case len(drafts) == 1:
			return t.audit(q.ID, added.IDs[0], who, "add", "")
		}
		return t.audit(q.ID, 0, who, "add", fmt.Sprintf("%d items", added.Count))
	})
	if err != nil {
		return Added{IDs: make([]int64, len(drafts)), Refused: added.Refused}, err
	}
	return added, nil
}

// vet turns drafts into items, with nil for those left out, and writes nothing. q must be locked.
func (t *tx) vet(q *Queue, drafts []Draft, mode AddMode) (Added, []*Item, error) {
	added := Added{IDs: make([]int64, len(drafts)), Refused: map[int]error{}}
	if q.IsBatch() {
		return added, nil, refuse(ErrState, "%q is a sheet's batch; add rows to its sheet", q.Name)
	}
	items := make([]*Item, len(drafts))
	seen := map[string]bool{}
	for i, d := range drafts {
		guid := uuid.NewString()
		it := &Item{QueueID: q.ID, Status: New, GUID: guid, Key: guid}
		it.apply(d)
		err := d.Validate()
		if err == nil && (q.Unique || mode == SkipKnown) {
			err = t.checkReference(q, it, seen[it.Reference])
		}
		switch _, refused := errors.AsType[*Refusal](err); {
		case err == nil:
			items[i], seen[it.Reference] = it, true
		case !refused:
			return added, nil, err
		case mode == SkipKnown && errors.Is(err, ErrDuplicate):
			added.Skipped++
		case mode == Independently:
			added.Refused[i] = err
		case mode == StopAtFirst:
			added.Refused[i] = err
			return added, items, nil
		default:
			added.Refused[i] = err
			return added, nil, err
		}
	}
	return added, items, nil
}

// checkReference refuses a reference that another item of q has. Deleted items do not count, and
// a retry chain counts as its last item.
func (t *tx) checkReference(q *Queue, it *Item, seen bool) error {
	if it.Reference == "" {
		return refuse(ErrInvalid, "an item for queue %q needs a reference, by which repeats are found", q.Name)
	}
	// The condition on the status is one that no index serves, so that the reference's is used.
	others, err := all(t, scanOne[int64], `SELECT id FROM items WHERE reference = ? AND queue_id = ? AND id <> ?
		AND status <> 'Deleted' AND status <> 'Retried' LIMIT 1`, it.Reference, q.ID, it.ID)
	if err == nil && (seen || len(others) > 0) {
		return refuse(ErrDuplicate, "queue %q already has an item with the reference %q", q.Name, it.Reference)
	}
	return err
}

// insertAll adds fresh items in order, many to a statement, and passes over nil.
func (t *tx) insertAll(items []*Item) error {
	const columns = `queue_id, status, turn, place, guid, chain_key, reference, description, comment, tags, priority, deadline,
		not_before, postponed, progress, ident, sheet_row, may_repeat, created, updated, data, attempts`
	attempts := room
	if t.store.postgres {
		attempts = ""
	}
	row := ",(" + marks(strings.Count(columns, ",")) + ", '" + attempts + "')"
	for chunk := range slices.Chunk(slices.DeleteFunc(slices.Clone(items), func(it *Item) bool { return it == nil }), 100) {
		args := make([]any, 0, len(chunk)*strings.Count(columns, ","))
		for _, it := range chunk {
			args = append(args, it.QueueID, string(New), it.turn(t.now), it.place(), it.GUID, it.Key, it.Reference, it.Description, it.Comment,
				storedTags(it.Tags), string(it.Priority), ms(it.Deadline), ms(it.NotBefore), it.Postponed, it.Progress, it.Ident, it.Row, it.mayRepeat,
				ms(t.now), ms(t.now), it.Data.Encode())
		}
		ids, err := all(t, scanOne[int64], `INSERT INTO items (`+columns+`) VALUES `+strings.Repeat(row, len(chunk))[1:]+` RETURNING id`, args...)
		if err != nil {
			return err
		}
		slices.Sort(ids) // SQLite promises no order
		for i, id := range ids {
			chunk[i].ID = id
		}
	}
	return nil
}

func storedTags(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	return "," + strings.Join(tags, ",") + ","
}
