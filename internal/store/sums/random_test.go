package sums

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/backup"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/purge"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

var seeds = flag.Uint64("seeds", 1, "how many random histories to play")

func TestCountsAreThoseOfTheItemsAfterRandomWork(t *testing.T) {
	testenv.Slow(t, "moves a store between both databases")
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				o := newOffice(t, location, seed)
				same, other := storetest.SQLite, storetest.Postgres
				if o.db.Postgres {
					same, other = other, same
				}
				for range fewBlocks + 3 {
					o.load()
				}
				o.play(20)
				o.restore(same(t))
				o.play(10)
				o.upgrade(same(t), pick[int64](o, 11, 15))
				o.play(10)
				o.restore(other(t))
				o.play(10)
				require.NoError(t, o.db.DeleteQueue(o.ctx, "ann", o.queues[1].ID, true))
				o.check("deleting a queue")
			})
		})
	}
}

// play takes random steps. Before most, it updates the sums.
func (o *office) play(steps int) {
	type step struct {
		name string
		take func()
	}
	all := []step{
		{"a load", o.load}, {"a job", o.job}, {"a job", o.job}, {"actions", o.act}, {"actions", o.act},
		{"an edit", o.edit}, {"a purge", o.purge}, {"a sheet's changes", o.changeSheet},
	}
	mostSummed := 0
	for range steps {
		if o.random.IntN(4) > 0 {
			o.update()
			o.check("an update")
			mostSummed = max(mostSummed, len(o.summed()))
		}
		s := pick(o, all...)
		s.take()
		o.check(s.name)
	}
	require.Greater(o, mostSummed, 1, "the sums took no part")
}

func (o *office) result() *framework.Result {
	r := pick(o,
		framework.Result{Status: framework.Successful}, framework.Result{Status: framework.Successful},
		framework.Result{Status: framework.SystemException, Step: "post", Code: "DOWN", Message: "no answer"},
		framework.Result{Status: framework.BusinessException, Step: "check", Code: "LIMIT", Message: "too much"},
		framework.Result{Status: framework.Postponed, At: time.Now().Add(pick(o, -time.Hour, time.Hour))})
	return &r
}

// load adds items as of the last days, and has some of them end then.
func (o *office) load() {
	o.nextBlock()
	o.write(func(t *store.Tx) error {
		now := t.Now
		for range 6 {
			t.Now = now.Add(-day - time.Duration(o.random.Int64N(int64(4*day))))
			it := o.insert(t, pick(o, o.queues...))
			if o.random.IntN(2) == 0 {
				continue
			}
			it.Status, it.Bot = item.InProgress, "payer"
			it.Started = t.Now.Add(time.Duration(o.random.Int64N(int64(day / 2))))
			t.Now = it.Started.Add(time.Duration(o.random.Int64N(int64(time.Hour))))
			r := o.result()
			require.NoError(o, t.Finish(it, r, item.AttemptOf(r), item.Failed))
		}
		return nil
	})
}

// job works a few items of a queue. The sums may be updated while it holds one.
func (o *office) job() {
	spec := claim.JobSpec{Bot: pick(o, "payer", "poster"), Heartbeat: time.Hour}
	robot, err := claim.OpenQueue(o.ctx, o.db, pick(o, "invoices", "refunds"), spec, claim.Filter{})
	require.NoError(o, err)
	for range 1 + o.random.IntN(3) {
		held, err := robot.Next(o.ctx)
		require.NoError(o, err)
		if held == nil {
			break
		}
		o.check("a claim")
		if o.random.IntN(2) == 0 {
			o.update()
		}
		require.NoError(o, robot.Report(o.ctx, held, o.result()))
	}
	require.NoError(o, robot.End(o.ctx, "Successful", "no_more_data", ""))
}

func (o *office) allowRefusal(err error) {
	if !refusal.Is(err) {
		require.NoError(o, err)
	}
}

