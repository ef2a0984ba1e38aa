package item

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/attachment"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/value"
)

// The limits of a queue's item. The first two are Orchestrator's.
const (
	MaxReference = 128        // characters
	MaxData      = 500 * 1024 // bytes
	MaxText      = 8000       // bytes of a description, comment, progress, or all tags
)

// Draft is what a person or a dispatcher says about a queue's item.
type Draft struct {
	Reference, Description, Comment string
	Tags                            []string
	// Priority is Normal if empty.
	Priority            Priority
	Deadline, NotBefore time.Time
	Progress            string
	Data                value.Data
	// Files become the attachments of a new item. An edit cannot have any.
	Files []File
}

// File is an attachment with its content.
type File struct {
	Name    string
	Content []byte
}

func checkFiles(files []File) error {
	if len(files) > attachment.MaxCount {
		return refusal.New(refusal.ErrInvalid, "an item may have %d attachments, and this one has %d", attachment.MaxCount, len(files))
	}
	for i, f := range files {
		if err := attachment.Check(f.Name, int64(len(f.Content))); err != nil {
			return err
		}
		if slices.ContainsFunc(files[:i], func(other File) bool { return attachment.Key(other.Name) == attachment.Key(f.Name) }) {
			return refusal.New(refusal.ErrInvalid, "two attachments have the name %q; rename one", f.Name)
		}
	}
	return nil
}

// Draft returns the item's editable parts.
func (it *Item) Draft() Draft {
	return Draft{it.Reference, it.Description, it.Comment, it.Tags, it.Priority, it.Deadline, it.NotBefore, it.Progress, it.Data, nil}
}

// Validate checks what needs no store: the limits, the priority, the tags and the files.
func (d Draft) Validate() error {
	if n := utf8.RuneCountInString(d.Reference); n > MaxReference {
		return refusal.New(refusal.ErrInvalid, "the reference %.40q... has %d characters, and the limit is %d",
			d.Reference, n, MaxReference)
	}
	if err := CheckSize(d.Reference, d.Data); err != nil {
		return err
	}
	if max(len(d.Description), len(d.Comment), len(d.Progress), len(strings.Join(d.Tags, ","))) > MaxText {
		return refusal.New(refusal.ErrInvalid,
			"item %q: a description, comment, progress or list of tags may have at most %d bytes", d.Reference, MaxText)
	}
	if i := slices.IndexFunc(d.Tags, func(tag string) bool { return strings.Contains(tag, ",") }); i >= 0 {
		return refusal.New(refusal.ErrInvalid, "the tag %q has a comma, which separates tags", d.Tags[i])
	}
	if err := checkFiles(d.Files); err != nil {
		return err
	}
	_, err := refusal.Choose("priority", string(cmp.Or(d.Priority, Normal)), Priorities)
	return err
}

// SetDraft takes the parts of a valid draft.
func (it *Item) SetDraft(d Draft) {
	it.Reference, it.Description, it.Comment = strings.TrimSpace(d.Reference), d.Description, d.Comment
	it.Deadline, it.NotBefore, it.Progress = storable(d.Deadline), storable(d.NotBefore), d.Progress
	it.ReplaceData(d.Data)
	it.Priority, _ = refusal.Choose("priority", string(cmp.Or(d.Priority, Normal)), Priorities)
	it.Postponed, it.Tags = !d.NotBefore.IsZero(), nil
	for _, tag := range d.Tags {
		tag = strings.TrimSpace(tag)
		if tag != "" && !slices.Contains(it.Tags, tag) {
			it.Tags = append(it.Tags, tag)
		}
	}
}

// storable brings a time into the years that JSON has, at the store's precision.
func storable(t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	last := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	return time.UnixMilli(min(max(t.UnixMilli(), 1), last.UnixMilli())).UTC()
}
