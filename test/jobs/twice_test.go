package jobs_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store/storetest"
)

type paid = map[string]int

// inOffice runs a subtest on each database, with the rows A and B in in.xlsx.
func inOffice(t *testing.T, name string, test func(t *testing.T, o *office)) {
	t.Run(name, func(t *testing.T) {
		storetest.Each(t, func(t *testing.T, location string) {
			o := newOffice(t)
			o.env = append(o.env, "REFRAME_STORE="+location)
			o.sheet("in.xlsx", "A=10", "B=20")
			test(t, o)
		})
	})
}

func TestWaysToPayTwice(t *testing.T) {
	inOffice(t, "a second run", func(t *testing.T, o *office) {
		o.expect(0, o.run())
		o.seen()
		assert.Equal(t, 2, o.expect(0, o.run("--retry-failed")).DoneEarlier)
		assert.Empty(t, o.seen(), "no hook is called")
	})
	inOffice(t, "a renamed file", func(t *testing.T, o *office) {
		o.expect(0, o.run())
		o.sheet("in (1).xlsx", "b=20", "C=30")
		assert.Contains(t, o.expect(2, o.run("--input", "in (1).xlsx")).errors, "--batch in/Rows")
		o.sheet("in (1).xlsx", "B=20", "C=30")
		o.expect(0, o.run("--input", "in (1).xlsx", "--batch", "in/Rows"))
		assert.Equal(t, paid{"A": 1, "B": 1, "C": 1}, o.payments())
	})
	inOffice(t, "a copy that was begun first", func(t *testing.T, o *office) {
		o.sheet("copy.xlsx", "C=30", "B=20")
		o.expect(0, o.run("--input", "copy.xlsx", "--max-items", "1"))
		o.expect(0, o.run())
		o.expect(2, o.run("--input", "copy.xlsx"))
		assert.Equal(t, paid{"A": 1, "B": 1, "C": 1}, o.payments())
	})
	inOffice(t, "a restart", func(t *testing.T, o *office) {
		o.expect(0, o.run())
		assert.Contains(t, o.expect(2, o.run("--restart")).errors, "--yes")
		assert.Equal(t, 2, o.expect(0, o.run()).DoneEarlier, "the refused restart left the batch as it was")
		o.expect(0, o.run("--restart", "--yes", "--max-items", "1"))
		o.expect(0, o.run())
		assert.Equal(t, paid{"A": 2, "B": 2}, o.payments())
	})
	inOffice(t, "another key, or none", func(t *testing.T, o *office) {
		assert.Contains(t, o.expect(2, o.command("--input", "in.xlsx")).errors, "need a key")
		assert.Empty(t, o.seen())
		o.expect(0, o.run())
		assert.Contains(t, o.expect(2, o.run("--key", "Amount")).errors, "key column")
		assert.Equal(t, paid{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "a row edited after it was done", func(t *testing.T, o *office) {
		o.expect(0, o.run())
		o.sheet("in.xlsx", "A=11", "B=20.00")
		o.expect(3, o.run("--retry-failed"))
		assert.Equal(t, []string{"DATA_CHANGED", ""}, o.column("in.results.xlsx", "Bot Error Code"))
		o.expect(0, o.command("items", "resolve", o.id("A")))
		o.expect(0, o.run())
		assert.Equal(t, paid{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "a row edited after its Once step", func(t *testing.T, o *office) {
		o.crashAfter("mail A")
		o.run()
		o.handle(nil)
		o.sheet("in.xlsx", "A=11", "B=20")
		assert.Equal(t, runner.Counts{Success: 1, System: 1}, o.expect(3, o.run("--retry-failed")).Counts)
		o.expect(0, o.command("items", "retry", o.id("A")))
		assert.Equal(t, runner.Counts{Success: 2}, o.expect(0, o.run()).Counts)
		assert.Equal(t, paid{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "a row that leaves and returns", func(t *testing.T, o *office) {
		o.expect(0, o.run("--max-items", "1"))
		o.sheet("in.xlsx", "C=30")
		assert.Equal(t, runner.Counts{Success: 1}, o.expect(0, o.run()).Counts)
		o.sheet("in.xlsx", "C=30", "B=20", "A=10")
		assert.Equal(t, runner.Counts{Success: 3}, o.expect(0, o.run()).Counts)
		assert.Equal(t, paid{"A": 1, "B": 1, "C": 1}, o.payments())
	})
	inOffice(t, "a row that leaves in doubt", func(t *testing.T, o *office) {
		o.at("pay A", func(func() string) string { o.signal(os.Kill); return "" })
		o.run()
		o.handle(nil)
		o.sheet("in.xlsx", "B=20")
		assert.Contains(t, o.seen(), "pay A")
		o.run()
		assert.Contains(t, o.seen(), "verify A")
		assert.Equal(t, paid{"B": 1}, o.payments())
	})
	inOffice(t, "a write-back", func(t *testing.T, o *office) {
		o.at("mail B", func(act func() string) string { o.sheet("in.xlsx", "C=30", "B=20", "A=10"); return act() })
		o.expect(0, o.run("--write-back"))
		assert.Equal(t, []string{"", "R-B", "R-A"}, o.column("in.xlsx", "Receipt"), "what was typed meanwhile is kept")
		o.handle(nil)
		o.expect(0, o.run("--write-back"))
		o.expect(0, o.run("--write-back"))
		assert.Equal(t, []string{"Successful", "Successful", "Successful"}, o.column("in.xlsx", "Bot Status"))
		assert.Contains(t, o.expect(2, o.run("--store", "lost.db")).errors, "Bot Status")
		o.expect(2, o.run("--input", "in.results.xlsx"))
		assert.Equal(t, paid{"A": 1, "B": 1, "C": 1}, o.payments())
	})
	inOffice(t, "a write-back with no key", func(t *testing.T, o *office) {
		o.env = append(o.env, "TEST_PAY=ordinary")
		o.sheet("in.xlsx", "A=10", "A=10", "B=20")
		for range 2 {
			o.expect(0, o.command("--input", "in.xlsx", "--write-back"))
		}
		assert.Equal(t, paid{"A": 2, "B": 1}, o.payments())
	})
	inOffice(t, "two runs at once", func(t *testing.T, o *office) {
		o.sheet("copy.xlsx", "B=20")
		others := make(chan ran, 3)
		o.at("check A", func(act func() string) string {
			o.handle(nil)
			others <- o.run()
			others <- o.run("--restart", "--yes")
			others <- o.run("--input", "copy.xlsx")
			return act()
		})
		o.expect(0, o.run())
		for range cap(others) {
			assert.Contains(t, o.expect(2, <-others).errors, "being worked")
		}
		assert.Equal(t, paid{"A": 1, "B": 1}, o.payments())
	})
	inOffice(t, "a doubt that only a person can settle", func(t *testing.T, o *office) {
		o.env = append(o.env, "TEST_PAY=unverifiable")
		o.crashAfter("pay A")
		o.run()
		o.answer("pay B", "system")
		for range 2 {
			assert.Equal(t, runner.Counts{InDoubt: 2}, o.expect(3, o.run("--retry-failed", "--set", "MaxRetryNumber=3")).Counts)
		}
		o.handle(nil)
		assert.Contains(t, o.expect(3, o.command("--input", "in.xlsx", "--key", "ID")).out, "items settle "+o.id("A")+" --done")
		o.expect(2, o.command("items", "retry", o.id("A")))
		o.expect(0, o.command("items", "settle", o.id("A"), "--done"))
		o.expect(0, o.command("items", "settle", o.id("B"), "--not-done"))
		o.seen()
		o.expect(0, o.run())
		require.Equal(t, "open, check A, mail A, check B, pay B, mail B, close", o.seen())
	})
}
