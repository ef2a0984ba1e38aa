package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

// flawedBot is a folder with testdata/flawed_bot.py, in which the tool is run.
type flawedBot struct {
	*testing.T
	dir, tool, python string
}

func newFlawedBot(t *testing.T, files map[string]string) flawedBot {
	b := flawedBot{t, t.TempDir(), testenv.Build(t, "./cmd/reframe"), testenv.Need(t, "python3", "python")}
	files["bot.py"] = textOf(t, "testdata", "flawed_bot.py")
	files["reframe.py"] = textOf(t, "internal", "scaffold", "reframe.py")
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600))
	}
	return b
}

// run returns the standard output. An empty flaw leaves the bot's command out.
func (b flawedBot) run(wantExit int, flaw string, args ...string) string {
	b.Helper()
	if flaw != "" {
		args = append(args, "--", b.python, "bot.py", flaw)
	}
	cmd := commandIn(b.dir, append([]string{b.tool}, args...)...)
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	require.Equal(b, wantExit, cmd.ProcessState.ExitCode(), "%s: %v\n%s%s", args, err, &log, out)
	return string(out)
}

func TestAPluginsFailureIsReproduced(t *testing.T) {
	b := newFlawedBot(t, map[string]string{"in.csv": "Id,Amount\nA,10\nB,20 EUR\n"})
	b.run(3, "parse", "run", "--input", "in.csv", "--key", "Id", "--set", "Ledger=ledger.txt")
	b.run(0, "", "record", "--reproduce", "--output", "bug.yaml")
	assert.Contains(t, b.run(1, "parse", "replay", "bug.yaml", "--set", "Ledger=ledger.txt"), "invalid literal for int()")
	assert.Contains(t, b.run(0, "none", "replay", "bug.yaml", "--set", "Ledger=ledger.txt"), "1 passed")
	assert.Equal(t, "A\n", textOf(t, b.dir, "ledger.txt"), "only the real job paid")
}

func TestAPluginAsksInAScenario(t *testing.T) {
	b := newFlawedBot(t, map[string]string{"job.yaml": `
credentials: {Bank: {username: robot, password: made-up}}
items:
  - {data: {Amount: 2000}, attachments: [{name: scan.txt, content: scan}]}
  - {data: {Amount: 3000}, attachments: [{name: scan.txt}]}
  - {data: {Amount: unreadable}}
answers: [{item: 1, do: approve}]
results: [{step: pay}, {item: 3, step: read, outputs: {Cents: 5}}]
expect:
  items:
    1: {status: Successful, attachments: [scan.txt, order.txt]}
    2: {status: Needs approval, question: limit, ran: {pay: 0}}
    3: {status: Successful}
`})
	assert.Contains(t, b.run(0, "none", "replay", "job.yaml"), "1 passed")
}

func TestAPluginIsExplored(t *testing.T) {
	testenv.Outside(t, "starts Python for each case")
	t.Parallel()
	b := newFlawedBot(t, map[string]string{
		"job.yaml": "config: {MaxRetryNumber: 1}\ntemp: {Ledger: ledger.txt}\nrows: [{Amount: 10}]\n",
	})
	audit := `"` + b.python + `"  bot.py audit`
	b.run(2, "none", "explore", "job.yaml")
	b.run(2, "", "explore", "job.yaml", "--never-twice", "pya")
	b.run(2, "none", "explore", "job.yaml", "--live", "--check", "no-such-program")
	b.run(2, "none", "explore", "job.yaml", "--live", "--output", "job.yaml", "--force")

	var found struct {
		OK             bool
		Singles, Pairs int
		Broken, Output string
		Faults         []string
	}
	out := b.run(1, "verify", "explore", "job.yaml", "--live", "--json", "--output", "found.yaml")
	require.NoError(t, json.Unmarshal([]byte(out), &found))
	assert.Equal(t, `item 1 had the effect of the Once step "pay" 2 times`, found.Broken)
	assert.Equal(t, []string{"error after step pay of item 1, attempt 1"}, found.Faults)
	b.run(0, "verify", "replay", found.Output, "--live")
	b.run(1, "none", "replay", found.Output, "--live")

	assert.Contains(t, b.run(1, "", "explore", "job.yaml", "--never-twice", "process"), "mark it Once")
	assert.Contains(t, b.run(1, "unmarked", "explore", "job.yaml", "--live", "--check", audit), "the ledger has ['1', '1']")

	out = b.run(0, "none", "explore", "job.yaml", "--live", "--json", "--pairs", "2")
	require.NoError(t, json.Unmarshal([]byte(out), &found))
	assert.True(t, found.OK)
	assert.Greater(t, found.Singles, 30)
	assert.Equal(t, 2, found.Pairs)
}
