package plugin

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/value"
)

// pythonCommand runs a bot of testdata with the helper.
func pythonCommand(t *testing.T, script string, args ...string) []string {
	python := testenv.Need(t, "python3", "python")
	t.Setenv("PYTHONPATH", filepath.Join("..", "scaffold"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	return append([]string{python, filepath.Join("testdata", script)}, args...)
}

func pythonRig(t *testing.T, script string, args ...string) *rig {
	return newRig(t, Command("test", pythonCommand(t, script, args...))())
}

func TestPythonHelper(t *testing.T) {
	t.Setenv("PYTHONIOENCODING", "cp1252") // as on Windows
	r := pythonRig(t, "helper_bot.py").open()
	require.True(t, r.Steps[0].Once)

	r.mustRun(row{"Do": "print"})
	var progress string
	r.progress = func(text string) { progress = text }
	tx := r.mustRun(row{"Do": "values", "Amount": 5, "Due": "2026-03-04", "Name": "Żółw 😀", "Seen": time.Date(2026, 3, 4, 14, 30, 0, 5e8, time.UTC)})
	assert.Equal(t, `{"Types":{"json":"[\"Decimal\",\"date\",\"datetime\"]"},"Sum":12345678901234572.89,"Due":{"date":"2026-03-04"},`+
		`"Seen":{"datetime":"2026-03-04T14:30:00.5"},"Name":"ŻÓŁW 😀","Odd":"nan"}`, value.Data(tx.Output).Encode())
	assert.Equal(t, []string{"one", "half", "M-1", "2026-03-04"}, []string{tx.Field1, progress, tx.FollowUps[0].Reference, tx.FollowUps[0].Data.Text("On")})

	tx, err := r.run(row{"Do": "business"})
	assert.Equal(t, "business OVER_LIMIT", outcome(err))
	assert.Equal(t, "7", tx.Output.Text("Draft"))
	for do, want := range map[string]string{"not done": "not done REFUSED", "postpone": "postponed 2031-03-04T00:00:00Z", "bug": "system "} {
		_, err := r.run(row{"Do": do})
		assert.Equal(t, want, outcome(err))
	}
	_, err = r.run(row{"Do": "misspell"})
	assert.ErrorContains(t, err, "there is no 'Limt'; did you mean 'Limit'?")
	_, err = r.run(row{"Do": "invent"})
	assert.ErrorContains(t, err, "there is no 'Vendor', only Do")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.progress = func(string) { cancel() }
	assert.Equal(t, "system CANCELLED", outcome(r.Steps[0].Run(ctx, r.tx(row{"Do": "sleep"}))))

	for _, do := range []string{"yes", "no"} {
		done, err := r.Steps[0].Verify(t.Context(), r.tx(row{"Do": do}))
		require.NoError(t, err)
		assert.Equal(t, do == "yes", done)
	}
	_, err = r.Steps[0].Verify(t.Context(), r.tx(row{"Do": "forgot to return"}))
	assert.ErrorContains(t, err, "verify must return True or False")

	refund := r.Workflows["refund"][0]
	tx = r.tx(row{"Do": "-"})
	require.NoError(t, refund.Run(t.Context(), tx))
	assert.Equal(t, []string{"give back", "true"}, []string{refund.Name, tx.Output.Text("Refunded")})

	assert.Equal(t, "system NO_HOME", outcome(r.Reset(t.Context(), r.env)))
	picture := filepath.Join(t.TempDir(), "é.png")
	require.NoError(t, r.Screenshot(t.Context(), r.env, picture))
	_, err = os.Stat(picture)
	assert.NoError(t, err)

	log := r.log()
	for _, want := range []string{"info early", "warn worker 2, limit Decimal('10.5')", "Żółw", "ValueError", `helper_bot.py", line`, "closed"} {
		assert.Contains(t, log, want)
	}
	assert.Equal(t, 1, r.logs.FilterMessageSnippet("Traceback").FilterMessageSnippet("ValueError").Len())
	assert.NotContains(t, log, `reframe.py", line`, "a traceback shows the bot's lines only")
}

func TestPythonHelperGivesLines(t *testing.T) {
	r := pythonRig(t, "lines_bot.py").open()
	type invoice struct {
		Due   string
		Lines []row `col:",lines"`
	}

	tx := r.mustRun(invoice{"2026-03-04", []row{{"Amount": "0.10"}, {"Amount": 0.2}}})
	assert.Equal(t, `{"Sum":0.3,"Days":8,"Names":"Due"}`, value.Data(tx.Output).Encode())
	tx = r.mustRun(row{"Due": "2026-03-04", "Amount": 5})
	assert.Equal(t, `{"Sum":5,"Days":4,"Names":"Due Amount"}`, value.Data(tx.Output).Encode())

	_, err := r.run(invoice{"2026-03-04", []row{{"Amount": 1}, {"Amount": "two"}}})
	assert.ErrorContains(t, err, "line 2, field Amount")
}
