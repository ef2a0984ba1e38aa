// Package commands is the command line of every bot binary, which `reframe` offers for plugins too:
// flags in, and text or JSON out. It also has what `reframe`'s own commands are built from.
package commands

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/framework"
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

// ForBots returns the commands that every bot binary has.
func ForBots(bots Bots) []*cobra.Command {
	run, check, replays, explores := RunCommand(bots), checkCommand(bots), replayCommand(bots), exploreCommand(bots)
	if bots.AddFlags != nil {
		for _, cmd := range []*cobra.Command{run, check, replays, explores} {
			bots.AddFlags(cmd)
		}
	}
	return []*cobra.Command{
		run, watchCommand(bots), check, itemsCommand(bots.Name), reportCommand(bots.Name), replays, explores, recordCommand(bots.Name),
		statsCommand(bots.Name), dropCommand(bots.Name),
		storeCommand(), purgeCommand(bots.Name), backupCommand(), restoreCommand(), notifyCommand(), jobsCommand(bots.Name),
	}
}

// findBot is Bots.Find for a command that takes no arguments of its own.
func (o *jobFlags) findBot(bots Bots, cmd *cobra.Command, args []string) (func() framework.Bot, error) {
	o.Plugin = bots.AddFlags != nil
	if err := takeBotName(cmd, o.Options); err != nil {
		return nil, err
	}
	newBot, rest, err := bots.Find(cmd, args)
	if err == nil && len(rest) > 0 {
		return nil, fmt.Errorf("%q is not a command or a flag; a sheet is given as --input FILE, and `%s --help` lists the rest",
			rest[0], cmd.CommandPath())
	}
	return newBot, err
}
