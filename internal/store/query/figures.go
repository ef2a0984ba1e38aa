package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// Counts counts a queue's or batch's items by status.
func Counts(ctx context.Context, s *store.Store, queueID int64) (map[item.Status]int, error) {
	counts, err := CountByStatus(ctx, s, []int64{queueID})
	if counts[queueID] == nil {
		return map[item.Status]int{}, err
	}
	return counts[queueID], err
}

// Backlog is the work that is left in a queue.
type Backlog struct {
	Counts map[item.Status]int
	// Postponed counts the New items that are not due yet. Waiting counts the failures that wait
	// for a person, and InDoubt those of them with a step in doubt.
	Postponed, Waiting, InDoubt int
	// Asking counts the New items that wait for an answer, and Overdue those of them whose question is.
	Asking, Overdue int
	// OldestNew is when the oldest New item was added.
	OldestNew time.Time
	// Failures are the waiting ones by bot, step and code, from the commonest.
	Failures []FailureCount
}

// FailureCount is how many items wait with one kind of failure.
type FailureCount struct {
	Bot   string `json:"bot"`
	Step  string `json:"step"`
	Code  string `json:"code"`
	Count int    `json:"count"`
}

// BacklogOf sums a queue up. It reads every New and waiting item.
func BacklogOf(ctx context.Context, s *store.Store, queueID int64) (Backlog, error) {
	queue := []int64{queueID}
	notDue := Expr{Op: Greater, Column: ItemNotBefore, Values: []any{sqldb.Millis(s.Now())}}
	counts, countsErr := Counts(ctx, s, queueID)
	fresh, freshErr := Count(ctx, s, Filter{QueueIDs: queue, Status: item.New}, Together)
	postponed, postponedErr := Count(ctx, s, Filter{QueueIDs: queue, Status: item.New, Where: notDue}, Together)
	waiting, waitingErr := Count(ctx, s, Filter{QueueIDs: queue, Fallout: item.Waiting}, ByFailure)
	asking, askingErr := Count(ctx, s, Filter{QueueIDs: queue, Asking: true}, Together)
	overdue, overdueErr := Count(ctx, s, Filter{QueueIDs: queue, OverdueAt: s.Now()}, Together)
	if err := cmp.Or(countsErr, freshErr, postponedErr, waitingErr, askingErr, overdueErr); err != nil {
		return Backlog{}, err
	}
	b := Backlog{Counts: counts, Postponed: postponed[0].Count, OldestNew: fresh[0].Oldest}
	b.Asking, b.Overdue = asking[0].Count, overdue[0].Count
	slices.SortStableFunc(waiting, func(a, b Group) int { return b.Count - a.Count })
	for _, g := range waiting {
		b.Failures = append(b.Failures, FailureCount{g.Bot, g.Step, g.Code, g.Count})
		b.Waiting += g.Count
		if g.Code == item.CodeInDoubt {
			b.InDoubt += g.Count
		}
	}
	return b, nil
}
