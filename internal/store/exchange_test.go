package store_test

import (
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
)

func TestResultsThatShareACommit(t *testing.T) {
	onQueues(t, map[string]func(*queueRig){
		"each reach their own item, unless it was lost": func(r *queueRig) {
			const n = 64
			for i := range n {
				r.add(strconv.Itoa(i))
			}
			b := r.robot()
			var held []*framework.Item
			for range n {
				held = append(held, b.take())
			}
			lost := func(i int) bool { return i%4 == 3 }
			r.sql(`UPDATE items SET token = 1 WHERE CAST(reference AS INTEGER) % 4 = 3`)

			var wg sync.WaitGroup
			errs := make([]error, n)
			for i, taken := range held {
				taken.Checkpoints = []framework.Checkpoint{{Step: "pay " + taken.Reference, Done: true}}
				result := &framework.Result{Status: framework.Successful, Number: i, Output: framework.Data(amountData(i))}
				wg.Go(func() { errs[i] = b.Report(r.Context(), taken, result) })
			}
			wg.Wait()

			for i, it := range r.items() {
				require.Len(r, it.Attempts, 1)
				assert.Equal(r, i, it.Attempts[0].Number)
				assert.Equal(r, lost(i), it.Attempts[0].Refused)
				if lost(i) {
					assert.ErrorIs(r, errs[i], framework.ErrLost)
					assert.Equal(r, item.InProgress, it.Status)
					continue
				}
				assert.NoError(r, errs[i])
				assert.Equal(r, item.Successful, it.Status)
				assert.Equal(r, amountData(i), it.Output)
				assert.Equal(r, held[i].Checkpoints, it.Checkpoints)
			}
		},
	})
}
