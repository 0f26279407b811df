package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/flow/recorder"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/profiles"
)

// A recording is what the record command was asked for.
type recording struct {
	startURL, criterion, output string
	force                       bool
}

func newRecordCommand() *cobra.Command {
	var r recording
	cmd := &cobra.Command{
		Use:   "record URL",
		Short: "Make a flow from what you do in the live view",
		Long: `Opens the site in the live view, in a guarded session: writes are held. What you do there becomes
a flow that 'theseus run' replays. Nothing you type into the page is kept: each value becomes a variable.`,
		Example: `  theseus record http://localhost:3000 --output order.yaml
  theseus record http://localhost:3000 --criterion 'Order placed'`,
		Args: takesOne("URL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			r.startURL = args[0]
			return r.run(cmd)
		},
	}
	cmd.Flags().StringVarP(&r.output, "output", "o", "flow.yaml", "the `file` to write")
	cmd.Flags().StringVar(&r.criterion, "criterion", "", "the `text` the page shows once the flow has worked; it can also be entered in the live view")
	cmd.Flags().BoolVar(&r.force, "force", false, "replace the file if it exists")
	return cmd
}

func (r recording) run(cmd *cobra.Command) error {
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return err
	}
	if err := checkUnused(r.output, r.force); err != nil { // now, and not after the person's work
		return err
	}
	s, err := startAttended(cmd, session.Options{Settings: settings, StartURL: r.startURL, Kind: session.KindRecord, Writes: profiles.WritesHeldButAllowed})
	if err != nil {
		return err
	}
	defer s.End()
	steps := recorder.New(s)
	shown, await, err := errand{
		subject: liveview.Subject{Mode: liveview.Recording, Criterion: r.criterion, Perform: steps.Perform},
		advice:  "Work through the site in the live view, then press Save flow. Ctrl+C gives up.",
		save: func(ctx context.Context, criterion string) (string, error) {
			return r.save(ctx, s, steps, criterion)
		},
	}.show(cmd, s)
	if err != nil {
		return err
	}
	steps.OnChange(func(lines []string) {
		var listed []liveview.Step
		for _, line := range lines {
			listed = append(listed, liveview.Step{Text: line})
		}
		shown.SetSteps(listed)
	})
	return await()
}

func (r recording) save(ctx context.Context, s *session.Session, steps *recorder.Recorder, criterion string) (string, error) {
	if criterion = phrase.Fold(criterion); criterion == "" {
		return "", errors.New("first enter some text that the page shows now that it has worked")
	}
	if err := s.Shows(ctx, phrase.Quote(criterion)); err != nil {
		return "", err
	}
	origin, _ := weburl.OriginOf(r.startURL) // the session has opened it
	recorded := steps.Flow(r.startURL)
	recorded.ExpectText(criterion)
	recorded.Writes = flow.WritesOf(s.Writes(), origin.Authority())
	text, err := recorded.Marshal()
	if err == nil {
		err = saveExport(r.output, text, r.force)
	}
	if err != nil {
		return "", err
	}
	var settings strings.Builder
	for _, variable := range recorded.Variables {
		if variable.Default == nil {
			settings.WriteString(variable.Name + "=… ")
		}
	}
	return fmt.Sprintf("Saved the flow. Replay it with '%stheseus run %s'.", &settings, r.output), nil
}
