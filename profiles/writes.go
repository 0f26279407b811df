package profiles

import (
	"slices"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
)

// A WriteMode says how far a session follows the user's rules on writes.
type WriteMode int

// The write modes.
const (
	// WritesByPolicy follows the settings and the site profile.
	WritesByPolicy WriteMode = iota
	// WritesHeld holds every write, whatever they say.
	WritesHeld
	// WritesHeldButAllowed honours allow entries, but is never live.
	WritesHeldButAllowed
	// WritesLive sends every write, for a person signing in.
	WritesLive
)

// Overruled is a rule that would send requests, and the stricter one that wins over it.
type Overruled struct{ Rule, By Rule }

// A Rule is a setting, a profile's key or a kind of session, by the name that a user knows.
type Rule string

// The rules that can be overruled, and those that overrule.
const (
	AllowWrites    Rule = "THESEUS_ALLOW_WRITES"
	WriteAllow     Rule = "THESEUS_WRITE_ALLOW"
	ProfileLive    Rule = "the profile's writes: live"
	ProfileAllow   Rule = "the profile's allow"
	ProfileReads   Rule = "the profile's reads and named_reads"
	BlockWrites    Rule = "THESEUS_BLOCK_WRITES"
	ReadsNone      Rule = "THESEUS_READS=none"
	ReadOnly       Rule = "a read-only session"
	KindOfRun      Rule = "this kind of run"
	nothingAgainst Rule = ""
)

// againstAnyWrite returns the rule by which the session sends no write at all, if there is one.
func (s Start) againstAnyWrite(env settings.Settings) Rule {
	switch {
	case env.BlockWrites:
		return BlockWrites
	case s.ReadOnly:
		return ReadOnly
	case s.Writes == WritesHeld:
		return KindOfRun
	}
	return nothingAgainst
}

func (s Start) againstLiveWrites(env settings.Settings) Rule {
	if rule := s.againstAnyWrite(env); rule != nothingAgainst {
		return rule
	}
	if s.Writes == WritesHeldButAllowed {
		return KindOfRun
	}
	return nothingAgainst
}

// keeps reports whether a rule is set and stays in force, and notes one that is set and does not.
func (p *Plan) keeps(isSet bool, rule, against Rule) bool {
	if isSet && against != nothingAgainst {
		p.Overruled = append(p.Overruled, Overruled{rule, against})
	}
	return isSet && against == nothingAgainst
}

// overrule returns the profile without what the environment or the kind of session sets aside.
func (p *Plan) overrule(env settings.Settings, site profile) profile {
	site.live = p.keeps(site.live, ProfileLive, p.start.againstLiveWrites(env))
	if !p.keeps(len(site.rules.Allow) > 0, ProfileAllow, p.start.againstAnyWrite(env)) {
		site.rules.Allow = nil
	}
	if env.Reads == policy.ReadsNone {
		p.keeps(site.namedReads || len(site.rules.ReadEntries) > 0, ProfileReads, ReadsNone)
		site.namedReads = false
	}
	if p.start.Writes == WritesLive {
		site.rules = policy.Policy{Egress: site.rules.Egress} // a block list may well name the sign-in
	}
	if env.MaxTurns != 0 {
		site.maxTurns = 0
	}
	if env.MaxWallClock != 0 {
		site.maxWallClock = 0
	}
	return site
}

func (p *Plan) setPolicy(env settings.Settings, site profile, allowed []weburl.Pattern) {
	rules := site.rules
	rules.Wary = p.start.Wary
	rules.RecordFields = env.RecordFields
	rules.Egress.PublicStart = p.start.Remote && len(p.startAllow) == 0

	rules.Reads = env.Reads
	if site.namedReads {
		rules.Reads = policy.ReadsNamed
	}

	againstAny := p.start.againstAnyWrite(env)
	rules.Sealed = againstAny != nothingAgainst
	isSigningIn := p.start.Writes == WritesLive && !rules.Sealed
	rules.Live = isSigningIn || p.keeps(env.AllowWrites, AllowWrites, p.start.againstLiveWrites(env))
	if site.live {
		rules.LiveOrigins = site.origins
	}
	if p.keeps(len(allowed) > 0, WriteAllow, againstAny) {
		rules.Allow = slices.Clone(rules.Allow)
		for _, pattern := range allowed {
			rules.Allow = append(rules.Allow, policy.Allowance{URL: pattern})
		}
	}
	p.Policy = rules
}
