package commands

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

// replayCommand returns `replay`. With no bot, it scripts the steps.
func replayCommand(bots Bots) *cobra.Command {
	var (
		o               replay.Options
		paths           workspace.Paths
		set             []string
		update, verbose bool
	)
	cmd := &cobra.Command{
		Use:   "replay FILE|FOLDER...",
		Short: "Run scenarios, and compare what happens with what they expect",
		Long: `Run scenarios in virtual time, on a store in memory, and compare what happens with what they expect.

The bot's hooks and ordinary steps really run. A step marked Once and its Verify do not: they take
their results from the scenario. No real store or results file is touched.

Exit codes: 0 all match; 1 one does not, or cannot be read; 2 wrong usage or Config.`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			// A wrong Config is reported below, and only if a bot runs.
			_ = takeBotName(cmd, runner.Options{Paths: paths, Set: set})
			if o.NewBot, args, err = bots.Find(cmd, args); err != nil {
				return err
			}
			switch {
			case len(args) == 0:
				return errors.New("name a scenario file, or a folder of them")
			case o.Live && (o.Scripted || o.NewBot == nil):
				return errors.New("--live runs a bot's Once steps, so it needs a bot, and cannot go with --scripted")
			case o.RealTimeLimit <= 0:
				return errors.New("--patience must be above 0")
			}
			files, err := format.Find(args...)
			if err != nil {
				return err
			}
			if o.Settings, err = replay.SettingsFor(o.NewBot != nil && !o.Scripted, paths, set); err != nil {
				return err
			}
			if verbose {
				o.Log = logTo(cmd, o.Settings)
			}
			return replayAll(cmd, files, o, update)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&update, "update", false, "rewrite what each scenario expects to what happens")
	flags.BoolVar(&o.Live, "live", false, "really run Once steps and their Verify too")
	flags.BoolVar(&o.Scripted, "scripted", false, "run no hook or step of the bot")
	flags.StringVar(&paths.Config, "config", "",
		"the workbook with the bot's own settings (default Config.xlsx, here or in Data)")
	flags.StringArrayVar(&set, "set", nil, "a setting as Name=Value, which wins over Config and the scenario")
	flags.DurationVar(&o.RealTimeLimit, "patience", 30*time.Second, "the real time that a real step or hook may take")
	flags.BoolVarP(&verbose, "verbose", "v", false, "show each job's log")
	return cmd
}

type redactingWriter struct {
	cmd      *cobra.Command
	settings replay.Settings
}

func (w redactingWriter) Write(line []byte) (int, error) {
	_, err := fmt.Fprint(w.cmd.ErrOrStderr(), terminal.Printable(w.settings.Redact(string(line))))
	return len(line), err
}

func logTo(cmd *cobra.Command, settings replay.Settings) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		MessageKey: "message", LevelKey: "level", EncodeLevel: zapcore.CapitalLevelEncoder,
	})
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(redactingWriter{cmd, settings})), zap.InfoLevel))
}

func replayAll(cmd *cobra.Command, files []string, o replay.Options, update bool) error {
	ctx, release := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer release()
	said := map[string]bool{}
	o.Announce = func(line string) {
		if !said[line] {
			said[line] = true
			fmt.Fprintln(cmd.ErrOrStderr(), terminal.OneLine(line))
		}
	}
	out, failed := cmd.OutOrStdout(), 0
	for _, path := range files {
		changed, err := replay.VerifyFile(ctx, path, o, update)
		switch {
		case ctx.Err() != nil:
			return Fault(errors.New("interrupted"))
		case err != nil:
			failed++
			fmt.Fprintf(out, "FAIL     %s\n  %s\n", terminal.OneLine(path),
				strings.ReplaceAll(terminal.Printable(err.Error()), "\n", "\n  "))
		case changed:
			fmt.Fprintln(out, "updated ", terminal.OneLine(path))
		default:
			fmt.Fprintln(out, "ok      ", terminal.OneLine(path))
		}
	}
	fmt.Fprintf(out, "%s: %d passed, %d failed\n", terminal.Plural(len(files), "scenario"), len(files)-failed, failed)
	if failed > 0 {
		return &Exit{Code: 1}
	}
	return nil
}
