package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/flow/replay"
)

// A junitFile is the value of --junit. However a run ends, no earlier report is left there to be taken for its own.
// The zero value writes nothing.
type junitFile string

// junitFileIn finds --junit among arguments that could not all be parsed.
func junitFileIn(args []string) junitFile {
	lenient := &cobra.Command{FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	name := lenient.Flags().String("junit", "", "")
	_ = lenient.ParseFlags(args) // a --junit with no value names no file
	return junitFile(*name)
}

// begin finds a bad path early, and leaves a report that is true should the process be killed.
func (f junitFile) begin() error {
	if info, err := os.Stat(string(f)); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // a pipe takes one report only
	}
	return f.write(replay.JUnitError("the run did not finish"))
}

// writeError reports why no flow was run, and returns that error.
func (f junitFile) writeError(cause error) error {
	_ = f.write(replay.JUnitError(cause.Error())) // the cause is the error to tell
	return cause
}

func (f junitFile) writeResults(results []replay.Result) error {
	// GitLab looks for an attachment from the first of these, and Jenkins from the second.
	projectDir := cmp.Or(os.Getenv("CI_PROJECT_DIR"), os.Getenv("WORKSPACE"), ".")
	return f.write(replay.JUnit(results, projectDir))
}

func (f junitFile) write(data []byte, err error) error {
	if f == "" {
		return nil
	}
	if flow.IsFile(string(f)) {
		return withHint(fmt.Errorf("--junit would overwrite %s, which is named like a flow", f),
			"give the report's name first, as in --junit results.xml")
	}
	if err == nil {
		err = writeOutput(string(f), data)
	}
	if err != nil {
		return fmt.Errorf("write the JUnit report: %w", err)
	}
	return nil
}
