package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

func executeNew(args ...string) error {
	cmd := newCommand()
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(args)
	return cmd.Execute()
}

// assertTestCanFail lowers the limit in a project's scenario, which its test must notice.
func assertTestCanFail(t *testing.T, dir, scenario string, test ...string) {
	text := textOf(t, dir, scenario)
	require.Contains(t, text, "Limit: 1000")
	require.NoError(t, os.WriteFile(filepath.Join(dir, scenario), []byte(strings.Replace(text, "Limit: 1000", "Limit: 1", 1)), 0o600))
	assert.EqualError(t, commandIn(dir, test...).Run(), "exit status 1")
}

func TestNewGoProjectWorks(t *testing.T) {
	testenv.Outside(t, "builds the new project")
	dir := filepath.Join(t.TempDir(), "my bots", "invoices")
	require.NoError(t, executeNew(dir)) // the checkout is around the working folder
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "")
	succeedIn(t, dir, "go", "run", ".", "check")
	assert.Equal(t, map[string]int{"success": 2, "business": 1}, jobCounts(t, succeedIn(t, dir, "go", "run", ".", "--json")))
	succeedIn(t, dir, "go", "test")
	assertTestCanFail(t, dir, "testdata/scenarios/invoices.yaml", "go", "test")
}

func TestNewPythonProjectWorks(t *testing.T) {
	python, tool, dir := testenv.Need(t, "python3", "python"), testenv.Build(t, "./cmd/reframe"), t.TempDir()
	assert.Contains(t, succeedIn(t, dir, tool, "new", "invoices", "--lang", "python"), "reframe run -- python")
	dir = filepath.Join(dir, "invoices")
	succeedIn(t, dir, tool, "check", "--", python, "bot.py")
	assert.Equal(t, map[string]int{"success": 2, "business": 1}, jobCounts(t, succeedIn(t, dir, tool, "run", "--json", "--", python, "bot.py")))
	assert.Contains(t, succeedIn(t, dir, tool, "items", "list"), `of the bot "invoices"`)
	assert.Contains(t, succeedIn(t, dir, tool, "config", "show", "--json"), `"OncePer":"key"`)
	replay := []string{tool, "replay", "scenarios", "--", python, "bot.py"}
	succeedIn(t, dir, replay...)
	assertTestCanFail(t, dir, "scenarios/invoices.yaml", replay...)
}

func TestNewRefusesAndWritesNothing(t *testing.T) {
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("used", 0o700))
	require.NoError(t, os.WriteFile("used/notes", []byte("mine"), 0o600))
	for want, args := range map[string][]string{
		"add --framework PATH":           {"invoices"},
		"is not a checkout":              {"invoices", "--framework", "used"},
		"use go or python":               {"invoices", "--lang", "cobol"},
		"used is not empty":              {"used", "--lang", "python"},
		`"my bot" cannot name a bot`:     {"my bot", "--lang", "python"},
		`"" cannot name a bot`:           {"", "--lang", "python"},
		"Windows keeps it":               {"Con", "--lang", "python"},
		"cannot be the project's folder": {"used/notes", "--lang", "python"},
	} {
		assert.ErrorContains(t, executeNew(args...), want)
	}
	left, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"used"}, left)
	assert.Equal(t, "mine", textOf(t, "used", "notes"))

	require.NoError(t, os.Mkdir("empty", 0o700))
	require.NoError(t, executeNew("empty", "--framework", checkout))
	assert.Contains(t, textOf(t, "empty", "go.mod"), filepath.ToSlash(checkout))
}
