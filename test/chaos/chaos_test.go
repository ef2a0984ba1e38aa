//go:build unix

// Package chaos_test works a queue on PostgreSQL with real robots, while they and the database fail.
package chaos_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/sources/queue"
)

const (
	robots   = 8
	rounds   = 20
	perRound = 250
	password = "hunter2secret"
	// patience is only ever used up by a failing test.
	patience = 3 * time.Minute
)

type chaos struct {
	fleet
	server     *storetest.Server
	store      *store.Store
	dispatcher *queue.Dispatcher
	random     *rand.Rand
	added      int
	// doubtful are the invoices that must end in doubt.
	doubtful []string
}

func TestRobotsAndDatabaseFail(t *testing.T) {
	testenv.Outside(t, "kills robots and PostgreSQL for most of a minute")
	c := &chaos{server: storetest.NewServer(t), random: rand.New(rand.NewPCG(5, 8))}
	c.fleet = fleet{
		T: t, dir: t.TempDir(), location: strings.Replace(c.server.URL, "@", ":"+password+"@", 1),
		bank: &bank{payments: map[string]int{}, dead: map[int]bool{}, traps: map[[2]string]*trap{}},
	}
	web := httptest.NewServer(c.bank)
	t.Cleanup(web.Close)
	c.bankURL, c.store = web.URL, storetest.Open(t, c.location)
	var err error
	c.dispatcher, err = queue.Open(t.Context(), c.location)
	require.NoError(t, err)
	defer c.dispatcher.Close()
	require.NoError(t, c.dispatcher.Ensure(t.Context(), "invoices", queue.Settings{MaxRetries: 20, Unique: true}))
	require.NoError(t, c.dispatcher.Ensure(t.Context(), "letters", queue.Settings{}))
	for range robots {
		c.start()
	}

	blows := []func(){
		c.killAnywhere, func() { c.killAt(aboutTo) }, c.pauseBeforeTheStep, c.killAnywhere, c.crashDatabase,
		func() { c.killAt(paying) }, c.pauseInTheStep, c.killAnywhere, c.pauseAnywhere, c.crashDatabase,
	}
	for round := range rounds {
		start := time.Now()
		blows[round%len(blows)]()
		t.Logf("round %d took %s", round+1, time.Since(start).Round(time.Millisecond))
	}
	c.awaitQuiet()
	doubts := c.audit()
	for _, reference := range c.doubtful {
		assert.True(t, slices.ContainsFunc(doubts, func(it *item.Item) bool { return it.Reference == reference }), reference)
	}
	t.Logf("%d robots in all; %d of %d items ended in doubt", c.started, len(doubts), c.added)

	// A person looks in the bank and settles each doubt, and then every invoice is paid once.
	for _, it := range doubts {
		verb := item.SettleNotDone
		if c.bank.paid(it.Reference) > 0 {
			verb = item.SettleDone
		}
		_, err := c.store.Act(t.Context(), item.Action{Verb: verb, Who: "ann"}, store.Target{ID: it.ID})
		require.NoError(t, err)
	}
	c.awaitQuiet()
	assert.Empty(t, c.audit())
	c.stopAll()
}

func reference(n int) string { return fmt.Sprintf("INV-%04d", n) }

// dispatch adds a round of invoices. Deadlines keep a retry copy in its item's place, so that it is
// worked while the robot that lost it is still paused.
func (c *chaos) dispatch() {
	var items []queue.Item
	for range perRound {
		c.added++
		items = append(items, queue.Item{Reference: reference(c.added), Data: invoice{c.added}, Deadline: time.Unix(2e9+int64(c.added), 0)})
	}
	require.NoError(c, c.dispatcher.Add(c.Context(), "invoices", items...))
}

func (c *chaos) await(what string, done func() bool) {
	c.Helper()
	require.Eventually(c, done, patience, 20*time.Millisecond, "waiting until %s", what)
}

// underLoad adds a round, and returns when the robots are in the middle of it.
func (c *chaos) underLoad() {
	middle := c.added + perRound/5 + c.random.IntN(perRound/5)
	c.dispatch()
	c.await("the robots are at work", func() bool { return c.bank.paid(reference(middle))+c.bank.paid(reference(middle+1)) > 0 })
}

// catch adds a round, and returns when a robot makes the call op for an ordinary invoice in it.
func (c *chaos) catch(op string) (pid int, ref string, release func()) {
	inv := invoice{c.added + perRound/2}
	for inv.refused() || inv.flaky() {
		inv.Number++
	}
	t := c.bank.trap(op, reference(inv.Number))
	c.dispatch()
	c.await("a robot is "+op, func() bool { return len(t.caught) > 0 })
	return <-t.caught, reference(inv.Number), func() { close(t.release) }
}

func (c *chaos) anyRobot() int { return c.robots[c.random.IntN(len(c.robots))].Process.Pid }

func (c *chaos) killAnywhere() {
	c.underLoad()
	c.kill(c.anyRobot())
	c.kill(c.anyRobot())
}

