package oncetest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

var seeds = flag.Int("seeds", 3, "how many random runs of days to try on each database")

func TestRandomDaysPayNoKeyTwiceAndLoseNone(t *testing.T) {
	for name, location := range map[string]func(testing.TB) string{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(testenv.Size(*seeds, 1)) {
				t.Run(fmt.Sprint(seed), func(t *testing.T) { newDays(newOffice(t, location(t)), seed).live(10) })
			}
		})
	}
}

// days is an office in which things happen at random, with the model of what should come of them.
type days struct {
	*office
	model  *model
	random *rand.Rand
	verify bool
	// books holds each invoice as the next export would show it.
	books []invoice
	// jobs work each place as it stands, and busy are the places that a robot is at.
	jobs map[string]job
	busy map[string]bool
}

func newDays(o *office, seed uint64) *days {
	return &days{
		office: o, model: newModel(), random: rand.New(rand.NewPCG(seed, 0)), verify: seed%2 == 1,
		jobs: map[string]job{}, busy: map[string]bool{},
	}
}

func (d *days) oneIn(n int) bool { return d.random.IntN(n) == 0 }

func pick[T any](d *days, choices ...T) T { return choices[d.random.IntN(len(choices))] }

func (d *days) live(n int) {
	defer func() {
		if d.Failed() {
			d.logItems()
		}
	}()
	for day := range n {
		d.Logf("day %d", day)
		d.keepBooks()
		for range 1 + d.random.IntN(2) {
			d.work(d.arrive())
		}
		d.attend()
		if d.oneIn(2) {
			d.work(pick(d, d.places()...))
		}
		d.passNight()
	}
	d.drain()
	// Once people have dealt with all that waits, nothing may be left unpaid.
	for round := 0; d.clearWaiting(); round++ {
		require.Less(d, round, 10, "items keep coming back to wait for a person")
		d.drain()
	}
}

func (d *days) places() []string { return slices.Sorted(maps.Keys(d.jobs)) }

// keepBooks adds invoices, and corrects or respells some. No invoice has both done to it, since one with
// another key and another amount cannot be told from a new one.
func (d *days) keepBooks() {
	for range 1 + d.random.IntN(2) {
		n := len(d.books) + 1
		d.books = append(d.books, invoice{fmt.Sprintf(pick(d, "00%d", "INV-%d"), 100+n), fmt.Sprint("v", n), "10"})
	}
	for i := range d.books {
		row := &d.books[i]
		switch {
		case !d.oneIn(5):
		case i%2 == 0:
			row.Amount = pick(d, "10", "20", "30")
		case strings.Contains(row.Invoice, "INV"):
			row.Invoice = fmt.Sprintf(pick(d, "INV-%d", "INV–%d", "'INV-%d"), 101+i)
		default:
			row.Invoice = fmt.Sprintf(pick(d, "00%d", "%d"), 101+i)
		}
	}
}

// arrive hands in some of the latest invoices by any road, and returns the place.
func (d *days) arrive() (place string) {
	rows := slices.Clone(d.books[max(0, len(d.books)-5):])
	d.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	rows = rows[:1+d.random.IntN(len(rows))]
	for place == "" || d.busy[place] {
		place = pick(d, "sheet-a", "sheet-b", fmt.Sprint("sheet-", len(d.jobs)), "list-a", "queue-a", "server-a")
	}
	d.handIn(place, rows...)
	return place
}

func (d *days) handIn(place string, rows ...invoice) {
	d.Logf("%s gets %v", place, rows)
	kind, _, _ := strings.Cut(place, "-")
	d.jobs[place] = roads[kind](d.office, place, rows...)
	if d.jobs[place].Queue == "" {
		d.model.replace(place, rows)
		return
	}
	d.model.add(place, rows)
	for _, row := range rows {
		delete(d.model.deleted, row.Vendor)
	}
}

// work runs a robot that meets faults.
func (d *days) work(place string) {
	j := d.jobs[place].with(robot{verify: d.verify, at: d.meddle})
	j.Set = []string{fmt.Sprint("MaxRetryNumber=", d.random.IntN(2))}
	j.MaxItems = pick(d, 0, 0, 0, 1, 2)
	j.RetryFailed = j.Queue == "" && d.oneIn(6)
	d.Logf("%s is worked: %v, max items %d, retry failed %t", place, j.Set, j.MaxItems, j.RetryFailed)
	d.busy[place] = true
	d.run(j)
	delete(d.busy, place)
	d.Logf("%s is left, with %s paid", place, d.paid())
	require.Empty(d, d.model.untrue(d.observe()))
}

