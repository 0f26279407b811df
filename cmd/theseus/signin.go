package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

// A signIn is a person's sign-in in the live view, up to the saving of its login.
type signIn struct {
	person *session.Person
	origin weburl.Origin
	store  login.Store
	// start is how things stood before the person did anything.
	start login.Attempt

	mu sync.Mutex
	// credentials are those for HTTP authentication that the person gave, and not those of a secrets file.
	credentials []wire.Credential
}

func signInByHand(cmd *cobra.Command, settings settings.Settings, url string, origin weburl.Origin) error {
	options := session.Options{Settings: settings, StartURL: url, Kind: session.KindLogin, Writes: profiles.WritesLive}
	a, err := attend(cmd, options)
	if err != nil {
		return err
	}
	defer a.session.End()
	ctx := cmd.Context()
	s := &signIn{person: a.person, origin: origin, store: login.Store{Dir: settings.LoginsDir}}
	s.start.StartURL, s.credentials = vault.SplitCredentials(url)
	s.start.First, _ = a.person.Look(ctx) // a page that cannot be read counts as signed out
	before, _ := a.person.TakeLogin(ctx)  // and whatever is stored later then counts as new
	s.start.Before = before.Login

	subject := liveview.Subject{Mode: liveview.SigningIn, Perform: a.person.Perform, Authenticate: s.authenticate}
	shown, err := a.show(subject, s.save)
	if err != nil {
		return err
	}
	if first := s.start.First; first != nil && first.Status == http.StatusUnauthorized {
		// The site asked before there was a view to show that. If this fails, the person can reload.
		_, _ = a.person.Perform(ctx, wire.Gesture{History: "reload"})
	}
	return a.await(shown, "Sign in in the live view, then press Save login. No agent is connected. Ctrl+C gives up.")
}

func (s *signIn) authenticate(ctx context.Context, credential wire.Credential) error {
	s.mu.Lock()
	sameOrigin := func(other wire.Credential) bool { return other.Origin == credential.Origin }
	s.credentials = append(slices.DeleteFunc(s.credentials, sameOrigin), credential)
	s.mu.Unlock()
	return s.person.Authenticate(ctx, credential)
}

// save keeps the login if the sign-in seems to have worked, or if the person insists.
func (s *signIn) save(ctx context.Context, submission liveview.Submission) (string, error) {
	s.mu.Lock()
	credentials := slices.Clone(s.credentials)
	s.mu.Unlock()
	s.person.Settle(ctx) // a sign-in may be under way

	attempt := s.start
	attempt.Authenticated = len(credentials) > 0
	if !submission.Anyway {
		attempt.Shown, _ = s.person.Look(ctx) // a page that cannot be read is a doubt
		if attempt.SeemsDone() {
			attempt.Reopened, _ = s.person.ReopenStart(ctx)
		}
	}
	// Taken last, since opening a page may renew a cookie and void the old one.
	taken, err := s.person.TakeLogin(ctx)
	if err != nil {
		return "", err
	}
	if taken.Login.Empty() && len(credentials) == 0 {
		return "", errors.New("there is nothing to save yet: the site has set no cookie and stored nothing")
	}
	attempt.After = taken.Login
	if doubt := attempt.Doubt(); doubt != "" && !submission.Anyway {
		return "", s.refuse(doubt)
	}
	path, err := s.store.Save(s.origin.String(), taken, credentials)
	if err != nil {
		return "", err
	}
	receipt := fmt.Sprintf("Saved %s for %s in %s.", login.Describe(taken.Login, credentials...), s.origin, path)
	return strings.TrimSpace(receipt + " " + login.DescribeLosses(taken.Losses)), nil
}

func (s *signIn) refuse(doubt string) error {
	text := "you do not seem to be signed in: " + doubt + ". Nothing was written"
	if s.store.Has(s.origin.String()) {
		text += ", and your earlier login is untouched"
	}
	return liveview.Doubt(text)
}
