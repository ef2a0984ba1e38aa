package watch

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/schedule"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/testenv"
)

const day = 24 * time.Hour

// fleet is watchers on one store, in virtual time. It is their Launcher, whose jobs take a second.
type fleet struct {
	*store.Store
	t    *testing.T
	plan *Plan
	// jump is how far the store's clock is ahead of the timers, as after a machine has slept.
	jump   atomic.Int64
	ending Ending
	// problem is what is wrong with Config.
	problem string

	mu   sync.Mutex
	runs []store.Run
}

// from2027 opens the store outside virtual time, since a store in memory is kept for reuse with its goroutine.
func from2027(t *testing.T, values map[string]any, poll time.Duration, test func(*testing.T, *fleet)) {
	c, err := config.New(values)
	require.NoError(t, err)
	timing, err := ReadTiming(c)
	require.NoError(t, err)
	f := &fleet{plan: &Plan{Timing: timing, Poll: poll}}
	f.Store, err = store.OpenMemory(func() time.Time { return time.Now().Add(time.Duration(f.jump.Load())) })
	require.NoError(t, err)
	defer f.Close()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)))
		f.t = t
		test(t, f)
	})
}

func (f *fleet) StartRun(ctx context.Context, id string, run store.Run) (bool, error) {
	started, err := f.Store.StartRun(ctx, id, run)
	if started {
		f.mu.Lock()
		defer f.mu.Unlock()
		run.Started = f.Now()
		f.runs = append(f.runs, run)
	}
	return started, err
}

func (f *fleet) Start(string) <-chan Ending {
	ending := make(chan Ending, 1)
	time.AfterFunc(time.Second, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		ending <- f.ending
	})
	return ending
}

func (f *fleet) Adopt() <-chan Ending    { return f.Start("") }
func (f *fleet) Stop(string, bool) error { return nil }

// watch runs watchers for a while, and then kills them.
func (f *fleet) watch(d time.Duration, ids ...string) {
	ctx, kill := context.WithCancel(f.t.Context())
	var all sync.WaitGroup
	for _, id := range ids {
		w := &Watcher{
			Presence: store.Presence{ID: id, Bot: "payer", Host: id}, Store: f, Launcher: f, Info: func(string) {},
			Warn: func(message string) { assert.Regexp(f.t, "job failed|holding work|has a fault", message) },
			Load: func(context.Context) (*Plan, string) { return f.plan, f.problem },
		}
		all.Go(func() { w.Run(ctx) })
	}
	time.Sleep(d)
	synctest.Wait()
	kill()
	all.Wait()
}

func (f *fleet) events(eventType string) (data []map[string]string) {
	require.NoError(f.t, f.Read(f.t.Context(), func(t *store.Tx) (err error) {
		data, err = sqldb.All(t, func(r sqldb.Row) (d map[string]string, err error) {
			err = r.Scan(sqldb.FromJSON(&d))
			return d, err
		}, `SELECT data FROM events WHERE type = ?`, eventType)
		return err
	}))
	return data
}

