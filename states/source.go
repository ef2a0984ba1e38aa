package states

import (
	"context"

	"github.com/reframe/reframe/framework"
)

// The built-in sources have these methods beyond framework.Source.
type (
	// A readier says, before any hook runs, whether there is work. An error from
	// framework.Postpone means that all of it waits until then.
	readier interface {
		Ready(ctx context.Context) (bool, error)
	}
	// An admitter sees the bot's steps before they run, and may refuse them.
	admitter interface {
		Admit(ctx context.Context, bot framework.Bot) error
	}
	// A resumer records the start of another attempt at an item that the robot has kept.
	resumer interface {
		Resume(ctx context.Context, item *framework.Item) error
	}
	// A chainer does Report and Next in one commit. It may return an item together with ErrLost.
	chainer interface {
		ReportAndNext(ctx context.Context, item *framework.Item, result *framework.Result) (*framework.Item, error)
	}
)