// killAt kills a robot inside its Once step. It is known to be dead, so Verify settles either way.
func (c *chaos) killAt(op string) {
	pid, ref, _ := c.catch(op)
	c.kill(pid)
	assert.Equal(c, item.Successful, c.awaitEnd(ref).Status, "killed while %s", op)
}

func (c *chaos) pauseAnywhere() {
	c.underLoad()
	pid := c.anyRobot()
	c.signal(pid, syscall.SIGSTOP)
	c.awaitQuiet() // so any item that it held has been taken from it
	c.signal(pid, syscall.SIGCONT)
}

// pauseBeforeTheStep wakes a robot after another has paid its invoice. It must not start the step.
func (c *chaos) pauseBeforeTheStep() {
	pid, ref, release := c.catch(checking)
	c.signal(pid, syscall.SIGSTOP)
	assert.Equal(c, item.Successful, c.awaitEnd(ref).Status)
	c.signal(pid, syscall.SIGCONT)
	release()
	c.awaitRefusal(ref)
	assert.Equal(c, 1, c.bank.paid(ref))
}

// pauseInTheStep wakes a robot that is about to pay. No other may have paid in its place.
func (c *chaos) pauseInTheStep() {
	pid, ref, release := c.catch(aboutTo)
	c.signal(pid, syscall.SIGSTOP)
	assert.Equal(c, "IN_DOUBT", c.awaitEnd(ref).Code)
	c.signal(pid, syscall.SIGCONT)
	release()
	c.awaitRefusal(ref)
	assert.Equal(c, 1, c.bank.paid(ref))
	c.doubtful = append(c.doubtful, ref)
}

func (c *chaos) crashDatabase() {
	c.underLoad()
	c.server.Crash(c)
	c.server.Start(c)
}

func (c *chaos) items(f query.Filter) (items []*item.Item) {
	for it, err := range query.Items(c.Context(), c.store, f) {
		if assert.NoError(c, err) {
			items = append(items, it)
		}
	}
	return items
}

func (c *chaos) queueID(name string) int64 {
	q, err := c.store.Queue(c.Context(), name)
	require.NoError(c, err)
	return q.ID
}

// awaitEnd returns the last of an invoice's retry chain, once that is final.
func (c *chaos) awaitEnd(ref string) (last *item.Item) {
	f := query.Filter{QueueIDs: []int64{c.queueID("invoices")}, Reference: ref}
	c.await(ref+" has ended", func() bool {
		chain := c.items(f)
		last = chain[len(chain)-1]
		return last.Status == item.Successful || last.Status == item.Failed
	})
	return last
}

func (c *chaos) awaitRefusal(ref string) {
	c.await("the late result of "+ref+" is in its history", func() bool {
		return slices.ContainsFunc(c.items(query.Filter{Reference: ref}), func(it *item.Item) bool {
			return slices.ContainsFunc(it.Attempts, func(a item.Attempt) bool { return a.Refused })
		})
	})
}

func (c *chaos) awaitQuiet() {
	id := c.queueID("invoices")
	c.await("no item is left", func() bool {
		counts, err := query.Counts(c.Context(), c.store, id)
		return err == nil && counts[item.New]+counts[item.InProgress] == 0
	})
}

// audit checks the store against the bank, and returns the items in doubt.
func (c *chaos) audit() (doubts []*item.Item) {
	ends, letters := map[string][]*item.Item{}, map[string]int{}
	for _, it := range c.items(query.Filter{QueueIDs: []int64{c.queueID("invoices")}}) {
		if it.Status != item.Retried {
			ends[it.Reference] = append(ends[it.Reference], it)
		}
	}
	for _, it := range c.items(query.Filter{QueueIDs: []int64{c.queueID("letters")}}) {
		letters[it.Reference]++
	}
	require.Len(c, ends, rounds*perRound)
	for n := 1; n <= rounds*perRound; n++ {
		ref := reference(n)
		require.Len(c, ends[ref], 1, "%s must have one final state", ref)
		it, paid := ends[ref][0], c.bank.paid(ref)
		got := fmt.Sprintf("%s %s, %d letters, paid %d", it.Status, it.Code, letters[ref], paid)
		switch {
		case invoice{n}.refused():
			require.Equal(c, "Failed REFUSED, 0 letters, paid 0", got, ref)
		case it.Code == "IN_DOUBT":
			require.Equal(c, fmt.Sprint("Failed IN_DOUBT, 0 letters, paid ", min(paid, 1)), got, ref)
			doubts = append(doubts, it)
		default:
			require.Equal(c, "Successful , 1 letters, paid 1", got, "%s: %s", ref, it.Message)
		}
	}
	return doubts
}

// stopAll shows that the robots outlived the database's crashes, and logged no password.
func (c *chaos) stopAll() {
	for _, robot := range c.robots {
		c.signal(robot.Process.Pid, syscall.SIGTERM)
	}
	for _, robot := range c.robots {
		_ = robot.Wait()
		assert.Contains(c, []int{3, 4}, robot.ProcessState.ExitCode(), "a robot must end as stopped, or with items that need a person")
	}
	require.NoError(c, filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		assert.False(c, strings.Contains(string(text), password), "%s holds the password", path)
		return err
	}))
}
