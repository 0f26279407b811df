package profiles

import (
	"errors"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

func parseOrigin(text string) (weburl.Origin, error) {
	if strings.Contains(text, "*") {
		return weburl.Origin{}, errors.New("an origin has no wildcard; list each one")
	}
	origin, err := weburl.OriginOf(text)
	if err != nil {
		return weburl.Origin{}, err
	}
	if u, _ := weburl.Parse(text); u.Path != "/" || strings.ContainsAny(text, "?#@") {
		return weburl.Origin{}, fmt.Errorf("an origin is only a scheme, host and port; write %v", origin)
	}
	return origin, nil
}

// parseOneSitePattern is for what lets requests out. With a wildcard
// host, that would be writes: live without its authorized_by.
func parseOneSitePattern(text string) (weburl.Pattern, error) {
	pattern, err := weburl.ParsePattern(text)
	if err == nil && !pattern.NamesOneSite() {
		err = fmt.Errorf("pattern %.200q: in a profile the scheme, host and port are written out, with no *", text)
	}
	return pattern, err
}

var namedHost = lazy.Compile(`^http[s*]?://(\*\.)?[^*]+(:\*)?$`)

func parseBoundaryPattern(text string) (weburl.Pattern, error) {
	pattern, err := weburl.ParsePattern(text)
	if err == nil && !namedHost.MatchString(pattern.Site()) {
		err = fmt.Errorf("pattern %.200q: name an http or https site, as in https://*.example.com/**", text)
	}
	return pattern, err
}

func parseVerb(text string) (string, error) {
	if !policy.HoldsWord(text) {
		return "", fmt.Errorf("%.60q holds no word", text)
	}
	return text, nil
}

func readEgress(value yamldoc.Value, origins []weburl.Origin) egress.Rules {
	host := func(text string) (string, error) {
		return text, egress.CheckEntry(text)
	}
	keys := value.Fields("allow", "deny", "default")
	rules := egress.Rules{Allow: listOf(keys["allow"], host), Deny: listOf(keys["deny"], host)}
	if choice(keys["default"], "default", "allow", "deny") == "deny" {
		rules.Only = origins
	}
	return rules
}
