package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

// TestInvoiceScripts pays invoices from sheets and queues, on both databases. In a script, $BOT is an
// invoiceBot's URL, `exits N` runs a command that must end with N, `paid A=1+2 B=3` checks the payments
// since the last such check, `down STEP` has that step fail until a bare `down`, and `repeat N FILE LINE`
// appends a line N times.
func TestInvoiceScripts(t *testing.T) {
	bin := filepath.Dir(testenv.Build(t, "./cmd/reframe"))
	scripts, err := filepath.Glob("testdata/script/invoices_*.txtar")
	require.NoError(t, err)

	storetest.Each(t, func(t *testing.T, location string) {
		testscript.Run(t, testscript.Params{
			Files: scripts,
			Setup: func(env *testscript.Env) error {
				bot := &invoiceBot{}
				server := httptest.NewServer(bot)
				env.Defer(server.Close)
				env.Values["bot"] = bot
				env.Setenv("BOT", server.URL)
				env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
				for _, name := range []string{"HOME", "AppData", "LocalAppData"} {
					env.Setenv(name, filepath.Join(env.WorkDir, "home"))
				}
				if filepath.Ext(location) != ".db" {
					env.Setenv("REFRAME_STORE", storetest.Postgres(t))
				}
				return nil
			},
			Cmds: invoiceCommands,
		})
	})
}

var invoiceCommands = map[string]func(*testscript.TestScript, bool, []string){
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
		if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("it ended with %v; want exit status %s", exit, args[0])
		}
	},
	"paid": func(ts *testscript.TestScript, _ bool, args []string) {
		b := ts.Value("bot").(*invoiceBot)
		b.mu.Lock()
		defer b.mu.Unlock()
		if got, want := strings.Join(b.paid, " "), strings.Join(args, " "); got != want {
			ts.Fatalf("the bot paid %q; want %q", got, want)
		}
		b.paid = nil
	},
	"down": func(ts *testscript.TestScript, _ bool, args []string) {
		b := ts.Value("bot").(*invoiceBot)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.down = strings.Join(args, "")
	},
	"repeat": func(ts *testscript.TestScript, _ bool, args []string) {
		n, err := strconv.Atoi(args[0])
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[1])+strings.Repeat(args[2]+"\n", n)), 0o600))
	},
}

// invoiceBot has the steps check, pay (Once) and file. It wants one Vendor, and an Amount in each line.
// An Amount above 1000 is a business exception.
type invoiceBot struct {
	mu   sync.Mutex
	paid []string
	down string
}

func (b *invoiceBot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID          int
		Op, Step    string
		Transaction struct {
			Reference string
			Data      map[string]any
			Lines     []struct{ Data struct{ Amount int } }
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	tx, reply := request.Transaction, `"status":"ok"`
	var amounts []string
	highest := 0
	for _, line := range tx.Lines {
		amounts, highest = append(amounts, strconv.Itoa(line.Data.Amount)), max(highest, line.Data.Amount)
	}
	switch {
	case request.Op == "open":
		reply += `,"steps":[{"name":"check"},{"name":"pay","once":true},{"name":"file"}],` +
			`"columns":[{"name":"Vendor"}],"line_columns":[{"name":"Amount","type":"integer"}]`
	case request.Op != "step":
	case request.Step == b.down:
		reply = `"status":"system","code":"ERP_DOWN","message":"no answer"`
	case highest > 1000:
		reply = `"status":"business","code":"OVER_LIMIT","message":"too much"`
	case request.Step == "pay":
		b.paid = append(b.paid, tx.Reference+"="+strings.Join(amounts, "+"))
		reply += fmt.Sprintf(`,"output":{"Values":%d}`, len(tx.Data))
	}
	fmt.Fprintf(w, `{"reply":%d,%s}`, request.ID, reply)
}