func TestInAYearNoRunIsDoubledOrMissedInSilence(t *testing.T) {
	testenv.Slow(t, "plays a whole year")
	values := map[string]any{"Schedule": "Sun 02:30; Mon-Fri 07:00", "TimeZone": "Europe/Berlin"}
	from2027(t, values, 12*time.Hour, func(t *testing.T, f *fleet) {
		holidays := []schedule.Day{"2027-01-01", "2027-03-29", "2027-12-24"}
		f.plan.timetable.Holidays = holidays
		f.plan.times, _ = f.plan.timetable.Parse()
		random, begin := rand.New(rand.NewPCG(1, 6)), f.Now()
		for f.Now().Sub(begin) < 365*day {
			ids := [][]string{{"a"}, {"b"}, {"a", "b"}}[random.IntN(3)]
			f.watch(time.Duration(1+random.IntN(20*24))*time.Hour+7*time.Second, ids...)
			down := time.Duration(random.IntN(4*24)) * time.Hour
			if random.IntN(2) == 0 {
				f.jump.Add(int64(down))
				continue
			}
			for ; down > 0; down -= 6 * time.Hour { // a server looks meanwhile
				time.Sleep(6 * time.Hour)
				require.NoError(t, f.NoteMissedRuns(t.Context()))
			}
		}
		f.watch(time.Hour, "a")
		require.NoError(t, f.NoteMissedRuns(t.Context()))

		missed, matched, late := f.events(store.JobMissed), 0, 0
		for date := begin; ; date = date.Add(day) {
			due := time.Date(date.Year(), date.Month(), date.Day(), 7, 0, 0, 0, f.plan.zone)
			switch name := date.Format(time.DateOnly); {
			case date.Weekday() == time.Saturday, slices.Contains(holidays, schedule.Day(name)):
				continue
			case name == "2027-03-28":
				due = date.Add(time.Hour) // 03:00 in summer time
			case name == "2027-10-31":
				due = date.Add(30 * time.Minute) // the first 02:30
			case date.Weekday() == time.Sunday:
				due = due.Add(-270 * time.Minute)
			}
			if due.After(f.Now()) {
				break
			}
			onTime, reports := 0, 0
			for _, run := range f.runs {
				if run.Due.Equal(due) {
					matched++
					assert.LessOrEqual(t, run.Started.Sub(due), day)
					if run.Started.Sub(due) < defaultGrace {
						onTime++
					} else {
						late++
					}
				}
			}
			for _, e := range missed {
				first, _ := time.Parse(time.RFC3339, e["due"])
				last, _ := time.Parse(time.RFC3339, e["last_due"])
				if !due.Before(first) && !due.After(last) {
					reports++
				}
			}
			assert.Equal(t, 1, onTime+reports, "%s had %d runs and %d reports", due, onTime, reports)
		}
		assert.Len(t, f.runs, matched, "every run is for a due time")
		assert.Len(t, slices.CompactFunc(f.runs, func(a, b store.Run) bool { return a.Due.Equal(b.Due) }), matched)
		assert.Greater(t, late, 10)
		t.Logf("%d runs, %d of them made up for, and %d alerts", matched, late, len(missed))
	})
}

func TestAClockThatIsSetBackOrAPauseGivesNoExtraRun(t *testing.T) {
	from2027(t, map[string]any{"Schedule": "07:00", "TimeZone": "UTC"}, time.Hour, func(t *testing.T, f *fleet) {
		f.watch(3*day, "a")
		f.jump.Add(int64(-2 * day))
		f.watch(3*day, "a")
		assert.Len(t, f.runs, 4)

		require.NoError(t, f.PauseBot(t.Context(), "ann", "payer", true))
		f.watch(2*day, "a", "b")
		require.NoError(t, f.PauseBot(t.Context(), "ann", "payer", false))
		require.NoError(t, f.RequestRun(t.Context(), "ann", "payer"))
		f.watch(2*time.Hour, "a", "b")
		require.NoError(t, f.NoteMissedRuns(t.Context()))
		require.Len(t, f.runs, 5)
		assert.Equal(t, store.ByPerson, f.runs[4].Trigger)
		assert.Empty(t, f.events(store.JobMissed))
	})
}

func TestWorkThatStaysDueIsNotRunInATightLoop(t *testing.T) {
	for _, ending := range []Ending{{}, {RunEnd: store.RunEnd{Died: true}}} {
		from2027(t, nil, time.Second, func(t *testing.T, f *fleet) {
			f.ending = ending
			f.plan.Files = func(context.Context) (string, error) { return "a.csv", nil }
			f.watch(100*time.Second, "a")
			assert.Len(t, f.runs, 6, "after 2, 4, 8, 16 and 32 seconds")
			assert.Equal(t, ending.Died, len(f.events(store.JobDied)) == 6)
		})
	}
}

func TestAWatcherThatDiesBeforeItsJobStartsIsReportedOnce(t *testing.T) {
	from2027(t, map[string]any{"Schedule": "07:00", "TimeZone": "UTC"}, time.Hour, func(t *testing.T, f *fleet) {
		f.watch(7*time.Hour+time.Millisecond, "a")
		for range 5 {
			time.Sleep(time.Minute)
			require.NoError(t, f.NoteMissedRuns(t.Context()))
		}
		assert.Len(t, f.events(store.JobDied), 1)
		f.watch(time.Hour, "a")
		assert.Len(t, f.runs, 1)
	})
}
