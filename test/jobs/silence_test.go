package jobs_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/internal/workbooks"
)

// notices are the keys of `run --json` that tell what the counts do not.
type notices struct {
	LeftUnfinished int      `json:"left_unfinished"`
	LeftRows       []string `json:"left_rows"`
	PreviousFile   string   `json:"previous_file"`
	MarksKept      int      `json:"marks_kept"`
	NewStore       bool     `json:"new_store"`
	PreviousStore  string   `json:"previous_store"`
}

func noticesOf(t *testing.T, r ran) (n notices) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(r.out), &n), r.errors)
	return n
}

func TestRowsThatLeaveAreNamed(t *testing.T) {
	inOffice(t, "of every kind", func(t *testing.T, o *office) {
		o.sheet("in.xlsx", "DONE=1", "LATER=2", "REFUSED=3", "CLOSED=x", "UNTRIED=5")
		answers := map[string]string{"LATER": "postpone", "REFUSED": "business"}
		o.handle(func(_, row string, act func() string) string {
			if answers[row] != "" {
				return answers[row]
			}
			return act()
		})
		o.run("--max-items", "4")
		o.expect(0, o.command("items", "resolve", o.id("CLOSED")))
		o.sheet("in.xlsx", "NEW=1")
		want := notices{LeftUnfinished: 3, LeftRows: []string{"LATER", "REFUSED", "UNTRIED"}}
		assert.Equal(t, want, noticesOf(t, o.expect(0, o.run())))
		assert.Zero(t, noticesOf(t, o.expect(0, o.run())))
		assert.Regexp(t, `(?s)LATER.*REFUSED.*UNTRIED.*\n3 items`, o.expect(0, o.command("items", "--status", "left")).out)
		assert.Regexp(t, `REFUSED +Failed \(.*left the sheet\)`, o.expect(0, o.command("items", "--status", "Failed")).out)
	})
	inOffice(t, "by a job that is killed", func(t *testing.T, o *office) {
		o.expect(0, o.run("--max-items", "1"))
		o.sheet("in.xlsx", "C=30")
		o.crashAfter("open")
		assert.Contains(t, o.run().errors, "1 row left the sheet unfinished: B.")
	})
	inOffice(t, "unless the job finishes them", func(t *testing.T, o *office) {
		o.crashAfter("mail A")
		o.run()
		o.handle(nil)
		o.sheet("in.xlsx", "B=20")
		assert.Zero(t, noticesOf(t, o.expect(0, o.run())))
	})
	inOffice(t, "when another folder's file has the name", func(t *testing.T, o *office) {
		o.expect(0, o.run("--max-items", "1"))
		require.NoError(t, os.Mkdir(o.path("north"), 0o700))
		o.sheet("north/in.xlsx", "C=30")
		out := o.expect(0, o.command("--input", "north/in.xlsx", "--key", "ID")).out
		assert.Regexp(t, `another path: it was .*in.xlsx, and is now .*north.in.xlsx`, out)
		assert.Contains(t, out, "Left the sheet unfinished: 1 row\n  B\n")
		_, advice, _ := strings.Cut(out, " items list ")
		advice, _, _ = strings.Cut(advice, "\n")
		assert.Contains(t, o.expect(0, o.command(strings.Fields("items list "+advice)...)).out, "1 item of")
		assert.Contains(t, noticesOf(t, o.expect(0, o.run())).PreviousFile, "north")
	})
}

func TestAWriteBackKeepsMarks(t *testing.T) {
	inOffice(t, "that the store does not bear out", func(t *testing.T, o *office) {
		o.env = append(o.env, "TEST_PAY=ordinary") // a bot with a Once step is refused sooner
		o.answer("open", "system")
		headers := []string{"ID", "Amount", "Bot Status", "Bot Retries", "Bot Error Code", "Bot Message", "Bot Finished", "Receipt"}
		require.NoError(t, workbooks.WriteSheet(o.path("in.xlsx"), "Rows", headers, [][]any{
			{"A", 1, "successful", 2, "", "", "", "R-A"}, {"B", 2, "IN DOUBT", 0, "", "why", "", ""}, {"C", 3, "Postponed"},
		}))
		kept := strings.Join(headers, ",") + "\nA,1,successful,2,,,,\"R-A\"\nB,2,IN DOUBT,0,,why,,\n"
		require.NoError(t, os.WriteFile(o.path("in.csv"), []byte(kept+"C,3,Postponed,,,,,\n"), 0o600))
		for _, file := range []string{"in.xlsx", "in.csv"} {
			r := o.expect(5, o.run("--input", file, "--write-back"))
			assert.Equal(t, 2, noticesOf(t, r).MarksKept)
			assert.Contains(t, r.errors, "left 2 rows unchanged (A, B)")
			assert.Contains(t, o.expect(0, o.command("report", "--write-back")).errors, "left 2 rows unchanged")
			assert.Equal(t, []string{"successful", "IN DOUBT", "Pending"}, o.column(file, "Bot Status"))
			assert.Equal(t, []string{"2", "0", "0"}, o.column(file, "Bot Retries"))
		}
		assert.Equal(t, kept+"C,3,Pending,0,,,,\n", string(mustRead(t, o.path("in.csv"))))
	})
	inOffice(t, "until its own doubt is cleared", func(t *testing.T, o *office) {
		o.env = append(o.env, "TEST_PAY=unverifiable")
		o.answer("pay A", "system")
		o.expect(3, o.run("--write-back"))
		assert.Equal(t, []string{"In doubt", "Successful"}, o.column("in.xlsx", "Bot Status"))
		o.expect(0, o.command("items", "settle", o.id("A"), "--not-done"))
		assert.Empty(t, o.expect(0, o.command("report", "--write-back")).errors)
		assert.Equal(t, []string{"Pending", "Successful"}, o.column("in.xlsx", "Bot Status"))
	})
}

func TestANewStoreIsAnnounced(t *testing.T) {
	inOffice(t, "with the one before", func(t *testing.T, o *office) {
		cache := t.TempDir()
		o.env = append(o.env, testenv.CacheVariable()+"="+cache, "TEST_PAY=ordinary")
		first := o.expect(0, o.run())
		assert.Equal(t, notices{NewStore: true}, noticesOf(t, first))
		_, name, found := strings.Cut(first.errors, "This is a new store, which knows of no earlier work: ")
		require.True(t, found, first.errors)
		name, _, _ = strings.Cut(name, ".\n")
		assert.NotContains(t, o.expect(0, o.run()).errors, "new store")

		o.env = append(o.env, "TEST_PAY=")
		refused := o.expect(2, o.command("--input", "in.xlsx", "--store", "other.db"))
		assert.Contains(t, refused.errors, "last used "+name)
		second := o.expect(0, o.run("--store", "other.db"))
		assert.Equal(t, notices{NewStore: true, PreviousStore: name}, noticesOf(t, second))
	})
}

func TestASyncedStoreEarnsAWarning(t *testing.T) {
	o := newOffice(t)
	o.sheet("in.xlsx", "A=10")
	args := []string{"--input", "in.xlsx", "--key", "ID", "--store", filepath.Join("OneDrive - Contoso", "store.db")}
	const warning = "is in a synced folder (OneDrive - Contoso)"
	assert.Contains(t, o.expect(0, o.command(append([]string{"check"}, args...)...)).out, warning)
	assert.Contains(t, o.expect(0, o.command(args...)).errors, warning)
}
