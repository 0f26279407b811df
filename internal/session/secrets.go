package session

import (
	"context"
	"slices"

	"github.com/theseus/theseus/internal/access/secrets"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

// A vault has the secrets that the session's profile lists. It does not change once the session is prepared.
type vault struct {
	values map[string]string
	masker *secrets.Masker
}

// openVault reads THESEUS_SECRETS_FILE. Secrets the profile does not list are left
// out, even of masking: a site could otherwise show guesses and see which one is masked.
func (s *Session) openVault() error {
	if s.options.Settings.SecretsFile == "" || s.options.Remote {
		return nil
	}
	all, err := secrets.Read(s.options.Settings.SecretsFile)
	if err != nil || len(s.plan.Secrets) == 0 {
		return err
	}
	listed := map[string]string{}
	for _, rule := range s.plan.Secrets {
		listed[rule.Name] = all[rule.Name]
	}
	s.vault = vault{listed, secrets.NewMasker(listed)}
	return nil
}

// serve tells the engine, when it asks, where a page's text shows a secret. It reports whether there are any.
func (v vault) serve(link *wire.Link) bool {
	wire.FindSecrets.Handle(link, func(_ context.Context, texts []string) ([][]wire.Span, error) {
		spans := make([][]wire.Span, len(texts))
		for i, text := range texts {
			for _, match := range v.masker.Find(text) {
				spans[i] = append(spans[i], wire.Span{Start: match.Start, End: match.End})
			}
		}
		return spans, nil
	})
	return v.masker != nil
}

// maskWindow removes the values of secrets from what the live view draws around the page.
func (v vault) maskWindow(window *wire.Window) {
	if window == nil {
		return
	}
	for i := range window.Tabs {
		tab := &window.Tabs[i]
		tab.URL, tab.Title = v.masker.Mask(tab.URL), v.masker.Mask(tab.Title)
	}
	if window.Dialog != nil {
		window.Dialog.Message = v.masker.Mask(window.Dialog.Message)
	}
}

// expandSecret gives what a fill really types, and the limits on where it may go.
func (s *Session) expandSecret(value string) (string, *wire.Secret, error) {
	names := secrets.Names(value)
	if len(names) == 0 {
		return value, nil, nil
	}
	limits := &wire.Secret{AnyField: true}
	for _, name := range names {
		rule, err := s.secretRule(name)
		if err != nil {
			return "", nil, err
		}
		limits.AnyField = limits.AnyField && rule.AnyField
		limits.Origins = nil // one profile gives all its secrets the same origins
		for _, origin := range rule.Origins {
			limits.Origins = append(limits.Origins, origin.String())
		}
	}
	return secrets.Expand(value, s.vault.values), limits, nil
}

func (s *Session) secretRule(name string) (profiles.Secret, error) {
	at := slices.IndexFunc(s.plan.Secrets, func(rule profiles.Secret) bool { return rule.Name == name })
	var problem string
	switch {
	case s.options.Remote:
		problem = "a session served over HTTP has no secrets"
	case at < 0:
		problem = "the site profile for " + s.plan.Origin.String() + " must list it under secrets"
	case s.options.Settings.SecretsFile == "":
		problem = "THESEUS_SECRETS_FILE is not set"
	case s.vault.values[name] == "":
		problem = "THESEUS_SECRETS_FILE gives it no value"
	default:
		return s.plan.Secrets[at], nil
	}
	return profiles.Secret{}, failf(wire.FaultInput, "the secret %s was not typed: %s", view.Quote(name, maxShortText), problem)
}

// mask removes the values of secrets from text.
func (s *Session) mask(text string) string { return s.vault.masker.Mask(text) }

// Redact returns text fit to be stored or logged: without secrets, without what the session has typed,
// and with no credential in its addresses. It also works after the session has ended.
func (s *Session) Redact(text string) string { return s.run.Redact(s.mask(text)) }

// maskPage removes the values of secrets from a page, before anything searches or cuts its text.
func (s *Session) maskPage(page *outline.Page) {
	if s.vault.masker == nil {
		return
	}
	maskEach := func(texts ...*string) {
		for _, text := range texts {
			*text = s.mask(*text)
		}
	}
	maskEach(&page.URL, &page.Title)
	for _, line := range page.Lines {
		for i := range line.Parts {
			maskEach(&line.Parts[i].Text)
		}
	}
	for i := range page.Controls {
		c := &page.Controls[i]
		maskEach(&c.Name, &c.Text, &c.Frame, &c.Value, &c.Problem, &c.Href, &c.Field)
		for i := range c.Options {
			maskEach(&c.Options[i])
		}
	}
}
