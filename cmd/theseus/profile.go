package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/suggest"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
	"github.com/theseus/theseus/profiles"
)

func newProfileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile",
		Short: "Check site profiles, or draft one from a run",
		Example: `  theseus profile check
  theseus profile suggest last > ~/.theseus/sites/shop.yaml`,
		Args: takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "check [FILE or DIR...]",
		Short: "Say what each profile changes, or why it cannot be used",
		Long: `Say what each site profile changes, or why it cannot be used, with line numbers.
With no argument, check THESEUS_PROFILES_DIR. Exit 1 if a profile cannot be used.`,
		RunE: func(cmd *cobra.Command, paths []string) error { return checkProfiles(cmd.OutOrStdout(), paths) },
	}, &cobra.Command{
		Use:   "suggest RUN",
		Short: "Draft a profile from the requests a run held",
		Long: `Print a site profile with a commented entry for each kind of request that a run held.
RUN is an ID from 'theseus runs', a run's folder, or 'last'.`,
		Args: takesOne("run"),
		RunE: func(cmd *cobra.Command, args []string) error { return suggestProfile(cmd, args[0]) },
	})
	return cmd
}

func checkProfiles(out io.Writer, paths []string) error {
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return err
	}
	installed := profiles.ReadDir(settings.ProfilesDir)
	var files []profiles.File
	if len(paths) == 0 {
		if err := settings.CheckProfilesDir(); err != nil {
			return err
		}
		files = installed
		if len(files) == 0 {
			fmt.Fprintf(out, "No site profiles (*.yaml, *.yml) in %s.\n", termsafe.Line(settings.ProfilesDir))
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		// A file that sessions would read is judged as they judge it: with its directory and its neighbours.
		at := slices.IndexFunc(installed, func(file profiles.File) bool {
			other, err := os.Stat(filepath.Join(settings.ProfilesDir, file.Name))
			return err == nil && os.SameFile(info, other)
		})
		switch {
		case info.IsDir():
			files = append(files, profiles.ReadDir(path)...)
		case at >= 0:
			files = append(files, installed[at])
		default:
			files = append(files, profiles.ReadFile(path))
		}
	}
	unusable := 0
	for _, file := range files {
		printProfile(out, file)
		if file.Flaw() != "" {
			unusable++
		}
	}
	if unusable > 0 {
		return failed("%d of %d profiles cannot be used", unusable, len(files))
	}
	return nil
}

func printProfile(out io.Writer, file profiles.File) {
	heading := "IGNORED"
	var lines []string
	switch {
	case len(file.Problems) > 0:
		for _, problem := range file.Problems {
			lines = append(lines, problem.String())
		}
	case file.Misnamed:
		lines = []string{file.Flaw()}
	default:
		heading = fmt.Sprintf("ok, for %v", weburl.Boundary{Origins: file.Origins})
		lines = file.Effects()
	}
	if len(lines) == 0 {
		lines = []string{"changes nothing"}
	}
	fmt.Fprintf(out, "%s: %s\n", termsafe.Line(file.Name), heading)
	for _, line := range lines {
		fmt.Fprintf(out, "  %s\n", termsafe.Line(line))
	}
}

func suggestProfile(cmd *cobra.Command, ref string) error {
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return err
	}
	run, err := record.Open(settings.RunsDir, ref)
	if err != nil {
		return err
	}
	site, err := weburl.OriginOf(run.Summary.StartURL)
	if err != nil {
		return fmt.Errorf("the run's start URL: %w", err)
	}
	writes, err := run.Writes()
	if err != nil {
		return err
	}
	for _, file := range profiles.ReadDir(settings.ProfilesDir) {
		if slices.Contains(file.Origins, site) {
			fmt.Fprintf(cmd.ErrOrStderr(),
				"%s is already the profile of %v. Copy the entries into it: a site has only one.\n",
				termsafe.Line(file.Name), site)
		}
	}
	_, err = io.WriteString(cmd.OutOrStdout(), suggest.Profile(site, writes))
	return err
}
