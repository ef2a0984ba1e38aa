package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/command"
	"github.com/reframe/reframe/internal/host"
	"github.com/reframe/reframe/internal/outcome"
	"github.com/reframe/reframe/internal/sheet"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/sources/excel"
	"github.com/reframe/reframe/sources/queue"
	"github.com/reframe/reframe/sources/uipath"
	"github.com/reframe/reframe/states"
)

// RunCommand returns `run`, which is also what a bot binary does with no command.
func RunCommand(bots Bots) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Work through a sheet or a queue",
		Long: `Work through a sheet or a queue. Running again does only what is left.

Ctrl-C stops after the item in hand, and a second Ctrl-C cancels its step.

Exit codes: 0 done; 1 faulted; 2 wrong usage, Config or input; 3 items need a person;
4 stopped with work left; 5 Init failed, or too many system exceptions in a row.`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			newBot, err := findBot(bots, cmd, args)
			if err != nil {
				return err
			}
			if newBot == nil {
				return errors.New("name the bot after --, as in `reframe run -- python3 bot.py`, or give --http URL")
			}
			s, err := o.read(cmd, newBot, newBot())
			defer s.close()
			if err == nil {
				err = (&job{setup: s}).run(cmd.Context())
			}
			return s.redacted(err)
		},
	}
	o.addFlags(cmd)
	return cmd
}

// job is one run, from its source to its summary.
type job struct {
	*setup
	log      *zap.Logger
	logFile  *logFile
	progress *progress
	host     *host.Host
	source   framework.Source
	counter  outcome.Counter
	started  time.Time
}

// A source that keeps a record of the job, as a store's desk does, is told what it does and how it ends.
type (
	shower interface{ ShowActivity(func() string) }
	ender  interface {
		End(ctx context.Context, state, reason, message string) error
	}
)

func (j *job) run(ctx context.Context) error {
	j.started = time.Now()
	j.progress = newProgress(j.cmd.ErrOrStderr())
	j.openLog()
	defer j.logFile.close()
	for _, warning := range j.warnings {
		j.log.Warn(warning)
	}
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	stop, requestStop := context.WithCancel(context.Background())
	defer requestStop()

	spec := states.Job{
		Config: j.config, Log: j.log, Stop: stop, MaxItems: j.maxItems, ScreenshotPath: j.screenshotPath,
		Setup:  func(context.Context) error { return j.assetErr },
		Listen: func(e states.Event) { j.counter.Listen(e); j.progress.listen(e) },
	}
	err := j.prepare(ctx, &spec, func() {
		j.log.Warn("An operator asked this job to stop after the items in hand.")
		requestStop()
	})
	if closer, ok := j.source.(io.Closer); ok {
		defer closer.Close()
	}
	if err != nil {
		return j.refuse(ctx, err)
	}
	if source, ok := j.source.(shower); ok {
		source.ShowActivity(func() string { return j.config.Redact(j.progress.activity()) })
	}

	defer j.onSignals(requestStop, abort)()
	reason, err := states.Run(ctx, spec)
	j.progress.finish()
	ctx = context.WithoutCancel(ctx)
	_, repeat := errors.AsType[*store.RepeatError](err)
	if _, fault := errors.AsType[*store.Fault](err); fault && reason == states.Refused {
		reason = states.SourceError
	} else if (reason == states.Refused || repeat) && j.counter.Attempts == 0 {
		return j.refuse(ctx, err)
	}
	return j.conclude(ctx, reason, err)
}

