package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/theseus/theseus/internal/explore"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/report"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

const (
	minExploreRate = 0.01
	maxExploreTime = 24 * time.Hour
	// logInterval is how often progress gets a line where it cannot be redrawn in place.
	logInterval = 5 * time.Second
)

func newExploreCommand() *cobra.Command {
	var options explore.Options
	var baseline string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explore URL",
		Short: "Work through a site with no model, and report its pages, errors and writes",
		Long: `Follows a site's links, opens its menus and dialogs, fills in its forms and sends them.
Every write is held, whatever the environment or a profile says. Forbidden controls and
those that sign out are left alone.

Exits 0 with no errors, 1 with errors or when the site shut it out, and 2 when it could not
run. With --baseline, it exits 1 for errors and writes that the baseline lacks, and for
pages of the baseline that can no longer be seen.`,
		Example: `  theseus explore http://localhost:3000
  theseus explore http://localhost:3000 --json > baseline.json
  theseus explore http://localhost:3000 --baseline baseline.json`,
		Args: takesOne("URL"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := checkExploreLimits(options); err != nil {
				return err
			}
			options.StartURL = args[0]
			options.Settings, err = settings.Load(os.Getenv)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("baseline") {
				options.Baseline, err = readBaseline(options.Settings.RunsDir, baseline)
				if err != nil {
					return withHint(fmt.Errorf("read the baseline: %w", err),
						"make one with 'theseus explore URL --json > baseline.json'")
				}
			}
			return runExplore(cmd, options, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.MaxPages, "max-pages", 200, "open at most `N` pages")
	flags.DurationVar(&options.MaxTime, "max-time", 5*time.Minute, "stop after this `time`, such as 90s or 10m")
	flags.Float64Var(&options.Rate, "rate", 5, "make on average at most `N` page loads and script requests a second")
	flags.IntVar(&options.Samples, "samples", 5, "open `N` pages of each template, or all with 0")
	flags.StringVar(&baseline, "baseline", "",
		"fail only on errors and writes that this `report` lacks: a --json file, or a run")
	flags.BoolVar(&options.UseAllow, "use-allow", false,
		"send the requests that THESEUS_WRITE_ALLOW and a profile's allow entries match")
	flags.BoolVar(&options.Headed, "headed", false, "watch in the live view")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func checkExploreLimits(options explore.Options) error {
	switch {
	case options.MaxPages < 1:
		return errors.New("--max-pages must be 1 or more")
	case options.MaxTime < time.Second || options.MaxTime > maxExploreTime:
		return errors.New("--max-time must be between 1s and 24h")
	case !(options.Rate >= minExploreRate): // NaN too
		return fmt.Errorf("--rate must be %v or more", minExploreRate)
	case options.Samples < 0:
		return errors.New("--samples must be 0 or more")
	}
	return nil
}

// readBaseline takes a report's file, or the name of a run that holds one.
func readBaseline(runsDir, name string) (*explore.Report, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return explore.ReadReport(name)
	}
	run, err := record.Open(runsDir, name)
	if err != nil || name == "" {
		return nil, fmt.Errorf("%q is neither a file nor a run in %s", name, runsDir)
	}
	found, err := explore.ReadReport(filepath.Join(run.Dir, explore.ReportFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("run %s is no exploration", run.Summary.ID)
	}
	return found, err
}

func runExplore(cmd *cobra.Command, options explore.Options, asJSON bool) error {
	progress := newExploreProgress(cmd.ErrOrStderr())
	options.Notify, options.Progress = progress.say, progress.show
	options.WriteReport = report.Write
	found, runDir, err := explore.Run(cmd.Context(), options)
	progress.clear()
	if err != nil {
		return err
	}
	if err := printExploration(cmd.OutOrStdout(), found, asJSON); err != nil {
		return err
	}
	path, err := report.Write(runDir)
	if err != nil {
		return err
	}
	progress.say("Report: " + path)
	switch {
	case !found.Stopped.Finished():
		return errors.New("the exploration did not finish")
	case !found.Passed:
		return failed("the exploration failed: %s", found.Verdict())
	}
	return nil
}

func printExploration(w io.Writer, found *explore.Report, asJSON bool) error {
	if asJSON {
		return printJSON(w, found)
	}
	for _, line := range found.Lines() {
		if _, err := fmt.Fprintln(w, termsafe.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

// exploreProgress redraws one line on a terminal, and elsewhere adds a line now and then.
type exploreProgress struct {
	out io.Writer
	// width is the terminal's, or 0.
	width  int
	logged time.Time
}

func newExploreProgress(out io.Writer) *exploreProgress {
	p := &exploreProgress{out: out}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		p.width, _, _ = term.GetSize(int(file.Fd())) // 0 for what is no terminal
	}
	return p
}

func (p *exploreProgress) say(text string) {
	p.clear()
	fmt.Fprintln(p.out, termsafe.Text(text))
}

func (p *exploreProgress) clear() {
	if p.width > 0 {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

func (p *exploreProgress) show(now explore.Progress) {
	line := termsafe.Line(fmt.Sprintf("%s  pages %d/%d  controls %d/%d  writes %d  errors %d  %s",
		now.Elapsed.Round(time.Second), now.Pages, now.Pages+now.PagesLeft,
		now.Controls, now.Controls+now.ControlsLeft, now.Writes, now.Errors, now.Page))
	switch {
	case p.width > 0:
		p.clear()
		fmt.Fprintf(p.out, "%.*s", p.width-1, line)
	case time.Since(p.logged) >= logInterval:
		p.logged = time.Now()
		fmt.Fprintln(p.out, line)
	}
}
