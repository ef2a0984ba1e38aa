package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/cmd/reframe/internal/scaffold"
)

func newCommand() *cobra.Command {
	var project scaffold.Project
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working bot in a new folder",
		Long:  "Write a working bot in the folder NAME, with its Config.xlsx, a sample sheet, a test and a README.",
		Example: "  reframe new invoices --framework ~/src/reframe\n" +
			"  reframe new invoices --lang python",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project.Dir, project.Lang = args[0], strings.ToLower(project.Lang)
			if err := project.Write(); err != nil {
				return err
			}
			next := project.Commands()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote a bot in %s. In that folder:\n\n  check its sheet  %s\n  run it           %s\n  test it          %s\n",
				project.Dir, next.Check, next.Run, next.Test)
			return err
		},
	}
	cmd.Flags().StringVar(&project.Lang, "lang", "go", "the bot's language: go or python")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions([]string{"go", "python"}, cobra.ShellCompDirectiveNoFileComp)))
	cmd.Flags().StringVar(&project.Framework, "framework", "", "the `PATH` of a checkout of reframe, for a Go bot (default: the one around this folder)")
	return cmd
}
