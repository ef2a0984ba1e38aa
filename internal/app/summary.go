package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/command"
	"github.com/reframe/reframe/internal/outcome"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/states"
)

// summary is what a job says when it ends.
type summary struct {
	*job
	tally   outcome.Tally
	outcome outcome.Outcome
	written written
	message string
}

// earlier counts a batch's rows that succeeded before this job.
func (s summary) earlier() int {
	if !s.tally.Batch {
		return 0
	}
	return max(0, s.tally.Counts.Success-s.counter.Final().Success)
}

func (s summary) asJSON() any {
	out := struct {
		State       string         `json:"state"`
		Reason      states.Reason  `json:"reason"`
		Counts      outcome.Counts `json:"counts"`
		Attempts    int            `json:"attempts"`
		DoneEarlier int            `json:"done_earlier"`
		NeedPerson  int            `json:"need_person"`
		Job         int64          `json:"job,omitempty"`
		Batch       string         `json:"batch,omitempty"`
		Queue       string         `json:"queue,omitempty"`
		Results     string         `json:"results,omitempty"`
		HTML        string         `json:"html,omitempty"`
		Log         string         `json:"log,omitempty"`
		Error       string         `json:"error,omitempty"`
	}{
		State: s.outcome.State, Reason: s.outcome.Reason, Counts: s.tally.Counts, Attempts: s.counter.Attempts,
		DoneEarlier: s.earlier(), NeedPerson: s.tally.NeedPerson, Queue: s.queue,
		Results: s.written.Results, HTML: s.written.HTML, Log: s.logFile.written(), Error: s.message,
	}
	if desk := s.desk(); desk != nil {
		if out.Job = desk.JobID(); s.tally.Batch {
			out.Batch = desk.Queue().Name
		}
	}
	return out
}

var reasons = map[states.Reason]string{
	states.NoMoreData:            "it ran to the end",
	states.Limit:                 "it reached --max-items",
	states.Stopped:               "it was asked to stop",
	states.InitFailed:            "Init failed",
	states.ConsecutiveExceptions: "there were too many system exceptions in a row",
	states.SourceError:           "the source, the store or the results file failed",
	states.StepHung:              "a step or hook would not end",
	states.Refused:               "the bot was refused",
}

func (s summary) text() string {
	var b strings.Builder
	c, noun := s.tally.Counts, "item"
	fmt.Fprintf(&b, "\n%s: %s. %s in %s.\n", s.outcome.State, reasons[s.outcome.Reason],
		command.Plural(s.counter.Attempts, "attempt"), time.Since(s.started).Round(10*time.Millisecond))
	if s.tally.Batch {
		noun = "row"
		fmt.Fprintf(&b, "The batch %q has %s, %d done earlier.\n", s.desk().Queue().Name, command.Plural(c.Total(), noun), s.earlier())
	}
	b.WriteString("\n")
	for i, n := range []int{c.Success, c.Business, c.System, c.InDoubt, c.Postponed, c.Pending} {
		status := []framework.Status{framework.Successful, framework.BusinessException, framework.SystemException, framework.InDoubt, framework.Postponed, store.Pending}[i]
		if n > 0 || i == 0 {
			fmt.Fprintf(&b, "  %-20s%6d\n", status, n)
		}
	}
	b.WriteString("\n")
	s.attention(&b, noun)
	s.advice(&b)
	for _, line := range [][2]string{{"Results", s.written.Results}, {"Written back", s.written.Input}, {"Report", s.written.HTML}, {"Log", s.logFile.written()}} {
		if line[1] != "" {
			fmt.Fprintf(&b, "%s: %s\n", line[0], nearby(line[1]))
		}
	}
	return b.String()
}

// attention lists what needs a person, each with its command.
func (s summary) attention(b *strings.Builder, noun string) {
	const shown = 5
	if s.tally.NeedPerson == 0 {
		return
	}
	fmt.Fprintf(b, "Needs a person: %s\n", command.Plural(s.tally.NeedPerson, noun))
	for _, it := range s.tally.Attention[:min(len(s.tally.Attention), shown)] {
		v, id := it.Verdict(), fmt.Sprint(it.ID)
		fmt.Fprintf(b, "  %s  %s  %.300s\n", command.OneLine(it.Reference), v.Code, command.OneLine(v.Message))
		var choices [][2]string
		switch v.Status {
		case framework.InDoubt:
			choices = [][2]string{{"if it happened", s.suggest("items", "settle", id, "--done")}, {"if it did not", s.suggest("items", "settle", id, "--not-done")}}
		case framework.Successful:
			choices = [][2]string{{"to accept that", s.suggest("items", "resolve", id)}, {"to do it again", s.suggest("items", "retry", id, "--from-start")}}
		default:
			choices = [][2]string{{"to see why", s.suggest("items", "show", id)}, {"to try again", s.suggest("items", "retry", id)}}
		}
		for _, choice := range choices {
			fmt.Fprintf(b, "      %-16s %s\n", choice[0]+":", choice[1])
		}
	}
	if s.tally.NeedPerson > shown && s.desk() != nil {
		fmt.Fprintf(b, "  All of them: %s\n", s.suggest(slices.Concat([]string{"items", "list"}, s.scope(), []string{"--status", "waiting"})...))
	}
	b.WriteString("\n")
}

func (s summary) advice(b *strings.Builder) {
	c, before := s.tally.Counts, b.Len()
	if !s.tally.Batch {
		return
	}
	if s.counter.Attempts == 0 && c.Pending+c.Postponed+s.tally.NeedPerson == 0 && s.outcome.Reason == states.NoMoreData {
		b.WriteString("Nothing is left to do. To work every row again, add --restart to the same command.\n")
	}
	if c.Business > 0 && s.input != "" {
		b.WriteString("A row with a business exception is tried again once its data changes, or with --retry-failed.\n")
	}
	if c.System > 0 {
		b.WriteString("To try all failed rows again, add --retry-failed to the same command.\n")
	}
	if c.Pending+c.Postponed > 0 {
		b.WriteString("Run the same command again to do what is left; a postponed row waits for its time.\n")
	}
	if b.Len() > before {
		b.WriteString("\n")
	}
}

// scope is the flags that name the job's batch or queue.
func (j *job) scope() []string {
	q := j.desk().Queue()
	if !q.IsBatch() {
		return []string{"--queue", q.Name}
	}
	if j.cmd.Flags().Changed("name") {
		return []string{"--batch", q.Name, "--name", q.Bot}
	}
	return []string{"--batch", q.Name}
}

func (j *job) suggestReport() string {
	args := append([]string{"report"}, j.scope()...)
	if j.writeBack {
		args = append(args, "--write-back")
	}
	if j.html != "" {
		args = append(args, "--html", j.html)
	}
	return j.suggest(args...)
}

// suggest spells a command that reaches this job's store from this folder.
func (j *job) suggest(args ...string) string {
	if j.place.Config != "" {
		args = append(args, "--config", j.place.Config)
	}
	if elsewhere := (&command.Place{Config: j.place.Config}); j.place.Location() != elsewhere.Location() {
		args = append(args, "--store", store.Name(j.place.Location()))
	}
	text := command.Program()
	for _, arg := range args {
		text += " " + command.Quote(arg)
	}
	return text
}

// nearby shortens a path under the working folder.
func nearby(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func capital(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(r)) + text[size:]
}
