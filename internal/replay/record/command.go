package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/command"
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
)

// Command returns `record` for a bot. With an empty bot, --name chooses one.
func Command(bot string) *cobra.Command {
	var (
		c      = Options{Bot: bot}
		place  command.Place
		output string
		force  bool
	)
	cmd := &cobra.Command{
		Use:   "record --output FILE",
		Short: "Turn a stored job into a scenario",
		Long: `Turn a stored job, by default the last, into a scenario that replay or go test can run.

Secrets are masked, and --redact hides more. The file still holds the items' other data: read it
before you share it. A job that would not replay as it ran is refused, with the reason.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := os.Lstat(output); !errors.Is(err, fs.ErrNotExist) && !force {
				return fmt.Errorf("%s exists; choose another name, or replace it with --force", output)
			}
			s, err := place.Open(cmd.Context())
			if err != nil {
				return err
			}
			defer s.Close()
			settings, err := replay.LoadSettings(place.ConfigPath(), nil, s)
			if err != nil {
				return err
			}
			c.Mask = settings.Redact
			recording, err := Record(cmd.Context(), s, c)
			if err != nil {
				return err
			}
			if err := format.WriteFile(output, recording.Text); err != nil {
				return command.Fault(err)
			}
			again := command.Program() + " replay " + command.Quote(output)
			if bot == "" {
				again += " -- COMMAND"
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), command.Printable(fmt.Sprintf("%s\nWrote %s, with the data of %s; read it before you share it.\nReplay it with:  %s\n",
				recording.About, output, command.Plural(len(recording.Items), "item"), again)))
			return err
		},
	}
	place.AddFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "the scenario to write, such as testdata/scenarios/timeout.yaml")
	flags.BoolVar(&force, "force", false, "replace the file if it exists")
	flags.StringVar(&c.Batch, "batch", "", "record the last job on this batch")
	flags.StringVar(&c.Queue, "queue", "", "record the last job on this queue")
	flags.Int64Var(&c.Job, "job", 0, "record the job with this number")
	flags.StringArrayVar(&c.Items, "item", nil, "record only this item, by its reference or id; may be repeated")
	flags.StringSliceVar(&c.Redact, "redact", nil, "columns or outputs to hide, separated by commas")
	if bot == "" {
		flags.StringVar(&c.Bot, "name", "", "the bot (default whichever ran last)")
	}
	cmd.MarkFlagsMutuallyExclusive("batch", "queue", "job")
	_ = cmd.MarkFlagRequired("output") // it is declared above
	return cmd
}
