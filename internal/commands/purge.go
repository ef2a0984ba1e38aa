package commands

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/duration"
	"github.com/reframe/reframe/internal/purge"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/transfer"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/workspace"
)

// minutesOrMonths is an age that a purge, which cannot be undone, does not guess at.
var minutesOrMonths = regexp.MustCompile(`(?i)^[\d. ]+m *$`)

// PurgeAge reads the flag --older-than.
func PurgeAge(text string) (time.Duration, error) {
	age, err := transfer.ParseAge(text)
	if err != nil {
		return 0, fmt.Errorf("--older-than: %w", err)
	}
	if minutesOrMonths.MatchString(text) {
		return 0, fmt.Errorf("--older-than: %q could be minutes or months; write it in days or hours, like 180d or 0h30m", text)
	}
	return age, nil
}

// addFlags gives the flags to a command that stands alone.
func (f *StoreFlags) addFlags(cmd *cobra.Command) *cobra.Command {
	AddStoreFlags(cmd, &f.Paths)
	cmd.Flags().Var(InputFlag{&f.Paths.Input}, "input", "the run's input file: with no Config, the store is beside it")
	cmd.Flags().BoolVar(&f.JSON, "json", false, "print the result as JSON")
	return cmd
}

// purgeFlags are those of `purge`.
type purgeFlags struct {
	StoreFlags
	bot, olderThan string
	yes, dryRun    bool
}

// purgeCommand returns `purge`. A bot's own purges that bot's work. With an empty bot, --name may choose one.
func purgeCommand(bot string) *cobra.Command {
	f := &purgeFlags{bot: bot}
	cmd := f.addFlags(New("purge --older-than AGE", "Forget finished items for good, with their files and logs",
		cobra.NoArgs, f.Opening(f.run)))
	cmd.Long = cmd.Short + ".\n\nWhat is unfinished or waits for a person stays. So do hashes of the rest, which keep it from being done again."
	cmd.Flags().StringVar(&f.olderThan, "older-than", "", "how long an item must have been unchanged, such as 90d")
	cmd.Flags().BoolVar(&f.yes, "yes", false, "do not ask")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only say what would be removed")
	if bot == "" {
		cmd.Flags().StringVar(&f.bot, "name", "", "only this bot's work (default BotName in Config, or all)")
	}
	_ = cmd.MarkFlagRequired("older-than")
	return cmd
}

func (f *purgeFlags) run(s *Session) error {
	age, err := PurgeAge(f.olderThan)
	if err != nil {
		return err
	}
	// Config says whose work is meant and where the logs are, so a wrong one stops the purge.
	c, err := runner.Options{Paths: f.Paths}.LoadConfig()
	if err != nil {
		return err
	}
	spec := purge.Spec{Age: age, Bot: f.bot, LogFolders: logFolders(f.Paths, c.Framework().LogFolder), Who: workspace.Who()}
	if !s.Cmd.Flags().Changed("name") {
		spec.Bot = cmp.Or(f.bot, c.Framework().BotName)
	}
	if !s.Cmd.Flags().Changed("name") || f.bot == c.Framework().BotName {
		spec.Inbox = c.Framework().Inbox
	}
	whose := "all bots"
	if spec.Bot != "" {
		whose = fmt.Sprintf("the bot %q", spec.Bot)
	}
	plan, err := purge.NewPlan(s.Ctx, s.Store, spec)
	if err != nil {
		return err
	}
	question := fmt.Sprintf("This removes %s of %s for good, from the store %s and this machine.",
		purgeCounts(plan.Result), whose, s.Store)
	question += rejectedNote(plan.Result)
	if f.dryRun {
		return s.Tell(plan.Result, "%s Nothing was changed.%s", question, waitingNote(plan.Result))
	}
	if plan.Items+plan.Files+plan.Logs > 0 && !f.yes && !Confirm(s.Cmd, question+" Go on?") {
		return fmt.Errorf("%s Give --yes to go on", question)
	}
	done, err := plan.Run(s.Ctx)
	Warn(s.Cmd, leftWarnings(done)...)
	if err != nil {
		return fmt.Errorf("%w. Until then it purged %s; run it again for the rest", err, purgeCounts(done))
	}
	erased := s.Store.Erase(s.Ctx, true)
	s.UpdateSums()
	return cmp.Or(erased, s.Tell(done, "Purged %s of %s.%s", purgeCounts(done), whose, rejectedNote(done)+waitingNote(done)))
}

func logFolders(paths workspace.Paths, configured string) []string {
	return []string{cmp.Or(configured, defaultLogFolder(paths)), defaultLogFolder(paths)}
}

func purgeCounts(r purge.Result) string {
	return fmt.Sprintf("%s, %s and %s", terminal.Plural(r.Items, "item"), terminal.Plural(r.Files, "file"),
		terminal.Plural(r.Logs, "log"))
}

func rejectedNote(r purge.Result) string {
	if len(r.Rejected) == 0 {
		return ""
	}
	return fmt.Sprintf(" That includes %s, never worked: %s.",
		terminal.Plural(len(r.Rejected), "rejected file"), wording.List(r.Rejected, 20, ", "))
}

func waitingNote(r purge.Result) string {
	if r.Waiting == 0 {
		return ""
	}
	return fmt.Sprintf(" %s for a person; `items resolve` or `items discard` ends that.",
		wording.Count(r.Waiting, "older item stays, since it waits", "older items stay, since they wait"))
}

func leftWarnings(r purge.Result) []string {
	if len(r.FilesLeft) == 0 {
		return nil
	}
	return []string{"These files may hold purged values. They were changed, cannot be shown to be the bot's own, " +
		"or could not be deleted, so look at them yourself: " + wording.List(r.FilesLeft, 20, ", ")}
}

// applyRetention is the purge that RetentionDays asks for. It changes nothing of the job's outcome.
func (j *job) applyRetention(ctx context.Context) {
	if j.Settings.RetentionDays == 0 {
		return
	}
	spec := purge.Spec{
		Age: time.Duration(j.Settings.RetentionDays) * duration.Day, Bot: j.Bot.Name, Inbox: j.Inbox,
		LogFolders: logFolders(j.Paths, j.Settings.LogFolder), Who: "RetentionDays",
	}
	done, err := j.purge(ctx, spec)
	if done.Items+done.Files+done.Logs > 0 {
		j.log.Info(fmt.Sprintf("Purged %s, as RetentionDays asks.%s", purgeCounts(done), rejectedNote(done)+waitingNote(done)))
	}
	for _, warning := range leftWarnings(done) {
		j.log.Warn(warning)
	}
	if err != nil {
		j.log.Warn("The purge that RetentionDays asks for did not finish: " + err.Error())
	}
}

// hasOwnStore is false for a job that takes its items from a server, or that has needed no store.
func (j *job) hasOwnStore() bool { return (j.Orchestrator == "" || j.Queue == "") && j.Paths.Exists() }

func (j *job) purge(ctx context.Context, spec purge.Spec) (purge.Result, error) {
	if !j.hasOwnStore() {
		return purge.LogsOnly(spec), nil
	}
	db, err := j.Paths.Open(ctx)
	if err != nil {
		return purge.Result{}, err
	}
	defer db.Close()
	return purge.Unattended(ctx, db, spec)
}
