package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/flow/export"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

func newExportCommand() *cobra.Command {
	var format, output string
	var force bool
	cmd := &cobra.Command{
		Use:   "export RUN",
		Short: "Turn a run into a flow or a Playwright test",
		Long: `Turn an agent's run into a flow that 'theseus run' replays, or into a Playwright test.
RUN is an ID from 'theseus runs', a run's folder, 'last', or a flow file.
A run keeps no typed text, so each typed value becomes a variable.`,
		Example: `  theseus export last -o flows/order.yaml
  theseus export last -o order.spec.ts`,
		Args: takesOne("run"),
		RunE: func(cmd *cobra.Command, args []string) error {
			draft, err := draftOf(args[0])
			if err != nil {
				return err
			}
			data, err := draft.Render(cmp.Or(format, export.FormatOf(output)))
			if err != nil {
				return err
			}
			if output == "" {
				_, err = cmd.OutOrStdout().Write(data)
			} else {
				err = saveExport(output, data, force)
			}
			if err != nil {
				return err
			}
			for _, warning := range draft.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "note:", termsafe.Line(warning))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "",
		"one of "+strings.Join(export.Formats, ", ")+"; by default what the output's name suggests, else flow")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file` instead of standard output")
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}

func draftOf(source string) (*export.Draft, error) {
	if flow.IsFile(source) {
		f, err := flow.Load(source)
		return &export.Draft{Flow: f}, err
	}
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return nil, err
	}
	run, err := record.Open(settings.RunsDir, source)
	if err != nil {
		return nil, err
	}
	return export.FromRun(run)
}

// saveExport replaces a file only when forced, since exports are edited by hand.
func saveExport(name string, data []byte, force bool) error {
	if err := checkUnused(name, force); err != nil {
		return err
	}
	return writeOutput(name, data)
}

func checkUnused(name string, force bool) error {
	if _, err := os.Lstat(name); !force && !errors.Is(err, fs.ErrNotExist) {
		return withHint(fmt.Errorf("%s already exists", name), "choose another name, or pass --force")
	}
	return nil
}
