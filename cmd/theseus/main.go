// Theseus lets an AI agent work through a real website without changing it.
// Run "theseus --help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/theseus/theseus/engine"
)

func main() {
	putOffFirstCollection()
	os.Exit(run(os.Args[1:]))
}

// putOffFirstCollection lets the heap reach 16 MB, not 4, before it is first collected. Collecting
// during a launch takes a core from Chromium. From then on the usual pace holds.
func putOffFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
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
