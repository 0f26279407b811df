package profiles

import (
	"fmt"
	"slices"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// Visit returns the plan for a session that is about to load a page of origin, as when its start URL
// redirects. The guards of that origin's profile are added for the rest of the session: block, egress and
// forbidden_text. Nothing that lets more through is, since a site chooses where it redirects to.
//
// It reads no file. On an error the page must not be loaded.
func (p Plan) Visit(origin weburl.Origin) (next Plan, changed bool, err error) {
	if err := checkUsable(p.files, origin, p.start.Remote); err != nil {
		return p, false, err
	}
	for _, file := range p.files {
		if slices.Contains(file.Origins, origin) && !p.uses(file) && p.addGuards(file) {
			changed = true
		}
	}
	if p.carryBlockTo(origin) {
		changed = true
	}
	return p, changed, nil
}

func (p Plan) uses(file File) bool {
	isFile := func(applied Applied) bool { return applied.File == file.Name }
	return p.Profile != nil && isFile(*p.Profile) || slices.ContainsFunc(p.Guards, isFile)
}

// addGuards reports whether the file has anything to say. It writes to no slice that an earlier plan has.
func (p *Plan) addGuards(file File) bool {
	site := file.profile
	if len(site.effects()) == 0 {
		return false
	}
	guards := profile{origins: site.origins, forbiddenText: site.forbiddenText}
	if p.start.Writes != WritesLive {
		guards.rules.Block = site.rules.Block
	}
	limits := site.rules.Egress
	guards.rules.Egress = egress.Rules{Deny: limits.Deny, Only: limits.Only}
	if len(limits.Only) > 0 {
		limits.Only = slices.Concat(limits.Only, []weburl.Origin{p.Origin}) // a sign-on leads back there
	}

	p.block(guards.rules.Block)
	p.Policy.Egress.Also = slices.Concat(p.Policy.Egress.Also, []egress.Rules{limits})
	p.Verbs.Extra = slices.Concat(p.Verbs.Extra, guards.forbiddenText)
	p.Guards = slices.Concat(p.Guards, []Applied{*applied(file.Name, guards, p.Policy.Live)})
	return true
}

// profileFor returns the file that is the origin's profile, once [checkUsable] has passed.
func profileFor(files []File, origin weburl.Origin) (File, bool) {
	for _, file := range files {
		if file.Flaw() == "" && slices.Contains(file.Origins, origin) {
			return file, true
		}
	}
	return File{}, false
}

// checkUsable refuses an origin whose guards would be lost with a file that has a problem.
func checkUsable(files []File, origin weburl.Origin, remote bool) error {
	for _, file := range files {
		switch {
		case len(file.Problems) == 0 || !file.mayBeFor(origin):
		case remote && !slices.Contains(file.Origins, origin):
			return fmt.Errorf("a profile on this server cannot be used, and may be that of %v\n"+
				"hint: its operator can see what to mend with 'theseus profile check'", origin)
		default:
			return fmt.Errorf("the profile %q cannot be used, and may hold the guards of %v: %v\n"+
				"hint: the user can mend or remove the file; 'theseus profile check' lists every problem",
				file.Name, origin, file.Problems[0])
		}
	}
	return nil
}
