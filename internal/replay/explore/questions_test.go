package explore

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/testenv"
)

// asker asks before it pays, but for its flaw.
func asker(flaw string) func() framework.Bot {
	asked := 0
	ask := func(_ context.Context, tx *framework.Transaction) error {
		q := framework.Question{Name: "limit", Text: "Pay it?", Fields: []string{"Centre"}}
		if flaw == "skips in a retry" && tx.Retry > 0 {
			return nil
		}
		if flaw == "rewords" {
			asked++
			q.Text += fmt.Sprint(asked)
		}
		answer, err := tx.Ask(q)
		if err == nil && !answer.Approved && flaw != "ignores a no" {
			return framework.Business("NO", "rejected")
		}
		return err
	}
	pay := func(context.Context, *framework.Transaction) error { return nil }
	return func() framework.Bot {
		return framework.Bot{Steps: []framework.Step{{Name: "ask", Run: ask}, {Name: "pay", Run: pay, Once: true}}}
	}
}

func TestExplorationOfQuestions(t *testing.T) {
	testenv.Slow(t, "tries every fault on nine scenarios")
	const (
		sheet    = "config: {MaxRetryNumber: 1}\n"
		queue    = "queue: {max_retries: 1, allow_edit: true}\n"
		yes      = "{item: 1, do: approve, values: {Centre: 4}}"
		noYes    = `the step "pay" without a yes to the question "limit"`
		rejected = `a no to the question "limit"`
	)
	for _, c := range []struct{ text, flaw, broken, with string }{
		{text: sheet},
		{text: queue},
		{text: sheet + "answers: [" + yes + "]"},
		{text: queue + "runs: [{}, {person: [" + yes + ", {item: 1, do: edit, data: {Amount: 2}}]}]"},
		{text: sheet + "runs_after_no: [pay]", flaw: "ignores a no"},
		{sheet, "ignores a no", noYes, rejected},
		{sheet + "answers: [" + yes + "]", "ignores a no", noYes, rejected},
		{queue, "skips in a retry", noYes, "error after fetch"},
		{sheet, "rewords", `still asks "limit"`, "no fault at all"},
	} {
		f, err := format.Parse("s.yaml", []byte("rows: [{Amount: 1}]\n"+c.text))
		require.NoError(t, err)
		e, err := Search{Base: f, Options: replay.Options{NewBot: asker(c.flaw)}, Pairs: 5}.Run(t.Context())
		require.NoError(t, err, c)
		if c.broken == "" {
			assert.NoError(t, e.Broken, "%s\n%s", e, e.Scenario)
			continue
		}
		assert.ErrorContains(t, e.Broken, c.broken, c)
		assert.Contains(t, e.String(), "with "+c.with)
		found, err := format.Parse("s.yaml", e.Scenario)
		require.NoError(t, err)
		_, err = replay.Verify(t.Context(), found, replay.Options{NewBot: asker(c.flaw), Live: true}, false)
		assert.NoError(t, err, "%s", e.Scenario)
	}
}
