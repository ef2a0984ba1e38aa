package claim

import "context"

// group holds the exchanges that wait for a commit in flight, and will share the next one.
type group struct {
	waiting []*exchange
	// busy counts the commits in flight.
	busy int
	// present counts the exchanges that wait or are in flight, and peak is the most that it has been.
	present, peak int
}

// start returns the waiting exchanges if they may be committed now, and else nil. PostgreSQL takes a second commit, so
// that it works for one half of the workers while we work for the other. A commit costs it as much as several items
// do, so the second waits until a half has gathered.
func (g *group) start(postgres bool) (members []*exchange) {
	second := postgres && g.busy == 1 && len(g.waiting) >= g.peak/2
	if len(g.waiting) > 0 && (g.busy == 0 || second) {
		g.busy++
		members, g.waiting = g.waiting, nil
	}
	return members
}

// join commits e together with those of other workers. It waits for no more than the commits in flight.
func (s *Source) join(ctx context.Context, e *exchange) {
	g := &s.group
	e.woken = make(chan []*exchange, 1)
	s.mu.Lock()
	g.waiting = append(g.waiting, e)
	g.present++
	g.peak = max(g.peak, g.present)
	members := g.start(s.store.Postgres)
	s.mu.Unlock()
	if members == nil {
		if members = <-e.woken; members == nil {
			return
		}
	}

	s.commit(ctx, members)

	s.mu.Lock()
	g.busy--
	g.present -= len(members)
	next := g.start(s.store.Postgres)
	s.mu.Unlock()
	for _, m := range members {
		m.woken <- nil
	}
	if next != nil {
		next[0].woken <- next
	}
}
