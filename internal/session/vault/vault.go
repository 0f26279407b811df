// Package vault holds a session's secrets. It gives them out for typing where the site's
// profile allows, and masks them in all that comes back from the browser. Start at [Open].
package vault

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/theseus/theseus/internal/access/secrets"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

// maxName is how many characters of a secret's name an error quotes.
const maxName = 100

// A Config says which secrets a session may have.
type Config struct {
	// File is THESEUS_SECRETS_FILE.
	File string
	// Site names the origin whose profile lists Rules.
	Site  string
	Rules []profiles.Secret
	// HTTPAuth is the profile's http_auth, or nil.
	HTTPAuth *profiles.HTTPAuth
	// Remote is a session served to another machine, which has no secrets.
	Remote bool
}

// A Vault has the secrets that a session's profile lists, and its HTTP credentials. It is safe for concurrent use.
type Vault struct {
	config Config
	// values are the secrets that may be typed.
	values    map[string]string
	passwords passwords
	// masker is nil while there is nothing to mask.
	masker atomic.Pointer[secrets.Masker]

	mu sync.Mutex
	// masked has all that masker masks, by name.
	masked      map[string]string
	credentials []wire.Credential
}

// Open reads the secrets file. Secrets that the profile does not list are left out,
// even of masking: a site could otherwise show guesses and see which one is masked.
func Open(config Config) (*Vault, error) {
	v := &Vault{config: config, values: map[string]string{}, masked: map[string]string{}}
	if config.Remote {
		return v, nil
	}
	var all map[string]string
	if config.File != "" {
		var err error
		all, err = secrets.Read(config.File)
		if err != nil {
			return nil, err
		}
	}
	for _, rule := range config.Rules {
		v.values[rule.Name] = all[rule.Name]
		v.addMask(rule.Name, all[rule.Name])
	}
	return v, v.readHTTPAuth(all)
}

func (v *Vault) addMask(name, value string) {
	if value == "" {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.masked[name] = value
	v.masker.Store(secrets.NewMasker(v.masked))
}

// HasSecrets reports whether there is anything to mask.
func (v *Vault) HasSecrets() bool { return v.masker.Load() != nil }

// Serve tells the engine, when it asks, where a page's text shows a secret.
func (v *Vault) Serve(link *wire.Link) {
	wire.FindSecrets.Handle(link, func(_ context.Context, texts []string) ([][]wire.Span, error) {
		spans := make([][]wire.Span, len(texts))
		for i, text := range texts {
			for _, match := range v.masker.Load().Find(text) {
				spans[i] = append(spans[i], wire.Span{Start: match.Start, End: match.End})
			}
		}
		return spans, nil
	})
}

// Expand returns what a fill of this value really types, and the limits on where a secret in it may go.
func (v *Vault) Expand(value string) (string, *wire.Secret, error) {
	names := secrets.Names(value)
	if len(names) == 0 {
		return value, nil, nil
	}
	limits := &wire.Secret{AnyField: true}
	for _, name := range names {
		rule, problem := v.ruleFor(name)
		if problem != "" {
			quoted := view.Quote(name, maxName)
			return "", nil, result.Errorf(wire.FaultInput, "the secret %s was not typed: %s", quoted, problem)
		}
		limits.AnyField = limits.AnyField && rule.AnyField
		limits.Origins = nil // one profile gives all its secrets the same origins
		for _, origin := range rule.Origins {
			limits.Origins = append(limits.Origins, origin.String())
		}
	}
	return secrets.Expand(value, v.values), limits, nil
}

// ruleFor returns the rule under which a secret may be typed, or else why it may not.
func (v *Vault) ruleFor(name string) (rule profiles.Secret, problem string) {
	at := slices.IndexFunc(v.config.Rules, func(rule profiles.Secret) bool { return rule.Name == name })
	switch {
	case v.config.Remote:
		return rule, "a session served over HTTP has no secrets"
	case at < 0:
		return rule, "the site profile for " + v.config.Site + " must list it under secrets"
	case v.config.File == "":
		return rule, "THESEUS_SECRETS_FILE is not set"
	case v.values[name] == "":
		return rule, "THESEUS_SECRETS_FILE gives it no value"
	}
	return v.config.Rules[at], ""
}
