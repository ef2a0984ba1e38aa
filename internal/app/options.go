package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/command"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/sources/uipath"
)

const maxWorkers = 256

// options are the flags that run and check share.
type options struct {
	place                                command.Place
	set                                  []string
	input, sheet, key, batch             string
	output, html                         string
	queue, orchestrator                  string
	wait                                 time.Duration
	workers, maxItems                    int
	writeBack, retryFailed, restart, yes bool
	json                                 bool
}

func (o *options) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.SortFlags = false
	o.place.AddFlags(cmd)
	f.StringArrayVar(&o.set, "set", nil, "override a Config value: `Name=Value`; may be repeated")
	f.StringVar(&o.input, "input", "", "the xlsx, xlsm, CSV or TSV `file` to work (default InputFile in Config)")
	f.StringVar(&o.sheet, "sheet", "", "the input's sheet (default the first that holds a table)")
	f.StringVar(&o.key, "key", "", "the `column` that identifies a row; several are separated by commas")
	f.StringVar(&o.batch, "batch", "", "the `name` under which progress is kept; {date} is today (default the file's name and sheet)")
	f.StringVar(&o.output, "output", "", "the results `file`, .xlsx or .csv (default NAME.results.xlsx beside the input)")
	f.StringVar(&o.html, "html", "", "also write an HTML report to this `file`")
	f.BoolVar(&o.writeBack, "write-back", false, "also put the result columns in the input itself")
	f.BoolVar(&o.retryFailed, "retry-failed", false, "give failed rows a new allowance of retries")
	f.BoolVar(&o.restart, "restart", false, "work every row again, as a new batch")
	f.BoolVar(&o.yes, "yes", false, "with --restart, do not ask before Once steps are repeated")
	f.StringVar(&o.queue, "queue", "", "the queue to work, in place of a sheet")
	f.StringVar(&o.orchestrator, "orchestrator", "", "the `URL` of the Orchestrator or reframe server that has the queue and the assets")
	f.DurationVar(&o.wait, "wait", 0, "keep listening to an empty queue for this long, such as 10m")
	f.IntVar(&o.workers, "workers", 1, "how many items to work at once, each with its own applications")
	f.IntVar(&o.maxItems, "max-items", 0, "stop after this many items (default no limit)")
	f.BoolVar(&o.json, "json", false, "print the result as JSON")
}

// setup is what is known once the flags and Config have been read.
type setup struct {
	*options
	cmd      *cobra.Command
	newBot   func() framework.Bot
	bot      framework.Bot
	config   *config.Config
	settings config.Framework
	warnings []string
	// assetErr fails Init, where any other fault in Config stops the job before it starts.
	assetErr error
	store    *store.Store // nil until it is needed
}

func (o *options) read(cmd *cobra.Command, newBot func() framework.Bot, first framework.Bot) (*setup, error) {
	s := &setup{options: o, cmd: cmd, newBot: newBot, bot: first}
	switch {
	case strings.TrimSpace(s.bot.Name) == "":
		return s, errors.New("the bot has no Name, which is what ties it to its history")
	case o.workers < 1 || o.workers > maxWorkers:
		return s, fmt.Errorf("--workers is %d, and must be from 1 to %d", o.workers, maxWorkers)
	case o.maxItems < 0 || o.wait < 0:
		return s, errors.New("--max-items and --wait cannot be negative")
	case o.input != "" && o.queue != "":
		return s, errors.New("give --input or --queue, not both")
	case s.bot.Source != nil && (o.input != "" || o.queue != ""):
		return s, errors.New("this bot has a source of its own, so --input and --queue do not apply")
	}
	// Flags that have a Config key go through Config, so that a job's stored settings are whole.
	set := slices.Clone(o.set)
	for name, value := range map[string]string{"InputFile": o.input, "InputSheet": o.sheet, "KeyColumn": o.key, "Batch": o.batch} {
		if value != "" {
			set = append(set, name+"="+value)
		}
	}
	path := o.place.ConfigPath()
	var err error
	if s.config, err = config.Load(path, config.Overrides{Environ: os.Environ(), Set: set}); err != nil {
		return s, err
	}
	if s.warnings = s.config.Warnings(); path == "" {
		s.warnings = append(s.warnings, "There is no Config.xlsx here or in Data, so the defaults apply.")
	}
	s.settings = s.config.Framework()
	if o.queue == "" && s.bot.Source == nil {
		o.place.Input = s.settings.InputFile
	}
	s.assetErr = s.config.FetchAssets(cmd.Context(), s.assetFetcher())
	s.settings = s.config.Framework()
	return s, s.chooseSource()
}