// act does two actions, each to an item that allows it.
func (o *office) act() {
	for range 2 {
		a := item.Action{Who: "ann"}
		a.Verb = pick(o, item.Retry, item.RetryEdited, item.Resolve, item.Discard, item.Delete)
		if a.Verb == item.RetryEdited {
			a.Data = amount(-o.added)
		}
		items := slices.DeleteFunc(o.items(), func(it *item.Item) bool { return !it.Allows(a.Verb) })
		if len(items) > 0 {
			_, err := o.db.Act(o.ctx, a, store.Target{ID: pick(o, items...).ID})
			o.allowRefusal(err)
		}
	}
}

func (o *office) edit() {
	it := pick(o, o.items()...)
	d := it.Draft()
	d.Comment = fmt.Sprint("seen with ", o.added)
	if it.Status == item.New && !it.IsRow() {
		d.Deadline = time.Now().Add(-time.Hour)
	}
	_, err := o.db.Edit(o.ctx, "ann", store.Target{ID: it.ID}, d)
	o.allowRefusal(err)
}

func (o *office) purge() {
	age := pick(o, 0, 2*day, 4*day)
	if o.random.IntN(2) == 0 {
		_, err := o.db.Purge(o.ctx, "ann", o.queues[0].ID, age)
		require.NoError(o, err)
		return
	}
	plan, err := purge.NewPlan(o.ctx, o.db, purge.Spec{Age: age, Who: "ann"})
	require.NoError(o, err)
	_, err = plan.Run(o.ctx)
	require.NoError(o, err)
}

// changeSheet has a row leave its sheet or be purged, and after an update brings the purged rows back.
func (o *office) changeSheet() {
	rows := slices.DeleteFunc(o.items(), func(it *item.Item) bool { return !it.IsRow() })
	if len(rows) > 0 {
		row := pick(o, rows...)
		o.write(func(t *store.Tx) error {
			if row.Status != item.Successful {
				row.Row = 0
				return t.Save(row)
			}
			require.NoError(o, t.RememberPurged(row))
			_, err := t.Forget([]*item.Item{row})
			return err
		})
	}
	o.check("a row's going")
	o.update()
	o.write(func(t *store.Tx) error {
		for n := 1; n <= o.added; n++ {
			_, err := t.Revive(o.queues[2], fmt.Sprint("INV-", n), amount(n))
			require.NoError(o, err)
		}
		return nil
	})
}

// restore goes on in a store that is made from a backup.
func (o *office) restore(location string) {
	o.update()
	before, file := o.summed(), filepath.Join(o.TempDir(), "backup")
	_, err := backup.Write(o.ctx, o.db, file)
	require.NoError(o, err)
	_, err = backup.Restore(o.ctx, backup.Request{Path: file, Location: location, Who: "ann", NothingRanSince: true})
	require.NoError(o, err)
	o.db = storetest.Open(o, location)
	require.Equal(o, before, o.summed(), "a restored store is as quick as its original")
	o.check("a restore")
}

// upgrade copies the work into a store of an older format, and goes on in that.
func (o *office) upgrade(location string, format int64) {
	older := store.Schema().UpTo(format)
	tables, err := older.Tables(o.ctx)
	require.NoError(o, err)
	old, err := sqldb.Open(o.ctx, location, older)
	require.NoError(o, err)
	require.NoError(o, o.db.Snapshot(o.ctx, func(from *store.Tx) error {
		return old.Write(o.ctx, func(to *sqldb.Tx) (err error) {
			for _, table := range tables {
				if slices.Contains([]string{"queues", "items", "jobs", "figures", "purged", "ledger"}, table.Name) {
					err = cmp.Or(err, copyTable(from.Tx, to, table))
				}
			}
			return err
		})
	}))
	require.NoError(o, old.Close())
	o.db = storetest.Open(o, location)
	o.check("an upgrade")
}

func copyTable(from, to *sqldb.Tx, table sqldb.Table) error {
	if table.Serial == "" {
		return sqldb.CopyRows(from, to, table, `SELECT `+strings.Join(table.ColumnNames(), ", ")+` FROM `+table.Name)
	}
	var err error
	if to.Postgres {
		err = to.Do(`ALTER TABLE ` + table.Name + ` ALTER id SET GENERATED BY DEFAULT`)
	}
	last, lastErr := from.LastID(table)
	numbered := table
	table.Serial = ""
	return cmp.Or(err, lastErr, copyTable(from, to, table), to.SetLastID(numbered, last))
}
