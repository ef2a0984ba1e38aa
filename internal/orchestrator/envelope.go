package orchestrator

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/value"
)

// Envelope is what a robot keeps in an item's Progress, after the author's text:
//
//	posting [[reframe:1 {"item":7,"hash":"…","checkpoints":[{"step":"pay"}]}]]
//
// It is a released format. One with no checkpoints says that the ancestors' no longer count.
type Envelope struct {
	// Item is the item that it was written for. A retry copy may inherit it.
	Item        int64
	Checkpoints []framework.Checkpoint
	// Final says that the failure that it comes with must not be retried, and is a system
	// exception whatever type it was reported as.
	Final bool
	// Cut names the steps of whose outputs Fit has left some out.
	Cut []string
}

const (
	envelopeMark  = "[[reframe:"
	envelopeStart = envelopeMark + "1 "
	envelopeEnd   = "]]"
)

type envelopeJSON struct {
	Item int64 `json:"item"`
	// Hash stands for the data of the checkpoints listed in Same, which saw the item's own.
	Hash        string          `json:"hash,omitempty"`
	Same        []int           `json:"same,omitempty"`
	Checkpoints json.RawMessage `json:"checkpoints,omitempty"`
	Final       bool            `json:"final,omitempty"`
	Cut         []string        `json:"cut,omitempty"`
}

// EscapeProgress changes an author's text so that it cannot be taken for an envelope.
func EscapeProgress(text string) string { return strings.ReplaceAll(text, envelopeMark, "[[reframe ") }

// Encode returns the Progress of an item whose data is data.
func (e Envelope) Encode(text string, data value.Data) string {
	s, checkpoints, own := envelopeJSON{Item: e.Item, Final: e.Final, Cut: e.Cut}, slices.Clone(e.Checkpoints), data.Encode()
	for i, c := range checkpoints {
		if c.Data != nil && value.Data(c.Data).Encode() == own {
			checkpoints[i].Data, s.Same, s.Hash = nil, append(s.Same, i), data.Hash()
		}
	}
	s.Checkpoints = json.RawMessage(item.EncodeCheckpoints(checkpoints))
	body, _ := json.Marshal(s) // numbers, and JSON that was just made
	text = EscapeProgress(text)
	if text != "" {
		text += " "
	}
	return text + envelopeStart + string(body) + envelopeEnd
}

// ParseProgress splits a Progress into the author's text and the envelope, which is nil if there is none.
// If the item's data has changed since, a checkpoint's Data is a stand-in that differs from it.
func ParseProgress(progress string, data value.Data) (string, *Envelope, error) {
	at := strings.Index(progress, envelopeMark)
	if at < 0 {
		return progress, nil, nil
	}
	text := strings.TrimSuffix(progress[:at], " ")
	body, known := strings.CutPrefix(strings.TrimSpace(progress[at:]), envelopeStart)
	body, whole := strings.CutSuffix(body, envelopeEnd)
	var s envelopeJSON
	damaged := errors.New("the checkpoints in its Progress are damaged, or from a newer release")
	if !known || !whole || json.Unmarshal([]byte(body), &s) != nil {
		return text, nil, damaged
	}
	checkpoints, err := item.ParseCheckpoints(string(s.Checkpoints))
	if err != nil {
		return text, nil, damaged
	}
	if len(s.Same) > 0 && data.Hash() != s.Hash {
		data = value.Data{{Name: "Hash of the earlier data", Value: value.TextValue(s.Hash)}}
	}
	for _, i := range s.Same {
		if i < 0 || i >= len(checkpoints) {
			return text, nil, damaged
		}
		checkpoints[i].Data = framework.Data(data)
	}
	return text, &Envelope{Item: s.Item, Checkpoints: checkpoints, Final: s.Final, Cut: s.Cut}, nil
}
