package main

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// An errand is what a person does in the live view, for login and record.
type errand struct {
	subject liveview.Subject
	// advice tells the person what to do there.
	advice string
	// save keeps their work and says where. If it fails they can go on and try again.
	save func(ctx context.Context, criterion string) (string, error)
}

// startAttended starts a session for a person, and prints the news of its start.
func startAttended(cmd *cobra.Command, options session.Options) (*session.Session, error) {
	options.Progress = progressPrinter(cmd)
	s, started, err := session.Start(cmd.Context(), options)
	beforePage, _, _ := strings.Cut(started.Text, "\nPage: ")
	for line := range strings.Lines(beforePage) {
		if news, found := strings.CutPrefix(line, view.News); found {
			fmt.Fprintln(cmd.ErrOrStderr(), termsafe.Line(strings.TrimSpace(news)))
		}
	}
	return s, err
}

// show opens the live view, and returns it with the way to wait until the person has saved or given up.
func (e errand) show(cmd *cobra.Command, s *session.Session) (shown *liveview.View, await func() error, err error) {
	var saving sync.Mutex
	var report string
	saved := make(chan struct{})
	e.subject.Save = func(ctx context.Context, submission liveview.Submission) (err error) {
		saving.Lock()
		defer saving.Unlock()
		if report == "" {
			if report, err = e.save(ctx, submission.Criterion); err == nil {
				close(saved)
			}
		}
		return err
	}
	if shown, err = s.Show(e.subject); err != nil {
		return nil, nil, err
	}
	return shown, func() error {
		fmt.Fprintln(cmd.ErrOrStderr(), e.advice)
		shown.Open(cmd.ErrOrStderr())
		select {
		case <-saved:
		case <-s.Done():
		case <-cmd.Context().Done():
		}
		saving.Lock()
		defer saving.Unlock()
		if report == "" {
			shown.Close("Nothing was saved.")
			return failed("%s", strings.TrimSuffix("nothing was saved: "+s.End().Reason, ": "))
		}
		shown.Close(report + " You can close this tab.")
		_, err := fmt.Fprintln(cmd.OutOrStdout(), termsafe.Line(report))
		return err
	}, nil
}
