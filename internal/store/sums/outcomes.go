package sums

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

const quarter = 15 * time.Minute

// A series counts the items of a queue that ended in one way. Its JSON is a stored format.
type series struct {
	QueueID int64            `json:"queue"`
	Outcome framework.Status `json:"outcome"`
	// Counts has one for each quarter of an hour, from its part's earliest.
	Counts []int `json:"counts"`
}

func endedSince(t time.Time) query.Expr {
	return query.Expr{Op: query.AtLeast, Column: query.ItemEnded, Values: []any{sqldb.Millis(t)}}
}

// outcomeParts makes a part for each day from groups by query.ByOutcome.
func outcomeParts(block int64, groups []query.Group) map[int]*part[[]series] {
	slices.SortFunc(groups, func(a, b query.Group) int { return a.From.Compare(b.From) })
	parts := map[int]*part[[]series]{}
	for _, g := range groups {
		day := dayOf(g.From, time.UTC)
		if parts[day] == nil {
			parts[day] = &part[[]series]{block: block}
		}
		p := parts[day]
		p.include(g.From)
		i := slices.IndexFunc(p.counts, func(s series) bool { return s.QueueID == g.QueueID && s.Outcome == g.Outcome })
		if i < 0 {
			i, p.counts = len(p.counts), append(p.counts, series{QueueID: g.QueueID, Outcome: g.Outcome})
		}
		s := &p.counts[i]
		empty := int(g.From.Sub(p.earliest)/quarter) - len(s.Counts)
		s.Counts = append(append(s.Counts, make([]int, empty)...), g.Count)
	}
	return parts
}

// CountOutcomes counts the items that have ended since the first of starts, which are rising and on whole quarters
// of an hour. The groups are those of query.ByOutcome, in no order, but each From is one of starts.
func CountOutcomes(ctx context.Context, s *store.Store, starts []time.Time) ([]query.Group, error) {
	type key struct {
		queueID int64
		outcome framework.Status
		start   int
	}
	counts := map[key]int{}
	add := func(queueID int64, outcome framework.Status, from time.Time, n int) {
		if i := sort.Search(len(starts), func(i int) bool { return starts[i].After(from) }) - 1; i >= 0 && n > 0 {
			counts[key{queueID, outcome, i}] += n
		}
	}
	err := atOneMoment(ctx, s, func(t *store.Tx, blocks summed) error {
		rest, err := blocks.countRest(t, query.ByOutcome, endedSince(starts[0]))
		if err != nil {
			return err
		}
		for _, g := range rest {
			add(g.QueueID, g.Outcome, g.From, g.Count)
		}
		w := &sqldb.Where{}
		w.Add(`latest >= ?`, sqldb.Millis(starts[0]))
		parts, err := readParts[[]series](t, blocks, outcomesKind, w)
		for _, p := range parts {
			for _, s := range p.counts {
				for i, n := range s.Counts {
					add(s.QueueID, s.Outcome, p.earliest.Add(time.Duration(i)*quarter), n)
				}
			}
		}
		return err
	})
	var groups []query.Group
	for k, n := range counts {
		groups = append(groups, query.Group{QueueID: k.queueID, Outcome: k.outcome, From: starts[k.start], Count: n})
	}
	return groups, err
}
