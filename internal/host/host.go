// Package host carries what the built-in sources need from whoever runs the job: the store, and
// what the flags say. It travels in the context of Bot.Source, so that authors never see it.
package host

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
)

// Host serves one job.
type Host struct {
	// Store opens the job's store, or returns the one that is open.
	Store func(ctx context.Context) (*store.Store, error)
	Job   store.JobSpec
	// Batch has an empty Name unless a person gave one.
	Batch store.BatchSpec
	// Row is the bot's Row.
	Row any
	// Results is the path given for the results file, if any.
	Results string
	// Wait is how long a queue's robot listens for new items.
	Wait time.Duration
	// Confirm, if set, is asked whether a restart may repeat Once steps.
	Confirm func(*store.RepeatError) bool

	// Desk is set by the source that opens one. Whoever runs the job ends it.
	Desk *store.Desk
	// Shared is for a source that is made once for each worker.
	Shared any
	// Loaded, if set, is called when a batch has its rows.
	Loaded func()
}

type key struct{}

// With returns a context for Bot.Source.
func With(ctx context.Context, h *Host) context.Context { return context.WithValue(ctx, key{}, h) }

// From finds the host.
func From(ctx context.Context) (*Host, error) {
	if h, ok := ctx.Value(key{}).(*Host); ok {
		return h, nil
	}
	return nil, errors.New("this source needs the job's store: set it as Bot.Source, and pass on the context that it is given")
}

// PerWorker marks a source that each worker makes for itself, from its own bot.
type PerWorker interface {
	framework.Source
	PerWorker()
}

// OpenBatch starts the job on the batch that a person named, or else on name.
func (h *Host) OpenBatch(ctx context.Context, name string) (*store.Desk, error) {
	s, err := h.Store(ctx)
	if err != nil {
		return nil, err
	}
	spec := h.Batch
	spec.Name = strings.ReplaceAll(cmp.Or(spec.Name, name), "{date}", s.Now().Format(time.DateOnly))
	h.Desk, err = s.OpenBatch(ctx, spec, h.Job)
	return h.Desk, err
}

// Load gives the open batch its rows.
func (h *Host) Load(ctx context.Context, sheet store.Sheet, n int, rows func(int) store.Row) error {
	sheet.Results = cmp.Or(h.Results, sheet.Results)
	err := h.Desk.Load(ctx, sheet, n, rows)
	if repeat, ok := errors.AsType[*store.RepeatError](err); ok && h.Batch.Restart && !repeat.Running && h.Confirm != nil && h.Confirm(repeat) {
		h.Desk.AllowRepeats()
		err = h.Desk.Load(ctx, sheet, n, rows)
	}
	if err == nil && h.Loaded != nil {
		h.Loaded()
	}
	return err
}

// OpenQueue starts the job on a queue of the store.
func (h *Host) OpenQueue(ctx context.Context, name string, want store.Want) (*store.Desk, error) {
	s, err := h.Store(ctx)
	if err != nil {
		return nil, err
	}
	want.Wait = cmp.Or(h.Wait, want.Wait)
	h.Desk, err = s.OpenQueue(ctx, name, h.Job, want)
	return h.Desk, err
}
