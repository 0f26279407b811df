// Theseus lets an AI agent work through a real website without changing it.
// Run "theseus --help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/theseus/theseus/engine"
)

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	// The hidden subcommand that a sandbox runs has its own signals and flags.
	if len(args) > 0 && args[0] == "engine" {
		return exitCode(engine.Main(args[1:]), os.Stderr)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal asks for a tidy end; a second one gets its default effect.
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	root.SetArgs(args)
	return exitCode(root.ExecuteContext(ctx), os.Stderr)
}
