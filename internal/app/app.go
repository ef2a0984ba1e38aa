// Package app holds the commands that every bot binary has, and that `reframe` offers for plugins.
package app

import (
	"github.com/spf13/cobra"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/items"
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/record"
)

// Bots is how a program finds the bot that its commands work with.
type Bots struct {
	// Name is that of a binary's own bot. It is empty where flags choose the bot.
	Name string
	// AddFlags, if set, adds those flags to a command.
	AddFlags func(*cobra.Command)
	// Find returns the bot's constructor, or nil if none was given, and the arguments that are left.
	Find func(cmd *cobra.Command, args []string) (newBot func() framework.Bot, rest []string, err error)
}

// Commands returns run, check, items, report, replay and record.
func Commands(bots Bots) []*cobra.Command {
	run, check, replays := RunCommand(bots), checkCommand(bots), replay.Command(bots.Find)
	if bots.AddFlags != nil {
		for _, cmd := range []*cobra.Command{run, check, replays} {
			bots.AddFlags(cmd)
		}
	}
	return []*cobra.Command{run, check, items.Command(bots.Name), reportCommand(bots.Name), replays, record.Command(bots.Name)}
}
