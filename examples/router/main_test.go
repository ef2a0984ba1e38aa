package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

func TestRouter(t *testing.T) {
	bot := testenv.Build(t, "./examples/router")
	inbox := func(t *testing.T) string {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(dir, "inbox"), os.DirFS("inbox")))
		return dir
	}
	// run gives each line of the log to watch as it is written.
	run := func(t *testing.T, dir string, watch func(string), args ...string) (log string, exit int) {
		cmd := exec.CommandContext(t.Context(), bot, append(args, "--set", "Share=share", "--set", "MaxRetryNumber=3")...)
		cmd.Dir = dir
		stderr, err := cmd.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if log += lines.Text() + "\n"; watch != nil {
				watch(lines.Text())
			}
		}
		_ = cmd.Wait()
		return log, cmd.ProcessState.ExitCode()
	}
	delivered := func(t *testing.T, dir string) {
		for name, folder := range map[string]string{"january.csv": "statements", "reminder.txt": "letters"} {
			want, err := os.ReadFile(filepath.Join("inbox", name))
			require.NoError(t, err)
			got, err := os.ReadFile(filepath.Join(dir, "share", folder, name))
			require.NoError(t, err)
			assert.Equal(t, string(want), string(got))
		}
	}

	t.Run("the share appears", func(t *testing.T) {
		dir := inbox(t)
		log, exit := run(t, dir, func(line string) {
			if strings.Contains(line, "Retry 1 follows") {
				assert.NoError(t, os.Mkdir(filepath.Join(dir, "share"), 0o755))
			}
		}, "--set", "RetryInterval=1s")
		require.Zero(t, exit, log)
		failures := strings.Count(log, "code=SHARE_MISSING")
		assert.Contains(t, log, fmt.Sprintf("january.csv: Transaction succeeded. Retry %d succeeded.", failures))
		assert.Contains(t, log, "code=NO_ROUTE")
		delivered(t, dir)

		log, exit = run(t, dir, nil)
		assert.Zero(t, exit, log)
		assert.NotContains(t, log, "Starting transaction", "a second run has nothing to do")
	})

	t.Run("the share stays away", func(t *testing.T) {
		dir := inbox(t)
		log, exit := run(t, dir, nil, "--set", "RetryInterval=20ms")
		require.Equal(t, 3, exit, log)
		assert.Equal(t, 4, strings.Count(log, "january.csv: Starting transaction"), log)
		assert.NoDirExists(t, filepath.Join(dir, "share"))

		require.NoError(t, os.Mkdir(filepath.Join(dir, "share"), 0o755))
		log, exit = run(t, dir, nil, "--retry-failed")
		require.Zero(t, exit, log)
		delivered(t, dir)
	})

	t.Run("another file has the name", func(t *testing.T) {
		dir := inbox(t)
		taken := filepath.Join(dir, "share", "letters", "reminder.txt")
		require.NoError(t, write(taken, []byte("last year's")))
		log, exit := run(t, dir, nil)
		require.Zero(t, exit, log)
		assert.Contains(t, log, "code=NAME_TAKEN")
		kept, err := os.ReadFile(taken)
		require.NoError(t, err)
		assert.Equal(t, "last year's", string(kept))
	})
}
