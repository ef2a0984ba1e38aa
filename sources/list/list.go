// Package list takes a bot's items from any Go iterator: a slice, a query, or a list scraped from
// the open application. They get what a sheet's rows get: retries, resume and Once steps.
package list

import (
	"context"
	"iter"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/opener"
)

// Source returns a Bot.Source. The first worker to reach GetTransaction calls items and reads them
// all, so items may use that worker's open applications. If it yields an error, none is loaded.
//
// key gives what an item is known by from run to run, and must not repeat. A step gets the item
// back with Transaction.Decode. The batch is named "list", unless --batch or Config says otherwise.
func Source[T any](key func(T) string, items func(ctx context.Context) iter.Seq2[T, error]) func(context.Context, *framework.Env) (framework.Source, error) {
	return func(ctx context.Context, _ *framework.Env) (framework.Source, error) {
		job, err := opener.From(ctx)
		if err != nil {
			return nil, err
		}
		return job.OpenList(ctx, func(ctx context.Context) iter.Seq2[batch.Entry, error] {
			return func(yield func(batch.Entry, error) bool) {
				for item, err := range items(ctx) {
					entry := batch.Entry{Value: item}
					if err == nil {
						entry.Key = key(item)
					}
					if !yield(entry, err) {
						return
					}
				}
			}
		})
	}
}

// Of is [Source] for items that are already at hand.
func Of[T any](key func(T) string, items ...T) func(context.Context, *framework.Env) (framework.Source, error) {
	return Source(key, func(context.Context) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	})
}
