package uipath

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/opener"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/rehearsal"
	"github.com/reframe/reframe/internal/remote"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

// rehearse gives a dry run the queue's New items, and takes none.
func rehearse(ctx context.Context, job opener.Opener, o Options, log *zap.Logger) (framework.Source, error) {
	return job.OpenListing(ctx, func(spec claim.JobSpec) (listing rehearsal.Listing, err error) {
		q, err := open(ctx, o, log)
		if err != nil {
			return listing, err
		}
		defer q.Close()
		name := q.definition.Name
		switch {
		case q.ours:
			listing, err = remote.List(ctx, q.Client,
				remote.PreviewRequest{Queue: name, Bot: spec.Bot, OncePer: store.OncePerOf(spec.Config)})
			listing.Filter = claim.Filter{Reference: o.Reference, Prefix: o.Prefix, Tags: o.Tags}
			return listing, err
		case len(o.Tags) > 0:
			return listing, q.noTags()
		}
		items, err := q.listNew(ctx, o)
		listing.Queue = name
		for _, it := range items {
			listing.Items = append(listing.Items, rehearsal.Listed{Item: it})
		}
		return listing, err
	})
}

// listNew reads the items that wait and that o chooses, with what their retry chains have done.
func (q *queue) listNew(ctx context.Context, o Options) ([]*item.Item, error) {
	listed, err := q.listItems(ctx, "Status eq 'New'", math.MaxInt)
	if err != nil {
		return nil, fmt.Errorf("the queue's New items cannot be listed: %w", err)
	}
	listed = slices.DeleteFunc(listed, func(it orchestrator.Item) bool {
		reference := string(it.Reference)
		return o.Reference != "" && reference != o.Reference || !strings.HasPrefix(reference, o.Prefix)
	})
	tenant := &tenantSource{queue: q}
	tenant.onceSteps.Store(&[]framework.Checkpoint{{Step: "unknown"}}) // the bot has not declared its own yet
	items := make([]*item.Item, len(listed))
	for i, it := range listed {
		held := tenant.newItem(ctx, &it)
		items[i] = &item.Item{
			Reference: held.Reference, Key: held.Key, Data: value.Data(held.Data), Retry: held.Retry, Spent: held.Spent,
			Checkpoints: held.Checkpoints, Priority: item.Priority(it.Priority),
			Deadline: it.DueDate.Time, NotBefore: it.DeferDate.Time,
		}
	}
	return items, nil
}
