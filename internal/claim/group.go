package claim

import "context"

// group holds the exchanges that wait for a commit in flight, and will share the next one.
type group struct {
	busy    int // commits in flight
	waiting []*exchange
}

// join commits e together with those of other workers that arrive while as many commits as may be are in flight.
func (s *Source) join(ctx context.Context, e *exchange) {
	most := 1
	if s.store.Postgres {
		most = 2 // so that the database works on one group while we work on the other
	}
	members := []*exchange{e}
	s.mu.Lock()
	if s.group.busy < most {
		s.group.busy++
		s.mu.Unlock()
	} else {
		e.woken = make(chan []*exchange, 1)
		s.group.waiting = append(s.group.waiting, e)
		s.mu.Unlock()
		members = <-e.woken
		if members == nil {
			return
		}
	}

	s.commit(ctx, members)

	for _, m := range members[1:] {
		m.woken <- nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if next := s.group.waiting; len(next) > 0 {
		s.group.waiting = nil
		next[0].woken <- next
	} else {
		s.group.busy--
	}
}
