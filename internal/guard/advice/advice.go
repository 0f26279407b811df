// Package advice tells a user how to let a held request through, and no other. Every
// hint and every draft takes its entry from here; the gate made it with policy.Policy.Advise.
package advice

import (
	"cmp"
	"fmt"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/traffic"
)

// The keys of a site profile that an entry may stand under.
const (
	Reads = "reads"
	Allow = "allow"
)

// Key returns where a held request's entry belongs: under reads if the request seems to read.
func Key(w traffic.Write) string {
	if w.IsLikelyRead() || w.Effect == effect.Read {
		return Reads
	}
	return Allow
}

// Explain completes "It was held because": the reason, and then the [Remedy]. It has no full stop.
func Explain(w traffic.Write) string {
	if w.Blocked {
		return "the site profile's block list names it; the user can take it off that list"
	}
	return cmp.Or(w.Why, "it could change data") + "; " + Remedy(w)
}

// Remedy says how the user can let the request through. It starts in lower case and has no full stop.
func Remedy(w traffic.Write) string {
	var remedy string
	switch {
	case w.Effect == effect.Read:
		remedy = "the user can let such reads through by unsetting THESEUS_READS"
	case w.Entry == nil && w.IsLikelyRead():
		remedy = "no profile entry would send this request alone, " +
			"but THESEUS_READS=named sends all that are named as reads"
	case w.Entry == nil:
		remedy = "no profile entry would send this request alone, so none is offered"
	default:
		remedy = fmt.Sprintf("the user can let it through by adding %s to %s in a site profile", w.Entry.YAML(), Key(w))
	}
	if w.NearMiss != "" {
		return w.NearMiss + "; " + remedy
	}
	return remedy
}
