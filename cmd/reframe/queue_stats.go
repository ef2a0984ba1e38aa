package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/terminal"
)

func listQueues(s *commands.Session) error {
	queues, err := s.Store.Queues(s.Ctx)
	if err != nil {
		return err
	}
	counts := map[int64]map[item.Status]int{}
	for _, q := range queues {
		if counts[q.ID], err = query.Counts(s.Ctx, s.Store, q.ID); err != nil {
			return err
		}
	}
	headers := []any{"QUEUE", "NEW", "IN PROGRESS", "SUCCESSFUL", "FAILED", "ABANDONED", "RETRIES", "UNIQUE", "PAUSED"}
	return commands.List(s, queues, headers, func(q *store.Queue) (any, []any) {
		c := counts[q.ID]
		return queueCountsJSON{queueView(q), commands.CountsJSON(c)}, []any{
			q.Name, c[item.New], c[item.InProgress], c[item.Successful], c[item.Failed], c[item.Abandoned],
			queueRetries(q.Settings), yesOrNo(q.Unique), yesOrNo(q.Paused),
		}
	})
}

type queueCountsJSON struct {
	queueJSON
	Counts map[item.Status]int `json:"counts"`
}

type queueStatsJSON struct {
	queueCountsJSON
	Postponed    int `json:"postponed"`
	Waiting      int `json:"waiting"`
	InDoubt      int `json:"in_doubt"`
	NeedApproval int `json:"needs_approval"`
	Overdue      int `json:"overdue"`
	// BotVersion is that of the last job.
	BotVersion string               `json:"bot_version,omitempty"`
	OldestNew  time.Time            `json:"oldest_new,omitzero"`
	Failures   []query.FailureCount `json:"failures"`
}

func (t *storeCommands) queueStats() *cobra.Command {
	return &cobra.Command{
		Use: "stats NAME", Aliases: []string{"show"}, Short: "Show a queue's settings, counts and commonest failures",
		Args: cobra.ExactArgs(1),
		RunE: t.onQueue(func(s *commands.Session, q *store.Queue) error {
			f, err := query.BacklogOf(s.Ctx, s.Store, q.ID)
			if err != nil {
				return err
			}
			version, err := lastBotVersion(s, q)
			if err != nil {
				return err
			}
			if s.JSON {
				failures := append([]query.FailureCount{}, f.Failures...)
				counts := queueCountsJSON{queueView(q), commands.CountsJSON(f.Counts)}
				return s.Tell(queueStatsJSON{counts, f.Postponed, f.Waiting, f.InDoubt, f.Asking, f.Overdue, version,
					f.OldestNew.UTC(), failures}, "")
			}
			rows := terminal.NewTable(s.Cmd.OutOrStdout())
			queueSettingRows(rows, q)
			rows.Row()
			for _, status := range item.Statuses {
				rows.Row(status, f.Counts[status])
			}
			rows.Row()
			rows.Row("New, but not due yet", f.Postponed)
			rows.Row("Waiting for a person", f.Waiting)
			rows.Row("Of those, in doubt", f.InDoubt)
			rows.Row(item.NeedsApproval, f.Asking)
			rows.Row("Of those, overdue", f.Overdue)
			rows.Fact("Bot version of the last job", version)
			if !f.OldestNew.IsZero() {
				rows.Row("Oldest New item", f.OldestNew.Local().Format(time.DateTime))
			}
			commands.FailureRows(rows, "WAITING", f.Failures)
			return commands.Fault(rows.Flush())
		}),
	}
}

func lastBotVersion(s *commands.Session, q *store.Queue) (string, error) {
	jobs, err := s.Store.Jobs(s.Ctx, store.JobFilter{QueueID: q.ID, Limit: 1})
	if len(jobs) == 0 {
		return "", err
	}
	return jobs[0].BotVersion, nil
}

func queueSettingRows(rows terminal.Table, q *store.Queue) {
	limit := func(minutes int) string {
		if minutes == 0 {
			return "never"
		}
		return fmt.Sprint("after ", terminal.Plural(minutes, "minute"))
	}
	rows.Fact("Queue", q.Name)
	rows.Fact("Folder", q.Folder)
	rows.Fact("Description", q.Description)
	rows.Fact("Paused", yesOrNo(q.Paused))
	rows.Fact("Automatic retries", queueRetries(q.Settings))
	rows.Fact("Unique references", yesOrNo(q.Unique))
	rows.Fact("Abandon New items", limit(q.AbandonNew))
	rows.Fact("Abandon InProgress items", limit(q.AbandonInProgress))
	rows.Fact("Fail a dead robot's item", yesOrNo(q.FailDead))
	rows.Fact("Allow edited retries", yesOrNo(q.AllowEdit))
}
