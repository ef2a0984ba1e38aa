package sums

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
)

func TestAnItemsEndWritesNoSumsAndOneStaleBlockIsLeft(t *testing.T) {
	for _, outcome := range []framework.Status{framework.Successful, framework.BusinessException} {
		t.Run(string(outcome), func(t *testing.T) { checkEndWritesNoSums(t, outcome) })
	}
}

func checkEndWritesNoSums(t *testing.T, outcome framework.Status) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := newOffice(t, location, 1)
		o.fillBlocks(fewBlocks + 2)
		o.update()
		all := len(o.summed())
		require.GreaterOrEqual(t, all, 3)

		filter := claim.Filter{Reference: "INV-2"}
		robot, err := claim.OpenQueue(o.ctx, o.db, "invoices", claim.JobSpec{Bot: "payer"}, filter)
		require.NoError(t, err)
		held, err := robot.Next(o.ctx)
		require.NoError(t, err)
		require.NoError(t, robot.Report(o.ctx, held, &framework.Result{Status: outcome}))
		require.NoError(t, robot.End(o.ctx, "Successful", "no_more_data", ""))
		o.write(func(tx *store.Tx) error {
			stored, err := sqldb.First(tx, sqldb.ScanOne[int], `SELECT COUNT(*) FROM blocks WHERE summing = 0`)
			assert.Equal(t, all, stored)
			return err
		})
		o.update()
		assert.Len(t, o.summed(), all-1)
		o.check("an end")
	})
}

func TestSumsThatAChangeOvertookAreNotKept(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := newOffice(t, location, 1)
		o.fillBlocks(2)
		id := o.items()[0].ID
		block := id / store.BlockSize
		token, err := reserve(o.ctx, o.db, []int64{block})
		require.NoError(t, err)
		inserts, err := store.Reading(o.ctx, o.db, func(tx *store.Tx) ([]sqldb.Statement, error) {
			return addUp(tx, block, time.UTC)
		})
		require.NoError(t, err)
		_, err = o.db.Act(o.ctx, item.Action{Verb: item.Delete, Who: "ann"}, store.Target{ID: id})
		require.NoError(t, err)
		require.NoError(t, keep(o.ctx, o.db, block, token, inserts))
		assert.Empty(t, o.summed())
	})
}

func TestAnItemThatCommitsLateIsCounted(t *testing.T) {
	o := newOffice(t, storetest.Postgres(t), 1)
	o.fillBlocks(1)
	inserted, commit := make(chan struct{}), make(chan struct{})
	var slow sync.WaitGroup
	slow.Go(func() {
		assert.NoError(t, o.db.Write(o.ctx, func(tx *store.Tx) error {
			o.insert(tx, o.queues[1])
			close(inserted)
			<-commit
			return nil
		}))
	})
	<-inserted
	o.fillBlocks(fewBlocks + 1)
	o.update()
	close(commit)
	slow.Wait()
	o.check("a late commit")
	o.update()
	assert.NotEmpty(t, o.summed())
}

func TestAPurgeLeavesNoMessageInTheSums(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		o := newOffice(t, location, 1)
		o.write(func(tx *store.Tx) error {
			it := o.insert(tx, o.queues[0])
			it.Status, it.Resolution = item.InProgress, item.Resolved
			r := &framework.Result{Status: framework.BusinessException, Code: "LIMIT", Message: "Zanzibar owes too much"}
			return tx.Finish(it, r, item.AttemptOf(r), item.Failed)
		})
		o.fillBlocks(fewBlocks + 1)
		o.update()
		quoted := func() bool {
			found, err := store.Reading(o.ctx, o.db, func(tx *store.Tx) (bool, error) {
				return tx.Exists(`SELECT block FROM block_sums WHERE counts LIKE '%Zanzibar%'`)
			})
			require.NoError(t, err)
			return found
		}
		require.True(t, quoted())
		_, err := o.db.Purge(o.ctx, "ann", o.queues[0].ID, 0)
		require.NoError(t, err)
		assert.False(t, quoted())
	})
}

func TestAnItemThatNoWorkerGotCountsForItsBot(t *testing.T) {
	o := newOffice(t, storetest.SQLite(t), 1)
	o.fillBlocks(fewBlocks + 2)
	o.update()
	spec := claim.JobSpec{Bot: "payer", Config: map[string]any{"OncePer": "key"}}
	robot, err := claim.OpenQueue(o.ctx, o.db, "invoices", spec, claim.Filter{Reference: "INV-2"})
	require.NoError(t, err)
	o.write(func(tx *store.Tx) error {
		return tx.Do(`CREATE TRIGGER broken BEFORE INSERT ON ledger BEGIN SELECT RAISE(ABORT, 'broken on purpose'); END`)
	})
	_, err = robot.Next(o.ctx)
	require.ErrorContains(t, err, "broken on purpose")
	require.NoError(t, robot.End(o.ctx, "Faulted", "source_error", ""))
	putBack := o.items()[1]
	require.Equal(t, []any{item.New, "payer"}, []any{putBack.Status, putBack.Bot})
	assert.NotContains(t, o.summed(), putBack.ID/store.BlockSize)
}
