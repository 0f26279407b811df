package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/report"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// A listedRun is a run's summary with what only its folder can tell.
type listedRun struct {
	record.Summary
	Dir    string `json:"dir"`
	Live   bool   `json:"live"`
	Result string `json:"result"`
}

func newRunsCommand() *cobra.Command {
	var asJSON bool
	var limit uint
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List runs, newest first, or prune old ones",
		Example: `  theseus runs
  theseus runs --json --limit 1
  theseus runs prune --older-than 30d`,
		Args: takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, runs, err := storedRuns(cmd)
			if err != nil {
				return err
			}
			if limit > 0 {
				runs = runs[:min(uint(len(runs)), limit)]
			}
			listed := make([]listedRun, len(runs))
			for i, run := range runs {
				result, err := report.Result(run)
				if err != nil {
					warnAboutRuns(cmd, err)
					result = "unreadable"
				}
				listed[i] = listedRun{run.Summary, run.Dir, run.Live, result}
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), listed)
			}
			if len(listed) == 0 {
				cmd.PrintErrln("No runs in", termsafe.Line(dir))
				return nil
			}
			return printRuns(cmd.OutOrStdout(), listed)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each run's summary, folder and result as a JSON array")
	cmd.Flags().UintVarP(&limit, "limit", "n", 0, "list only the newest `N` runs")
	cmd.AddCommand(newRunsPruneCommand())
	return cmd
}

// storedRuns warns of the runs it cannot read, and fails only when it cannot look at all.
func storedRuns(cmd *cobra.Command) (dir string, runs []*record.Stored, err error) {
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return "", nil, err
	}
	if _, err := os.ReadDir(settings.RunsDir); err != nil && !errors.Is(err, os.ErrNotExist) {
		const hint = "THESEUS_RUNS_DIR must name a folder you can read"
		return "", nil, withHint(fmt.Errorf("list runs: %w", err), hint)
	}
	runs, err = record.List(settings.RunsDir)
	if err != nil {
		warnAboutRuns(cmd, err)
	}
	return settings.RunsDir, runs, nil
}

func warnAboutRuns(cmd *cobra.Command, err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		cmd.PrintErrln("warning:", termsafe.Line(line))
	}
}

func printRuns(w io.Writer, runs []listedRun) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tKIND\tRESULT\tWRITES\tSTART URL")
	for _, run := range runs {
		result := []string{run.Result}
		for _, caveat := range run.Caveats {
			result = append(result, string(caveat))
		}
		cells := []string{
			filepath.Base(run.Dir), run.Kind, strings.Join(result, ", "), writesCell(run.Summary), run.StartURL,
		}
		for i, cell := range cells {
			cells[i] = termsafe.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func writesCell(summary record.Summary) string {
	switch {
	case summary.BlockedWrites == nil || summary.AllowedWrites == nil:
		return "live"
	case *summary.AllowedWrites > 0:
		return fmt.Sprintf("%d held, %d sent", *summary.BlockedWrites, *summary.AllowedWrites)
	}
	return fmt.Sprintf("%d held", *summary.BlockedWrites)
}
