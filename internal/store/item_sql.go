package store

import (
	"errors"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/table"
)

// maxAttempts bounds the history of an item that is postponed for ever; the oldest are dropped.
const maxAttempts = 200

// The columns that a change may write, in the order of Item.values and scanItem.
const itemFields = `status, token, job_id, version, chain_key, reference, description, comment, tags, priority, deadline,
	not_before, postponed, progress, retry, spent, resumes, manual, workflow, bot, outcome, step, code, cause, message,
	exhausted, unverified, resolution, review, once_job, sheet_row, may_repeat, edited_from, started, ended, updated,
	data, new_data, output, checkpoints, attempts`

const (
	fixedFields   = `queue_id, guid, root_id, ancestor_id, ident, created`
	derivedFields = `turn, place, fallout, once`
	selectItems   = `SELECT id, ` + fixedFields + `, ` + itemFields + ` FROM items `
)

var (
	writtenCount = strings.Count(itemFields+","+derivedFields, ",") + 1
	updateItem   = `UPDATE items SET (` + itemFields + `, ` + derivedFields + `) = (` + marks(writtenCount) + `) WHERE id = ?`
	insertItem   = `INSERT INTO items (` + itemFields + `, ` + derivedFields + `, ` + fixedFields + `) VALUES (` + marks(writtenCount+6) + `) RETURNING id`
)

func (t *tx) values(it *Item) []any {
	var attempts strings.Builder
	for _, a := range it.Attempts[max(0, len(it.Attempts)-maxAttempts):] {
		attempts.WriteString(jsonOf(a) + "\n")
	}
	return []any{
		string(it.Status), it.Token, it.JobID, it.Version, it.Key, it.Reference, it.Description, it.Comment, storedTags(it.Tags), string(it.Priority), ms(it.Deadline),
		ms(it.NotBefore), it.Postponed, it.Progress, it.Retry, it.Spent, it.resumes, it.Manual, it.Workflow, it.Bot, string(it.Outcome), it.Step, it.Code, it.Cause, it.Message,
		it.Exhausted, it.unverified, string(it.Resolution), it.Review, it.onceJob, it.Row, it.mayRepeat, it.editedFrom, ms(it.Started), ms(it.Ended), ms(it.Updated),
		it.Data.Encode(), it.NewData.Encode(), it.Output.Encode(), EncodeCheckpoints(it.Checkpoints), attempts.String(),
		it.turn(t.now), it.place(), string(it.Fallout()), len(it.Checkpoints) > 0,
	}
}

