package profiles

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// A profile is what one site's file says. Each field is read and described by one of [keys].
type profile struct {
	format  int
	origins []weburl.Origin

	// rules are those that the gate takes as they are.
	rules        policy.Policy
	live         bool
	authorizedBy string
	namedReads   bool

	boundary      []weburl.Pattern
	forbiddenText []string
	secrets       []Secret
	httpAuth      *HTTPAuth
	maxTurns      int
	maxWallClock  time.Duration
}

// A key is one setting of a profile.
type key struct {
	name string
	// read also gets an absent value, and may use what the keys before it have read.
	read func(*profile, yamldoc.Value)
	// effects says in short phrases what the key changes. It is nil for a key that changes nothing by itself.
	effects func(profile) []string
}

var keys = []key{
	{
		name: "format",
		read: func(p *profile, v yamldoc.Value) { p.format = v.Int(1, settings.MaxNumber) },
	}, {
		name: "origins",
		read: func(p *profile, v yamldoc.Value) { p.origins = listOf(v, parseOrigin) },
	}, {
		name: "authorized_by",
		read: func(p *profile, v yamldoc.Value) { p.authorizedBy = oneLine(v) },
	}, {
		name:    "writes",
		read:    func(p *profile, v yamldoc.Value) { p.live = choice(v, "writes", "blocked", "live") == "live" },
		effects: func(p profile) []string { return sayIf(p.live, "writes are live, authorized by "+p.authorizedBy) },
	}, {
		name:    "allow",
		read:    func(p *profile, v yamldoc.Value) { p.rules.Allow = readAllowances(v) },
		effects: func(p profile) []string { return sayList("sends ", texts(p.rules.Allow)) },
	}, {
		name:    "reads",
		read:    func(p *profile, v yamldoc.Value) { p.rules.ReadEntries = readReads(v) },
		effects: func(p profile) []string { return sayList("passes as reads ", texts(p.rules.ReadEntries)) },
	}, {
		name:    "named_reads",
		read:    func(p *profile, v yamldoc.Value) { p.namedReads = v.Bool() },
		effects: func(p profile) []string { return sayIf(p.namedReads, "sends every request that is named as a read") },
	}, {
		name:    "block",
		read:    func(p *profile, v yamldoc.Value) { p.rules.Block = listOf(v, weburl.ParsePattern) },
		effects: func(p profile) []string { return sayList("blocks ", texts(p.rules.Block)) },
	}, {
		name:    "graphql",
		read:    func(p *profile, v yamldoc.Value) { p.rules.GraphQL = listOf(v, parseOneSitePattern) },
		effects: func(p profile) []string { return sayList("sends GraphQL queries to ", texts(p.rules.GraphQL)) },
	}, {
		name:    "replies",
		read:    func(p *profile, v yamldoc.Value) { p.rules.Replies = readReplies(v) },
		effects: func(p profile) []string { return sayEach(p.rules.Replies, describeReply) },
	}, {
		name:    "boundary",
		read:    func(p *profile, v yamldoc.Value) { p.boundary = listOf(v, parseBoundaryPattern) },
		effects: func(p profile) []string { return sayList("widens the boundary to ", texts(p.boundary)) },
	}, {
		name:    "egress",
		read:    func(p *profile, v yamldoc.Value) { p.rules.Egress = readEgress(v, p.origins) },
		effects: func(p profile) []string { return describeEgress(p.rules.Egress) },
	}, {
		name:    "forbidden_text",
		read:    func(p *profile, v yamldoc.Value) { p.forbiddenText = listOf(v, parseVerb) },
		effects: func(p profile) []string { return sayEach(p.forbiddenText, describeVerb) },
	}, {
		name:    "secrets",
		read:    func(p *profile, v yamldoc.Value) { p.secrets = readSecrets(v, p.origins) },
		effects: func(p profile) []string { return sayEach(p.secrets, describeSecret) },
	}, {
		name:    "http_auth",
		read:    func(p *profile, v yamldoc.Value) { p.httpAuth = readHTTPAuth(v, p.origins) },
		effects: func(p profile) []string { return sayIf(p.httpAuth != nil, "answers HTTP authentication") },
	}, {
		name:    "caps",
		read:    readCaps,
		effects: describeCaps,
	},
}

func (p profile) effects() []string {
	effects := []string{}
	for _, key := range keys {
		if key.effects != nil {
			effects = append(effects, key.effects(p)...)
		}
	}
	return effects
}

func readCaps(p *profile, value yamldoc.Value) {
	caps := value.Fields("max_turns", "max_wall_clock_sec")
	p.maxTurns = caps["max_turns"].Int(1, settings.MaxNumber)
	p.maxWallClock = time.Duration(caps["max_wall_clock_sec"].Int(1, settings.MaxNumber)) * time.Second
}

func describeCaps(p profile) []string {
	calls := sayIf(p.maxTurns != 0, fmt.Sprintf("allows %d calls", p.maxTurns))
	seconds := sayIf(p.maxWallClock != 0, fmt.Sprintf("allows %.0f s of browser time", p.maxWallClock.Seconds()))
	return append(calls, seconds...)
}

func describeEgress(rules egress.Rules) []string {
	effects := append(sayList("may reach ", rules.Allow), sayList("may not reach ", rules.Deny)...)
	return append(effects, sayIf(len(rules.Only) > 0, "reaches no unlisted host")...)
}

func describeReply(reply policy.Reply) string {
	return fmt.Sprintf("fakes a %d reply to %v", reply.Status, reply.To)
}

func describeVerb(verb string) string { return "forbids " + strconv.Quote(verb) }

func sayIf(applies bool, effect string) []string {
	if !applies {
		return nil
	}
	return []string{effect}
}

func sayList(lead string, items []string) []string {
	return sayIf(len(items) > 0, lead+strings.Join(items, ", "))
}

func sayEach[T any](items []T, describe func(T) string) []string {
	effects := make([]string, len(items))
	for i, item := range items {
		effects[i] = describe(item)
	}
	return effects
}

func texts[T fmt.Stringer](items []T) []string { return sayEach(items, T.String) }
