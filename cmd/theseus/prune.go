package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/termsafe"
)

func newRunsPruneCommand() *cobra.Command {
	var olderThan string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Delete the runs that ended longer ago than AGE",
		Long: `Deletes the runs that ended longer ago than AGE, those of an HTTP server's users included.
It leaves a run that is still going, and anything it cannot read as a run.`,
		Example: "  theseus runs prune --older-than 30d --dry-run",
		Args:    takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error {
			age, err := parseAge(olderThan)
			if err != nil {
				return err
			}
			return pruneRuns(cmd, age, dryRun)
		},
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "", "an `age` such as 12h, 30d or 8w")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the runs and delete nothing")
	return cmd
}

func pruneRuns(cmd *cobra.Command, age time.Duration, dryRun bool) error {
	dir, runs, err := storedRuns(cmd)
	if err != nil {
		return err
	}
	runs = append(runs, usersRuns(cmd, dir)...)
	root, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	var failures error
	pruned := 0
	for _, run := range runs {
		if run.Live || time.Since(lastActive(run)) < age {
			continue
		}
		if !dryRun {
			if err := os.RemoveAll(run.Dir); err != nil {
				failures = errors.Join(failures, err)
				continue
			}
		}
		pruned++
		fmt.Fprintln(cmd.OutOrStdout(), termsafe.Line(strings.TrimPrefix(run.Dir, root+string(filepath.Separator))))
	}
	verb := "Deleted"
	if dryRun {
		verb = "Would delete"
	}
	cmd.PrintErrf("%s %d of %d runs.\n", verb, pruned, len(runs))
	return failures
}

// usersRuns returns the runs of an HTTP server's users, and warns of those it cannot read.
func usersRuns(cmd *cobra.Command, runsDir string) []*record.Stored {
	var all []*record.Stored
	dirs, unread := record.UserDirs(runsDir)
	for _, dir := range dirs {
		runs, err := record.List(dir)
		all = append(all, runs...)
		unread = errors.Join(unread, err)
	}
	if unread != nil {
		warnAboutRuns(cmd, unread)
	}
	return all
}

// lastActive goes by the summary's last change for a run that was killed, and so has no end time.
func lastActive(run *record.Stored) time.Time {
	if !run.Summary.EndedAt.IsZero() {
		return run.Summary.EndedAt
	}
	if info, err := os.Stat(filepath.Join(run.Dir, record.SummaryFile)); err == nil {
		return info.ModTime()
	}
	return time.Now()
}

// parseAge reads a Go duration, or a whole number of days or weeks.
func parseAge(text string) (time.Duration, error) {
	const day, maxDays = 24 * time.Hour, 36_500
	for suffix, days := range map[string]uint64{"d": 1, "w": 7} {
		number, ok := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseUint(number, 10, 16); ok && err == nil && n*days <= maxDays {
			return time.Duration(n*days) * day, nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return age, nil
	}
	return 0, fmt.Errorf("--older-than needs an age such as 90m, 12h, 30d or 8w, not %q", text)
}