// scanItem fails only with the database. What it cannot read, it notes in Unreadable.
func scanItem(r scanner) (*Item, error) {
	it := &Item{}
	var tags, data, newData, output, checkpoints, attempts string
	err := r.Scan(&it.ID, &it.QueueID, &it.GUID, &it.RootID, &it.AncestorID, &it.Ident, when{&it.Created},
		(*string)(&it.Status), &it.Token, &it.JobID, &it.Version, &it.Key, &it.Reference, &it.Description, &it.Comment, &tags, (*string)(&it.Priority), when{&it.Deadline},
		when{&it.NotBefore}, &it.Postponed, &it.Progress, &it.Retry, &it.Spent, &it.resumes, &it.Manual, &it.Workflow, &it.Bot, (*string)(&it.Outcome), &it.Step, &it.Code, &it.Cause, &it.Message,
		&it.Exhausted, &it.unverified, (*string)(&it.Resolution), &it.Review, &it.onceJob, &it.Row, &it.mayRepeat, &it.editedFrom, when{&it.Started}, when{&it.Ended}, when{&it.Updated},
		&data, &newData, &output, &checkpoints, &attempts)
	if err != nil && it.ID == 0 {
		return nil, err
	}
	it.Tags = strings.FieldsFunc(tags, func(r rune) bool { return r == ',' })
	parse := func(text string) table.Data {
		d, e := table.ParseData(text)
		err = errors.Join(err, e)
		return d
	}
	it.Data, it.NewData, it.Output = parse(data), parse(newData), parse(output)
	var e error
	it.Checkpoints, e = ParseCheckpoints(checkpoints)
	err = errors.Join(err, e)
	for line := range strings.Lines(strings.TrimLeft(attempts, " ")) {
		it.Attempts = append(it.Attempts, Attempt{})
		err = errors.Join(err, fromJSON(line, &it.Attempts[len(it.Attempts)-1]))
	}
	if err != nil {
		it.Unreadable = "This item cannot be read from the store: " + strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	return it, nil
}

// lockItem reads an item in order to change it.
func (t *tx) lockItem(id int64) (*Item, error) {
	it, err := first(t, scanItem, selectItems+`WHERE id = ?`+t.store.forUpdate(), id)
	return it, notFound(err, "there is no item %d", id)
}

// save writes a changed item. An unreadable one keeps its stored text, which may yet be repaired.
func (t *tx) save(it *Item) error {
	it.Version++
	it.Updated = t.now
	if it.Unreadable != "" {
		return t.do(`UPDATE items SET status = ?, turn = ?, token = 0, outcome = ?, code = ?, message = ?, resolution = ?,
			fallout = ?, updated = ?, version = version + 1 WHERE id = ?`,
			string(it.Status), it.turn(t.now), string(it.Outcome), it.Code, it.Message, string(it.Resolution), string(it.Fallout()), ms(t.now), it.ID)
	}
	return t.do(updateItem, append(t.values(it), it.ID)...)
}

func (t *tx) insert(it *Item) error {
	it.Version, it.Created, it.Updated = 1, t.now, t.now
	return t.one(insertItem, append(t.values(it), it.QueueID, it.GUID, it.RootID, it.AncestorID, it.Ident, ms(t.now)), &it.ID)
}

// storedCheckpoint holds its data in the form that loses no kinds.
type storedCheckpoint struct {
	Step       string           `json:"step"`
	Done       bool             `json:"done,omitempty"`
	Ended      bool             `json:"ended,omitempty"`
	Verifiable bool             `json:"verifiable,omitempty"`
	Accepted   bool             `json:"accepted,omitempty"`
	Data       string           `json:"data,omitempty"`
	Output     string           `json:"output,omitempty"`
	FollowUps  []storedFollowUp `json:"follow_ups,omitempty"`
}

type storedFollowUp struct {
	Queue     string `json:"queue"`
	Reference string `json:"reference,omitempty"`
	Data      string `json:"data,omitempty"`
}

// EncodeCheckpoints returns the stored form, which loses nothing. None gives "".
func EncodeCheckpoints(checkpoints []framework.Checkpoint) string {
	if len(checkpoints) == 0 {
		return ""
	}
	var list []storedCheckpoint
	for _, c := range checkpoints {
		s := storedCheckpoint{c.Step, c.Done, c.Ended, c.Verifiable, c.Accepted, table.Data(c.Data).Encode(), table.Data(c.Output).Encode(), nil}
		for _, f := range c.FollowUps {
			s.FollowUps = append(s.FollowUps, storedFollowUp{f.Queue, f.Reference, table.Data(f.Data).Encode()})
		}
		list = append(list, s)
	}
	return jsonOf(list)
}

// ParseCheckpoints reads what EncodeCheckpoints wrote.
func ParseCheckpoints(text string) ([]framework.Checkpoint, error) {
	var list []storedCheckpoint
	err := fromJSON(text, &list)
	parse := func(text string) framework.Data {
		d, e := table.ParseData(text)
		err = errors.Join(err, e)
		return framework.Data(d)
	}
	var checkpoints []framework.Checkpoint
	for _, s := range list {
		c := framework.Checkpoint{
			Step: s.Step, Done: s.Done, Ended: s.Ended, Verifiable: s.Verifiable, Accepted: s.Accepted,
			Data: parse(s.Data), Output: parse(s.Output),
		}
		for _, f := range s.FollowUps {
			c.FollowUps = append(c.FollowUps, framework.FollowUp{Queue: f.Queue, Reference: f.Reference, Data: parse(f.Data)})
		}
		checkpoints = append(checkpoints, c)
	}
	return checkpoints, err
}
