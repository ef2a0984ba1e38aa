package item

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

// Doubt returns the Once step that started and is not known to have happened, or nil.
func Doubt(checkpoints []framework.Checkpoint) *framework.Checkpoint {
	for i := range checkpoints {
		if !checkpoints[i].Done {
			return &checkpoints[i]
		}
	}
	return nil
}

// Settle records whether the step in doubt, if there is one, happened. It changes checkpoints in place.
func Settle(checkpoints []framework.Checkpoint, happened bool) []framework.Checkpoint {
	doubt := Doubt(checkpoints)
	switch {
	case doubt == nil:
	case happened:
		doubt.Done, doubt.Ended = true, true
	default:
		step := doubt.Step
		return slices.DeleteFunc(checkpoints, func(c framework.Checkpoint) bool { return c.Step == step })
	}
	return checkpoints
}

// storedCheckpoint holds its data in the form that loses no kinds.
type storedCheckpoint struct {
	Step       string               `json:"step"`
	Done       bool                 `json:"done,omitempty"`
	Ended      bool                 `json:"ended,omitempty"`
	Verifiable bool                 `json:"verifiable,omitempty"`
	Accepted   bool                 `json:"accepted,omitempty"`
	Data       string               `json:"data,omitempty"`
	Output     string               `json:"output,omitempty"`
	FollowUps  []storedFollowUp     `json:"follow_ups,omitempty"`
	Secret     []string             `json:"secret,omitempty"`
	Masked     string               `json:"masked,omitempty"`
	Approved   []framework.Question `json:"approved,omitempty"`
}

type storedFollowUp struct {
	Queue       string   `json:"queue"`
	Reference   string   `json:"reference,omitempty"`
	Data        string   `json:"data,omitempty"`
	Attachments []string `json:"attachments,omitempty"`
}

// EncodeCheckpoints returns the stored form, which loses nothing. None gives "".
func EncodeCheckpoints(checkpoints []framework.Checkpoint) string {
	if len(checkpoints) == 0 {
		return ""
	}
	var list []storedCheckpoint
	for _, c := range checkpoints {
		s := storedCheckpoint{
			c.Step, c.Done, c.Ended, c.Verifiable, c.Accepted, value.Data(c.Data).Encode(),
			value.Data(c.Output).Encode(), nil, c.Secret,
			value.Data(c.Masked).Encode(), c.Approved,
		}
		for _, f := range c.FollowUps {
			s.FollowUps = append(s.FollowUps, storedFollowUp{f.Queue, f.Reference, value.Data(f.Data).Encode(), f.Attachments})
		}
		list = append(list, s)
	}
	text, _ := json.Marshal(list) // it has no value that cannot be marshalled
	return string(text)
}

// ParseCheckpoints reads what EncodeCheckpoints wrote.
func ParseCheckpoints(text string) ([]framework.Checkpoint, error) {
	if text == "" {
		return nil, nil
	}
	var list []storedCheckpoint
	err := json.Unmarshal([]byte(text), &list)
	parse := func(text string) framework.Data {
		d, e := value.ParseData(text)
		err = errors.Join(err, e)
		return framework.Data(d)
	}
	var checkpoints []framework.Checkpoint
	for _, s := range list {
		c := framework.Checkpoint{
			Step: s.Step, Done: s.Done, Ended: s.Ended, Verifiable: s.Verifiable, Accepted: s.Accepted,
			Data: parse(s.Data), Output: parse(s.Output), Secret: s.Secret, Masked: parse(s.Masked), Approved: s.Approved,
		}
		for _, f := range s.FollowUps {
			c.FollowUps = append(c.FollowUps, framework.FollowUp{
				Queue: f.Queue, Reference: f.Reference, Data: parse(f.Data), Attachments: f.Attachments,
			})
		}
		checkpoints = append(checkpoints, c)
	}
	return checkpoints, err
}

// Outline is a checkpoint without the item's values, as it is kept after the item is removed.
func Outline(c framework.Checkpoint) framework.Checkpoint {
	outline := framework.Checkpoint{Step: c.Step, Done: c.Done, Ended: c.Ended, Verifiable: c.Verifiable}
	for _, q := range c.Approved {
		outline.Approved = append(outline.Approved, framework.Question{Name: q.Name, Role: q.Role})
	}
	return outline
}
