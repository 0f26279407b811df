package profiles

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// profileFormat is the newest layout of a profile that this version reads.
const profileFormat = 1

// A profile is what one site's file says.
type profile struct {
	origins     []weburl.Origin
	originsLine int

	live         bool
	authorizedBy string
	allow        []policy.Allowance
	block        []weburl.Pattern
	graphql      []weburl.Pattern
	replies      []policy.Reply

	boundary      []weburl.Pattern
	egress        egress.Rules
	forbiddenText []string
	secrets       []Secret
	maxTurns      int
	maxWallClock  time.Duration
}

// parseProfile returns what it could read even when there are problems, which come in order of line.
func parseProfile(text []byte) (profile, []Problem) {
	doc := yamldoc.Parse(text)
	keys := doc.Root.Fields("format", "origins", "writes", "authorized_by", "allow", "block", "graphql", "replies",
		"boundary", "egress", "forbidden_text", "secrets", "caps")
	caps := keys["caps"].Fields("max_turns", "max_wall_clock_sec")
	p := profile{
		origins:       listOf(keys["origins"], parseOrigin),
		originsLine:   keys["origins"].Line(),
		live:          choice(keys["writes"], "writes", "blocked", "live") == "live",
		authorizedBy:  oneLine(keys["authorized_by"]),
		allow:         readAllowances(keys["allow"]),
		block:         listOf(keys["block"], weburl.ParsePattern),
		graphql:       listOf(keys["graphql"], parseOneSitePattern),
		replies:       readReplies(keys["replies"]),
		boundary:      listOf(keys["boundary"], parseBoundaryPattern),
		forbiddenText: listOf(keys["forbidden_text"], parseVerb),
		maxTurns:      caps["max_turns"].Int(1, settings.MaxNumber),
		maxWallClock:  time.Duration(caps["max_wall_clock_sec"].Int(1, settings.MaxNumber)) * time.Second,
	}
	p.egress, p.secrets = readEgress(keys["egress"], p.origins), readSecrets(keys["secrets"], p.origins)
	if format := keys["format"].Int(1, settings.MaxNumber); format > profileFormat {
		// Its other settings may be right for that version.
		return p, []Problem{{keys["format"].Line(), fmt.Sprintf("format %d is newer than this Theseus reads (%d); upgrade Theseus", format, profileFormat)}}
	}
	if len(p.origins) == 0 && len(doc.Problems()) == 0 {
		doc.Root.Problemf("origins is missing; list the sites this profile is for, as in origins: [https://app.example.com]")
	}
	if p.live && p.authorizedBy == "" {
		keys["writes"].Problemf("writes: live needs authorized_by, which says who allowed it")
	}
	if p.live && len(p.allow) > 0 {
		keys["writes"].Problemf("writes: live cannot be combined with allow; keep one")
	}
	var problems []Problem
	for _, problem := range doc.Problems() {
		problems = append(problems, Problem{problem.Line, fmt.Sprintf("%.400s", problem.Message)})
	}
	return p, problems
}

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

// parseOneSitePattern is for what lets requests out: a wildcard host would be writes: live without its authorized_by.
func parseOneSitePattern(text string) (weburl.Pattern, error) {
	pattern, err := weburl.ParsePattern(text)
	if err == nil && !pattern.NamesOneSite() {
		err = fmt.Errorf("pattern %.200q: in a profile the scheme, host and port are written out, with no *", text)
	}
	return pattern, err
}

var namedHost = regexp.MustCompile(`^http[s*]?://(\*\.)?[^*]+(:\*)?$`)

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

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func readSecrets(value yamldoc.Value, origins []weburl.Origin) []Secret {
	var secrets []Secret
	for _, item := range value.List() {
		secret := Secret{Origins: origins}
		if item.IsMapping() {
			keys := item.Fields("name", "field")
			secret.Name, secret.AnyField = keys["name"].Text(), choice(keys["field"], "field", "password", "any") == "any"
		} else {
			secret.Name = item.Text()
		}
		// The entry is not quoted: someone may have put the value itself here.
		if !secretName.MatchString(secret.Name) {
			item.Problemf("a secret is listed by its name in THESEUS_SECRETS_FILE: letters, digits and _")
		} else if slices.ContainsFunc(secrets, func(other Secret) bool { return other.Name == secret.Name }) {
			item.Problemf("this secret is listed twice")
		}
		secrets = append(secrets, secret)
	}
	return secrets
}

func (p profile) effects() []string {
	effects := []string{}
	list := func(format string, items []string) {
		if len(items) > 0 {
			effects = append(effects, fmt.Sprintf(format, strings.Join(items, ", ")))
		}
	}
	if p.live {
		list("writes are live, authorized by %s", []string{p.authorizedBy})
	}
	list("sends %s", texts(p.allow))
	list("blocks %s", texts(p.block))
	list("sends GraphQL queries to %s", texts(p.graphql))
	for _, reply := range p.replies {
		effects = append(effects, fmt.Sprintf("fakes a %d reply to %v", reply.Status, reply.To))
	}
	list("widens the boundary to %s", texts(p.boundary))
	list("may reach %s", p.egress.Allow)
	list("may not reach %s", p.egress.Deny)
	if len(p.egress.Only) > 0 {
		effects = append(effects, "reaches no unlisted host")
	}
	for _, verb := range p.forbiddenText {
		effects = append(effects, "forbids "+strconv.Quote(verb))
	}
	for _, secret := range p.secrets {
		where := "password fields"
		if secret.AnyField {
			where = "any field"
		}
		effects = append(effects, fmt.Sprintf("lets fill type {{secret:%s}} into %s", secret.Name, where))
	}
	if p.maxTurns != 0 {
		effects = append(effects, fmt.Sprintf("allows %d calls", p.maxTurns))
	}
	if p.maxWallClock != 0 {
		effects = append(effects, fmt.Sprintf("allows %.0f s of browser time", p.maxWallClock.Seconds()))
	}
	return effects
}

func texts[T interface{ String() string }](items []T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = item.String()
	}
	return out
}
