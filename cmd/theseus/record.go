package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/flow/recorder"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/profiles"
)

// A recording is one use of the record command.
type recording struct {
	startURL, criterion, output string
	force                       bool

	*attendance
	recorder *recorder.Recorder
	// device is the preset that the flow is recorded on, since its steps may fit no other layout.
	device string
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
			r.startURL = liveview.CompleteAddress(args[0])
			return r.run(cmd)
		},
	}
	cmd.Flags().StringVarP(&r.output, "output", "o", "flow.yaml", "the `file` to write")
	cmd.Flags().StringVar(&r.criterion, "criterion", "",
		"the `text` the page shows once the flow has worked; it can also be entered in the live view")
	cmd.Flags().BoolVar(&r.force, "force", false, "replace the file if it exists")
	return cmd
}

func (r *recording) run(cmd *cobra.Command) error {
	settings, err := settings.Load(os.Getenv)
	if err != nil {
		return err
	}
	if err := checkUnused(r.output, r.force); err != nil { // now, and not after the person's work
		return err
	}
	r.attendance, err = attend(cmd, session.Options{
		Settings: settings, StartURL: r.startURL, Kind: session.KindRecord, Writes: profiles.WritesHeldButAllowed,
	})
	if err != nil {
		return err
	}
	defer r.session.End()
	r.device = settings.Emulation.Device
	r.recorder = recorder.New(r.person)
	shown, err := r.show(liveview.Subject{
		Mode:           liveview.Recording,
		Criterion:      r.criterion,
		Perform:        r.recorder.Perform,
		RemoveStep:     r.recorder.Remove,
		ExpectedWrites: r.offerWrites,
	}, r.save)
	if err != nil {
		return err
	}
	r.recorder.OnChange(func(lines []recorder.Line) {
		steps := make([]liveview.Step, len(lines))
		for i, line := range lines {
			steps[i] = liveview.Step(line)
		}
		shown.SetSteps(steps)
	})
	return r.await(shown, "Work through the site in the live view, then press Save flow. Ctrl+C gives up.")
}

// causedWrites are the writes that the person's actions have caused, as a flow declares them.
// They are read from the run's record, which has taken out what was typed.
func (r *recording) causedWrites() ([]flow.Write, error) {
	run, err := record.Open("", r.session.Dir())
	if err != nil {
		return nil, err
	}
	writes, err := run.Writes()
	origin, _ := weburl.OriginOf(r.startURL) // the session has opened it
	return flow.WritesOf(writes, origin.Authority()), err
}

func (r *recording) offerWrites() (offered []string) {
	caused, _ := r.causedWrites() // saving reports a record that cannot be read
	for _, write := range caused {
		offered = append(offered, write.String())
	}
	return offered
}

func (r *recording) save(ctx context.Context, submission liveview.Submission) (string, error) {
	recorded := r.recorder.Flow(ctx, r.startURL)
	recorded.Device = r.device
	caused, err := r.causedWrites()
	if err != nil {
		return "", err
	}
	recorded.Writes = slices.DeleteFunc(caused, func(write flow.Write) bool {
		return slices.Contains(submission.Unexpected, write.String())
	})
	text := phrase.Fold(submission.Criterion)
	if err := r.checkProof(ctx, text, len(recorded.Writes) > 0); err != nil {
		return "", err
	}
	if text != "" {
		recorded.ExpectText(text)
	}
	data, err := recorded.Marshal()
	if err != nil {
		return "", err
	}
	if err := saveExport(r.output, data, r.force); err != nil {
		return "", err
	}
	var variables strings.Builder
	for _, variable := range recorded.Variables {
		if variable.Default == nil {
			variables.WriteString(variable.Name + "=… ")
		}
	}
	return fmt.Sprintf("Saved the flow. Replay it with '%stheseus run %s'.", &variables, r.output), nil
}

// checkProof refuses a recording that has no way to pass: by a text that the page shows now, or by its writes.
func (r *recording) checkProof(ctx context.Context, text string, expectsWrites bool) error {
	switch {
	case text == "" && expectsWrites:
		return nil
	case text == "":
		return errors.New("first enter some text that the page shows now that it has worked, or tick a write")
	case r.person.Stalled(ctx):
		return errors.New("the page is loading, or waits for an answer; try again in a moment")
	}
	check, err := r.session.AwaitText(ctx, verdict.Shows(text), 0)
	switch {
	case err != nil || check.Met:
		return err
	case expectsWrites:
		return fmt.Errorf("the page %s. Leave the text empty to judge the flow by its writes alone", check.Miss)
	default:
		return fmt.Errorf("the page %s", check.Miss)
	}
}
