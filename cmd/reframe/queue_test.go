package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

// TestQueueScripts runs the commands for queues, items, rules and assets as a person would, on both
// databases. In a script, $BOT is a bot's URL, `exits N` runs a command that must end with N, and
// `payments N` checks how often the bot has paid.
func TestQueueScripts(t *testing.T) {
	bin := filepath.Dir(testenv.Build(t, "./cmd/reframe"))
	scripts, err := filepath.Glob("testdata/script/queue*.txtar")
	require.NoError(t, err)
	config, err := filepath.Abs("../../Config.xlsx")
	require.NoError(t, err)

	storetest.Each(t, func(t *testing.T, location string) {
		testscript.Run(t, testscript.Params{
			Files: scripts,
			Setup: func(env *testscript.Env) error {
				bot := &queueScriptBot{}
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
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"exits": func(ts *testscript.TestScript, _ bool, args []string) {
					exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
					if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
						ts.Fatalf("it ended with %v; want exit status %s", exit, args[0])
					}
				},
				"payments": func(ts *testscript.TestScript, _ bool, args []string) {
					if paid := fmt.Sprint(ts.Value("bot").(*queueScriptBot).payments.Load()); paid != args[0] {
						ts.Fatalf("the bot has paid %s times; want %s", paid, args[0])
					}
				},
			},
		})
	})
}

// queueScriptBot has the steps check, pay (Once) and file, and the workflow refund. An item fails in
// the step that its value Fails names, and as a business exception if its Amount is above 1000. It
// declares the columns that its URL gives.
type queueScriptBot struct{ payments atomic.Int32 }

func (b *queueScriptBot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID          int
		Op, Step    string
		Transaction struct {
			Data struct {
				Fails  string
				Amount json.Number
			}
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if request.Step == "pay" {
		b.payments.Add(1)
	}
	data, reply := request.Transaction.Data, `"status":"ok"`
	switch amount, _ := data.Amount.Float64(); {
	case request.Op == "open":
		reply += `,"steps":[{"name":"check"},{"name":"pay","once":true},{"name":"file"}],"workflows":{"refund":[{"name":"refund"}]}`
		reply += `,"columns":` + cmp.Or(r.URL.Query().Get("columns"), "[]")
	case request.Op != "step":
	case request.Step == data.Fails:
		reply = `"status":"system","code":"ERP_DOWN","message":"no answer"`
	case request.Step == "check" && amount > 1000:
		reply = `"status":"business","code":"OVER_LIMIT","message":"too much"`
	case request.Step == "pay":
		reply += `,"output":{"Receipt":"R-1"}`
	}
	fmt.Fprintf(w, `{"reply":%d,%s}`, request.ID, reply)
}
