package commands

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/stats"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/zone"
)

// statsFlags are those of `stats`.
type statsFlags struct {
	StoreFlags
	by, since, until, bot, queue, batch, output string
}

// statsCommand returns `stats`. A bot's own counts that bot's work. With an empty bot, --name may choose one.
func statsCommand(bot string) *cobra.Command {
	f := &statsFlags{bot: bot}
	cmd := f.addFlags(New("stats", "Show how the work is going, by day, week or month", cobra.NoArgs, f.Opening(f.run)))
	cmd.Long = cmd.Short + ".\n\nDays are those of TimeZone in Config, or else of this machine. Purged items still count."
	flags := cmd.Flags()
	flags.StringVar(&f.by, "by", string(stats.Day), "day, week or month")
	flags.StringVar(&f.since, "since", "",
		"the first day, such as 2026-03-04 or 90d (default the last 30 days, 12 weeks or 12 months)")
	flags.StringVar(&f.until, "until", "", "the last day (default today)")
	flags.StringVar(&f.queue, "queue", "", "only this queue, whichever bot worked it")
	flags.StringVar(&f.batch, "batch", "", "only this sheet's batch, with those that a restart replaced")
	flags.StringVar(&f.output, "output", "", "write a workbook to this `file`, .xlsx")
	if bot == "" {
		flags.StringVar(&f.bot, "name", "", "only this bot's work (default BotName in Config, or all)")
	}
	cmd.MarkFlagsMutuallyExclusive("queue", "batch")
	return cmd
}

func (f *statsFlags) run(s *Session) error {
	if f.output != "" && !strings.EqualFold(filepath.Ext(f.output), ".xlsx") {
		return fmt.Errorf("--output writes a workbook, so its name must end in .xlsx, and %s does not", f.output)
	}
	if err := f.Paths.CheckOutput(f.output); err != nil {
		return err
	}
	request, err := f.request(s)
	if err != nil {
		return err
	}
	figures, err := stats.Read(s.Ctx, s.Store, request)
	if err != nil {
		return err
	}
	figures.Trim()
	if f.output != "" {
		if err := report.ReplacePrivateFile(f.output, figures.WriteWorkbook, nil); err != nil {
			return Fault(err)
		}
	}
	if f.output != "" || f.JSON {
		return s.Tell(figures, "Wrote the figures to %s.", f.output)
	}
	return printFigures(s, figures, request.Bot)
}

func (f *statsFlags) request(s *Session) (r stats.Request, err error) {
	c, err := runner.Options{Paths: f.Paths}.LoadConfig()
	if err != nil {
		return r, err
	}
	days, err := zone.Parse(c.Framework().TimeZone)
	if err != nil {
		return r, err
	}
	if r.Span, err = stats.ParseSpan(f.by, f.since, f.until, s.Store.Now().In(days)); err != nil {
		return r, err
	}
	switch {
	case s.Cmd.Flags().Changed("name"):
		r.Bot = f.bot
	case f.queue == "":
		r.Bot = cmp.Or(f.bot, c.Framework().BotName)
	}
	r.QueueIDs, err = f.queueIDs(s, r.Bot)
	return r, err
}

// queueIDs is nil unless a flag chooses a queue or a batch.
func (f *statsFlags) queueIDs(s *Session, bot string) (ids []int64, err error) {
	if f.queue != "" {
		q, err := s.Store.Queue(s.Ctx, f.queue)
		if err != nil {
			return nil, err
		}
		return []int64{q.ID}, nil
	}
	if f.batch == "" {
		return nil, nil
	}
	chosen, err := s.Store.Batch(s.Ctx, bot, f.batch)
	if err != nil {
		return nil, err
	}
	batches, err := s.Store.Batches(s.Ctx)
	for _, q := range batches {
		if q.Bot == chosen.Bot && store.NameKey(q.Name) == store.NameKey(chosen.Name) {
			ids = append(ids, q.ID)
		}
	}
	return ids, err
}

func printFigures(s *Session, figures *stats.Report, bot string) error {
	caption := figures.Caption()
	if bot != "" {
		caption += fmt.Sprintf(", for the bot %q", bot)
	}
	if figures.Total.IsEmpty() {
		return s.Tell(nil, "%s: no item was added or worked.", caption)
	}
	if err := s.Tell(nil, "%s.", caption); err != nil {
		return err
	}
	rows := terminal.NewTable(s.Cmd.OutOrStdout())
	rows.Row()
	// Each header takes two lines, which keeps the table narrow.
	var upper, lower []any
	for _, header := range stats.Headers {
		first, second, _ := strings.Cut(strings.ToUpper(header), " ")
		upper, lower = append(upper, first), append(lower, second)
	}
	rows.Row(upper...)
	rows.Row(lower...)
	for _, p := range append(slices.Clone(figures.Periods), figures.Total) {
		var cells []any
		for _, text := range p.Texts() {
			cells = append(cells, text)
		}
		rows.Row(cells...)
	}
	FailureRows(rows, "FAILED ATTEMPTS", figures.Errors)
	return Fault(rows.Flush())
}

// FailureRows adds a table of failures, if there are any. counted is the header of their numbers.
func FailureRows(rows terminal.Table, counted string, failures []query.FailureCount) {
	if len(failures) > 0 {
		rows.Row()
		rows.Row(counted, "BOT", "STEP", "CODE")
	}
	for _, c := range failures {
		rows.Row(c.Count, c.Bot, c.Step, c.Code)
	}
}
