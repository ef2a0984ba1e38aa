package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/sheet"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/transfer"
)

// outputs writes a job's files from what the store holds.
type outputs struct {
	store    *store.Store
	queue    *store.Queue
	jobID    int64
	state    string
	settings config.Framework // for reading the input again
	names    []string         // of a batch's outputs
}

// written names the files that were written.
type written struct {
	Results string `json:"results,omitempty"`
	Input   string `json:"written_back,omitempty"`
	HTML    string `json:"html,omitempty"`
}

// write tries every file that is asked for, whichever fail.
func (o outputs) write(ctx context.Context, results, html string, writeBack bool) (written, error) {
	var done written
	var errs error
	try := func(wanted bool, path string, note *string, write func() error) {
		if !wanted {
			return
		}
		if err := write(); err != nil {
			errs = errors.Join(errs, err)
		} else {
			*note = path
		}
	}
	// A store that is full can still be read. But in the input, columns that it does not know as ours would count as edits.
	unknown := o.rememberOutputs(ctx)
	try(results != "", results, &done.Results, func() error {
		return report.Write(results, o.results(o.store.Rows(ctx, o.queue.ID)))
	})
	try(writeBack, o.queue.Sheet.File, &done.Input, func() error {
		if unknown != nil {
			return fmt.Errorf("the results were not written back: %w", unknown)
		}
		return o.writeBack(ctx)
	})
	try(html != "", html, &done.HTML, func() error { return report.WriteHTML(html, o.results(o.history(ctx))) })
	return done, errs
}

func (o outputs) rememberOutputs(ctx context.Context) error {
	if len(o.names) == 0 {
		return nil
	}
	var headers []string
	for _, name := range o.names {
		headers = append(headers, report.OutputHeader(name, o.queue.Sheet.Columns))
	}
	return o.store.RememberOutputs(ctx, o.queue.Bot, headers)
}

func (o outputs) results(items iter.Seq2[*store.Item, error]) report.Results {
	q := o.queue
	r := report.Results{Title: q.Name, Columns: q.Sheet.Columns, Outputs: o.names, Facts: [][2]string{{"Queue", q.Name}}}
	if q.IsBatch() {
		r.Facts = [][2]string{{"Bot", q.Bot}, {"Batch", q.Name}}
	}
	if q.Sheet.File != "" {
		r.Facts = append(r.Facts, [2]string{"Input", q.Sheet.File})
	}
	r.Facts = append(r.Facts, [2]string{fmt.Sprintf("Job %d", o.jobID), o.state}, [2]string{"Written", time.Now().Format(time.DateTime)})
	r.Rows = func(yield func(report.Row, error) bool) {
		for it, err := range items {
			if err != nil {
				yield(report.Row{}, err)
				return
			}
			if !yield(transfer.ReportRow(it), nil) {
				return
			}
		}
	}
	return r
}

// history yields whole items: all of a batch, or those of a queue that the job worked. A retry
// chain is one item, with the attempts of all its copies.
func (o outputs) history(ctx context.Context) iter.Seq2[*store.Item, error] {
	return func(yield func(*store.Item, error) bool) {
		earlier := map[int64][]store.Attempt{}
		for it, err := range o.store.Items(ctx, store.Filter{QueueIDs: []int64{o.queue.ID}}) {
			if err != nil {
				yield(nil, err)
				return
			}
			it.Attempts = append(earlier[it.AncestorID], it.Attempts...)
			delete(earlier, it.AncestorID)
			wanted := it.Counted() && it.Status != store.Deleted
			if !o.queue.IsBatch() {
				wanted = slices.ContainsFunc(it.Attempts, func(a store.Attempt) bool { return a.Job == o.jobID })
			}
			if it.Status == store.Retried {
				earlier[it.ID] = it.Attempts
			} else if wanted && !yield(it, nil) {
				return
			}
		}
	}
}

// writeBack reads the input again and matches by identity, so what was typed meanwhile is kept.
func (o outputs) writeBack(ctx context.Context) error {
	was := o.queue.Sheet
	if was.File == "" {
		return errors.New("--write-back needs a batch that came from a file")
	}
	if _, err := os.Stat(was.File); err != nil {
		return fmt.Errorf("the results were not written back: %w", err)
	}
	reading := sheet.Options(o.settings, nil)
	reading.Sheet, reading.Expect = was.Name, was.Columns
	s, err := sheet.Read(was.File, reading, was.Key)
	if err != nil {
		return fmt.Errorf("the results were not written back: %w", err)
	}
	bot, err := o.store.Bot(ctx, o.queue.Bot)
	if err != nil {
		return err
	}
	s.Identify(bot.Outputs, was.Columns)
	now, err := s.Describe(false)
	if err != nil {
		return err
	}
	position := make(map[string]int, len(s.Rows))
	for i := range s.Rows {
		position[s.Ident(i)] = i
	}
	rows := make([]*report.Row, len(s.Rows))
	for it, err := range o.store.Rows(ctx, o.queue.ID) {
		if err != nil {
			return err
		}
		if i, ok := position[it.Ident]; ok {
			row := transfer.ReportRow(it)
			if row.Status != string(store.Pending) && row.Data.Hash() != s.Row(i).Data.Hash() {
				row.Message = strings.TrimSpace("This result is for the row as it was before it was last edited. " + row.Message)
			}
			row.Data, row.Attempts = nil, nil
			rows[i] = &row
		}
	}
	r := o.results(nil)
	r.Columns = now.Columns
	return report.WriteBack(s.Table, r, func(i int) (report.Row, bool) {
		if rows[i] == nil {
			return report.Row{}, false
		}
		return *rows[i], true
	})
}
