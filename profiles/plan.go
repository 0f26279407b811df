// Package profiles finds, reads and checks site profiles. Start at [NewPlan],
// which joins the profile and the settings into the rules of one session.
package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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

// A Start is what a session is asked to open, and how.
type Start struct {
	URL    string
	Writes WriteMode
	// Remote is a session served to another machine. It starts on a private or
	// loopback address only where THESEUS_START_ALLOW says so.
	Remote bool
	// NeedsProfileWhole refuses the session where it would go without a profile that may be its site's.
	NeedsProfileWhole bool
	// Wary is a session that opens links nobody chose. See [Policy.Wary].
	Wary bool
}

// A Plan is the rules of one session.
type Plan struct {
	// Origin is the start URL's.
	Origin weburl.Origin
	Policy policy.Policy
	Verbs  policy.Verbs
	// Boundary has the profile's patterns. The session adds the origin it lands on.
	Boundary weburl.Boundary
	Limits   Limits
	Secrets  []Secret
	// Profile is the site profile in force, or nil.
	Profile *Applied
	Ignored []Ignored
	// Notes are sentences for the start message: what happens to writes, and what profiles changed.
	Notes []string

	startAllow []weburl.Pattern
}

// Limits are a session's budget.
type Limits struct {
	Turns       int
	BrowserTime time.Duration
	Tokens      int
	MemoryMB    int
	Idle        time.Duration
}

// A Secret names a value that fill may type into frames of these origins.
type Secret struct {
	Name    string
	Origins []weburl.Origin
	// AnyField lifts the rule that it goes only into a password field.
	AnyField bool
}

// Applied describes the site profile in force, for a run's summary.
type Applied struct {
	// File is the profile's name within its directory.
	File    string          `json:"file"`
	Origins []weburl.Origin `json:"origins"`
	// Writes is "live" or "blocked", as in force for the profile's origins.
	Writes       string   `json:"writes"`
	AuthorizedBy string   `json:"authorized_by,omitempty"`
	Changes      []string `json:"changes"`
}

// Ignored is a site profile that could not be used.
type Ignored struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// NewPlan reads the profiles directory afresh and returns the rules for a
// session. An error means that the session must not start.
func NewPlan(env settings.Settings, start Start) (Plan, error) {
	origin, err := weburl.OriginOf(start.URL)
	if err != nil {
		return Plan{}, fmt.Errorf("start URL: %w", err)
	}
	if start.Writes == WritesLive && env.BlockWrites {
		return Plan{}, errors.New("signing in needs live writes, and THESEUS_BLOCK_WRITES keeps them blocked; unset it for this command")
	}
	plan := Plan{Origin: origin, Policy: policy.Policy{RecordFields: env.RecordFields, Wary: start.Wary}}
	allowed, err := parsePatterns("THESEUS_WRITE_ALLOW", env.WriteAllow)
	if err != nil {
		return Plan{}, err
	}
	if plan.startAllow, err = parsePatterns("THESEUS_START_ALLOW", env.StartAllow); err != nil {
		return Plan{}, err
	}
	if err := plan.CheckLanding(start.URL); err != nil {
		return Plan{}, err
	}

	files := ReadDir(env.ProfilesDir)
	if start.NeedsProfileWhole {
		if err := cmp.Or(env.CheckProfilesDir(), checkUsable(files, origin)); err != nil {
			return Plan{}, err
		}
	}
	site := plan.choose(files)
	plan.setWrites(env, start.Writes, allowed, site)
	plan.Policy.Egress = site.egress
	plan.Policy.Egress.PublicStart = start.Remote && len(plan.startAllow) == 0
	plan.Verbs.Extra = site.forbiddenText
	plan.Boundary.Patterns = site.boundary
	plan.Secrets = site.secrets
	plan.Limits = Limits{
		Turns:       cmp.Or(env.MaxTurns, site.maxTurns, settings.DefaultTurns),
		BrowserTime: cmp.Or(env.MaxWallClock, site.maxWallClock, settings.DefaultWallClock),
		Tokens:      cmp.Or(env.MaxTokens, settings.DefaultTokens),
		MemoryMB:    cmp.Or(env.MaxMemoryMB, settings.DefaultMemoryMB),
		Idle:        cmp.Or(env.IdleTimeout, settings.DefaultIdleSeconds*time.Second),
	}
	plan.explain(env, start.Writes, site)
	return plan, nil
}

// CheckLanding returns an error when THESEUS_START_ALLOW keeps a session from starting or landing on rawURL.
func (p Plan) CheckLanding(rawURL string) error {
	allowed := weburl.Boundary{Patterns: p.startAllow}
	if len(p.startAllow) == 0 || allowed.Contains(rawURL) {
		return nil
	}
	origin, _ := weburl.OriginOf(rawURL)
	return fmt.Errorf("a session may not start on that page of %s: THESEUS_START_ALLOW limits it to %v", cmp.Or(origin.String(), "the web"), allowed)
}

func parsePatterns(variable string, texts []string) ([]weburl.Pattern, error) {
	patterns := make([]weburl.Pattern, len(texts))
	for i, text := range texts {
		var err error
		if patterns[i], err = weburl.ParsePattern(text); err != nil {
			return nil, fmt.Errorf("%s, entry %d: %w", variable, i+1, err)
		}
	}
	return patterns, nil
}

