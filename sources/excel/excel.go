// Package excel takes a bot's items from the rows of an xlsx, xlsm, CSV or TSV file. It is the
// source that --input and InputFile choose; a bot needs it only to choose the file in code.
package excel

import (
	"context"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/opener"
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
		job, err := opener.From(ctx)
		if err != nil {
			return nil, err
		}
		return job.OpenSheet(ctx, env, path, o.Sheet, o.Key)
	}
}
