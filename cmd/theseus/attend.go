package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// An attendance is a session that a person works in the live view, for login and record.
type attendance struct {
	cmd     *cobra.Command
	session *session.Session
	person  *session.Person

	// mu is held while their work is being saved.
	mu sync.Mutex
	// receipt says what was saved and where. saved is closed once it is set.
	receipt string
	saved   chan struct{}
}

// A saver keeps a person's work and says where. If it fails they can go on and try again.
type saver func(context.Context, liveview.Submission) (receipt string, err error)

// attend starts a session for a person, and prints the news of its start. The caller ends the session.
func attend(cmd *cobra.Command, options session.Options) (*attendance, error) {
	options.Progress = progressPrinter(cmd)
	s, started, err := session.Start(cmd.Context(), options)
	if err != nil {
		return nil, err
	}
	for _, note := range started.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), termsafe.Line(note))
	}
	person, err := session.PersonAt(s)
	if err != nil {
		s.End()
		return nil, err
	}
	return &attendance{cmd: cmd, session: s, person: person, saved: make(chan struct{})}, nil
}

// show serves the live view, whose Save button calls save until that has succeeded.
func (a *attendance) show(subject liveview.Subject, save saver) (*liveview.View, error) {
	subject.Save = func(ctx context.Context, submission liveview.Submission) error {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.receipt != "" {
			return nil
		}
		receipt, err := save(ctx, submission)
		if err != nil {
			return err
		}
		a.receipt = receipt
		close(a.saved)
		return nil
	}
	return a.session.Show(subject)
}

// await opens the view, and waits until the person has saved or given up.
func (a *attendance) await(shown *liveview.View, advice string) error {
	fmt.Fprintln(a.cmd.ErrOrStderr(), advice)
	shown.Open(a.cmd.ErrOrStderr())
	select {
	case <-a.saved:
	case <-a.session.Done():
	case <-a.cmd.Context().Done():
		a.session.Interrupt()
	}
	a.mu.Lock()
	receipt := a.receipt
	a.mu.Unlock()
	if receipt == "" {
		return failed("nothing was saved: %s", a.session.End().Reason)
	}
	shown.SetReceipt(receipt)
	a.session.EndAs(record.OutcomeSaved, "")
	_, err := fmt.Fprintln(a.cmd.OutOrStdout(), termsafe.Line(receipt))
	return err
}
