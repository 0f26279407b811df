package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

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
	var (
		r          reader
		p          profile
		writes     *yaml.Node
		denyOthers bool
		newer      []Problem
	)
	root := r.document(text)
	if root == nil {
		return p, r.problems
	}
	r.mapping(root, "a profile", keys{
		"format": func(n *yaml.Node) {
			if format := r.number(n, "format", 1, maxNumber); format > profileFormat {
				newer = []Problem{{n.Line, fmt.Sprintf("format %d is newer than this Theseus reads (%d); upgrade Theseus", format, profileFormat)}}
			}
		},
		"origins":        func(n *yaml.Node) { p.origins, p.originsLine = listOf(&r, n, "origins", parseOrigin), n.Line },
		"writes":         func(n *yaml.Node) { writes, p.live = n, r.choice(n, "writes", "blocked", "live") == "live" },
		"authorized_by":  func(n *yaml.Node) { p.authorizedBy = r.line(n, "authorized_by") },
		"allow":          func(n *yaml.Node) { p.allow = r.allowances(n) },
		"block":          func(n *yaml.Node) { p.block = listOf(&r, n, "block", ParsePattern) },
		"graphql":        func(n *yaml.Node) { p.graphql = listOf(&r, n, "graphql", parseOneSitePattern) },
		"replies":        func(n *yaml.Node) { p.replies = r.replies(n) },
		"boundary":       func(n *yaml.Node) { p.boundary = listOf(&r, n, "boundary", parseBoundaryPattern) },
		"egress":         func(n *yaml.Node) { p.egress, denyOthers = r.egress(n) },
		"forbidden_text": func(n *yaml.Node) { p.forbiddenText = listOf(&r, n, "forbidden_text", parseVerb) },
		"secrets":        func(n *yaml.Node) { p.secrets = r.secrets(n) },
		"caps":           func(n *yaml.Node) { p.maxTurns, p.maxWallClock = r.caps(n) },
	})
	if newer != nil {
		return p, newer // its other settings may be right for that version
	}
	if len(p.origins) == 0 && len(r.problems) == 0 {
		r.fail(root, "origins is missing; list the sites this profile is for, as in origins: [https://app.example.com]")
	}
	if p.live && p.authorizedBy == "" {
		r.fail(writes, "writes: live needs authorized_by, which says who allowed it")
	}
	if p.live && len(p.allow) > 0 {
		r.fail(writes, "writes: live cannot be combined with allow; keep one")
	}
	if denyOthers {
		p.egress.Only = p.origins
	}
	for i := range p.secrets {
		p.secrets[i].Origins = p.origins
	}
	slices.SortStableFunc(r.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return p, r.problems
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

func (r *reader) caps(node *yaml.Node) (turns int, wallClock time.Duration) {
	r.mapping(node, "caps", keys{
		"max_turns": func(n *yaml.Node) { turns = r.number(n, "max_turns", 1, maxNumber) },
		"max_wall_clock_sec": func(n *yaml.Node) {
			wallClock = time.Duration(r.number(n, "max_wall_clock_sec", 1, maxNumber)) * time.Second
		},
	})
	return turns, wallClock
}

func (r *reader) egress(node *yaml.Node) (egress Egress, denyOthers bool) {
	host := func(text string) (string, error) {
		_, err := parseHostRule(text)
		return text, err
	}
	r.mapping(node, "egress", keys{
		"allow":   func(n *yaml.Node) { egress.Allow = listOf(r, n, "egress.allow", host) },
		"deny":    func(n *yaml.Node) { egress.Deny = listOf(r, n, "egress.deny", host) },
		"default": func(n *yaml.Node) { denyOthers = r.choice(n, "egress.default", "allow", "deny") == "deny" },
	})
	return egress, denyOthers
}

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (r *reader) secrets(node *yaml.Node) []Secret {
	var secrets []Secret
	for _, item := range items(node) {
		secret := Secret{Name: item.Value}
		if item.Kind == yaml.MappingNode {
			r.mapping(item, "a secret", keys{
				"name":  func(n *yaml.Node) { secret.Name = n.Value },
				"field": func(n *yaml.Node) { secret.AnyField = r.choice(n, "field", "password", "any") == "any" },
			})
		}
		// The entry is not quoted: someone may have put the value itself here.
		if !secretName.MatchString(secret.Name) {
			r.fail(item, "a secret is listed by its name in THESEUS_SECRETS_FILE: letters, digits and _")
		} else if slices.ContainsFunc(secrets, func(other Secret) bool { return other.Name == secret.Name }) {
			r.fail(item, "this secret is listed twice")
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