// checkUsable takes a broken file whose origins could not be read for one that names this origin.
func checkUsable(files []File, origin weburl.Origin) error {
	for _, file := range files {
		if len(file.Problems) > 0 && (len(file.Origins) == 0 || slices.Contains(file.Origins, origin)) {
			return fmt.Errorf("the profile %s cannot be used, and may be this site's: %s\nhint: 'theseus profile check' lists what to mend", file.Name, file.Problems[0])
		}
	}
	return nil
}

// choose returns the usable profile for the plan's origin, or an empty one.
func (p *Plan) choose(files []File) profile {
	var chosen profile
	for _, file := range files {
		switch {
		case len(file.Problems) > 0:
			reason := file.Problems[0].String()
			if more := len(file.Problems) - 1; more > 0 {
				reason += fmt.Sprintf(" (and %d more)", more)
			}
			p.Ignored = append(p.Ignored, Ignored{File: file.Name, Reason: reason})
		case slices.Contains(file.Origins, p.Origin):
			chosen = file.profile
			p.Profile = &Applied{File: file.Name, Origins: file.Origins, Writes: "blocked", AuthorizedBy: chosen.authorizedBy}
		}
	}
	return chosen
}

func (p *Plan) setWrites(env settings.Settings, mode WriteMode, allowed []weburl.Pattern, site profile) {
	if mode == WritesLive {
		p.Policy.Live = true
		return
	}
	p.Policy.Block, p.Policy.GraphQL, p.Policy.Replies = site.block, site.graphql, site.replies
	if mode != WritesByPolicy && mode != WritesHeldButAllowed {
		return
	}
	for _, pattern := range allowed {
		p.Policy.Allow = append(p.Policy.Allow, policy.Allowance{URL: pattern})
	}
	p.Policy.Allow = append(p.Policy.Allow, site.allow...)
	if mode == WritesByPolicy && !env.BlockWrites {
		p.Policy.Live = env.AllowWrites
		if site.live {
			p.Policy.LiveOrigins = site.origins
		}
	}
}

// These keep a long profile, or a directory of broken ones, from filling the start message.
const (
	maxChangesNote  = 1500
	maxIgnoredNotes = 5
)

func (p *Plan) explain(env settings.Settings, mode WriteMode, site profile) {
	note := func(format string, args ...any) { p.Notes = append(p.Notes, fmt.Sprintf(format, args...)) }
	live := p.Policy.Live || len(p.Policy.LiveOrigins) > 0
	switch {
	case mode == WritesLive:
		note("Writes are LIVE: what is done here really happens.")
	case p.Policy.Live:
		note("Writes are LIVE (THESEUS_ALLOW_WRITES): actions really happen.")
	case live:
		note("Writes to %s are LIVE: actions there really happen. Writes elsewhere are blocked.", strings.Join(texts(site.origins), ", "))
	default:
		note("Writes are blocked: they are faked and recorded, not sent.")
	}
	if len(env.WriteAllow) > 0 && len(p.Policy.Allow) > 0 && !p.Policy.Live {
		note("THESEUS_WRITE_ALLOW sends those to %s.", strings.Join(env.WriteAllow, ", "))
	}
	if p.Profile != nil {
		if live {
			p.Profile.Writes = "live"
		}
		p.Profile.Changes = p.inForce(env, site).effects()
		changes := cmp.Or(strings.Join(p.Profile.Changes, "; "), "it changes nothing")
		if len(changes) > maxChangesNote {
			changes = strings.ToValidUTF8(changes[:maxChangesNote], "") + "… (the summary has the rest)"
		}
		note("Site profile %q applies: %s.", p.Profile.File, changes)
	}
	switch overruled := !live && (site.live || env.AllowWrites); {
	case overruled && env.BlockWrites && site.live:
		note("THESEUS_BLOCK_WRITES keeps writes blocked, though the profile says writes: live.")
	case overruled && env.BlockWrites:
		note("THESEUS_BLOCK_WRITES wins over THESEUS_ALLOW_WRITES.")
	case overruled:
		note("This kind of run never has live writes, whatever the settings or the profile say.")
	}
	if mode == WritesHeld && len(env.WriteAllow)+len(site.allow) > 0 {
		note("Allow entries are not honoured in this run.")
	}
	for i, ignored := range p.Ignored {
		if i == maxIgnoredNotes {
			note("%d more site profiles were ignored; `theseus profile check` explains each.", len(p.Ignored)-i)
			break
		}
		note("Site profile %q was IGNORED: %s.", ignored.File, ignored.Reason)
	}
}

// inForce returns the profile without what the environment or the write mode overruled.
func (p *Plan) inForce(env settings.Settings, site profile) profile {
	site.live = len(p.Policy.LiveOrigins) > 0
	site.block, site.graphql, site.replies = p.Policy.Block, p.Policy.GraphQL, p.Policy.Replies
	if len(p.Policy.Allow) == 0 {
		site.allow = nil
	}
	if env.MaxTurns != 0 {
		site.maxTurns = 0
	}
	if env.MaxWallClock != 0 {
		site.maxWallClock = 0
	}
	return site
}
