// Package profiles finds, reads, checks and extends site profiles. Start at
// [NewPlan], which joins the profile and the settings into the rules of one session.
package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
)

// A Start is what a session is asked to open, and how.
type Start struct {
	URL    string
	Writes WriteMode
	// ReadOnly sends no write, whatever else says so.
	ReadOnly bool
	// Remote is a session served to another machine. It starts on a private or loopback address only
	// where THESEUS_START_ALLOW says so, and learns nothing of other sites' profiles.
	Remote bool
	// Wary is a session that opens links nobody chose. See [policy.Policy.Wary].
	Wary bool
	// Device wins over THESEUS_DEVICE and THESEUS_VIEWPORT.
	Device string
}

// A Plan is the rules of one session. It is a value: [Plan.Visit] returns a new one.
type Plan struct {
	// Origin is the start URL's.
	Origin weburl.Origin
	// Policy asks nobody. A session that can reach a person gives it the mode that the settings have.
	Policy policy.Policy
	Verbs  policy.Verbs
	// Boundary has the profile's patterns. The session adds the origin it lands on.
	Boundary weburl.Boundary
	Limits   Limits
	Secrets  []Secret
	// HTTPAuth is nil unless the profile has http_auth.
	HTTPAuth  *HTTPAuth
	Emulation settings.Emulation
	// Viewport is zero for the device's own.
	Viewport settings.Size

	// Profile is the start origin's profile, or nil.
	Profile *Applied
	// Guards are the profiles of which only block, egress and forbidden_text apply.
	Guards  []Applied
	Ignored []Ignored
	// Overruled are the user's rules that this session does not follow.
	Overruled []Overruled

	start      Start
	startAllow []weburl.Pattern
	files      []File
}

// Limits are a session's budget.
type Limits struct {
	Turns       int
	BrowserTime time.Duration
	Tokens      int
	MemoryMB    int
	Idle        time.Duration
}

// Applied describes a site profile in force, for a run's summary.
type Applied struct {
	// File is the profile's name within its directory.
	File    string          `json:"file"`
	Origins []weburl.Origin `json:"origins"`
	// Writes is "live" or "blocked", as in force for the profile's origins.
	Writes       string   `json:"writes"`
	AuthorizedBy string   `json:"authorized_by,omitempty"`
	Changes      []string `json:"changes"`
}

// Ignored is a site profile that is not used, or not whole.
type Ignored struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// NewPlan reads the profiles directory afresh and returns the rules for a session. An error
// means that the session must not start, as when a profile that may be the site's cannot be used.
func NewPlan(env settings.Settings, start Start) (Plan, error) {
	plan, err := checkStart(env, start)
	if err != nil {
		return Plan{}, err
	}
	allowed, err := parsePatterns("THESEUS_WRITE_ALLOW", env.WriteAllow)
	if err != nil {
		return Plan{}, err
	}
	if err := plan.readProfiles(env); err != nil {
		return Plan{}, err
	}

	file, hasProfile := profileFor(plan.files, plan.Origin)
	site := plan.overrule(env, file.profile)
	plan.setPolicy(env, site, allowed)
	plan.blockOtherSites()
	plan.Verbs.Extra = site.forbiddenText
	plan.Boundary.Patterns = site.boundary
	plan.Secrets = site.secrets
	plan.HTTPAuth = site.httpAuth
	plan.Limits = Limits{
		Turns:       cmp.Or(env.MaxTurns, site.maxTurns, settings.DefaultTurns),
		BrowserTime: cmp.Or(env.MaxWallClock, site.maxWallClock, settings.DefaultWallClock),
		Tokens:      cmp.Or(env.MaxTokens, settings.DefaultTokens),
		MemoryMB:    cmp.Or(env.MaxMemoryMB, settings.DefaultMemoryMB),
		Idle:        cmp.Or(env.IdleTimeout, settings.DefaultIdleSeconds*time.Second),
	}
	if hasProfile {
		plan.Profile = applied(file.Name, site, plan.Policy.Live)
	}
	plan, _, err = plan.Visit(plan.Origin)
	return plan, err
}

// checkStart returns the part of a plan that no profile has a say in.
func checkStart(env settings.Settings, start Start) (Plan, error) {
	origin, err := weburl.OriginOf(start.URL)
	if err != nil {
		return Plan{}, fmt.Errorf("start URL: %w", err)
	}
	if start.Writes == WritesLive && env.BlockWrites {
		return Plan{}, errors.New("signing in needs live writes, and THESEUS_BLOCK_WRITES holds them; " +
			"unset it for this command")
	}
	startAllow, err := parsePatterns("THESEUS_START_ALLOW", env.StartAllow)
	if err != nil {
		return Plan{}, err
	}
	env, err = env.WithDevice(start.Device)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Origin: origin, Emulation: env.Emulation, Viewport: env.Viewport, start: start, startAllow: startAllow}
	return plan, plan.CheckLanding(start.URL)
}

func (p *Plan) readProfiles(env settings.Settings) error {
	if err := env.CheckProfilesDir(); err != nil && p.start.Remote {
		return errors.New("this server's THESEUS_PROFILES_DIR names no folder; its operator must correct that")
	} else if err != nil {
		return err
	}
	p.files = ReadDir(env.ProfilesDir)
	for _, file := range p.files {
		isShown := !p.start.Remote || file.mayBeFor(p.Origin)
		if flaw := file.Flaw(); flaw != "" && isShown {
			p.Ignored = append(p.Ignored, Ignored{File: file.Name, Reason: flaw})
		}
	}
	return checkUsable(p.files, p.Origin, p.start.Remote)
}

func applied(name string, site profile, allLive bool) *Applied {
	writes := "blocked"
	if site.live || allLive {
		writes = "live"
	}
	return &Applied{
		File: name, Origins: site.origins, Writes: writes, AuthorizedBy: site.authorizedBy, Changes: site.effects(),
	}
}

// CheckLanding returns an error when THESEUS_START_ALLOW keeps a session from starting or landing on rawURL.
func (p Plan) CheckLanding(rawURL string) error {
	allowed := weburl.Boundary{Patterns: p.startAllow}
	if len(p.startAllow) == 0 || allowed.Contains(rawURL) {
		return nil
	}
	origin, _ := weburl.OriginOf(rawURL)
	return fmt.Errorf("a session may not start on that page of %s: THESEUS_START_ALLOW limits it to %v",
		cmp.Or(origin.String(), "the web"), allowed)
}

func parsePatterns(variable string, texts []string) ([]weburl.Pattern, error) {
	patterns := make([]weburl.Pattern, len(texts))
	for i, text := range texts {
		var err error
		patterns[i], err = weburl.ParsePattern(text)
		if err != nil {
			return nil, fmt.Errorf("%s, entry %d: %w", variable, i+1, err)
		}
	}
	return patterns, nil
}
