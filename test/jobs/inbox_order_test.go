package jobs_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/store/storetest"
)

const withStatus = "ID,Amount,Status\n"

// markingOffice has the SkipColumn Status.
func markingOffice(t *testing.T, location string) *inboxOffice {
	o := newInboxOffice(t)
	o.env = append(o.env, "REFRAME_STORE="+location, "REFRAME_CONFIG_SKIPCOLUMN=Status", "TEST_OUTPUT_AMOUNT=1")
	return o
}

// holdOpen puts Excel's lock beside a file, until closeFile is called.
func (o *inboxOffice) holdOpen(name string) (closeFile func()) {
	o.put("~$"+name, "")
	return func() { require.NoError(o.t, os.Remove(o.path("in/~$"+name))) }
}

func TestInboxNeverPaysARowThatANewerFileMarks(t *testing.T) {
	const monday, tuesday = withStatus + "A,1,\nB,2,\n", withStatus + "A,1,Paid\nB,2,Paid by hand\n"
	for name, before := range map[string]func(o *inboxOffice){
		"not reached":     func(o *inboxOffice) { o.start("--max-items", "1") },
		"postponed":       func(o *inboxOffice) { o.answer("check B", "postpone"); o.work(4) },
		"failed":          func(o *inboxOffice) { o.answer("check B", "system"); o.work(3) },
		"in the same run": func(*inboxOffice) {},
	} {
		t.Run(name, func(t *testing.T) {
			location := storetest.SQLite(t)
			o := markingOffice(t, location)
			o.put("mon.csv", monday)
			before(o)
			o.handle(nil)
			makeDue(t, location)
			o.put("tue.csv", tuesday)
			o.work(0)
			o.work(0, "--retry-failed")
			assert.Zero(t, o.payments()["B"])
		})
	}
}

func TestInboxMarkOutlastsADoubt(t *testing.T) {
	for _, pay := range []string{"", "unverifiable"} {
		t.Run("pay "+pay, func(t *testing.T) {
			o := markingOffice(t, storetest.SQLite(t))
			o.env = append(o.env, "TEST_PAY="+pay)
			o.put("mon.csv", withStatus+"B,2,\n")
			o.at("pay B", func(func() string) string {
				o.signal(os.Kill)
				return "system"
			})
			o.start()
			o.handle(nil)
			o.put("tue.csv", withStatus+"B,2,Paid by hand\n")
			if pay == "" {
				o.start()
				assert.Contains(t, o.seen(), "verify B")
			} else {
				_, in := o.work(3)
				o.expect(0, o.command("items", "settle", o.idIn(in.Batches[0].Batch, "B"), "--not-done"))
			}
			o.work(0, "--retry-failed")
			assert.Empty(t, o.payments())
		})
	}
}

func TestInboxHoldsTheRowsOfAFileThatComesOutOfTurn(t *testing.T) {
	const monday, tuesday = withStatus + "A,1000,\nB,2,\nC,3,\nD,4,\n", withStatus + "A,100,\nB,2,Paid\nC,3,\n"
	// Each puts Monday's file in the inbox, and returns what makes it ready.
	rejected := func(keepNumber bool) func(o *inboxOffice) func() {
		return func(o *inboxOffice) func() {
			o.put("mon.csv", monday+"D,4,\n")
			return func() {
				found, _ := filepath.Glob(o.path("in/rejected/*mon.csv"))
				require.Len(o.t, found, 1)
				name := "mon.csv"
				if keepNumber {
					name = filepath.Base(found[0])
					require.NoError(o.t, os.RemoveAll(o.path("in/rejected")))
				}
				o.put(name, monday)
			}
		}
	}
	for name, delay := range map[string]func(o *inboxOffice) func(){
		"open": func(o *inboxOffice) func() {
			o.put("mon.csv", monday)
			return o.holdOpen("mon.csv")
		},
		"put back":                 rejected(false),
		"put back with its number": rejected(true),
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				o := markingOffice(t, location)
				ready := delay(o)
				o.put("tue.csv", tuesday)
				o.handle(func(op, _ string, act func() string) string {
					if op == "check" {
						return "postpone"
					}
					return act()
				})
				o.start()
				o.handle(nil)
				makeDue(t, location)
				ready()
				r, in := o.work(3)
				assert.Contains(t, r.errors, "tue.csv, which may be newer, has other data")
				assert.Equal(t, []string{"100", ""}, o.column("in/done/"+filepath.Base(in.Batches[0].Results), "Paid")[:2])
				o.work(3, "--retry-failed")
				assert.Equal(t, map[string]int{"A": 1, "C": 1, "D": 1}, o.payments())

				o.expect(0, o.command("items", "retry", o.idIn(in.Batches[1].Batch, "B")))
				o.expect(0, o.command("items", "discard", o.idIn(in.Batches[1].Batch, "A")))
				o.work(0)
				assert.Equal(t, map[string]int{"A": 1, "B": 1, "C": 1, "D": 1}, o.payments())
			})
		})
	}
}

func TestARetryInBulkPaysNoRowThatANewerFileMarksAsPaid(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := markingOffice(t, location)
		o.put("mon.csv", withStatus+"A,1,\nB,2,\n")
		closeFile := o.holdOpen("mon.csv")
		o.put("tue.csv", withStatus+"B,2,Paid\nC,3,\n")
		o.work(4)
		closeFile()
		o.answer("check A", "system")
		_, in := o.work(3)
		monday := in.Batches[0].Batch
		b := o.idIn(monday, "B")
		o.handle(nil)

		passed := o.expect(0, o.command("items", "retry", "--all", "--batch", monday))
		assert.Contains(t, passed.errors, "Passed over 1 item")
		summary := o.expect(3, o.command("run", "--key", "ID", "--inbox", "in")).out
		assert.Equal(t, map[string]int{"A": 1, "C": 1}, o.payments())
		assert.Regexp(t, `if it is out of date: .* items discard `+b, summary)
		assert.Regexp(t, `if it is still to be done: .* items retry `+b, summary)

		o.expect(0, o.command("items", "retry", "--all", "--batch", monday, "--code", "superseded"))
		o.work(0)
		assert.Equal(t, map[string]int{"A": 1, "B": 1, "C": 1}, o.payments())
	})
}

// idIn finds the number of a batch's item.
func (o *inboxOffice) idIn(batch, reference string) string {
	var item struct{ ID json.Number }
	out := o.expect(0, o.command("items", "list", "--json", "--batch", batch, "--reference", reference)).out
	require.NoError(o.t, json.Unmarshal([]byte(out), &item))
	return item.ID.String()
}

func TestInboxOpenRowsWaitForANewerFileThatIsLeft(t *testing.T) {
	o := markingOffice(t, storetest.SQLite(t))
	o.put("mon.csv", withStatus+"Z,1,\nA,1000,\n")
	o.work(0, "--max-items", "1")
	o.put("tue.csv", withStatus+"A,100,\n")
	closeFile := o.holdOpen("tue.csv")
	r, _ := o.work(4)
	assert.Contains(t, r.errors, "wait for the newer file tue.csv")
	assert.Equal(t, "Z", o.paying())
	closeFile()
	_, in := o.work(0)
	assert.Equal(t, []string{"100"}, o.column("in/done/"+filepath.Base(in.Batches[1].Results), "Paid"))
}
