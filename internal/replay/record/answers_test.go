package record

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/testenv"
)

// asking is a payer that first asks about INV-3.
func asking() framework.Bot {
	bot := newPayer().bot()
	ask := framework.Step{Name: "ask", Run: func(_ context.Context, tx *framework.Transaction) error {
		if tx.Reference != "INV-3" {
			return nil
		}
		answer, err := tx.Ask(framework.Question{Name: "limit", Text: "Pay " + tx.Data.Text("Vendor") + "?", Fields: []string{"Token"}})
		if err == nil && !answer.Approved {
			return framework.Business("NO", "%s", answer.Note)
		}
		tx.SetOutput("By", answer.By)
		return err
	}}
	bot.Steps = append([]framework.Step{ask}, bot.Steps...)
	return bot
}

func TestRecordQuestions(t *testing.T) {
	testenv.Slow(t, "records and replays each question on both sources")
	const (
		yes   = "{item: INV-3, do: approve, by: ann, note: Acme Ltd is fine, values: {Token: hunter22}}"
		later = "runs: [{}, {wait: 1h, person: [" + yes + "]}]"
		again = "runs: [{}, {wait: 1h, person: [{item: INV-3, do: reject}]}, {wait: 1h, person: [{item: INV-3, do: retry}]}]"
		edit  = "runs: [{}, {wait: 1h, person: [{item: INV-3, do: edit, data: {Amount: 9}}]}, {wait: 1h, person: [" + yes + "]}]"
	)
	for _, source := range []string{"", "queue: {allow_edit: true}\n"} {
		for _, c := range []struct {
			text          string
			choice        Options
			want, refusal string
		}{
			{want: "question: limit"},
			{text: later, choice: Options{Job: 1}, want: "status: Needs approval"},
			{text: later, want: "earlier: {answers: [{question: {name: limit"},
			{text: later, choice: Options{Items: []string{"INV-3"}}, want: "person: [{item: INV-3, do: approve"},
			{text: "answers: [" + yes + "]", want: "answers:\n"},
			{text: "answers: [{do: reject}]", want: "code: NO"},
			{text: later + "\nfaults: [{item: INV-3, step: mail, do: error}]", choice: Options{Reproduce: true}, want: "by: ann"},
			{text: edit, choice: Options{Items: []string{"INV-3"}}, want: "by: ann"},
			{text: edit, choice: Options{Job: 1}, refusal: "has been changed since"},
			{text: again, want: "status: Needs approval"},
			{text: again, choice: Options{Job: 2}, refusal: "is not kept"},
		} {
			f, err := format.Parse("production.yaml", []byte(invoices+source+c.text))
			require.NoError(t, err)
			p, err := replay.Play(t.Context(), f, replay.Options{NewBot: asking, Live: true})
			require.NoError(t, err)
			t.Cleanup(p.Close)
			c.choice.Redact = []string{"Vendor"}
			r, err := Record(t.Context(), p.Store, c.choice)
			if c.refusal != "" && (err != nil || source == "") { // a queue's retry leaves the old answer where it was
				assert.ErrorContains(t, err, c.refusal)
				continue
			}
			require.NoError(t, err, source+c.text)
			assert.Contains(t, string(r.Text), c.want)
			assert.NotRegexp(t, "hunter22|Acme", string(r.Text))
			assert.NoError(t, check(t, string(r.Text), replay.Options{NewBot: asking}), "%s", r.Text)
			assert.NoError(t, check(t, string(r.Text), replay.Options{}), "%s", r.Text)
		}
	}
}

func TestRecordAttachments(t *testing.T) {
	p := production(t, `
items:
  - data: {Amount: 1, Password: hunter22}
    attachments: [{name: hunter22.txt, content: "it is\r\n\thunter22 "}, {name: scan.pdf, content: !!binary /wD+}]`)
	for whole, want := range map[bool][]format.Attachment{
		false: {{Name: "scan.pdf"}, {Name: "xxxx.txt"}},
		true:  {{Name: "scan.pdf", Content: "\xff\x00\xfe"}, {Name: "xxxx.txt", Content: "it is\r\n\t**** "}},
	} {
		r, err := Record(t.Context(), p.Store, Options{Attachments: whole})
		require.NoError(t, err)
		f, err := format.Parse("s.yaml", r.Text)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, f.Items[0].Attachments)
		replays(t, r.Text)
	}
}