// meddle gives a robot a fault, or holds it while a second robot works.
func (d *days) meddle(when moment, row invoice) error {
	if len(d.busy) == 1 && d.oneIn(16) {
		d.Logf("  %v is held %s", row, when)
		d.work(d.arrive())
	}
	if !d.oneIn(7) {
		return nil
	}
	faults := []error{errKilled, errFroze}
	if when != afterMoney { // from a Once step, these promise that nothing happened
		faults = append(faults, errRejected, postponed(), framework.NotDone(errFroze))
	}
	err := pick(d, faults...)
	d.Logf("  %v %s: %v", row, when, err)
	return err
}

// attend has a person deal with some items.
func (d *days) attend() {
	for _, it := range d.items() {
		switch {
		case it.Waits() && d.oneIn(2):
			d.decide(it, pick(d, item.Retry, item.Retry, item.Retry, item.Resolve, item.Discard))
		case it.Allows(item.Delete) && d.oneIn(10):
			d.decide(it, item.Delete)
			if d.oneIn(2) {
				q, err := d.db.QueueByID(d.Context(), it.QueueID)
				require.NoError(d, err)
				d.handIn(q.Name, rowOf(framework.Data(it.Data)))
			}
		}
	}
	for _, place := range d.places() {
		if d.jobs[place].Queue != "" && d.oneIn(5) {
			d.Logf("%s is purged of %d", place, d.purge(place))
		}
	}
}

// decide does verb as a truthful person would. A retry of a doubt is its settlement, a retry that is
// refused gives way to resolving, and an unpaid invoice is paid by hand before it is resolved.
func (d *days) decide(it *item.Item, verb item.Verb) {
	vendor := rowOf(framework.Data(it.Data)).Vendor
	paid := len(d.paymentsTo(vendor)) > 0
	switch {
	case verb != item.Retry:
	case it.InDoubt() && paid:
		verb = item.SettleDone
	case it.InDoubt():
		verb = item.SettleNotDone
	case !it.Allows(item.Retry), it.Code == item.CodeEarlierDoubt && paid:
		verb = item.Resolve
	}
	switch {
	case verb == item.Resolve && !paid:
		d.model.byHand[vendor] = true
	case verb == item.Discard:
		d.model.discarded[vendor] = true
	case verb == item.Delete:
		d.model.deleted[vendor] = true
	}
	d.Logf("%s: %s, which had %q", verb, it.Label(), it.Verdict().Code)
	d.act(verb, it)
}

func (d *days) clearWaiting() (found bool) {
	for _, it := range d.items() {
		if it.Waits() {
			found = true
			d.decide(it, item.Retry)
		}
	}
	return found
}

// drain works every place with no faults, until that changes nothing.
func (d *days) drain() {
	var before []string
	for round := 0; !slices.Equal(before, d.verdicts()); round++ {
		require.Less(d, round, 10, "the robots never come to rest")
		before = d.verdicts()
		for _, place := range d.places() {
			d.run(d.jobs[place].with(robot{verify: d.verify}))
		}
		d.Logf("all is worked, with %s paid", d.paid())
		d.passNight()
	}
	seen := d.observe()
	require.Empty(d, d.model.untrue(seen))
	require.Empty(d, d.model.lost(seen))
}

func (d *days) observe() map[string]observed {
	seen := map[string]observed{}
	for _, row := range d.books {
		seen[row.Vendor] = observed{payments: len(d.paymentsTo(row.Vendor))}
	}
	for _, it := range d.items() {
		vendor := rowOf(framework.Data(it.Data)).Vendor
		s := seen[vendor]
		s.successful = s.successful || it.Status == item.Successful
		s.waits = s.waits || it.Waits()
		seen[vendor] = s
	}
	return seen
}

func (d *days) logItems() {
	for _, it := range d.items() {
		d.Logf("item %d of place %d, row %d: %v is %s %s with %d checkpoints; %+v", it.ID, it.QueueID, it.Row,
			rowOf(framework.Data(it.Data)), it.Status, it.Fallout(), len(it.Checkpoints), it.Verdict())
	}
}
