package profiles

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/yamldoc"
	"github.com/theseus/theseus/profiles/internal/weburl"
)

// profileFormat is the newest layout of a profile that this version reads.
const profileFormat = 1

// A profile is what one site's file says.
type profile struct {
	origins     []Origin
	originsLine int

	live         bool
	authorizedBy string
	allow        []Allowance
	block        []Pattern
	graphql      []Pattern
	replies      []Reply

	boundary      []Pattern
	egress        Egress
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
		block:         listOf(keys["block"], ParsePattern),
		graphql:       listOf(keys["graphql"], parseOneSitePattern),
		replies:       readReplies(keys["replies"]),
		boundary:      listOf(keys["boundary"], parseBoundaryPattern),
		forbiddenText: listOf(keys["forbidden_text"], parseVerb),
		maxTurns:      caps["max_turns"].Int(1, maxNumber),
		maxWallClock:  time.Duration(caps["max_wall_clock_sec"].Int(1, maxNumber)) * time.Second,
	}
	p.egress, p.secrets = readEgress(keys["egress"], p.origins), readSecrets(keys["secrets"], p.origins)
	if format := keys["format"].Int(1, maxNumber); format > profileFormat {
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

func parseOrigin(text string) (Origin, error) {
	if strings.Contains(text, "*") {
		return Origin{}, errors.New("an origin has no wildcard; list each one")
	}
	origin, err := OriginOf(text)
	if err != nil {
		return Origin{}, err
	}
	if u, _ := weburl.Parse(text); u.Path != "/" || strings.ContainsAny(text, "?#@") {
		return Origin{}, fmt.Errorf("an origin is only a scheme, host and port; write %v", origin)
	}
	return origin, nil
}

// parseOneSitePattern is for what lets requests out: a wildcard host would be writes: live without its authorized_by.
func parseOneSitePattern(text string) (Pattern, error) {
	pattern, err := ParsePattern(text)
	if err == nil && !pattern.namesOneSite() {
		err = fmt.Errorf("pattern %.200q: in a profile the scheme, host and port are written out, with no *", text)
	}
	return pattern, err
}

var namedHost = regexp.MustCompile(`^http[s*]?://(\*\.)?[^*]+(:\*)?$`)

func parseBoundaryPattern(text string) (Pattern, error) {
	pattern, err := ParsePattern(text)
	if err == nil && !namedHost.MatchString(pattern.site) {
		err = fmt.Errorf("pattern %.200q: name an http or https site, as in https://*.example.com/**", text)
	}
	return pattern, err
}

func parseVerb(text string) (string, error) {
	if foldWords(text, "") == " " {
		return "", fmt.Errorf("%.60q holds no word", text)
	}
	return text, nil
}

func readEgress(value yamldoc.Value, origins []Origin) Egress {
	host := func(text string) (string, error) {
		_, err := parseHostRule(text)
		return text, err
	}
	keys := value.Fields("allow", "deny", "default")
	egress := Egress{Allow: listOf(keys["allow"], host), Deny: listOf(keys["deny"], host)}
	if choice(keys["default"], "default", "allow", "deny") == "deny" {
		egress.Only = origins
	}
	return egress
}

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func readSecrets(value yamldoc.Value, origins []Origin) []Secret {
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
