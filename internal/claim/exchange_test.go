package claim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/ledger"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/storetest"
)

func execute(t *testing.T, db *store.Store, statement string) {
	require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.Do(statement) }))
}

// breakWrites makes the database refuse an event on a table, until mend is called.
func breakWrites(t *testing.T, db *store.Store, event, table, when string) (mend func()) {
	trigger := `CREATE TRIGGER broken BEFORE ` + event + ` ON ` + table + ` FOR EACH ROW WHEN (` + when + `) `
	if !db.Postgres {
		execute(t, db, trigger+`BEGIN SELECT RAISE(ABORT, 'broken on purpose'); END`)
		return func() { execute(t, db, `DROP TRIGGER broken`) }
	}
	execute(t, db, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'broken on purpose'; END $$`)
	execute(t, db, trigger+`EXECUTE FUNCTION refuse()`)
	return func() { execute(t, db, `DROP TRIGGER broken ON `+table) }
}

func statusOf(t *testing.T, db *store.Store, id int64) item.Status {
	it, err := db.Item(t.Context(), id)
	require.NoError(t, err)
	return it.Status
}

func TestAnItemThatNoWorkerGotIsHandedOutAgain(t *testing.T) {
	// Each case leaves a worker holding the item a, while b is claimed and a write after that fails.
	for name, fail := range map[string]func(*testing.T, *Source, *framework.Item) (mend func(), err error){
		"the result before it": func(t *testing.T, s *Source, held *framework.Item) (func(), error) {
			execute(t, s.store, `UPDATE items SET token = 1 WHERE reference = 'a'`)
			mend := breakWrites(t, s.store, "UPDATE", "items", "OLD.reference = 'a'")
			_, err := s.ReportAndNext(t.Context(), held, &framework.Result{Status: framework.Successful})
			return mend, err
		},
		"its entry in the ledger": func(t *testing.T, s *Source, _ *framework.Item) (func(), error) {
			s.job.OncePer = ledger.PerKey
			mend := breakWrites(t, s.store, "INSERT", "ledger", "TRUE")
			_, err := s.Next(t.Context())
			return mend, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				db := storetest.Open(t, location)
				s := openQueueOf(t, db, "a", "b", "c")
				held, err := s.Next(t.Context())
				require.NoError(t, err)
				mend, err := fail(t, s, held)
				require.ErrorContains(t, err, "broken on purpose")
				require.Equal(t, item.InProgress, statusOf(t, db, 2))
				mend()

				next, err := s.Next(t.Context())
				require.NoError(t, err)
				assert.Equal(t, "b", next.Reference)
				assert.Equal(t, item.InProgress, statusOf(t, db, 1))
			})
		})
	}
}

func TestAFailedHandOutLeavesTheOtherItemsOfItsCommit(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		db := storetest.Open(t, location)
		s := openQueueOf(t, db, "a", "b")
		s.job.OncePer = ledger.PerKey
		members := []*exchange{{token: AnyToken}, {token: AnyToken}}
		s.commit(t.Context(), members)
		breakWrites(t, db, "INSERT", "ledger", "NEW.item_id = 2")
		for i, e := range members {
			_, _, err := s.handOut(t.Context(), e.next)
			require.Equal(t, i == 1, err != nil, err)
		}
		s.releaseUnclaimed(t.Context())
		assert.Equal(t, []item.Status{item.InProgress, item.New}, []item.Status{statusOf(t, db, 1), statusOf(t, db, 2)})
	})
}
