// Package excel takes a bot's items from the rows of an xlsx, xlsm, CSV or TSV file. It is the
// source that --input and InputFile choose; a bot needs it only to choose the file in code.
package excel

import (
	"cmp"
	"context"
	"sync"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/host"
	"github.com/reframe/reframe/internal/sheet"
)

// Options say which rows to read. What is empty comes from Config.
type Options struct {
	// Sheet is InputSheet, or else the first visible sheet that holds a table.
	Sheet string
	// Key is KeyColumn: one header, or several separated by commas.
	Key string
}

// Source returns a Bot.Source. It reads and checks the whole file before any application opens,
// and loads it into the store as a batch, so that a later run does only what is left.
func Source(path string, o Options) func(context.Context, *framework.Env) (framework.Source, error) {
	return func(ctx context.Context, env *framework.Env) (framework.Source, error) {
		h, err := host.From(ctx)
		if err != nil {
			return nil, err
		}
		settings := env.Config.Framework()
		reading := sheet.Options(settings, h.Row)
		reading.Sheet = cmp.Or(o.Sheet, reading.Sheet)
		s, err := sheet.Read(path, reading, cmp.Or(o.Key, settings.KeyColumn))
		if err != nil {
			return nil, err
		}
		// A bad cell is its row's business exception. Only a bad column stops the job.
		if err, _ := s.Check(h.Row); err != nil {
			return nil, err
		}
		for _, warning := range s.Warnings {
			env.Log.Warn(warning)
		}

		desk, err := h.OpenBatch(ctx, s.BatchName())
		if err != nil {
			return nil, err
		}
		st, err := h.Store(ctx)
		if err != nil {
			return nil, err
		}
		bot, err := st.Bot(ctx, h.Job.Bot)
		if err != nil {
			return nil, err
		}
		s.Identify(bot.Outputs, desk.Queue().Sheet.Columns)
		description, err := s.Describe(reading.Sheet != "")
		if err != nil {
			return nil, err
		}
		if err := h.Load(ctx, description, len(s.Rows), s.Row); err != nil {
			return nil, err
		}
		if h.Row == nil {
			desk.Vet(checkLater(s))
		}
		return desk, nil
	}
}

// checkLater checks the columns of a bot that declares them only once it is open, as a plugin does.
// It then lets go of the sheet.
func checkLater(s *sheet.Sheet) func(framework.Bot) error {
	var once sync.Once
	var err error
	return func(bot framework.Bot) error {
		once.Do(func() {
			err, _ = s.Check(bot.Row)
			s = nil
		})
		return err
	}
}
