package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/theseus/theseus/internal/version"
	"github.com/theseus/theseus/mcp"
)

func newMCPCommand() *cobra.Command {
	var config mcp.HTTPConfig
	var logJSON, verbose bool
	httpFlags := pflag.NewFlagSet("http", pflag.ContinueOnError)
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the browser tools to an MCP client",
		Example: `  claude mcp add theseus -- theseus mcp
  theseus mcp --http 127.0.0.1:8931 --tokens tokens`,
		Args: takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config.Version, config.Logger = version.String(), newLogger(cmd, logJSON, verbose)
			if err := checkHTTPFlags(httpFlags, config); err != nil {
				return err
			}
			if config.Address != "" {
				return mcp.ServeHTTP(cmd.Context(), config)
			}
			return serveStdio(cmd, config.Config)
		},
	}
	httpFlags.StringVar(&config.Address, "http", "", "serve many users over HTTP at this `address`, not one on stdio")
	httpFlags.StringVar(&config.TokensFile, "tokens", "", "the `file` with a line 'user token' for each user")
	httpFlags.StringVar(&config.CertFile, "tls-cert", "", "the PEM `file` of the server's certificate chain")
	httpFlags.StringVar(&config.KeyFile, "tls-key", "", "the PEM `file` of its key")
	httpFlags.StringSliceVar(&config.Origins, "allow-origin", nil, "an `origin` whose web pages may call the server")
	httpFlags.IntVar(&config.MaxSessions, "max-sessions", 10, "browsers at once, in all")
	httpFlags.IntVar(&config.MaxSessionsPerUser, "max-sessions-per-user", 3, "browsers at once, for each user")
	httpFlags.IntVar(&config.Warm, "warm", 0, "clean, unused containers to keep ready, so that sessions start sooner")
	httpFlags.DurationVar(&config.Lockout, "lockout", 15*time.Minute,
		"how long a user starts nothing after a guard stopped their session")
	httpFlags.DurationVar(&config.Drain, "drain", 25*time.Second, "how long sessions may go on after SIGTERM")

	flags := cmd.Flags()
	flags.SortFlags, httpFlags.SortFlags = false, false
	flags.BoolVar(&config.ReadOnly, "read-only", false, "fake every click, fill and submit")
	flags.BoolVar(&verbose, "verbose", false, "log the name and duration of each call")
	flags.BoolVar(&logJSON, "log-json", false, "log JSON lines")
	flags.AddFlagSet(httpFlags)
	return cmd
}

func checkHTTPFlags(flags *pflag.FlagSet, config mcp.HTTPConfig) (err error) {
	switch {
	case config.Address == "":
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = withHint(fmt.Errorf("--%s needs an address to serve on", flag.Name), "add --http 127.0.0.1:8931")
			}
		})
	case config.TokensFile == "":
		err = withHint(errors.New("--http needs --tokens FILE"),
			`make one with: (umask 077; echo "$USER $(openssl rand -hex 32)" >tokens)`)
	case (config.CertFile == "") != (config.KeyFile == ""):
		err = errors.New("--tls-cert and --tls-key go together")
	case config.MaxSessions < 1 || config.MaxSessionsPerUser < 1:
		err = errors.New("--max-sessions and --max-sessions-per-user must be at least 1")
	case config.Warm < 0 || config.Warm > config.MaxSessions:
		err = fmt.Errorf("--warm must be from 0 to --max-sessions, which is %d", config.MaxSessions)
	case config.Lockout <= 0 || config.Drain < 0:
		err = errors.New("--lockout must be above zero, and --drain not below")
	}
	return err
}

// serveOrHelp is what "theseus" does with no command.
func serveOrHelp(cmd *cobra.Command, _ []string) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return cmd.Help()
	}
	return serveStdio(cmd, mcp.Config{Version: version.String(), Logger: newLogger(cmd, false, false)})
}

func serveStdio(cmd *cobra.Command, config mcp.Config) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Waiting for an MCP client on standard input. "+
			"To see Theseus work, press Ctrl+C and run: theseus demo")
	}
	// Otherwise a write to a client that has gone would kill the process before the summary.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return mcp.ServeStdio(cmd.Context(), config, cmd.InOrStdin(), cmd.OutOrStdout())
}

func newLogger(cmd *cobra.Command, asJSON, verbose bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if verbose {
		options.Level = slog.LevelDebug
	}
	if asJSON {
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options))
}
