// Package jobs_test runs real bot processes against sheets.
package jobs_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/workbooks"
)

// With TEST_BANK set, the test binary is a bot that does whatever that server answers.
func TestMain(m *testing.M) {
	if bank := os.Getenv("TEST_BANK"); bank != "" {
		cli.Main(func() framework.Bot { return testBot(bank) })
	}
	testenv.Main(m)
}

func payer(bank string) framework.Bot {
	ask := func(ctx context.Context, op, row string) (string, error) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, bank+"?"+url.Values{"op": {op}, "row": {row}}.Encode(), nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		switch answer, detail, _ := strings.Cut(string(body), " "); answer {
		case "business":
			return "", framework.Business("REFUSED", "refused %s", detail)
		case "system":
			return "", errors.New("down " + detail)
		case "postpone":
			return "", framework.Postpone(time.Now().Add(time.Hour))
		}
		return string(body), err
	}
	hook := func(op string) framework.Hook {
		return func(ctx context.Context, _ *framework.Env) error { _, err := ask(ctx, op, ""); return err }
	}
	type row struct {
		ID     string
		Amount decimal.Decimal
	}
	step := func(op string) framework.Step {
		return framework.Step{Name: op, Run: func(ctx context.Context, tx *framework.Transaction) error {
			var r row
			if err := tx.Decode(&r); err != nil {
				return err
			}
			answer, err := ask(ctx, op, r.ID)
			if op == "pay" && err == nil {
				tx.SetOutput("Receipt", answer)
				if os.Getenv("TEST_OUTPUT_AMOUNT") != "" {
					tx.SetOutput("Paid", r.Amount)
				}
			}
			tx.Log.Sugar().Infow("answered", "answer", answer)
			return err
		}}
	}
	pay := step("pay")
	pay.Name = cmp.Or(os.Getenv("TEST_PAY_NAME"), pay.Name)
	if pay.Once = os.Getenv("TEST_PAY") != "ordinary"; os.Getenv("TEST_PAY") == "" {
		pay.Verify = func(ctx context.Context, tx *framework.Transaction) (bool, error) {
			answer, err := ask(ctx, "verify", tx.Data.Text("ID"))
			tx.SetOutput("Receipt", answer)
			return answer != "no", err
		}
	}
	bot := framework.Bot{Name: "payer", Row: row{}, Open: hook("open"), Close: hook("close"), Steps: []framework.Step{step("check"), pay, step("mail")}}
	if name := os.Getenv("TEST_WORKFLOW"); name != "" {
		bot.Workflows = map[string][]framework.Step{name: {step(name)}}
	}
	return bot
}

// An office is a folder to run bots in, and the bank that they pay through.
type office struct {
	t    *testing.T
	dir  string
	env  []string
	argv func(args []string) []string
	// process, unless nil, says how the bot's process is made.
	process *syscall.SysProcAttr

	mu    sync.Mutex
	calls []string
	paid  map[string]int
	bot   *exec.Cmd
	// on, if set, handles each call. act has the effect, and returns the usual answer.
	on func(op, row string, act func() string) string
}

func newOffice(t *testing.T) *office {
	self := testenv.Self(t)
	o := &office{t: t, dir: t.TempDir(), paid: map[string]int{}}
	o.argv = func(args []string) []string { return append([]string{self}, args...) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		op, row := r.FormValue("op"), r.FormValue("row")
		o.mu.Lock()
		on := o.on
		o.calls = append(o.calls, strings.TrimSpace(op+" "+row))
		o.mu.Unlock()
		act := func() string {
			o.mu.Lock()
			defer o.mu.Unlock()
			if op == "pay" {
				o.paid[row]++
			}
			if o.paid[row] == 0 {
				return "no"
			}
			return "R-" + row
		}
		if on == nil {
			fmt.Fprint(w, act())
		} else {
			fmt.Fprint(w, on(op, row, act))
		}
	}))
	t.Cleanup(server.Close)
	o.env = []string{"TEST_BANK=" + server.URL, "REFRAME_STORE=", "GORACE=atexit_sleep_ms=0"}
	return o
}

func (o *office) handle(on func(op, row string, act func() string) string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.on = on
}

