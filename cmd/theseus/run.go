package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/flow/replay"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// maxParallel is more browsers than one machine is likely to hold.
const maxParallel = 64

type runFlags struct {
	parallel            int
	shard               replay.Shard
	junit               string
	json, strict, check bool
	variables           []string
}

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FLOW...",
		Short: "Replay flows in guarded sessions, with no model",
		Long: `Replay flow files, or the flows below folders, each in a guarded session of its own.
The exit status is 0 if all passed, 1 if one failed, and 2 if one could not run.`,
		Example: `  theseus run flows/order.yaml --var NAME=Ada
  theseus run flows --parallel 4 --strict --junit results.xml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("run takes a flow's file, or a folder of them"))
			}
			return nil
		},
		RunE: flags.run,
	}
	set := cmd.Flags()
	set.IntVar(&flags.parallel, "parallel", 1, "run `N` flows at once")
	set.Var(&flags.shard, "shard", "run only share I of N")
	set.StringVar(&flags.junit, "junit", "", "write JUnit XML to this `file`")
	set.BoolVar(&flags.json, "json", false, "print the results as JSON, and the text on standard error")
	set.BoolVar(&flags.strict, "strict", false, "fail a pass that has caveats; simulated is accepted when declared writes matched")
	set.BoolVar(&flags.check, "check", false, "only check the flows and their variables; start no browser")
	set.StringArrayVar(&flags.variables, "var", nil, "give a variable its value, as `NAME=VALUE`; wins over the environment")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) error {
	if f.parallel < 1 || f.parallel > maxParallel {
		return fmt.Errorf("--parallel must be from 1 to %d", maxParallel)
	}
	lookup, lookupErr := variableLookup(f.variables)
	settings, settingsErr := settings.Load(os.Getenv)
	files, findErr := flow.Find(paths)
	if err := errors.Join(lookupErr, settingsErr, findErr); err != nil {
		return err
	}
	// An empty report now finds a bad path early, and leaves no old report to be taken for this run's.
	if err := f.writeJUnit(nil); err != nil {
		return err
	}
	text := cmd.OutOrStdout()
	if f.json {
		text = cmd.ErrOrStderr()
	}
	show := func(result replay.Result) { fmt.Fprint(text, result.Text()) }

	jobs, results := replay.Prepare(f.shard.Pick(files), lookup)
	for _, refused := range results {
		show(refused)
	}
	switch {
	case len(results) > 0:
		return errors.Join(f.publish(cmd, results), fmt.Errorf("%d of %d flows refused, so none was run", len(results), len(results)+len(jobs)))
	case f.check:
		fmt.Fprintf(text, "%d checked, none refused\n", len(jobs))
		return f.publish(cmd, nil)
	}
	results = replay.Run(cmd.Context(), jobs, replay.Options{
		Settings: settings, Parallel: f.parallel, Strict: f.strict, Finished: show,
		Progress: func(news string) { fmt.Fprintln(cmd.ErrOrStderr(), termsafe.Line(news)) },
	})
	tally := replay.Count(results)
	fmt.Fprintf(text, "%d passed, %d failed, %d could not run\n", tally.Passed, tally.Failed, tally.Errors)
	if err := f.publish(cmd, results); err != nil {
		return err
	}
	return runVerdict(tally)
}

func runVerdict(tally replay.Tally) error {
	switch {
	case tally.Errors > 0:
		return errors.New("not every flow could run")
	case tally.Failed > 0:
		return failed("not every flow passed")
	}
	return nil
}

func (f *runFlags) publish(cmd *cobra.Command, results []replay.Result) error {
	var err error
	if f.json {
		var data []byte
		if data, err = replay.JSON(results); err == nil {
			_, err = cmd.OutOrStdout().Write(data)
		}
	}
	return errors.Join(err, f.writeJUnit(results))
}

func (f *runFlags) writeJUnit(results []replay.Result) error {
	if f.junit == "" {
		return nil
	}
	if flow.IsFile(f.junit) {
		return withHint(fmt.Errorf("--junit would overwrite %s, which is named like a flow", f.junit), "give the report's name first, as in --junit results.xml")
	}
	data, err := replay.JUnit(results)
	if err == nil {
		err = writeOutput(f.junit, data)
	}
	if err != nil {
		return fmt.Errorf("write the JUnit report: %w", err)
	}
	return nil
}

// variableLookup looks in the assignments, then in the environment.
func variableLookup(assignments []string) (func(string) (string, bool), error) {
	values := map[string]string{}
	for i, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("--var number %d is not written as NAME=VALUE", i+1)
		}
		values[name] = value
	}
	return func(name string) (string, bool) {
		if value, found := values[name]; found {
			return value, true
		}
		return os.LookupEnv(name)
	}, nil
}
