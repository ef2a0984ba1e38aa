package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/command"
	"github.com/reframe/reframe/internal/outcome"
	"github.com/reframe/reframe/internal/store"
)

type reportOptions struct {
	place             command.Place
	bot, batch, queue string
	output, html      string
	job               int64
	writeBack, json   bool
}

func reportCommand(bot string) *cobra.Command {
	o := reportOptions{bot: bot}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write the results file again, or an HTML report",
		Long:  "Write the results file again, or an HTML report, from what the store holds. By default it is for the last job.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.place.AddFlags(cmd)
	f := cmd.Flags()
	f.StringVar(&o.place.Input, "input", "", "the input `file` whose last job it is for")
	f.StringVar(&o.batch, "batch", "", "the batch whose last job it is for")
	f.StringVar(&o.queue, "queue", "", "the queue whose last job it is for")
	f.Int64Var(&o.job, "job", 0, "the job it is for")
	f.StringVar(&o.output, "output", "", "the results `file`, .xlsx or .csv (default where the job wrote it)")
	f.StringVar(&o.html, "html", "", "write an HTML report to this `file`")
	f.BoolVar(&o.writeBack, "write-back", false, "put the result columns in the input itself")
	f.BoolVar(&o.json, "json", false, "print the files' paths as JSON")
	if bot == "" {
		f.StringVar(&o.bot, "name", "", "the bot (default any)")
	}
	cmd.MarkFlagsMutuallyExclusive("batch", "queue", "job")
	return cmd
}

func (o reportOptions) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	s, err := o.place.Open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	job, q, err := o.find(ctx, s)
	if err != nil {
		return err
	}
	if err := checkOutputs(o.output, o.html, q.Sheet.File, o.place.ConfigPath()); err != nil {
		return err
	}
	settings, err := config.New(job.Config)
	if err != nil {
		return err
	}
	files := outputs{store: s, queue: q, jobID: job.ID, state: job.State, settings: settings.Framework()}
	if job.Reason != "" {
		files.state += " (" + job.Reason + ")"
	}
	switch {
	case q.IsBatch():
		tally, err := outcome.OfBatch(ctx, s, q.ID)
		if err != nil {
			return err
		}
		if files.names = tally.Outputs; o.html == "" && !o.writeBack {
			o.output = cmp.Or(o.output, q.Sheet.Results, "results.xlsx")
		}
	case o.output != "" || o.writeBack:
		return fmt.Errorf("a queue has no results file; give --html FILE, or use `reframe queue export %s`", command.Quote(q.Name))
	default:
		o.html = cmp.Or(o.html, "report.html")
	}
	done, err := files.write(ctx, o.output, o.html, o.writeBack)
	if o.json {
		return command.Fault(errors.Join(err, command.PrintJSON(cmd.OutOrStdout(), done)))
	}
	for _, path := range []string{done.Results, done.Input, done.HTML} {
		if path != "" {
			fmt.Fprintln(cmd.OutOrStdout(), "Wrote", command.OneLine(nearby(path)))
		}
	}
	return command.Fault(err)
}

func (o reportOptions) find(ctx context.Context, s *store.Store) (*store.Job, *store.Queue, error) {
	if o.job != 0 {
		job, err := s.Job(ctx, o.job)
		if err != nil {
			return nil, nil, err
		}
		q, err := s.QueueByID(ctx, job.QueueID)
		return job, q, err
	}
	var q *store.Queue
	var err error
	switch {
	case o.batch != "":
		q, err = s.Batch(ctx, o.bot, o.batch)
	case o.queue != "":
		q, err = s.Queue(ctx, o.queue)
	case o.place.Input != "":
		q, err = o.batchOfInput(ctx, s)
	}
	if err != nil {
		return nil, nil, err
	}
	filter := store.JobFilter{Bot: o.bot, Limit: 1}
	if q != nil {
		filter.QueueID = q.ID
	}
	jobs, err := s.Jobs(ctx, filter)
	if err != nil {
		return nil, nil, err
	}
	if len(jobs) == 0 {
		return nil, nil, fmt.Errorf("the store %s has no such job yet; run the bot first, or give --store", s)
	}
	q, err = s.QueueByID(ctx, jobs[0].QueueID)
	return jobs[0], q, err
}

func (o reportOptions) batchOfInput(ctx context.Context, s *store.Store) (*store.Queue, error) {
	path, err := filepath.Abs(o.place.Input)
	if err != nil {
		return nil, err
	}
	want, _ := os.Stat(path)
	batches, err := s.Batches(ctx)
	for _, q := range batches {
		have, _ := os.Stat(q.Sheet.File)
		if (o.bot == "" || q.Bot == o.bot) && (q.Sheet.File == path || os.SameFile(have, want)) {
			return q, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("the store %s has no batch from %s; `items batches` shows those that it has", s, o.place.Input))
}
