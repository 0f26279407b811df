package main

import (
	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/version"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "theseus",
		Short: "Let an agent work through a real website without changing it",
		Long: `Theseus lets an AI agent work through a real website, logged in, without changing it.
Its browser has no network: every write is faked and recorded.

  theseus demo                            see a guarded order on a built-in shop
  claude mcp add theseus -- theseus mcp   add it to Claude Code
  theseus doctor                          check the set-up`,
		Version:       version.String(),
		RunE:          serveOrHelp,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return withHint(err, "see '"+cmd.CommandPath()+" --help'")
	})
	// One command a line, in alphabetical order.
	root.AddCommand(
		newDemoCommand(),
		newDoctorCommand(),
		newExploreCommand(),
		newExportCommand(),
		newImageCommand(),
		newLoginCommand(),
		newMCPCommand(),
		newProfileCommand(),
		newRecordCommand(),
		newReportCommand(),
		newRunCommand(),
		newRunsCommand(),
	)
	return root
}
