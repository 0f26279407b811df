// Package intent tells a GET that asks for a change from one that reads. It
// goes by signs that all web applications share, and knows none by name.
package intent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/profiles/internal/form"
	"github.com/theseus/theseus/profiles/internal/words"
)

// A Request is a GET, as far as its intent shows.
type Request struct {
	Host string
	// Path is decoded.
	Path  string
	Query []form.Field
	// Document is true for a link or form, and Stream for a socket or event stream.
	Document, Stream bool
}

// AsksForChange returns the sign that the request would change data, or "". The
// sign quotes only our own vocabulary, never the request.
func AsksForChange(r Request) string {
	e := gather(r)
	if sign := e.inPath(r.Path); sign != "" {
		return sign
	}
	if e.guardsMember(r.Path) {
		return "it acts on one item, beside an anti-forgery token"
	}
	for _, p := range e.parameters {
		for _, look := range []func(parameter) string{e.inAction, e.inName, e.inButton, e.inRoute, e.inValue, e.inStatement} {
			if sign := look(p); sign != "" {
				return sign
			}
		}
	}
	return ""
}

type parameter struct {
	raw  string
	name phrase
	// root is the name's words before any bracket.
	root  phrase
	value string
}

// evidence is what stands beside a verb.
type evidence struct {
	Request
	parameters []parameter
	// token is an anti-forgery token, which a server asks for only where something is at stake.
	token bool
	// guarded is true when its name leaves no doubt, as a bare "token" does not.
	guarded bool
	// id is a parameter named as one; number is any that holds a number of its own.
	id, number bool
	// signsIn is true on a step of single sign-on.
	signsIn bool
	// data is a parameter that is none of those.
	data bool
}

var (
	tokenName  = regexp.MustCompile(`csrf|xsrf|forgery|nonce$|^(sesskey|sectok|token|tok|authenticitytoken|requestverificationtoken|(form|security|edit|request|atl|logout)(token|key|hash)|(jenkins)?crumb|sesc)$`)
	signOnStep = regexp.MustCompile(`(?i)\b(oauth2?|oidc|openid|saml2?|sso|authorize|authorization|session)\b`)
	number     = regexp.MustCompile(`^\d+(,\d+)*$`)
	uuid       = regexp.MustCompile(`^[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}$`)
	statement  = regexp.MustCompile(`(?is)(^|;)\s*((drop|truncate|alter|create|rename)\s+(table|database|schema|view|index|user)\b|truncate\s|delete\s+from\b|(insert|replace)\s+into\b|update\s+\S+\s+set\b)`)
)

func gather(r Request) evidence {
	has := func(name string) bool {
		return slices.ContainsFunc(r.Query, func(field form.Field) bool { return field.Name == name })
	}
	e := evidence{Request: r, signsIn: has("code") && has("state") || signOnStep.MatchString(r.Path)}
	for _, field := range r.Query {
		p := parameter{raw: field.Name, name: phraseOf(field.Name), root: words.Split(form.Root(field.Name)), value: strings.TrimSpace(field.Value)}
		e.parameters = append(e.parameters, p)
		last := p.root.last()
		switch {
		case p.value == "" || last == "":
		case tokenName.MatchString(strings.Join(p.root, "")), last == "hash" && r.Document:
			e.token = true
			e.guarded = e.guarded || len(p.root) > 1 || last != "token" && last != "hash"
		case last == "id" || last == "ids" || last == "uuid" || last == "pk" || len(last) == 3 && strings.HasSuffix(last, "id"):
			e.id, e.number = true, true
		case counters[last]:
		case isNumber(p.value):
			e.number, e.data = true, true
		case !actionNames[last] && !isFreeText(last) && !routeNames[last] || last == "name" || last == "title" || last == "status":
			e.data = true
		}
	}
	return e
}

func (e evidence) sign(where, verb string, strength force) string {
	switch {
	case e.Stream && slices.Contains([]string{"subscribe", "watch", "follow", "join", "resume", "update"}, verb):
		return "" // that is how a page asks to listen
	case strength == signsOut:
		return "it signs out, which would end the real login"
	case e.token:
		return fmt.Sprintf("%s says %q, beside an anti-forgery token", where, verb)
	}
	return fmt.Sprintf("%s says %q", where, verb)
}
