package policy

import (
	"fmt"
	"slices"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// Advice is what a user needs to know to let a held request through.
type Advice struct {
	// Entry is the narrowest entry that matches the request. It is nil where
	// any that could be written would match other operations too.
	Entry *Allowance
	// NearMiss says why an entry that the user already has did not apply, or is "".
	NearMiss string
}

// Advise returns the advice for a request that was held with this finding. A socket's
// message is a request with the method "WS", the socket's URL and no body.
// Of the request, the advice keeps only route words and the names of fields.
func (p Policy) Advise(request Request, finding effect.Finding) Advice {
	u, err := weburl.Parse(request.URL)
	if err != nil || p.blocks(u) {
		return Advice{}
	}
	r := parse(request, u)
	r.finding = finding
	return Advice{Entry: narrowest(r), NearMiss: p.nearMiss(r)}
}

// nearMiss speaks of the entry for the request's address that it comes closest to.
func (p Policy) nearMiss(r parsed) string {
	nearest, mostMet := "", -1
	for _, entry := range slices.Concat(p.ReadEntries, p.Allow) {
		if !entry.URL.Resembles(r.url) {
			continue
		}
		met, failure := entry.firstFailure(r)
		switch {
		case failure == "" && !entry.URL.MatchURL(r.url):
			failure = "the address differs in case, encoding, a final slash or its query"
		case failure == "":
			continue // a rule that overrides entries held it
		}
		if met > mostMet {
			nearest, mostMet = fmt.Sprintf("the entry for %v nearly matched, but %s", entry.URL, failure), met
		}
	}
	return nearest
}
