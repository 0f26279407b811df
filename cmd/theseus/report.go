package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/report"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

func newReportCommand() *cobra.Command {
	var output string
	var force bool
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Write a run's report as one HTML file",
		Long: `Writes one self-contained HTML file that shows what a run did, and prints its path.
RUN is an ID from 'theseus runs', a run's folder, or 'last'.`,
		Example: `  theseus report last
  theseus report 20260105-093012-417kq3zd -o checkout.html`,
		Args: takesOne("run"),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := settings.Load(os.Getenv)
			if err != nil {
				return err
			}
			run, err := record.Open(settings.RunsDir, args[0])
			if err != nil {
				return err
			}
			if output == "" {
				output, force = filepath.Join(run.Dir, report.File), true // the run's own report is made anew
			}
			if err := checkUnused(output, force); err != nil {
				return err
			}
			if err := report.WriteTo(output, run); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), termsafe.Line(output))
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file`, not report.html in the run's folder")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file that --output names if it exists")
	return cmd
}