// prepare makes the workers and opens their source.
func (j *job) prepare(ctx context.Context, spec *states.Job, onStop func()) error {
	plan, err := j.plan()
	if err != nil {
		return err
	}
	spec.Policy = plan
	for i := range j.workers {
		bot := j.bot
		if i > 0 {
			bot = j.newBot()
		}
		if err := j.fill(bot); err != nil {
			return err
		}
		spec.Workers = append(spec.Workers, states.Worker{Bot: bot})
	}
	if j.assetErr != nil && !j.sheetIsKnown() {
		return nil // Init fails before it would need a source
	}

	named := j.settings.Batch != ""
	j.host = &host.Host{
		Store: j.openStore, Row: j.bot.Row, Wait: j.wait, Loaded: func() { j.showTotal(ctx) },
		Job: store.JobSpec{
			Bot: j.bot.Name, Config: j.config.FrameworkValues(), OnStop: onStop,
			Heartbeat: j.settings.HeartbeatInterval, Patience: j.settings.HeartbeatTimeout,
		},
		Batch: store.BatchSpec{
			Name: j.settings.Batch, Plan: plan, Restart: j.restart, RetryFailed: j.retryFailed,
			MayRepeat: named && !j.restart || j.restart && j.yes,
		},
		Confirm: func(e *store.RepeatError) bool { return command.Confirm(j.cmd, capital(e.Error())+". Do them again?") },
	}
	if j.output != "" {
		if j.host.Results, err = filepath.Abs(j.output); err != nil {
			return err
		}
	}
	ctx = host.With(ctx, j.host)
	env := &framework.Env{Config: j.config, Log: j.log}
	for i := range spec.Workers {
		w := &spec.Workers[i]
		w.Source = j.source
		if _, own := j.source.(host.PerWorker); i == 0 || own {
			if w.Source, err = j.sourceOf(w.Bot)(ctx, env); err != nil {
				return err
			}
		}
		if j.source = spec.Workers[0].Source; j.source == nil {
			return errors.New("the bot's Source returned neither a source nor an error")
		}
	}
	if _, isList := j.source.(host.PerWorker); isList {
		for _, flag := range []string{"sheet", "key", "write-back", "wait"} {
			if j.cmd.Flags().Changed(flag) {
				return fmt.Errorf("--%s does not apply to this bot, whose items are a list", flag)
			}
		}
	}
	if desk := j.host.Desk; desk != nil && !desk.Queue().IsBatch() {
		if j.showTotal(ctx); desk.Queue().Paused {
			j.log.Warn(fmt.Sprintf("The queue %q is paused, so it hands out no items.", desk.Queue().Name))
		}
	}
	return nil
}

func (j *job) sourceOf(bot framework.Bot) func(context.Context, *framework.Env) (framework.Source, error) {
	switch {
	case bot.Source != nil:
		return bot.Source
	case j.input != "":
		return excel.Source(j.input, excel.Options{})
	case j.orchestrator != "":
		return uipath.Source(uipath.Options{URL: j.orchestrator, Queue: j.queue, Folder: j.settings.OrchestratorQueueFolder, Wait: j.wait})
	}
	return queue.Source(j.queue, queue.Filter{})
}

func (j *job) desk() *store.Desk {
	if j.host == nil {
		return nil
	}
	return j.host.Desk
}

func (j *job) showTotal(ctx context.Context) {
	if !j.progress.terminal {
		return
	}
	if counts, err := j.store.Counts(ctx, j.desk().Queue().ID); err == nil {
		total := counts[store.New]
		if j.maxItems > 0 {
			total = min(total, j.maxItems)
		}
		j.progress.setTotal(total)
	}
}

