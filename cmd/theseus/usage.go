package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// takesOne accepts one argument, such as a "URL".
func takesOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageError(cmd, fmt.Errorf("%s takes one %s, not %d", cmd.Name(), what, len(args)))
		}
		return nil
	}
}

// takesNone accepts no argument. Where there are subcommands, one is probably a misspelling.
func takesNone(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if !cmd.HasSubCommands() {
		return usageError(cmd, fmt.Errorf("%s takes no arguments", cmd.Name()))
	}
	err := fmt.Errorf("unknown command %q for %q", args[0], cmd.CommandPath())
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return withHint(err, "did you mean '"+cmd.CommandPath()+" "+near[0]+"'?")
	}
	return withHint(err, "see '"+cmd.CommandPath()+" --help'")
}

// usageError adds the command's first example to err, or else its usage.
func usageError(cmd *cobra.Command, err error) error {
	if example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n"); example != "" {
		return withHint(err, "try '"+example+"'")
	}
	return withHint(err, "write '"+cmd.Parent().CommandPath()+" "+cmd.Use+"'")
}
