package console

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/sums"
)

const (
	// smallStore is the most items that are counted afresh for every page.
	smallStore = 5000
	// A result is kept for keepFactor times as long as its query took, so that counting takes a small
	// share of the database.
	keepFactor = 20
	// maxWait is the query time up to which a page waits for a new result. Past it, it shows the old one.
	maxWait = 50 * time.Millisecond
)

// cache holds the result of a query on the whole store. Its results are shared: do not change them.
type cache[T any] struct {
	load func(context.Context) (T, error)
	// isLarge says whether the store is big enough for old results to be shown.
	isLarge func(context.Context) (bool, error)
	log     *zap.Logger

	mu      sync.Mutex
	last    *cacheEntry[T]
	running *cacheEntry[T]
}

type cacheEntry[T any] struct {
	value T
	err   error
	began time.Time
	cost  time.Duration
	ready chan struct{}
}

func (c *console) makeCaches() {
	large := func(ctx context.Context) (bool, error) { return query.HasMoreThan(ctx, c.store, smallStore) }
	c.counts = &cache[sums.StoreCounts]{isLarge: large, log: c.log}
	c.counts.load = func(ctx context.Context) (sums.StoreCounts, error) { return sums.CountStore(ctx, c.store) }
	c.outcomes = map[string]*cache[[]query.Group]{}
	for _, key := range []string{"day", "week", "month"} {
		load := func(ctx context.Context) ([]query.Group, error) {
			return sums.CountOutcomes(ctx, c.store, periodOf(key, c.store.Now()).starts)
		}
		c.outcomes[key] = &cache[[]query.Group]{isLarge: large, log: c.log, load: load}
	}
}

// get returns a result, and when its query began.
func (c *cache[T]) get(ctx context.Context) (value T, began time.Time, err error) {
	if large, err := c.isLarge(ctx); err != nil {
		return value, began, err
	} else if !large {
		c.invalidate()
		value, err = c.load(ctx)
		return value, time.Now(), err
	}
	c.mu.Lock()
	r := c.last
	if r == nil || time.Since(r.began) > keepFactor*r.cost {
		if c.running == nil {
			c.running = &cacheEntry[T]{began: time.Now(), ready: make(chan struct{})}
			go c.refresh(context.WithoutCancel(ctx), c.running)
		}
		if r == nil || r.cost <= maxWait {
			r = c.running
		}
	}
	c.mu.Unlock()
	select {
	case <-r.ready:
		return r.value, r.began, r.err
	case <-ctx.Done():
		return value, began, ctx.Err()
	}
}

func (c *cache[T]) refresh(ctx context.Context, r *cacheEntry[T]) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	defer close(r.ready)
	r.value, r.err = c.load(ctx)
	r.cost = time.Since(r.began)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running != r {
		return
	}
	c.running = nil
	if r.err == nil {
		c.last = r
	} else {
		c.log.Warn("the console's counts could not be refreshed", zap.Error(r.err))
	}
}

// invalidate makes the next page wait for a query that begins after now.
func (c *cache[T]) invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.running = nil, nil
}
