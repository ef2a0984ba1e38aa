package commands

import (
	"fmt"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/history"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/value"
)

func showItem(s *itemSession, args []string) error {
	it, err := s.item(args[0])
	if err != nil {
		return err
	}
	chain, err := s.Store.Chain(s.Ctx, it)
	if err != nil {
		return err
	}
	if err := s.Store.NoteAtWork(s.Ctx, chain[len(chain)-1]); err != nil {
		return err
	}
	trail, err := s.Store.Trail(s.Ctx, it)
	if err != nil {
		return err
	}
	v, err := s.viewWithFiles(it)
	if err != nil {
		return err
	}
	if !s.JSON {
		return Fault(s.printItem(it.Masked(), v, chain, trail))
	}
	whole := struct {
		itemJSON
		Chain []itemJSON    `json:"chain"`
		Audit []store.Entry `json:"audit"`
	}{itemJSON: v, Audit: []store.Entry{}}
	for _, link := range chain {
		whole.Chain = append(whole.Chain, s.view(link))
	}
	for _, e := range trail {
		e.QueueID, e.At = 0, e.At.UTC()
		whole.Audit = append(whole.Audit, e)
	}
	return s.Tell(whole, "")
}

// page prints sections of indented columns, and leaves out those with no rows.
type page struct {
	terminal.Table
	heading string
}

func (p *page) section(heading string) { p.heading = heading }

func (p *page) line(cells ...any) {
	if p.heading != "" {
		p.Row()
		p.Row(p.heading)
		p.heading = ""
	}
	p.Row(append([]any{""}, cells...)...)
}

func (p *page) fact(name, value string) {
	if text := strings.TrimSpace(value); text != "" {
		p.line(name, text)
	}
}

func (p *page) data(heading string, data value.Data) {
	p.section(heading)
	for _, f := range value.Shared(data) {
		p.line(f.Name, value.Shown(f.Value))
	}
	for i, own := range value.OwnValues(data) {
		p.line(fmt.Sprintf("Line %d", i+1), formatPairs(own))
	}
}

// wholeLines is data for an approver: each line has all its values, so that an amount shows as often as it counts.
func (p *page) wholeLines(heading string, data value.Data) {
	if !value.IsGroup(data) {
		p.data(heading, data)
		return
	}
	p.section(heading)
	for i, line := range value.Lines(data) {
		p.line(fmt.Sprintf("Line %d", i+1), formatPairs(line.Data))
	}
}

func (s *itemSession) printItem(it *item.Item, v itemJSON, chain []*item.Item, trail []store.Entry) error {
	p := &page{Table: terminal.NewTable(s.Cmd.OutOrStdout())}
	p.Row(fmt.Sprintf("%s of the %s", itemTitle(it), queueTitle(s.queues[it.QueueID])))
	p.fact("Status", s.statusText(it))
	p.fact("Retry", retryName(it.Retry))
	if it.Row > 0 {
		p.line("Row", it.Row)
	}
	for _, f := range [][2]string{
		{"Step", v.Step}, {"Code", v.Code}, {"Cause", v.Cause}, {"Message", v.Message}, {"Workflow", v.Workflow},
		{"Priority", string(v.Priority)},
		{"Deadline", localTime(it.Deadline)}, {"Not before", localTime(it.NotBefore)}, {"Tags", strings.Join(it.Tags, ", ")},
		{"Description", it.Description}, {"Comment", it.Comment}, {"Progress", it.Progress},
		{"Created", localTime(it.Created)}, {"Started", localTime(it.Started)}, {"Ended", localTime(it.Ended)}, {"GUID", it.GUID},
	} {
		p.fact(f[0], f[1])
	}
	p.line("Version", it.Version)
	p.question(v.Question)
	if it.WaitsForAnswer() || it.MayTakeBack() {
		p.wholeLines("Data", it.Data)
	} else {
		p.data("Data", it.Data)
	}
	p.data("The sheet now holds", it.NewData)
	p.data("Output", it.Output)
	p.answers(it.Answers)
	p.attachments(v.Attachments)
	p.section("Once steps")
	for _, c := range it.Checkpoints {
		state := "in doubt"
		if c.Done {
			state = "done"
		} else if it.Status == item.InProgress {
			state = "started"
		}
		p.line(c.Step, state, formatPairs(value.Data(c.Output)))
	}
	p.section("Retry chain")
	if len(chain) > 1 {
		for _, link := range chain {
			p.line(fmt.Sprintf("item %d", link.ID), retryName(link.Retry), s.statusText(link))
		}
	}
	p.section("Attempts")
	n := 0
	for _, link := range chain {
		for _, a := range link.Attempts {
			n++
			p.attempt(n, a)
		}
	}
	p.section("Audit trail")
	for _, e := range trail {
		p.line(localTime(e.At), e.Who, e.Action, e.Detail)
	}
	p.section("What you can do")
	if len(v.Attachments) > 0 {
		p.line(fmt.Sprintf("items files %d --to item-%[1]d", it.ID), "write its attachments to that folder")
	}
	if last := chain[len(chain)-1]; last.ID != it.ID {
		p.line(fmt.Sprintf("items show %d", last.ID), "see the retry copy that carries on")
		return p.Flush()
	}
	for _, a := range adviceFor(it) {
		if a.onPage != "" {
			p.line(a, a.onPage)
		}
	}
	return p.Flush()
}

func (p *page) attempt(n int, a item.Attempt) {
	head := history.Outcome(a)
	if a.Workflow != "" {
		head += ", through " + a.Workflow
	}
	if a.Job != 0 {
		head += fmt.Sprintf(", job %d", a.Job)
	}
	if a.Version != "" {
		head += ", bot version " + a.Version
	}
	p.line(n, localTime(a.Started), head)
	messageShown := false
	for _, step := range a.Steps {
		messageShown = messageShown || step.Message == a.Message
		p.line("", step.Name, strings.TrimSpace(fmt.Sprintf("%s (%s) %s %s",
			strings.ReplaceAll(step.Outcome, "_", " "), step.Took.Round(time.Millisecond), step.Code, step.Message)))
	}
	if a.Question != nil {
		p.line("", "question", a.Question.Text)
	} else if !messageShown && a.Message != "" {
		p.line("", a.Step, strings.TrimSpace(a.Code+" "+a.Message))
	}
	if len(a.Output) > 0 {
		p.line("", "output", formatPairs(a.Output))
	}
	if a.Screenshot != "" {
		p.line("", "screenshot", a.Screenshot)
	}
}

func formatPairs(data value.Data) string {
	var parts []string
	for _, f := range data {
		parts = append(parts, f.Name+"="+value.Shown(f.Value))
	}
	return strings.Join(parts, ", ")
}
