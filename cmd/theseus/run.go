package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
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
	junit               junitFile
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
				return flags.junit.writeError(usageError(cmd, errors.New("run takes a flow's file, or a folder of them")))
			}
			return nil
		},
		RunE: flags.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return junitFileIn(os.Args[1:]).writeError(cmd.Parent().FlagErrorFunc()(cmd, err))
	})
	set := cmd.Flags()
	set.IntVar(&flags.parallel, "parallel", 1, "run `N` flows at once")
	set.Var(&flags.shard, "shard", "run only share I of N")
	set.StringVar((*string)(&flags.junit), "junit", "", "write JUnit XML to this `file`")
	set.BoolVar(&flags.json, "json", false, "print the results as JSON, and the text on standard error")
	set.BoolVar(&flags.strict, "strict", false,
		"fail a pass that has caveats; simulated is accepted when declared writes matched")
	set.BoolVar(&flags.check, "check", false, "only check the flows and their variables; start no browser")
	set.StringArrayVar(&flags.variables, "var", nil,
		"give a variable its value, as `NAME=VALUE`; wins over the environment")
	return cmd
}

// A suite is all that a run needs before it starts a browser.
type suite struct {
	settings settings.Settings
	jobs     []replay.Job
	refused  []replay.Result
}

func (f *runFlags) prepare(paths []string) (suite, error) {
	if f.parallel < 1 || f.parallel > maxParallel {
		return suite{}, fmt.Errorf("--parallel must be from 1 to %d", maxParallel)
	}
	values, valuesErr := parseVariables(f.variables)
	loaded, settingsErr := settings.Load(os.Getenv)
	files, findErr := flow.Find(paths)
	if err := errors.Join(valuesErr, settingsErr, findErr); err != nil {
		return suite{}, err
	}
	// All the files count, since each shard gets the same arguments.
	if err := replay.CheckVariables(files, slices.Sorted(maps.Keys(values))); err != nil {
		return suite{}, err
	}
	jobs, refused := replay.Prepare(f.shard.Pick(files), func(name string) (string, bool) {
		if value, found := values[name]; found {
			return value, true
		}
		return os.LookupEnv(name)
	})
	return suite{loaded, jobs, refused}, nil
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.junit.begin(); err != nil {
		return err
	}
	flows, err := f.prepare(paths)
	if err != nil {
		return f.junit.writeError(err)
	}
	text := cmd.OutOrStdout()
	if f.json {
		text = cmd.ErrOrStderr()
	}
	show := func(result replay.Result) { fmt.Fprint(text, result.Text()) }

	for _, refused := range flows.refused {
		show(refused)
	}
	switch refused := len(flows.refused); {
	case refused > 0:
		err := fmt.Errorf("%d of %d flows refused, so none was run", refused, refused+len(flows.jobs))
		return errors.Join(f.publish(cmd, flows.refused), err)
	case f.check:
		fmt.Fprintf(text, "%d checked, none refused\n", len(flows.jobs))
		return f.publish(cmd, nil)
	}
	results := replay.Run(cmd.Context(), flows.jobs, replay.Options{
		Settings: flows.settings, Parallel: f.parallel, Strict: f.strict, Finished: show,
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
	if f.json {
		data, err := replay.JSON(results)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(data)
		}
		if err != nil {
			return f.junit.writeError(fmt.Errorf("print the results: %w", err))
		}
	}
	return f.junit.writeResults(results)
}

// parseVariables reads the values of --var. The last of a name counts.
func parseVariables(assignments []string) (map[string]string, error) {
	values := map[string]string{}
	for i, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("--var number %d is not written as NAME=VALUE", i+1)
		}
		values[name] = value
	}
	return values, nil
}