func (s *setup) assetFetcher() func(context.Context, config.Asset) (any, error) {
	if s.orchestrator != "" {
		return uipath.Assets(uipath.Options{URL: s.orchestrator, Folder: s.settings.OrchestratorQueueFolder})
	}
	if !s.place.Exists() {
		return nil
	}
	return func(ctx context.Context, asset config.Asset) (any, error) {
		st, err := s.openStore(ctx)
		if err != nil {
			return nil, err
		}
		return st.FetchAsset(ctx, asset)
	}
}

// chooseSource leaves input or queue set, unless the bot has its own source.
func (s *setup) chooseSource() error {
	if s.bot.Source == nil && s.queue == "" {
		if s.input = s.settings.InputFile; s.input == "" {
			s.queue = s.settings.OrchestratorQueueName
		}
		if s.input == "" && s.queue == "" && s.assetErr == nil {
			return errors.New("there is nothing to work on: give --input FILE or --queue NAME, or set InputFile in Config.xlsx")
		}
	}
	misplaced := []string{"wait"}
	if s.queue != "" {
		misplaced = []string{"sheet", "key", "batch", "output", "write-back", "retry-failed", "restart"}
	} else if s.bot.Source != nil {
		misplaced = nil
	}
	for _, flag := range misplaced {
		if s.cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s does not apply to %s", flag, s.sourceName())
		}
	}
	return checkOutputs(s.output, s.html, s.input, s.place.ConfigPath())
}

// sheetIsKnown says whether the source is a sheet that can be read without any asset.
func (s *setup) sheetIsKnown() bool {
	needed := []string{"inputfile", "inputsheet", "keycolumn", "batch", "hiddenrows", "totalsrows", "dateorder", "decimalmark", "maxretrynumber"}
	return s.input != "" && !slices.ContainsFunc(s.config.Assets(), func(a config.Asset) bool { return slices.Contains(needed, strings.ToLower(a.Name)) })
}

func (s *setup) sourceName() string {
	if s.queue != "" {
		return fmt.Sprintf("the queue %q", s.queue)
	}
	return cmp.Or(s.input, "the bot's own source")
}

// checkOutputs refuses a results file of an unknown kind, or one that would replace an input.
func checkOutputs(output, html string, inputs ...string) error {
	if ext := strings.ToLower(filepath.Ext(output)); output != "" && ext != ".xlsx" && ext != ".csv" {
		return fmt.Errorf("--output %s must end in .xlsx or .csv; for a page, use --html", output)
	}
	for _, path := range []string{output, html} {
		out, err := os.Stat(path)
		for _, input := range inputs {
			if in, inErr := os.Stat(input); err == nil && inErr == nil && os.SameFile(in, out) {
				return fmt.Errorf("%s is an input, and would be replaced; name another file, or use --write-back to add the results to it", path)
			}
		}
	}
	return nil
}

func (s *setup) openStore(ctx context.Context) (*store.Store, error) {
	if s.store != nil {
		return s.store, nil
	}
	var err error
	if s.queue != "" && !s.place.Exists() {
		return nil, fmt.Errorf("there is no queue %q, since there is no store at %s; make it with `reframe queue create`, or give --store or --input",
			s.queue, store.Name(s.place.Location()))
	}
	s.store, err = store.OpenChecked(ctx, s.place.Location())
	return s.store, err
}

func (s *setup) close() {
	if s.store != nil {
		_ = s.store.Close() // all that matters is committed
	}
}

// plan is the robot's own retry plan, with the rules of Config's sheets.
func (s *setup) plan() (retry.Plan, error) {
	var rules retry.Rules
	var err error
	if path := s.place.ConfigPath(); path != "" && s.queue == "" {
		rules, err = retry.ReadSheets(path)
	}
	return retry.Local(s.bot.Name, s.settings, rules), err
}

// fill gives a bot its settings.
func (s *setup) fill(bot framework.Bot) error {
	if bot.Settings == nil || s.assetErr != nil {
		return nil //nolint:nilerr // Init reports the asset, by name
	}
	return s.config.Decode(bot.Settings)
}

// redacted masks secrets in an error, and keeps its kind.
func (s *setup) redacted(err error) error {
	if err == nil || s.config == nil {
		return err
	}
	return &maskedError{err, s.config.Redact(err.Error())}
}

type maskedError struct {
	error
	text string
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.error }

// findBot is Bots.Find for a command that takes no arguments of its own.
func findBot(bots Bots, cmd *cobra.Command, args []string) (func() framework.Bot, error) {
	newBot, rest, err := bots.Find(cmd, args)
	if err == nil && len(rest) > 0 {
		return nil, fmt.Errorf("%q is not a command or a flag; a sheet is given as --input FILE, and `%s --help` lists the rest", rest[0], cmd.CommandPath())
	}
	return newBot, err
}
