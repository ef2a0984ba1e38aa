// Package list takes a bot's items from any Go iterator: a slice, a query, or a list scraped from
// the open application. They get what a sheet's rows get: retries, resume and Once steps.
package list

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/host"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// Source returns a Bot.Source. The first worker to reach GetTransaction calls items and reads them
// all, so items may use that worker's open applications. If it yields an error, none is loaded.
//
// key gives what an item is known by from run to run, and must not repeat. A step gets the item
// back with Transaction.Decode. The batch is named "list", unless --batch or Config says otherwise.
func Source[T any](key func(T) string, items func(ctx context.Context) iter.Seq2[T, error]) func(context.Context, *framework.Env) (framework.Source, error) {
	return func(ctx context.Context, _ *framework.Env) (framework.Source, error) {
		h, err := host.From(ctx)
		if err != nil {
			return nil, err
		}
		if h.Shared == nil {
			if _, err := h.OpenBatch(ctx, "list"); err != nil {
				return nil, err
			}
			h.Shared = &batch{host: h}
		}
		read := func(ctx context.Context) ([]store.Row, error) { return collect(key, items(ctx)) }
		return &source{Desk: h.Desk, batch: h.Shared.(*batch), read: read}, nil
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

// batch is what the workers' sources share.
type batch struct {
	host   *host.Host
	mu     sync.Mutex
	loaded bool
}

type source struct {
	*store.Desk
	batch *batch
	read  func(context.Context) ([]store.Row, error)
}

func (*source) PerWorker() {}

func (s *source) Next(ctx context.Context) (*framework.Item, error) {
	if err := s.load(ctx); err != nil {
		return nil, err
	}
	return s.Desk.Next(ctx)
}

func (s *source) load(ctx context.Context) error {
	s.batch.mu.Lock()
	defer s.batch.mu.Unlock()
	if s.batch.loaded {
		return nil
	}
	rows, err := s.read(ctx)
	if err != nil {
		return err
	}
	sheet := store.Sheet{Key: "key"}
	for _, row := range rows {
		for _, f := range row.Data {
			if !slices.Contains(sheet.Columns, f.Name) {
				sheet.Columns = append(sheet.Columns, f.Name)
			}
		}
	}
	err = s.batch.host.Load(ctx, sheet, len(rows), func(i int) store.Row { return rows[i] })
	s.batch.loaded = err == nil
	return err
}

func collect[T any](key func(T) string, items iter.Seq2[T, error]) ([]store.Row, error) {
	var rows []store.Row
	var identifier store.Identifier
	seen := map[string]int{}
	for item, err := range items {
		row := store.Row{Number: len(rows) + 1}
		if err != nil {
			return nil, fmt.Errorf("reading the list: %w", err)
		}
		if row.Data, err = table.DataOf(item); err != nil {
			return nil, fmt.Errorf("item %d of the list: %w", row.Number, err)
		}
		if size := len(row.Data.Encode()); size > store.MaxData {
			return nil, fmt.Errorf("item %d of the list has %d bytes, and the limit is %d; keep large content in a file and list its path", row.Number, size, store.MaxData)
		}
		if row.Reference = key(item); strings.TrimSpace(row.Reference) == "" {
			row.Ident, row.Reference = identifier.Identify("", row.Data), fmt.Sprintf("item %d", row.Number)
			row.Problem = row.Reference + " of the list has a blank key, so it cannot be told from others"
		} else if row.Ident = identifier.Identify(row.Reference, nil); seen[row.Ident] != 0 {
			return nil, fmt.Errorf("items %d and %d of the list have the same key, %q; each needs its own", seen[row.Ident], row.Number, row.Reference)
		}
		seen[row.Ident] = row.Number
		rows = append(rows, row)
	}
	return rows, nil
}
