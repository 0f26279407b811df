package flow

import (
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
)

var originPart = lazy.Compile(`^[^/]*//[^/?#]*`)

// DeclareOrigin makes the origin of a start URL the variable FLOW_BASE_URL, so that the flow can run
// on another copy of the site. It returns the template that uses it, and the rest of the URL.
func (f *Flow) DeclareOrigin(startURL string) (template, rest string) {
	origin := originPart.FindString(startURL)
	return f.Declare("base url", "", new(withoutUser(origin))), startURL[len(origin):]
}

// Relative drops the start URL's origin from an address on it.
func Relative(address, startURL string) string {
	rest, onOrigin := strings.CutPrefix(address+"/", withoutUser(originPart.FindString(startURL))+"/")
	if !onOrigin || strings.HasPrefix(rest, "/") && rest != "/" {
		return address
	}
	return "/" + strings.TrimSuffix(rest, "/")
}

func withoutUser(origin string) string {
	scheme, authority, _ := strings.Cut(origin, "//")
	return scheme + "//" + authority[strings.LastIndexByte(authority, '@')+1:]
}
