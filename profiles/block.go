package profiles

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
)

// blockOtherSites adds what other sites' profiles block at their own origins,
// since a page can reach those by a frame, a picture or a script with no visit.
func (p *Plan) blockOtherSites() {
	if p.start.Writes == WritesLive {
		return
	}
	for _, file := range p.files {
		if len(file.Problems) > 0 || slices.Contains(file.Origins, p.Origin) {
			continue
		}
		for _, origin := range file.Origins {
			p.block(movePatterns(file.profile.rules.Block, origin, origin))
		}
	}
}

// carryBlockTo blocks, at an origin that the start URL redirects to, the paths that are blocked at the start
// origin. A site that moves from its apex to www is still the site that the user meant.
func (p *Plan) carryBlockTo(origin weburl.Origin) (changed bool) {
	hasLanded := len(p.Boundary.Origins) > 0
	if hasLanded || origin == p.Origin {
		return false
	}
	return p.block(movePatterns(p.Policy.Block, p.Origin, origin))
}

// block adds the patterns that the policy lacks. It writes to no slice that an earlier plan has.
func (p *Plan) block(patterns []weburl.Pattern) (changed bool) {
	for _, pattern := range patterns {
		isSame := func(known weburl.Pattern) bool { return known.String() == pattern.String() }
		if !slices.ContainsFunc(p.Policy.Block, isSame) {
			p.Policy.Block = slices.Concat(p.Policy.Block, []weburl.Pattern{pattern})
			changed = true
		}
	}
	return changed
}

// movePatterns returns patterns that match at one origin what these match at another, and nothing elsewhere.
func movePatterns(patterns []weburl.Pattern, from, to weburl.Origin) []weburl.Pattern {
	var moved []weburl.Pattern
	for _, pattern := range patterns {
		for _, path := range pathsAt(pattern.String(), from) {
			if p, err := weburl.ParsePattern(to.String() + path); err == nil {
				moved = append(moved, p)
			}
		}
	}
	return moved
}

func pathsAt(pattern string, origin weburl.Origin) []string {
	site := origin.String()
	switch {
	case strings.HasPrefix(strings.ToLower(pattern), site+"/"):
		return []string{pattern[len(site):]}
	case strings.HasPrefix(pattern, "**/"): // the ** may stand for the site alone
		return []string{"/" + pattern, strings.TrimPrefix(pattern, "**")}
	case strings.HasPrefix(pattern, "**"):
		return []string{"/" + pattern}
	}
	return nil
}
