package jobs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store/storetest"
)

func TestOnlyPicksRowsOfASheet(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := dryOffice(t, location)
		o.sheet("in.xlsx", "Inv A=1", "1001=2", "x,y=3", "1=4", "5=5", "1,5=6")
		for only, want := range map[string]string{"inv a,Z": `names "Z"`, "": "lacks a key", "1,": "lacks a key", "1,5": "one key or 2"} {
			assert.Contains(t, o.expect(2, o.run("--only", only)).errors, want)
		}
		assert.Contains(t, o.expect(2, o.run("--only", "1", "--restart")).errors, "--restart does not apply")
		assert.Empty(t, o.seen())

		_, statuses := o.rehearse(location, 0, append(onSheet, "--only", "1001")...)
		assert.Equal(t, []string{"Pending", "Would run", "Pending", "Pending", "Pending", "Pending"}, statuses)

		r := o.expect(0, o.run("--only", "INV  a, 1001.0", "--only", "x,y", "--only", `"1,5"`))
		assert.Equal(t, runner.Counts{Success: 4, Pending: 2}, r.Counts)
		assert.Regexp(t, `"left_unfinished":\s*0`, r.out)
		assert.Equal(t, map[string]int{"Inv A": 1, "1001": 1, "x,y": 1, "1,5": 1}, o.payments())
		o.seen()
		assert.Contains(t, o.expect(0, o.command(append([]string{"run", "--only", "1001"}, onSheet...)...)).out, "still pending")
		assert.Empty(t, o.seen())
		assert.Equal(t, runner.Counts{Success: 6}, o.expect(0, o.run()).Counts)
	})
}

func TestOnlyPicksItemsOfAQueueWithTheirRetries(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := dryOffice(t, location)
		fillQueue(t, location, "A", "B", "C")
		o.expect(2, o.command("run", "--queue", "work", "--only", "B,Z"))
		o.at("check B", func(func() string) string {
			o.handle(nil)
			return "system"
		})
		r := o.expect(0, o.command("run", "--json", "--queue", "work", "--only", "b"))
		assert.Equal(t, runner.Counts{Success: 1, Pending: 2}, r.Counts)
		assert.Equal(t, map[string]int{"B": 1}, o.payments())
	})
}

func TestOnlyLosesNoFileOfAnInbox(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := dryOffice(t, location)
		o.arrive("mon.csv", "A=1", "B=2")
		o.arrive("tue.csv", "C=3", "D=4")
		o.work(2, "--only", "D,Z")
		assert.Equal(t, []string{"mon.csv", "tue.csv"}, o.files(""))
		r, _ := o.work(0, "--only", "D")
		assert.Equal(t, runner.Counts{Success: 1, Pending: 3}, r.Counts)
		assert.Equal(t, "D", o.paying())
		o.work(0, "--only", "B")
		assert.Equal(t, "B", o.paying())
		o.work(0)
		assert.Equal(t, "A C", o.paying())
	})
}

func TestOnlyKnowsFinishedWork(t *testing.T) {
	for _, road := range []string{"queue", "inbox"} {
		t.Run(road, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				o := dryOffice(t, location)
				give := func(references ...string) { fillQueue(t, location, references...) }
				run := []string{"run", "--queue", "work"}
				if road == "inbox" {
					give = func(references ...string) { o.arrive("day.csv", `"`+strings.Join(references, `"=1`+"\n\"")+`"=1`) }
					run = []string{"run", "--key", "ID", "--inbox", "in"}
				}
				only := func(keys string) ran { return o.command(append(run, "--only", keys)...) }
				give("Old", "B,C")
				o.expect(0, o.command(run...))
				o.seen()
				give("B", "C", "D")
				assert.Contains(t, o.expect(2, only("B,C")).errors, "one key or 2")
				assert.Contains(t, o.expect(2, only("old,Z")).errors, `names "Z"`)
				o.expect(0, only("Old,b"))
				o.expect(0, only("OLD,d"))
				assert.Equal(t, "B D", o.paying())
			})
		})
	}
}
