package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// patience is how a robot that is starting waits for its server.
type patience struct {
	until  time.Time
	warn   func(string)
	warned sync.Once
}

type patienceKey struct{}

// WithPatience is for the first calls of a robot. Calls under the context wait, between them, up to wait
// for a server that is down, or with 0 as long as in any outage. warn is told when they begin to.
func WithPatience(ctx context.Context, wait time.Duration, warn func(string)) context.Context {
	return context.WithValue(ctx, patienceKey{}, &patience{until: time.Now().Add(cmp.Or(wait, maxOutage)), warn: warn})
}

func (p *patience) announce(cause error) {
	p.warned.Do(func() {
		p.warn(fmt.Sprintf("The server does not answer. Waiting for it until %s: %s", p.until.Format(time.DateTime), cause))
	})
}

// outageError is the last failure of a call that was tried for as long as it may be.
type outageError struct{ error }

func (e *outageError) Unwrap() error { return e.error }

// IsOutage says whether a call failed because the server stayed away, and not for what was asked.
func IsOutage(err error) bool {
	_, ok := errors.AsType[*outageError](err)
	return ok
}
