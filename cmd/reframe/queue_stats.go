package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
)

func (t *storeTool) queueList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the queues with their counts", Args: cobra.NoArgs,
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, _ []string) error {
			queues, err := s.Queues(cmd.Context())
			if err != nil {
				return err
			}
			rows := terminal.NewTable(cmd.OutOrStdout())
			if !t.json {
				rows.Row("QUEUE", "NEW", "IN PROGRESS", "SUCCESSFUL", "FAILED", "ABANDONED", "RETRIES", "UNIQUE", "PAUSED")
			}
			for _, q := range queues {
				c, err := s.Counts(cmd.Context(), q.ID)
				if err == nil && t.json {
					err = t.tell(cmd, struct {
						queueJSON
						Counts map[string]int `json:"counts"`
					}{queueView(q), commands.CountsJSON(c)}, "")
				} else if err == nil {
					rows.Row(q.Name, c[store.New], c[store.InProgress], c[store.Successful], c[store.Failed], c[store.Abandoned],
						queueRetries(q.Settings), yesOrNo(q.Unique), yesOrNo(q.Paused))
				}
				if err != nil {
					return err
				}
			}
			return commands.Fault(rows.Flush())
		}),
	}
}

type queueStatsJSON struct {
	queueJSON
	Counts    map[string]int       `json:"counts"`
	Postponed int                  `json:"postponed"`
	Waiting   int                  `json:"waiting"`
	InDoubt   int                  `json:"in_doubt"`
	OldestNew time.Time            `json:"oldest_new,omitzero"`
	Failures  []store.FailureCount `json:"failures"`
}

func (t *storeTool) queueStats() *cobra.Command {
	return &cobra.Command{
		Use: "stats NAME", Aliases: []string{"show"}, Short: "Show a queue's settings, counts and commonest failures", Args: cobra.ExactArgs(1),
		RunE: t.onQueue(func(cmd *cobra.Command, s *store.Store, q *store.Queue) error {
			f, err := s.QueueFigures(cmd.Context(), q.ID)
			if err != nil {
				return err
			}
			if t.json {
				failures := append([]store.FailureCount{}, f.Failures...)
				return t.tell(cmd, queueStatsJSON{queueView(q), commands.CountsJSON(f.Counts), f.Postponed, f.Waiting, f.InDoubt, f.OldestNew.UTC(), failures}, "")
			}
			rows := terminal.NewTable(cmd.OutOrStdout())
			queueSettingRows(rows, q)
			rows.Row()
			for _, status := range store.Statuses {
				rows.Row(status, f.Counts[status])
			}
			rows.Row()
			rows.Row("New, but not due yet", f.Postponed)
			rows.Row("Waiting for a person", f.Waiting)
			rows.Row("Of those, in doubt", f.InDoubt)
			if !f.OldestNew.IsZero() {
				rows.Row("Oldest New item", f.OldestNew.Local().Format(time.DateTime))
			}
			if len(f.Failures) > 0 {
				rows.Row()
				rows.Row("WAITING", "BOT", "STEP", "CODE")
			}
			for _, c := range f.Failures {
				rows.Row(c.Count, c.Bot, c.Step, c.Code)
			}
			return commands.Fault(rows.Flush())
		}),
	}
}

func queueSettingRows(rows terminal.Table, q *store.Queue) {
	limit := func(minutes int) string {
		if minutes == 0 {
			return "never"
		}
		return fmt.Sprint("after ", terminal.Plural(minutes, "minute"))
	}
	for _, row := range [][2]string{
		{"Queue", q.Name}, {"Folder", q.Folder}, {"Description", q.Description}, {"Paused", yesOrNo(q.Paused)},
		{"Automatic retries", queueRetries(q.Settings)}, {"Unique references", yesOrNo(q.Unique)},
		{"Abandon New items", limit(q.AbandonNew)}, {"Abandon InProgress items", limit(q.AbandonInProgress)},
		{"Fail a dead robot's item", yesOrNo(q.FailDead)}, {"Allow edited retries", yesOrNo(q.AllowEdit)},
	} {
		if row[1] != "" {
			rows.Row(row[0], row[1])
		}
	}
}
