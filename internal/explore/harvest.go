package explore

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
)

const (
	// maxURLLength is the longest address a session opens.
	maxURLLength = 2048
	// maxDepth is how many menus, dialogs and steps of a form are opened one inside another.
	maxDepth = 6
	// maxCost is how many actions are repeated to get back to a place.
	maxCost = 12
)

// commandWords begin a link that acts. It is clicked, so that its script can make a write of
// it which the gate holds, where its address may be a fallback that looks like a read.
var commandWords = anyOf(`^(dismiss|hide|remove|enable|disable|activate|mark|toggle|mute|unmute|pin|unpin|` +
	`star|like|follow|unfollow|vote|upvote|downvote)`)

// harvest queues the links and controls of the page in the browser. before is
// that page as it was before the action that led to the place, or nil.
func (e *explorer) harvest(at *place, before *layout) {
	page := e.page
	revealed := page.revealedForm(before)
	ranks := map[string]int{}
	for _, control := range page.Controls {
		act := action{verb: actClick, control: control}
		if page.isUsable[control.Index] {
			act.key = page.key(control)
			act.rank = ranks[act.key]
			ranks[act.key]++
		}
		if why := reasonToAvoid(e.session, page, control); why != "" {
			e.found.addAvoided(e.found.shown(at.visit.key.template), control, why)
			continue
		}
		if e.harvestLink(at, act) || !page.isUsable[control.Index] || at.depth >= maxDepth || at.cost >= maxCost {
			continue
		}
		var promise int
		act.verb, act.fills, promise = page.plan(control)
		switch {
		case act.verb == "":
			continue
		case revealed && before.isUsable[control.Index]:
			continue // new fields make an old button look new, but they came with one of their own
		case revealed && promise == promiseSender:
			promise = promiseForm
		}
		if e.agenda.add(at, act, promise) {
			e.found.news++
		}
	}
}

// revealedForm reports whether fields have appeared, and a button to send them.
func (l *layout) revealedForm(before *layout) bool {
	appeared := func(is func(outline.Control) bool) bool {
		return slices.ContainsFunc(l.usable, func(c outline.Control) bool { return !before.isUsable[c.Index] && is(c) })
	}
	return before != nil && appeared(editable) && appeared(func(c outline.Control) bool {
		return c.Submits || c.Role == "button" && sendWords.MatchString(plainLabel(c.Name))
	})
}

// harvestLink queues a link to another page. It reports false for a control that only a click can tell about.
func (e *explorer) harvestLink(at *place, click action) bool {
	href := click.control.Href
	target, ok := parseAddress(href)
	switch {
	case !ok:
		return href != "" && !strings.HasPrefix(href, "javascript:") // mailto:, tel: and the like
	case !e.session.Inside(href):
		e.found.addOutside(target.origin)
		return true
	case sameDocument(href, e.page.URL) && (leadsToSection(href) || strings.HasSuffix(href, "#")):
		return false
	case commandWords.MatchString(plainWords(click.control.Name)):
		return false
	}
	if len(href) <= maxURLLength && !e.links.full() {
		click.key = "" // a link is found again by its address
		l := &link{address: target, from: at, click: click, source: at.visit.key.template}
		if e.links.add(l) == l && e.links.opened[l.key.template] == 0 {
			e.found.news++
		}
	}
	// A link that is also a menu's button has more to show.
	return !has(click.control, "collapsed")
}
