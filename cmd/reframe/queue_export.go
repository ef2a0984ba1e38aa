package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/transfer"
)

func (t *storeCommands) queueExport() *cobra.Command {
	var output, status string
	var tags []string
	var period exportPeriod
	var history bool
	cmd := &cobra.Command{
		Use: "export NAME --output FILE", Short: "Write a queue's items and their outcomes as a workbook or CSV",
		Args: cobra.ExactArgs(1),
		Long: "Write a queue's items and their outcomes as a workbook or CSV.\n\nA retried item is one row, that of its last copy, unless --history is given. " +
			"For JSON, use `reframe items list --queue NAME --json`.",
		RunE: t.onQueue(func(s *commands.Session, q *store.Queue) error {
			filter, err := period.choose(s, q)
			if err != nil {
				return err
			}
			filter.Tags, filter.History = tags, history
			if err := chooseStatus(&filter, status, s.Store.Now()); err != nil {
				return err
			}
			if err := commands.CheckOutput(t.Paths, output); err != nil {
				return err
			}
			n, err := transfer.Export(s.Ctx, s.Store, q, filter, output)
			if err != nil {
				return err
			}
			return s.Tell(map[string]any{"queue": q.Name, "exported": n, "file": output},
				"Wrote %s of the queue %q to %s.\n%s", terminal.Plural(n, "item"), q.Name, output, filter.Contents())
		}),
	}
	cmd.Flags().StringVar(&output, "output", "", "the `file` to write, .xlsx or .csv")
	cmd.Flags().StringVar(&status, "status", "", "only items with this status, such as Failed, waiting or \"Needs approval\"")
	cmd.Flags().StringSliceVar(&tags, "tag", nil, "only items with this tag; may be repeated")
	cmd.Flags().StringVar(&period.since, "since", "",
		"only items that ended from this `time` on, such as 2026-03-01, or 7d for a week ago")
	cmd.Flags().StringVar(&period.until, "until", "", "only items that ended before this `time`, or by the end of this day")
	cmd.Flags().Int64Var(&period.job, "job", 0, "only the items that this job worked")
	cmd.Flags().BoolVar(&history, "history", false,
		"every item of each retry chain and the deleted ones, with descriptions, comments, attempts and the audit trail")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func chooseStatus(c *transfer.Choice, status string, now time.Time) (err error) {
	if status == "" {
		return nil
	}
	switch asking, _ := refusal.Choose("status", status, []string{string(item.NeedsApproval), query.Overdue}); asking {
	case string(item.NeedsApproval):
		c.Asking = true
		return nil
	case query.Overdue:
		c.OverdueAt = now
		return nil
	}
	if c.Fallout, err = refusal.Choose("status", status, item.Fallouts); err == nil {
		return nil
	}
	if c.Status, err = refusal.Choose("status", status, item.Statuses); err != nil {
		return fmt.Errorf("%w, or of retrying, waiting, resolved, discarded, Needs approval, overdue", err)
	}
	return nil
}

// exportPeriod holds the flags that choose items by when, or by which job, they were worked.
type exportPeriod struct {
	since, until string
	job          int64
}

func (p exportPeriod) choose(s *commands.Session, q *store.Queue) (c transfer.Choice, err error) {
	now := s.Store.Now().Local()
	if c.Since, err = transfer.ParseBound(p.since, now, false); err != nil {
		return c, fmt.Errorf("--since: %w", err)
	}
	if c.Before, err = transfer.ParseBound(p.until, now, true); err != nil {
		return c, fmt.Errorf("--until: %w", err)
	}
	if !c.Before.IsZero() && !c.Since.Before(c.Before) {
		return c, errors.New("--since is after --until, so no item could be chosen")
	}
	if !s.Cmd.Flags().Changed("job") {
		return c, nil
	}
	c.Job, err = s.Store.Job(s.Ctx, p.job)
	if err == nil && c.Job.QueueID != q.ID {
		err = fmt.Errorf("job %d did not work the queue %q", p.job, q.Name)
	}
	return c, err
}
