package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/doctor"
	"github.com/theseus/theseus/internal/text/termsafe"
)

func newDoctorCommand() *cobra.Command {
	var quick, asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to mend each problem",
		Long: `Checks the settings, site profiles, logins, Docker and the browser image, which it builds
if need be. Then it starts the MCP server and a browser, and sees that a write is held back.
It opens no site but its own, and exits 1 if anything failed.`,
		Args: takesNone,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var findings []doctor.Finding
			count := map[doctor.Status]int{}
			out := cmd.OutOrStdout()
			found := func(f doctor.Finding) {
				findings = append(findings, f)
				count[f.Status]++
				if !asJSON {
					printFinding(out, f)
				}
			}
			doctor.Run(cmd.Context(), doctor.Options{Quick: quick, Progress: progressPrinter(cmd), Found: found})
			failures := count[doctor.Failure]
			if asJSON {
				encoder := json.NewEncoder(out)
				encoder.SetIndent("", "  ")
				if err := encoder.Encode(map[string]any{"ok": failures == 0, "findings": findings}); err != nil {
					return err
				}
			} else if failures == 0 {
				fmt.Fprintf(out, "\nNothing failed; %d warning(s).\n", count[doctor.Warning])
			}
			if failures > 0 {
				return failed("%d check(s) failed", failures)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&quick, "quick", false, "start no browser and no server")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func printFinding(out io.Writer, f doctor.Finding) {
	text := f.Detail
	if f.Fix != "" {
		text += "\nfix: " + f.Fix
	}
	label := fmt.Sprintf("%-5s %-9s ", f.Status, f.Check)
	fmt.Fprintln(out, label+strings.ReplaceAll(termsafe.Text(text), "\n", "\n"+strings.Repeat(" ", len(label))))
}
