package commands_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/testenv"
)

var items = flag.Int("items", 1000, "the rows of the job that is watched for leaks")

type usage struct{ goroutines, files, heap int }

func measure() usage {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	// Windows has no such list. There a file left open fails the removal of the test's folder.
	files, _ := os.ReadDir("/dev/fd")
	return usage{runtime.NumGoroutine(), len(files), int(m.HeapAlloc)}
}

// awaitLog waits until the store has a line of its first job's log. Until then the job holds the latest lines in
// memory, and how many depends on its speed.
func awaitLog(t *testing.T, location, line string) {
	db, err := store.Open(t.Context(), location)
	if !assert.NoError(t, err) {
		return
	}
	defer db.Close()
	assert.Eventually(t, func() bool {
		log, err := db.JobLog(t.Context(), 1)
		return err == nil && strings.Contains(log, line)
	}, time.Minute, 50*time.Millisecond)
}

// work runs a job in which some rows are refused, and some are retried through Init. It measures
// in the step of each row that at names.
func work(t *testing.T, rows int, at ...int) (measured []usage) {
	dir := t.TempDir()
	var text strings.Builder
	text.WriteString("ID,Amount\n")
	for id := 1; id <= rows; id++ {
		fmt.Fprintf(&text, "%d,12.50\n", id)
	}
	input, location := filepath.Join(dir, "in.csv"), filepath.Join(dir, "store.db")
	require.NoError(t, os.WriteFile(input, []byte(text.String()), 0o600))

	hook := func(context.Context, *framework.Env) error { return nil }
	bot := framework.Bot{Name: "test", Open: hook, Close: hook, Steps: []framework.Step{{
		Name: "pay", Once: true,
		Run: func(_ context.Context, tx *framework.Transaction) error {
			var row struct{ ID int }
			switch err := tx.Decode(&row); {
			case err != nil:
				return err
			case row.ID%10 == 3:
				return framework.Business("REFUSED", "row %d is refused", row.ID)
			case row.ID%10 == 7 && tx.Retry == 0:
				return framework.NotDone(errors.New("down"))
			case len(at) > 0 && row.ID == at[0]:
				awaitLog(t, location, fmt.Sprintf(" %d: Starting", row.ID))
				measured, at = append(measured, measure()), at[1:]
			}
			tx.SetOutput("Receipt", row.ID)
			return nil
		},
	}}}
	cmd := commands.RunCommand(commands.Bots{Name: bot.Name, Find: func(_ *cobra.Command, args []string) (func() framework.Bot, []string, error) {
		return func() framework.Bot { return bot }, args, nil
	}})
	var out strings.Builder
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs([]string{"--json", "--input", input, "--key", "ID", "--store", location, "--set", "MaxRetryNumber=1"})
	require.NoError(t, cmd.ExecuteContext(t.Context()))
	require.Contains(t, out.String(), `"pending":0`)
	return measured
}

func TestALongJobLeaksNothing(t *testing.T) {
	testenv.Slow(t, "works a long job")
	work(t, 10) // what the process sets up once is no leak
	before := measure()
	from, to := *items/50*10, *items/10*10
	measured := work(t, *items, from, to)
	require.Len(t, measured, 2)
	early, late := measured[0], measured[1]
	goleak.VerifyNone(t)
	after := measure()
	t.Logf("before the job %+v, at row %d %+v, at row %d %+v, after it %+v", before, from, early, to, late, after)

	// A heartbeat may be under way at either moment.
	assert.LessOrEqual(t, late.goroutines, early.goroutines+4)
	assert.LessOrEqual(t, late.files, early.files+4)
	assert.Less(t, late.heap-early.heap, 32<<10)
	assert.Equal(t, before.files, after.files)
	assert.Less(t, after.heap-before.heap, 256<<10)
}
