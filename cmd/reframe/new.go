package main

import (
	"errors"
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
		Long: "Write a working bot in the folder NAME, with its Config.xlsx, a sample sheet, a test and a README.\n\n" +
			"With --from, write a bot to finish in place of a UiPath project: its Config, a function with an outline\n" +
			"for each of its workflows, and the checklist MIGRATION.md.",
		Example: "  reframe new invoices --framework ~/src/reframe\n" +
			"  reframe new invoices --lang python\n" +
			"  reframe new invoices --lang python --from ~/UiPath/Invoices",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project.Dir, project.Lang = args[0], strings.ToLower(project.Lang)
			if project.From == "" && cmd.Flags().Changed("from") {
				return errors.New("--from is empty: name the folder that holds project.json")
			}
			notes, err := project.Write()
			if err != nil {
				return err
			}
			if project.From != "" {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote a bot to finish in %s.\n%s\n", project.Dir, strings.Join(notes, "\n"))
				return err
			}
			next := project.Commands()
			_, err = fmt.Fprintf(cmd.OutOrStdout(),
				"Wrote a bot in %s. In that folder:\n\n  check its sheet  %s\n  run it           %s\n  test it          %s\n",
				project.Dir, next.Check, next.Run, next.Test)
			return err
		},
	}
	cmd.Flags().StringVar(&project.Lang, "lang", "go", "the bot's language: go or python")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang",
		cobra.FixedCompletions([]string{"go", "python"}, cobra.ShellCompDirectiveNoFileComp)))
	cmd.Flags().StringVar(&project.Framework, "framework", "",
		"the `PATH` of a checkout of reframe, for a Go bot (default: the one around this folder)")
	cmd.Flags().StringVar(&project.From, "from", "", "the `FOLDER` of a UiPath project for the bot to follow")
	return cmd
}