// onSignals makes the first Ctrl-C or SIGTERM a stop request and the second a cancellation. A
// third ends the process, as usual.
func (j *job) onSignals(stop, abort func()) (release func()) {
	signals, closed, done := make(chan os.Signal, 2), make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Notify(closed, syscall.SIGPIPE) // a closed log pipe must not kill a step
	go func() {
		defer signal.Stop(signals)
		for _, stage := range []struct {
			act  func()
			says string
		}{{stop, "Stopping after the item in hand. Press Ctrl-C again to cancel its step."}, {abort, "Cancelling the step."}} {
			select {
			case <-signals:
				stage.act()
				j.log.Warn(stage.says)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done); signal.Stop(closed) }
}

func (j *job) screenshotPath(item *framework.Item) (string, error) {
	folder, err := filepath.Abs(j.settings.ExScreenshotsFolderPath)
	if err == nil {
		err = os.MkdirAll(folder, 0o750)
	}
	name := fmt.Sprintf("ExceptionScreenshot_%s_%s_%d.png", time.Now().Format("060102.150405.000"), sheet.FileName(j.config.Redact(item.Reference)), item.Retry)
	return filepath.Join(folder, name), err
}

// refuse ends a job that has done nothing, and says what to do instead.
func (j *job) refuse(ctx context.Context, err error) error {
	if desk := j.desk(); desk != nil {
		_ = desk.Discard(ctx) // else the next job finds this one dead
	} else if source, ok := j.source.(ender); ok {
		_ = source.End(ctx, outcome.Faulted, string(states.Refused), j.redacted(err).Error())
	}
	repeat, ok := errors.AsType[*store.RepeatError](err)
	switch {
	case !ok:
		return err
	case repeat.Running:
		return fmt.Errorf("%w. Let that job end, and then run this again", err)
	case j.restart:
		return fmt.Errorf("%w. To do them again all the same, add --yes", err)
	case repeat.Batch == "":
		return fmt.Errorf("%w. Use the store that has them (--store), or remove those rows. To do them again, give --batch with a new name", err)
	}
	return fmt.Errorf("%w, so nothing was done.\n  If this is the same list, carry on with it:  --batch %s\n  To do those rows again, give --batch with a new name",
		err, command.Quote(repeat.Batch))
}

// conclude writes the results, records the job's end, and prints the summary.
func (j *job) conclude(ctx context.Context, reason states.Reason, cause error) error {
	sum := summary{job: j}
	var err error
	desk := j.desk()
	if sum.tally, err = j.counter.Tally(ctx, j.store, desk); err == nil && desk != nil {
		files := outputs{store: j.store, queue: desk.Queue(), jobID: desk.JobID(), settings: j.settings, names: sum.tally.Outputs}
		sum.outcome = outcome.Of(reason, j.settings, sum.tally)
		files.state = sum.outcome.State + " (" + string(sum.outcome.Reason) + ")"
		sum.written, err = files.write(ctx, desk.Queue().Sheet.Results, j.html, j.writeBack)
		if err != nil {
			err = fmt.Errorf("%w\nThe store keeps the results. To write them again, with --output FILE if they must go elsewhere:  %s", err, j.suggestReport())
		}
	} else if err == nil && (j.html != "" || j.output != "" || j.writeBack) && j.assetErr == nil {
		j.log.Warn("No results file was written, since this source keeps its items outside the store.")
	}
	if err != nil && reason != states.StepHung {
		reason = states.SourceError
	}
	sum.outcome = outcome.Of(reason, j.settings, sum.tally)
	if cause = errors.Join(cause, err); cause != nil {
		sum.message = j.redacted(cause).Error()
	}
	if source, ok := j.source.(ender); ok {
		if err := source.End(ctx, sum.outcome.State, string(sum.outcome.Reason), sum.message); err != nil {
			j.log.Warn("The end of the job could not be recorded: " + err.Error())
		}
	}
	j.logFile.logger.Info("The job ended.", zap.String("state", sum.outcome.State), zap.String("reason", string(sum.outcome.Reason)),
		zap.Any("counts", sum.tally.Counts), zap.String("error", sum.message), zap.String("logF_BusinessProcessName", j.processName()))
	if j.json {
		err = command.PrintJSON(j.cmd.OutOrStdout(), sum.asJSON())
	} else {
		_, err = io.WriteString(j.cmd.OutOrStdout(), command.Printable(j.config.Redact(sum.text())))
	}
	if sum.outcome.Exit == 0 {
		return command.Fault(err)
	}
	return &command.Exit{Code: sum.outcome.Exit, Err: cause}
}
