package jobs_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/workbooks"
)

func TestRunningAgain(t *testing.T) {
	inOffice(t, "corrected rows and blank keys", func(t *testing.T, o *office) {
		o.sheet("in.xlsx", "A=ten", "=20", "C=30")
		assert.Equal(t, runner.Counts{Success: 1, Business: 2}, o.expect(0, o.run()).Counts)
		messages := o.column("in.results.xlsx", "Bot Message")
		assert.Contains(t, messages[0], "in.xlsx, sheet Rows, cell B2")
		assert.Contains(t, messages[1], "in.xlsx, sheet Rows, cell A3")
		o.sheet("in.xlsx", "A=10", "B=20", "C=30")
		assert.Equal(t, runner.Counts{Success: 3}, o.expect(0, o.run()).Counts)
	})
	inOffice(t, "a new allowance", func(t *testing.T, o *office) {
		o.answer("check A", "system")
		for _, flag := range []string{"--json", "--json", "--retry-failed"} {
			o.expect(3, o.run("--set", "MaxRetryNumber=1", flag))
		}
		assert.Equal(t, 4, strings.Count(o.seen(), "check A"))
	})
	inOffice(t, "a crash costs a retry", func(t *testing.T, o *office) {
		o.env = append(o.env, "TEST_PAY=ordinary")
		o.crashAfter("check A")
		for range 2 {
			assert.Empty(t, o.run("--set", "MaxRetryNumber=1").State)
		}
		o.expect(3, o.run("--set", "MaxRetryNumber=1"))
		assert.Equal(t, []string{"INTERRUPTED", ""}, o.column("in.results.xlsx", "Bot Error Code"))
	})
	inOffice(t, "with a Once step, three crashes are free", func(t *testing.T, o *office) {
		o.crashAfter("check A")
		for range 4 {
			assert.Empty(t, o.run().State)
		}
		assert.Equal(t, runner.Counts{Success: 1, System: 1}, o.expect(3, o.run()).Counts)
	})
	inOffice(t, "a last attempt is verified by the next run", func(t *testing.T, o *office) {
		o.at("pay A", func(act func() string) string { act(); return "system" })
		r := o.expect(5, o.run("--set", "MaxConsecutiveSystemExceptions=1"))
		assert.Equal(t, runner.Counts{InDoubt: 1, Pending: 1}, r.Counts)
		o.seen()
		assert.Equal(t, runner.Counts{Success: 1, System: 1}, o.expect(3, o.run()).Counts)
		assert.Equal(t, "open, verify A, check B, pay B, mail B, close", o.seen())
		assert.Contains(t, o.column("in.results.xlsx", "Bot Message")[0], "did happen")
		o.expect(0, o.run("--retry-failed"))
		assert.Equal(t, paid{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "postponements and long waits outlive the job", func(t *testing.T, o *office) {
		o.handle(func(op, row string, _ func() string) string {
			return map[string]string{"checkA": "postpone", "checkB": "system"}[op+row]
		})
		for _, calls := range []string{"open, check A, check B, close, open, close", ""} {
			r := o.expect(4, o.run("--set", "MaxRetryNumber=1", "--set", "RetryInterval=1h"))
			assert.Equal(t, runner.Counts{Postponed: 2}, r.Counts)
			assert.Equal(t, calls, o.seen())
		}
	})
	inOffice(t, "a short wait outlives a crash", func(t *testing.T, o *office) {
		o.sheet("in.xlsx", "A=10")
		o.handle(func(op, _ string, _ func() string) string {
			if op == "close" {
				o.signal(os.Kill)
			}
			return map[string]string{"check": "system"}[op]
		})
		o.run("--set", "MaxRetryNumber=1", "--set", "RetryInterval=1s")
		o.handle(nil)
		o.expect(0, o.run())
		var shown struct {
			Attempts []struct{ Started, Ended time.Time }
		}
		require.NoError(t, json.Unmarshal([]byte(o.command("items", "list", "--json").out), &shown))
		assert.GreaterOrEqual(t, shown.Attempts[1].Started.Sub(shown.Attempts[0].Ended).Seconds(), 0.99)
	})
	inOffice(t, "several workers", func(t *testing.T, o *office) {
		o.sheet("in.xlsx", "A=1", "B=2", "C=3", "D=4", "E=5", "F=6", "G=7")
		o.answer("mail B", "system")
		r := o.expect(3, o.run("--workers", "3", "--max-items", "5", "--set", "MaxRetryNumber=2"))
		assert.Equal(t, runner.Counts{Success: 4, System: 1, Pending: 2}, r.Counts)
		assert.Equal(t, paid{"A": 1, "B": 1, "C": 1, "D": 1, "E": 1}, o.payments())
	})
}

func TestExitCodes(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10", "B=20")
	o.answer("open", "business")
	r := o.expect(5, o.run())
	assert.Equal(t, []string{"Stopped", "init_failed"}, []string{r.State, r.Reason})
	assert.Equal(t, []string{"Pending", "Pending"}, o.column("in.results.xlsx", "Bot Status"), "results are written on every way out")
	assert.Equal(t, "Faulted", o.expect(1, o.run("--set", "ShouldMarkJobAsFaulted=true")).State)
	o.handle(nil)
	assert.Equal(t, "limit", o.expect(0, o.run("--max-items", "1")).Reason)
}

func TestAMissingAssetFailsInitByName(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10")
	require.NoError(t, workbooks.WriteConfig(o.path("Config.xlsx"), workbooks.Config{Assets: [][3]string{{"Url", "BankUrl", ""}}}))
	r := o.expect(5, o.run())
	assert.Contains(t, r.errors, "REFRAME_ASSET_")
	assert.Equal(t, runner.Counts{Pending: 1}, r.Counts)
	assert.Equal(t, "close", o.seen())
	o.env = append(o.env, "REFRAME_ASSET_BankUrl=somewhere")
	o.expect(0, o.run())
}

func TestTwoStageStop(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Go cannot send Ctrl-C to one process on Windows")
	}
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10", "B=20", "C=30")
	stopSeen := func(n int) {
		o.signal(os.Interrupt)
		o.awaitLog("Stopping after", n)
	}
	o.at("check A", func(act func() string) string { stopSeen(1); return act() })
	r := o.expect(4, o.run())
	assert.Equal(t, runner.Counts{Success: 1, Pending: 2}, r.Counts)
	assert.Equal(t, "stop", r.Reason)

	o.at("pay B", func(act func() string) string {
		stopSeen(2)
		act()
		o.signal(os.Interrupt)
		o.awaitLog("second stop request", 1)
		return ""
	})
	assert.Equal(t, runner.Counts{Success: 1, InDoubt: 1, Pending: 1}, o.expect(3, o.run()).Counts)
	assert.True(t, strings.HasSuffix(o.seen(), "close"))
}

func TestBadInputOpensNothing(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10")
	o.sheet("twice.xlsx", "1001=10", "B=1", " 1001 =20")
	whole := mustRead(t, o.path("in.xlsx"))
	for name, content := range map[string]string{
		"empty.xlsx": "", "cut.xlsx": string(whole[:len(whole)/2]), "old.xls": "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + strings.Repeat("\x00", 600),
		"columns.csv": "ID,Sum\nA,1\n", "ambiguous.csv": "ID;Amount\nA;1.234\n", "totals.csv": "ID,Amount\nA,1\nB,2\nTotal,3\n", "junk.db": strings.Repeat("junk", 999),
	} {
		require.NoError(t, os.WriteFile(o.path(name), []byte(content), 0o600))
	}
	for args, words := range map[string][]string{
		"--input missing.xlsx":     {"missing.xlsx"},
		"--input empty.xlsx":       {"empty.xlsx", "empty"},
		"--input cut.xlsx":         {"cut.xlsx"},
		"--input old.xls":          {"old.xls", "xlsx"},
		"--input twice.xlsx":       {"twice.xlsx", "Rows", "2", "4"},
		"--input columns.csv":      {"columns.csv", "Amount"},
		"--input ambiguous.csv":    {"DecimalMark"},
		"--input totals.csv":       {"TotalsRows"},
		"--set MaxRetryNumber=two": {"MaxRetryNumber"},
		"--config none.xlsx":       {"none.xlsx"},
		"--output in.xlsx":         {"--write-back"},
		"--output out.pdf":         {".csv"},
		"--queue q":                {"not both"},
		"--workers 0":              {"--workers"},
		"--colour":                 {"--help"},
	} {
		r := o.expect(2, o.run(strings.Fields(args)...))
		for _, word := range words {
			assert.Contains(t, r.errors, word, args)
		}
	}
	assert.Contains(t, o.expect(1, o.run("--store", "junk.db")).errors, "backup")
	assert.Empty(t, o.seen())
	assert.Equal(t, whole, mustRead(t, o.path("in.xlsx")))
}

func TestAResultsFileThatCannotBeWrittenLosesNothing(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10")
	require.NoError(t, os.MkdirAll(o.path("in.results.xlsx/blocked"), 0o700))
	assert.Contains(t, o.expect(1, o.run()).errors, "report --batch in/Rows")
	o.expect(0, o.command("report", "--batch", "in/Rows", "--output", "again.csv", "--html", "again.html"))
	assert.Equal(t, []string{"R-A"}, o.column("again.csv", "Receipt"))
	assert.Contains(t, string(mustRead(t, o.path("again.html"))), "R-A")
}

func TestTextStaysTextAndSecretsStaySecret(t *testing.T) {
	const secret = `s3cret"<pa55>`
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10", "B=20", "C=30")
	o.handle(func(op, row string, _ func() string) string {
		return map[string]string{"payA": "=1+1", "payB": secret, "checkC": "system " + secret}[op+row]
	})
	r := o.expect(3, o.command("--input", "in.xlsx", "--key", "ID", "--set", "BankPassword="+secret, "--html", "report.html", "--write-back"))
	for _, file := range []string{"in.xlsx", "in.results.xlsx"} {
		assert.Equal(t, []string{"=1+1", "****", ""}, o.column(file, "Receipt"))
	}
	assert.NotContains(t, r.out+r.errors+o.log()+string(mustRead(t, o.path("report.html"))), "s3cret")
	for line := range strings.Lines(o.log()) {
		assert.True(t, json.Valid([]byte(line)), line)
	}
}

func TestCheck(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=ten", "B=20", "=30", "D=")
	r := o.expect(2, o.command("check", "--input", "in.xlsx", "--key", "ID",
		"--set", "MaxRetryNumber=2", "--set", "RetryInterval=5", "--set", "RetryBackoffMultiplier=2", "--set", "MaxConsecutiveSystemExceptions=3"))
	for _, text := range []string{"cell B2", "cell A4", "cell B5", "The robot owns", "at most 3 attempts, after waits of 5s, 10s", "one bad row"} {
		assert.Contains(t, r.out, text)
	}
	assert.Empty(t, o.seen())
	assert.NoDirExists(t, o.path(".reframe"))
}

func TestTheSampleBot(t *testing.T) {
	o, bot, reframe := newOffice(t), testenv.Build(t, "./cmd/bot"), testenv.Build(t, "./cmd/reframe")
	require.NoError(t, os.CopyFS(o.path("testdata"), os.DirFS("../../testdata")))
	require.NoError(t, os.WriteFile(o.path("Config.xlsx"), mustRead(t, "../../Config.xlsx"), 0o600))
	use := func(program string) {
		o.argv = func(args []string) []string { return append([]string{program}, args...) }
	}
	entries := func() int { return strings.Count(string(mustRead(t, o.path(".reframe/ledger.jsonl"))), "\n") }
	use(bot)
	r := o.expect(0, o.command("--json"))
	assert.Equal(t, runner.Counts{Success: 10, Business: 2}, r.Counts)
	assert.Contains(t, r.errors, "Retry 1 succeeded")
	assert.Contains(t, o.expect(0, o.command()).out, "Nothing is left to do. To work every row again, add --restart")
	assert.Equal(t, 10, entries())

	use(reframe)
	o.expect(0, o.command("queue", "create", "invoices", "--max-retries", "1"))
	o.expect(0, o.command("queue", "add", "invoices", "--input", filepath.Join("testdata", "invoices.xlsx"), "--key", "Invoice No"))
	use(bot)
	assert.Contains(t, o.expect(0, o.command("check", "--queue", "invoices")).out, "no effect with a queue")
	assert.Equal(t, runner.Counts{Success: 10, Business: 2}, o.expect(0, o.command("--queue", "invoices", "--json")).Counts)
	assert.Equal(t, 10, entries(), "what was posted from the sheet is not posted again")
	o.expect(2, o.command("--queue", "unknown"))
}

func TestAdviceFitsTheBatch(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=1")
	o.expect(0, o.run())
	assert.Contains(t, o.expect(2, o.run("--key", "amount")).errors, `begun with the key column "ID", and this run has the key column "Amount"`)

	o.sheet("in.xlsx", "A=2")
	out := o.expect(3, o.command("--input", "in.xlsx", "--key", "ID")).out
	assert.Contains(t, out, "Needs a person")
	assert.NotContains(t, out, "Nothing is left")
}
