package jobs_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

func (o *office) csv(text string) {
	require.NoError(o.t, os.WriteFile(o.path("in.csv"), []byte(text), 0o600))
}

func TestAMarkedRowInDoubtIsVerifiedAndNeverPaid(t *testing.T) {
	for name, happened := range map[string]bool{"it was paid": true, "it was not": false} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			args := []string{"--input", "in.csv", "--set", "SkipColumn=Status", "--set", "MaxRetryNumber=2"}
			o.csv("ID,Amount,Status\nA,1,\n")
			o.at("pay A", func(act func() string) string {
				defer o.signal(os.Kill)
				if happened {
					return act()
				}
				return ""
			})
			o.run(args...)
			o.handle(nil)
			o.seen()

			o.csv("ID,Amount,Status\nA,1,Paid by hand\n")
			o.run(args...)
			calls := o.seen()
			assert.Contains(t, calls, "verify A")
			o.run(args...)
			assert.NotContains(t, calls+o.seen(), "pay A")
			if happened {
				assert.Contains(t, o.column("in.results.xlsx", "Bot Message")[0], `step "pay" did happen`)
			}
		})
	}
}

func TestMarkingOneOfTwoEqualRowsWithoutAKey(t *testing.T) {
	o := newOffice(t)
	o.env = append(o.env, "TEST_PAY=ordinary")
	o.csv("ID,Amount,Status\nB,2,Open\nA,1,\nA,1,\n")
	o.expect(0, o.command("run", "--input", "in.csv", "--max-items", "2"))

	o.csv("ID,Amount,Status\nB,2,Open\nA,1,Paid\nA,1,\n")
	o.expect(0, o.command("run", "--input", "in.csv", "--set", "SkipColumn=Status", "--set", "SkipValues=Paid"))
	assert.Equal(t, map[string]int{"A": 2, "B": 1}, o.payments())
}

func TestLinesReachARobotBehindTheServer(t *testing.T) {
	s := &server{t: t, program: testenv.Build(t, "./cmd/reframe"), store: storetest.SQLite(t)}
	o := newOffice(t)
	o.csv("ID,Amount,Article,Status\nA,1,Bolts,Open\nB,1,Sand,\nA,1,Nuts,\nB,2,Sand,\n")
	s.run("queue", "create", "work", "--max-retries", "1")
	s.run("queue", "add", "work", "--input", o.path("in.csv"), "--key", "ID",
		"--set", "GroupRows=TRUE", "--set", "SkipColumn=Status", "--set", "SkipValues=Paid")
	s.run("users", "add", "robot", "--role", "robot", "--no-password")
	var key struct{ Secret string }
	require.NoError(t, json.Unmarshal(s.run("users", "keys", "add", "robot", "--json"), &key))
	s.start()
	o.env = append(o.env, "UIPATH_ACCESS_TOKEN="+key.Secret)

	// A's retry finds the lines of its checkpoint unchanged. The robot sees that B's lines differ.
	o.at("mail A", func(func() string) string {
		o.handle(nil)
		return "system"
	})
	o.expect(0, o.command("run", "--queue", "work", "--orchestrator", s.url))
	assert.Equal(t, map[string]int{"A": 1}, o.payments())
	assert.Contains(t, string(s.run("items", "list", "--queue", "work", "--status", "Successful")), "A")
	assert.Contains(t, string(s.run("items", "show", "2")), "the lines of this item differ")
}