// at handles one kind of call, such as "pay B", and leaves the rest as usual.
func (o *office) at(call string, on func(act func() string) string) {
	o.handle(func(op, row string, act func() string) string {
		if strings.TrimSpace(op+" "+row) == call {
			return on(act)
		}
		return act()
	})
}

func (o *office) answer(call, answer string) {
	o.at(call, func(func() string) string { return answer })
}

// crashAfter kills the bot once the call has had its effect.
func (o *office) crashAfter(call string) {
	o.at(call, func(act func() string) string { defer o.signal(os.Kill); return act() })
}

func (o *office) signal(sig os.Signal) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.bot.Process.Signal(sig)
}

// seen returns the calls since it was last asked.
func (o *office) seen() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	calls := o.calls
	o.calls = nil
	return strings.Join(calls, ", ")
}

func (o *office) payments() map[string]int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.paid
}

func (o *office) path(name string) string { return filepath.Join(o.dir, name) }

// sheet writes a workbook whose rows are given as "A=10".
func (o *office) sheet(name string, rows ...string) {
	var cells [][]any
	for _, row := range rows {
		id, text, _ := strings.Cut(row, "=")
		var amount any = text
		if number, err := decimal.NewFromString(text); err == nil {
			amount = number
		}
		cells = append(cells, []any{id, amount})
	}
	require.NoError(o.t, workbooks.WriteSheet(o.path(name), "Rows", []string{"ID", "Amount"}, cells))
}

// column reads one column of a file.
func (o *office) column(file, name string) []string {
	read, err := table.Read(o.path(file), table.Options{})
	require.NoError(o.t, err)
	i, err := read.Column(name)
	require.NoError(o.t, err)
	var values []string
	for _, row := range read.Rows {
		values = append(values, row.At(i).String())
	}
	return values
}

type ran struct {
	exit        int
	out, errors string
	State       string
	Reason      string
	Counts      runner.Counts
	DoneEarlier int `json:"done_earlier"`
}

// command runs the bot to its end. The exit code of a killed one is -1, or 1 on Windows.
func (o *office) command(args ...string) ran {
	argv := o.argv(args)
	cmd := exec.Command(argv[0], argv[1:]...)
	var out, errors bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.dir, append(os.Environ(), o.env...), &out, &errors
	cmd.SysProcAttr = o.process
	o.mu.Lock()
	err := cmd.Start()
	o.bot = cmd
	o.mu.Unlock()
	require.NoError(o.t, err)
	_ = cmd.Wait()
	r := ran{exit: cmd.ProcessState.ExitCode(), out: out.String(), errors: errors.String()}
	_ = json.Unmarshal(out.Bytes(), &r)
	return r
}

// run works in.xlsx by its key, unless args say otherwise.
func (o *office) run(args ...string) ran {
	if !slices.Contains(args, "--input") {
		args = append([]string{"--input", "in.xlsx"}, args...)
	}
	return o.command(append([]string{"run", "--json", "--key", "ID"}, args...)...)
}

func (o *office) expect(exit int, r ran) ran {
	o.t.Helper()
	require.Equal(o.t, exit, r.exit, "%s%s", r.errors, r.out)
	return r
}

// id finds an item's number.
func (o *office) id(reference string) string {
	for line := range strings.Lines(o.expect(0, o.command("items", "list", "--json")).out) {
		var item struct {
			ID        json.Number
			Reference string
		}
		require.NoError(o.t, json.Unmarshal([]byte(line), &item))
		if item.Reference == reference {
			return item.ID.String()
		}
	}
	require.FailNow(o.t, "no item "+reference)
	return ""
}

// mustRead returns a file's bytes.
func mustRead(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func (o *office) log() string {
	files, _ := filepath.Glob(o.path(".reframe/logs/*"))
	text := ""
	for _, file := range files {
		content, _ := os.ReadFile(file)
		text += string(content)
	}
	return text
}

// awaitLog returns once the log has said text n times.
func (o *office) awaitLog(text string, n int) {
	assert.Eventually(o.t, func() bool { return strings.Count(o.log(), text) >= n }, time.Minute, time.Millisecond, text)
}
