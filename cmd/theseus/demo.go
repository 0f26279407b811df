package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/demo"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

func newDemoCommand() *cobra.Command {
	var address string
	var options demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Place a guarded order on a built-in shop, and see what was held back",
		Example: `  theseus demo
  theseus demo --serve 127.0.0.1:3000`,
		Args: takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if address != "" {
				return serveShop(cmd, address, options)
			}
			if options.Faults {
				return withHint(errors.New("--faults is for a shop that is only served"), "add --serve 127.0.0.1:3000")
			}
			return runDemo(cmd)
		},
	}
	cmd.Flags().StringVar(&address, "serve", "",
		"only serve the shop at this `address`, for your own agent or for explore")
	cmd.Flags().BoolVar(&options.Faults, "faults", false, "plant a broken link, a server error and a script error")
	return cmd
}

func serveShop(cmd *cobra.Command, address string, options demo.Options) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return withHint(err, "give a free address such as 127.0.0.1:3000")
	}
	fmt.Fprintf(cmd.OutOrStdout(), "The shop is at http://%s until you press Ctrl+C.\n", listener.Addr())
	return demo.Shop(options).Serve(cmd.Context(), listener)
}

func runDemo(cmd *cobra.Command) error {
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, "An MCP client will place an order on a shop on this machine, and then look for it under Orders.")
	fmt.Fprintln(out, "These are its calls, and what it is told.")
	agent, err := demo.Connect(cmd.Context(), settings.RunsDir, progressPrinter(cmd))
	if err != nil {
		return err
	}
	defer agent.Close()
	err = agent.PlaceOrder(cmd.Context(), func(step demo.Step) { printStep(out, step) })
	if errors.Is(err, demo.ErrWriteArrived) {
		return failure{err}
	} else if err != nil {
		return err
	}
	run, err := record.Open(settings.RunsDir, "last")
	if err != nil {
		return err
	}
	writes, err := run.Writes()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\nThe order was listed under Orders, and the shop received no write. Theseus held back:")
	for _, write := range writes {
		fmt.Fprintln(out, "  "+termsafe.Line(write.Method+" "+write.Host+write.Path))
	}
	command := termsafe.Line(os.Args[0]) + " report " + filepath.Base(run.Dir)
	fmt.Fprintf(out, "\nTo see the run as a page:  %s\n", command)
	return nil
}

func progressPrinter(cmd *cobra.Command) func(string) {
	return func(step string) { fmt.Fprintln(cmd.ErrOrStderr(), "  … "+termsafe.Line(step)) }
}

func printStep(out io.Writer, step demo.Step) {
	call := step.Tool
	if args, err := json.Marshal(step.Args); err == nil && len(step.Args) > 0 {
		call += " " + string(args)
	}
	fmt.Fprintf(out, "\n> %s\n  %s\n", call, strings.ReplaceAll(termsafe.Text(step.Result), "\n", "\n  "))
}
