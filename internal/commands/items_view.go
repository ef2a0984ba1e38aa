package commands

import (
	"fmt"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/value"
)

// itemJSON is a line of --json. People script against these names.
type itemJSON struct {
	ID        int64       `json:"id"`
	Reference string      `json:"reference"`
	Status    item.Status `json:"status"`
	Retry     int         `json:"retry"`
	// Version grows with every change. It is what --if-version takes.
	Version int64 `json:"version"`
	// Outcome is the Bot Status of the results file.
	Outcome   framework.Status `json:"outcome"`
	Fallout   item.Fallout     `json:"fallout,omitempty"`
	Exhausted bool             `json:"exhausted,omitempty"`
	Manual    bool             `json:"manual_retry,omitempty"`
	Step      string           `json:"step,omitempty"`
	Code      string           `json:"code,omitempty"`
	Cause     string           `json:"cause,omitempty"`
	Message   string           `json:"message,omitempty"`

	Queue      string `json:"queue,omitempty"`
	Batch      string `json:"batch,omitempty"`
	Row        int    `json:"row,omitempty"`
	Bot        string `json:"bot,omitempty"`
	GUID       string `json:"guid"`
	AncestorID int64  `json:"ancestor_id,omitempty"`

	Priority    item.Priority `json:"priority,omitempty"`
	Deadline    time.Time     `json:"deadline,omitzero"`
	NotBefore   time.Time     `json:"not_before,omitzero"`
	Tags        []string      `json:"tags,omitempty"`
	Description string        `json:"description,omitempty"`
	Comment     string        `json:"comment,omitempty"`
	Progress    string        `json:"progress,omitempty"`
	Workflow    string        `json:"workflow,omitempty"`

	Created time.Time `json:"created"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	Updated time.Time `json:"updated"`

	Data         value.Data       `json:"data"`
	ChangedData  value.Data       `json:"changed_data,omitempty"`
	Lines        []value.Data     `json:"lines,omitempty"`
	ChangedLines []value.Data     `json:"changed_lines,omitempty"`
	Output       value.Data       `json:"output"`
	Attempts     []attemptJSON    `json:"attempts"`
	Checkpoints  []checkpointJSON `json:"checkpoints,omitempty"`

	Question *questionJSON `json:"question,omitempty"`
	Answers  []answerJSON  `json:"answers,omitempty"`
	// Attachments are given by show and history only.
	Attachments []attachmentJSON `json:"attachments,omitempty"`
}

type attemptJSON struct {
	Retry      int                 `json:"retry"`
	Outcome    framework.Status    `json:"outcome"`
	Step       string              `json:"step,omitempty"`
	Code       string              `json:"code,omitempty"`
	Message    string              `json:"message,omitempty"`
	Refused    bool                `json:"refused,omitempty"`
	Job        int64               `json:"job,omitempty"`
	Workflow   string              `json:"workflow,omitempty"`
	Screenshot string              `json:"screenshot,omitempty"`
	Started    time.Time           `json:"started,omitzero"`
	Ended      time.Time           `json:"ended,omitzero"`
	Steps      []framework.StepRun `json:"steps,omitempty"`
	Output     value.Data          `json:"output,omitempty"`
	Question   *questionJSON       `json:"question,omitempty"`
	BotVersion string              `json:"bot_version,omitempty"`
}

type checkpointJSON struct {
	Step   string     `json:"step"`
	Done   bool       `json:"done"`
	Output value.Data `json:"output,omitempty"`
}

func (s *itemSession) view(it *item.Item) itemJSON {
	it = it.Masked()
	v := it.Verdict()
	j := itemJSON{
		ID: it.ID, Reference: it.Reference, Status: it.Status, Retry: it.Retry, Outcome: v.Status,
		Fallout: it.Fallout(), Exhausted: it.Exhausted, Manual: it.Manual, Step: it.Step, Code: v.Code, Cause: it.Cause,
		Message: strings.TrimSpace(v.Message),
		Row:     it.Row, Bot: it.Bot, GUID: it.GUID, AncestorID: it.AncestorID,
		Deadline: it.Deadline.UTC(), NotBefore: it.NotBefore.UTC(), Tags: it.Tags,
		Description: it.Description, Comment: it.Comment, Progress: it.Progress, Workflow: it.Workflow,
		Created: it.Created.UTC(), Started: it.Started.UTC(), Ended: it.Ended.UTC(), Updated: it.Updated.UTC(),
		Data: value.Shared(it.Data), ChangedData: value.Shared(it.NewData),
		Lines: value.LineData(it.Data), ChangedLines: value.LineData(it.NewData), Output: it.Output, Attempts: []attemptJSON{},
		Version: it.Version, Question: openQuestion(it, s.Store.Now()),
	}
	if q := s.queues[it.QueueID]; q.IsBatch() {
		j.Batch = q.Name
	} else {
		j.Queue, j.Priority = q.Name, it.Priority
	}
	for _, a := range it.Attempts {
		j.Attempts = append(j.Attempts, attemptJSON{
			a.Retry, a.Status, a.Step, a.Code, a.Message, a.Refused, a.Job, a.Workflow, a.Screenshot, a.Started.UTC(),
			a.Ended.UTC(), a.Steps, a.Output,
			questionView(a.Question), a.Version,
		})
	}
	for _, c := range it.Checkpoints {
		j.Checkpoints = append(j.Checkpoints, checkpointJSON{c.Step, c.Done, value.Data(c.Output)})
	}
	for _, a := range it.Answers {
		j.Answers = append(j.Answers, answerView(a))
	}
	return j
}

// viewWithFiles is view with the attachments, which take a query of their own.
func (s *itemSession) viewWithFiles(it *item.Item) (j itemJSON, err error) {
	j = s.view(it)
	j.Attachments, err = s.attachments(it)
	return j, err
}

// statusText is the status in a table, with what a person would ask next.
func (s *itemSession) statusText(it *item.Item) string {
	var notes []string
	switch v := it.Verdict().Status; v {
	case framework.InDoubt, framework.BusinessException, framework.SystemException, framework.Postponed, item.NeedsApproval:
		notes = append(notes, strings.ToLower(strings.TrimSuffix(string(v), " exception")))
	}
	if it.WaitsForAnswer() && it.Question.Overdue(s.Store.Now()) {
		notes = append(notes, query.Overdue)
	}
	if fallout := it.Fallout(); fallout != "" {
		notes = append(notes, string(fallout))
	}
	if it.Fallout() == item.Waiting && it.Exhausted {
		notes = append(notes, query.Exhausted)
	}
	if it.Fallout() == item.Waiting && it.Manual && it.Status != item.Successful {
		notes = append(notes, "manual retry failed")
	}
	if !it.Counted() && it.Status != item.Deleted {
		notes = append(notes, "left the sheet")
	}
	if len(notes) == 0 {
		return string(it.Status)
	}
	return fmt.Sprintf("%s (%s)", it.Status, strings.Join(notes, ", "))
}

func retryName(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("Retry %d", n)
}

func localTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

func shorten(text string) string {
	const width = 100
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-3]) + "..."
	}
	return strings.TrimSpace(text)
}
