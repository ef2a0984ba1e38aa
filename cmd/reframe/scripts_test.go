package main

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

type scriptCommand = func(*testscript.TestScript, bool, []string)

// runScripts plays the scripts whose names match pattern, on both databases. Each has a bot of its own,
// which is the value "bot" and listens at $BOT. `exits N` runs a command that must end with N.
func runScripts(t *testing.T, pattern string, newBot func() http.Handler, commands map[string]scriptCommand) {
	testenv.Outside(t, "runs scripts of commands")
	bin := filepath.Dir(testenv.Build(t, "./cmd/reframe"))
	scripts, err := filepath.Glob("testdata/script/" + pattern + ".txtar")
	require.NoError(t, err)
	config, err := filepath.Abs("../../Config.xlsx")
	require.NoError(t, err)
	all := map[string]scriptCommand{"exits": exitsWith}
	maps.Copy(all, commands)

	storetest.Each(t, func(t *testing.T, location string) {
		testscript.Run(t, testscript.Params{Files: scripts, Cmds: all, Setup: func(env *testscript.Env) error {
			bot := newBot()
			server := httptest.NewServer(bot)
			env.Defer(server.Close)
			env.Values["bot"] = bot
			env.Setenv("BOT", server.URL)
			env.Setenv("SAMPLE_CONFIG", config)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			for _, name := range []string{"HOME", "AppData", "LocalAppData"} {
				env.Setenv(name, filepath.Join(env.WorkDir, "home"))
			}
			if filepath.Ext(location) != ".db" {
				env.Setenv("REFRAME_STORE", storetest.Postgres(t))
			}
			return nil
		}})
	})
}

func exitsWith(ts *testscript.TestScript, _ bool, args []string) {
	exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
	if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("it ended with %v; want exit status %s", exit, args[0])
	}
}
