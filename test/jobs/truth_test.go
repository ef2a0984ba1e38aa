package jobs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

// summary runs in.xlsx, and returns what the job prints for people.
func (o *office) summary(exit int, args ...string) string {
	o.t.Helper()
	args = append([]string{"run", "--input", "in.xlsx", "--key", "ID"}, args...)
	return strings.TrimSpace(o.expect(exit, o.command(args...)).out)
}

func TestTheCommandsTellTheTruth(t *testing.T) {
	inOffice(t, "a killed job's row is settled with no run", func(t *testing.T, o *office) {
		o.crashAfter("pay A")
		o.run()
		o.handle(nil)
		o.expect(0, o.command("items", "settle", "1", "--done", "--output", "Receipt=R-9"))
		o.seen()
		o.expect(0, o.run())
		assert.NotContains(t, o.seen(), "verify")
		assert.Equal(t, map[string]int{"A": 1, "B": 1}, o.payments())
		assert.Equal(t, []string{"R-9", "R-B"}, o.column("in.results.xlsx", "Receipt"))
	})
	inOffice(t, "or else it is verified, and goes on", func(t *testing.T, o *office) {
		o.crashAfter("pay A")
		o.run()
		o.handle(nil)
		assert.Contains(t, o.expect(0, o.command("items", "--status", "waiting")).out, "IN_DOUBT")
		o.seen()
		o.expect(0, o.run("--set", "MaxRetryNumber=0"))
		assert.Contains(t, o.seen(), "verify A, mail A")
		assert.Equal(t, map[string]int{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "a healthy robot's row is in progress", func(t *testing.T, o *office) {
		var listed, doubts string
		o.at("pay A", func(act func() string) string {
			listed = o.command("items", "list", "--json").out
			doubts = o.command("items", "list", "--json", "--status", "in doubt").out
			o.command("report", "--output", "now.csv")
			return act()
		})
		o.expect(0, o.run())
		assert.Contains(t, listed, `"outcome":"In progress"`)
		assert.Empty(t, doubts)
		assert.Equal(t, []string{"In progress", "Pending"}, o.column("now.csv", "Bot Status"))
	})

	const saw = `The step "pay" was done before the data changed: Amount was "10" and is now "900".`
	for _, c := range []struct{ verb, fails, status string }{
		{"retry", "mail A", "Successful"},
		{"resolve", "mail A", "Business exception"},
		{"discard", "mail A", "Business exception"},
		{"resolve", "nothing", "Successful"},
	} {
		inOffice(t, "what was paid outlasts "+c.verb+" after "+c.fails+" failed", func(t *testing.T, o *office) {
			o.answer(c.fails, "business")
			o.expect(0, o.run())
			o.handle(nil)
			o.sheet("in.xlsx", "A=900", "B=20")
			o.expect(3, o.run())
			assert.Contains(t, o.expect(0, o.command("items", c.verb, "--all")).errors, "Warning: Item 1 (A): "+saw)
			o.expect(0, o.run())
			assert.Equal(t, 1, o.payments()["A"])
			assert.Equal(t, c.status, o.column("in.results.xlsx", "Bot Status")[0])
			assert.Contains(t, o.column("in.results.xlsx", "Bot Message")[0], saw)
			assert.Contains(t, o.expect(0, o.command("items", "history", "A")).out, saw)
			assert.Equal(t, 2, strings.Count(o.expect(0, o.command("items", "show", "1")).out, saw), "message and trail")
		})
	}
	inOffice(t, "a change that is resolved is no exception", func(t *testing.T, o *office) {
		o.expect(0, o.run("--set", "OncePer=key"))
		o.sheet("next.xlsx", "A=900")
		next := []string{"--input", "next.xlsx", "--set", "OncePer=key"}
		o.expect(3, o.run(next...))
		o.expect(0, o.command("items", "resolve", o.id("A")))
		assert.Equal(t, runner.Counts{Resolved: 1}, o.expect(0, o.run(next...)).Counts)
		assert.Equal(t, []string{"Resolved"}, o.column("next.results.xlsx", "Bot Status"))
	})

	inOffice(t, "a summary opens with what is open, and a report has its job's attempts", func(t *testing.T, o *office) {
		fail := func(how string) {
			o.handle(func(op, _ string, act func() string) string {
				if op == "check" {
					return how
				}
				return act()
			})
		}
		fail("system")
		assert.Regexp(t, `^2 rows need a person\.\nFinished: `, o.summary(3, "--set", "MaxRetryNumber=0", "--html", "1.html"))
		assert.Contains(t, string(mustRead(t, o.path("1.html"))), "Finished with failures.")
		fail("business")
		assert.Regexp(t, `^2 rows have a business exception, and none succeeded\.\n`, o.summary(0, "--retry-failed"))
		o.answer("check B", "postpone")
		assert.Regexp(t, `^1 row waits until \d{4}-.*\nStopped: some work is left`, o.summary(4, "--retry-failed"))

		o.expect(0, o.command("report", "--job", "1"))
		assert.Equal(t, []string{"System exception", "System exception"}, o.column("job-1.xlsx", "Bot Status"))
		assert.Equal(t, []string{"", ""}, o.column("job-1.xlsx", "Receipt"))
		assert.Equal(t, []string{"Successful", "Postponed"}, o.column("in.results.xlsx", "Bot Status"))
		o.expect(0, o.command("report", "--job", "2", "--html", "2.html"))
		page := string(mustRead(t, o.path("2.html")))
		assert.Contains(t, page, "<b>0</b>Successful")
		assert.Contains(t, page, "Finished with failures. It ran to the end.")
		assert.Regexp(t, `(?m)^2 .* Finished with failures `, o.expect(0, o.command("jobs")).out)
		assert.NotRegexp(t, `no_more_data|job 1,|job 3,`, page)
	})
}

func TestAQueuesJobSaysUntilWhenItsItemsWait(t *testing.T) {
	program := testenv.Build(t, "./cmd/reframe")
	storetest.Each(t, func(t *testing.T, location string) {
		o := newOffice(t)
		fillQueue(t, location, "A", "B")
		o.answer("check A", "postpone")
		local := []string{"--queue", "work", "--store", location}
		for _, flags := range [][]string{local, local, o.serve(program, location)} {
			out := o.expect(0, o.command(slices.Concat([]string{"run"}, flags)...)).out
			assert.Regexp(t, `^\s*1 item waits until \d{4}-.*\nFinished: `, out)
		}
	})
}

func TestAKilledRobotsItemIsSettledWithNoServer(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := newOffice(t)
		o.env = append(o.env, "REFRAME_STORE="+location, "TEST_PAY=without Verify")
		fillQueue(t, location, "A")
		o.crashAfter("pay A")
		o.command("run", "--queue", "work")
		o.handle(nil)
		o.expect(0, o.command("items", "settle", "1", "--done"))
		assert.Equal(t, 1, o.expect(0, o.command("run", "--queue", "work", "--json")).Counts.Success)
		assert.Equal(t, map[string]int{"A": 1}, o.payments())
	})
}
