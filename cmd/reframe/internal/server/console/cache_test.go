package console

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

func TestCacheKeepsAResultByItsCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var truth atomic.Int64
		large := false
		c := &cache[int64]{
			log:     zap.NewNop(),
			isLarge: func(context.Context) (bool, error) { return large, nil },
			load: func(context.Context) (int64, error) {
				defer time.Sleep(time.Second)
				return truth.Load(), nil
			},
		}
		// after changes the store, and says what a page then gets and how long it waited.
		after := func(n int64) [2]any {
			truth.Store(n)
			start := time.Now()
			got, _, err := c.get(t.Context())
			require.NoError(t, err)
			synctest.Wait()
			return [2]any{int(got), time.Since(start)}
		}
		const atOnce = time.Duration(0)
		assert.Equal(t, [2]any{1, time.Second}, after(1))
		assert.Equal(t, [2]any{2, time.Second}, after(2), "a small store is always counted afresh")

		large = true
		assert.Equal(t, [2]any{3, time.Second}, after(3))
		assert.Equal(t, [2]any{3, atOnce}, after(4))
		time.Sleep(keepFactor * time.Second)
		assert.Equal(t, [2]any{3, atOnce}, after(5), "the old result serves while the new one is read")
		time.Sleep(2 * time.Second)
		assert.Equal(t, [2]any{5, atOnce}, after(6))

		time.Sleep(keepFactor * time.Second)
		after(7)
		c.invalidate()
		assert.Equal(t, [2]any{8, time.Second}, after(8), "a query that began before one's own change does not count")
		assert.Equal(t, [2]any{8, atOnce}, after(9))
	})
}
