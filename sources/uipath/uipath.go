// Package uipath works with the queues and assets of a UiPath Orchestrator, or of `reframe serve`.
// A performer takes its items from [Source], and a dispatcher adds them through [Open].
// It was written from UiPath's published API description, and never tried on a live tenant.
//
// Credentials come from the environment: UIPATH_CLIENT_ID and UIPATH_CLIENT_SECRET, or else
// UIPATH_ACCESS_TOKEN. Orchestrator hands items only to a robot, which UIPATH_ROBOT_KEY names.
package uipath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/host"
)

// Options say where the work is.
type Options struct {
	// URL is https://HOST/ORG/TENANT/orchestrator_ for UiPath's cloud, and else the server's address.
	URL string
	// Queue is the queue's name. Assets needs none.
	Queue string
	// Folder is a path such as Finance/Invoices. If it is empty, UIPATH_FOLDER_PATH,
	// UIPATH_FOLDER_KEY or UIPATH_FOLDER_ID names the folder.
	Folder string
	// Wait is how long Source keeps listening to a queue that has nothing due.
	Wait time.Duration
	// Source takes only items whose reference equals Reference, or begins with Prefix, and that
	// have all Tags. Only `reframe serve` has tags.
	Reference, Prefix string
	Tags              []string
}

// Source is a value for Bot.Source that takes items from a queue, which owns the retries. A bot
// that leaves Source nil gets the same from --queue and --orchestrator.
func Source(o Options) func(context.Context, *framework.Env) (framework.Source, error) {
	return func(ctx context.Context, env *framework.Env) (framework.Source, error) {
		o, log := o, zap.NewNop()
		if env != nil && env.Log != nil {
			log = env.Log
		}
		h, err := host.From(ctx)
		if err != nil {
			h = &host.Host{}
		}
		o.Wait = cmp.Or(h.Wait, o.Wait)
		if o.Reference != "" && o.Prefix != "" {
			return nil, errors.New("choose items by Reference or by Prefix, not by both")
		}
		q, err := open(ctx, o, log)
		switch {
		case err != nil:
			return nil, err
		case q.ours:
			return startJob(ctx, q, o, h.Job)
		case len(o.Tags) > 0:
			return nil, fmt.Errorf("%s cannot choose items by tags; only `reframe serve` can", q.base)
		}
		return &tenant{queue: q, options: o, idle: idle{wait: o.Wait, poll: 5 * time.Second}}, nil
	}
}

// idle is how long a queue has had nothing for this job.
type idle struct {
	wait, poll time.Duration

	mu    sync.Mutex
	since time.Time
}

func (i *idle) reset() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.since = time.Time{}
}

// again returns the postponement after which to ask again, or nil once the wait is over.
func (i *idle) again() error {
	i.mu.Lock()
	defer i.mu.Unlock()
	now := time.Now()
	if i.since.IsZero() {
		i.since = now
	}
	if left := i.since.Add(i.wait).Sub(now); left > 0 {
		return framework.Postpone(now.Add(min(left, i.poll)))
	}
	return nil
}
