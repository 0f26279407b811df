package upstream

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/icholy/digest"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

// A keyring answers HTTP authentication. It gives a credential only to the origin that it is for, and only once
// that origin has asked.
type keyring struct {
	mu       sync.Mutex
	accounts map[weburl.Origin]*account
}

// An account is a credential, and how its site last asked for it.
type account struct {
	wire.Credential
	wantsBasic bool
	// digest is nil unless the site wants Digest, and uses counts the requests made with its nonce.
	digest *digest.Challenge
	uses   int
	// accepted is true once the site has taken the credential. refused is true if it turned it down before that.
	accepted, refused bool
}

// SetCredentials replaces the credentials.
func (c *Client) SetCredentials(credentials []wire.Credential) {
	accounts := map[weburl.Origin]*account{}
	for _, credential := range credentials {
		accounts[credential.Origin] = &account{Credential: credential}
	}
	c.keyring.mu.Lock()
	defer c.keyring.mu.Unlock()
	c.keyring.accounts = accounts
}

func originOf(r *http.Request) weburl.Origin {
	origin, _ := weburl.OriginOf(r.URL.Scheme + "://" + r.URL.Host) // the zero origin has no account
	return origin
}

func (k *keyring) accountFor(r *http.Request) *account {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.accounts) == 0 {
		return nil
	}
	return k.accounts[originOf(r)]
}

type sender func(*http.Request) (*http.Response, error)

func (k *keyring) authenticate(r *http.Request, send sender) (*http.Response, error) {
	a := k.accountFor(r)
	if a == nil || r.Header.Get("Authorization") != "" { // a page's own header is the page's business
		return send(r)
	}
	first := k.sign(a, r)
	response, err := send(first)
	if err != nil || !k.shouldRetry(a, first, response) {
		return response, err
	}
	second := k.sign(a, r)
	if r.Body != nil && r.Body != http.NoBody {
		if r.GetBody == nil {
			return response, nil
		}
		second.Body, _ = r.GetBody() // the gate's bodies are in memory
	}
	_, _ = io.CopyN(io.Discard, response.Body, min(max(response.ContentLength, 0), readBufferBytes))
	_ = response.Body.Close()
	response, err = send(second)
	if err == nil {
		k.noteOutcome(a, response)
	}
	return response, err
}

// sign returns a copy of the request, with the credential if the site has asked for it before.
func (k *keyring) sign(a *account, r *http.Request) *http.Request {
	k.mu.Lock()
	defer k.mu.Unlock()
	signed := r.Clone(r.Context())
	switch {
	case a.refused:
	case a.digest != nil:
		a.uses++
		answer, err := digest.Digest(a.digest, digest.Options{
			Method: r.Method, URI: r.URL.RequestURI(), GetBody: r.GetBody,
			Count: a.uses, Username: a.User, Password: a.Password,
		})
		if err == nil {
			signed.Header.Set("Authorization", answer.String())
		}
	case a.wantsBasic:
		signed.SetBasicAuth(a.User, a.Password)
	}
	return signed
}

// shouldRetry learns from a challenge, and reports whether the credential may meet it better than sent did.
func (k *keyring) shouldRetry(a *account, sent *http.Request, response *http.Response) bool {
	if response.StatusCode != http.StatusUnauthorized {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if a.refused {
		return false // each further try would count toward the account's lock-out
	}
	if challenge, err := digest.FindChallenge(response.Header); err == nil {
		if a.digest == nil || a.digest.Nonce != challenge.Nonce {
			a.digest, a.uses = challenge, 0
		}
		return true
	}
	if !slices.Contains(schemesIn(response.Header), "basic") {
		return false
	}
	a.wantsBasic, a.digest = true, nil
	_, _, sentBasic := sent.BasicAuth()
	return !sentBasic
}

func (k *keyring) noteOutcome(a *account, response *http.Response) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if response.StatusCode != http.StatusUnauthorized {
		a.accepted = true
	}
	a.refused = !a.accepted
}

// ChallengeIn returns the demand for authentication that a response of [Client.RoundTrip] makes, or nil.
func (c *Client) ChallengeIn(response *http.Response, origin weburl.Origin) *wire.Challenge {
	if response.StatusCode != http.StatusUnauthorized {
		return nil
	}
	schemes := schemesIn(response.Header)
	for _, scheme := range []string{"digest", "basic", "negotiate", "ntlm"} {
		if !slices.Contains(schemes, scheme) {
			continue
		}
		challenge := &wire.Challenge{Origin: origin, Scheme: scheme, Realm: realmIn(response.Header)}
		challenge.Refused = CanAnswer(scheme) && c.keyring.accountFor(response.Request) != nil
		return challenge
	}
	return nil
}

// CanAnswer reports whether a credential is of use for this scheme.
func CanAnswer(scheme string) bool { return scheme == "basic" || scheme == "digest" }

// schemesIn takes one scheme from each header, as Chromium does.
func schemesIn(header http.Header) []string {
	var schemes []string
	for _, challenge := range header.Values("WWW-Authenticate") {
		scheme, _, _ := strings.Cut(challenge, " ")
		schemes = append(schemes, strings.ToLower(strings.TrimSuffix(scheme, ",")))
	}
	return schemes
}

var realmParameter = lazy.Compile(`(?i)\brealm="([^"]*)"`)

func realmIn(header http.Header) string {
	match := realmParameter.FindStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","))
	if match == nil {
		return ""
	}
	return match[1]
}
