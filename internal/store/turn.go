package store

import (
	"slices"
	"time"

	"github.com/reframe/reframe/internal/sqldb"
)

// A New item's turn is its place, or its wake-up time above asleep, or parked while no robot may
// take it. Other items have turn 0, so one index serves robots and lists.
const (
	asleep int64 = 1 << 60
	parked int64 = 1 << 62
)

// place puts priority Deadline first, then items with a deadline, then the rest, each by priority.
func place(it *Item) int64 {
	const span = 1 << 48 // beyond any time in milliseconds
	if it.IsRow() {
		return int64(it.Row)
	}
	class := int64(slices.Index(Priorities, it.Priority))
	if !it.Deadline.IsZero() {
		return class*span + min(max(sqldb.Millis(it.Deadline), 0), span-2)
	}
	if it.Priority == Deadline {
		return span - 1
	}
	return (class + 3) * span
}

func turn(it *Item, now time.Time) int64 {
	switch {
	case it.Status != New:
		return 0
	case it.Token != 0, it.NewData != nil:
		return parked
	case sqldb.Millis(it.NotBefore) > sqldb.Millis(now):
		return asleep + sqldb.Millis(it.NotBefore)
	}
	return place(it)
}
