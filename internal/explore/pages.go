package explore

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

const maxCaveats = 10

// maxThrottledTries is how often a page is asked for while the site answers 429.
const maxThrottledTries = 3

// begin takes the page that the session started on as the first visit.
func (e *explorer) begin(ctx context.Context, first session.Result) error {
	m := e.newMove(ctx, e.started)
	m.Result = first
	if first.Screenshot != "" {
		m.picture = func() string { return first.Screenshot }
	}
	e.conclude(ctx, m)
	start, ok := parseAddress(e.page.URL)
	if !ok || e.page.Ours || !e.session.Inside(start.url) {
		why := cmp.Or(strings.Join(first.Notes, "\n"), "it is no page of the site")
		return fmt.Errorf("the start page cannot be explored: %s", why)
	}
	e.found.origin = start.origin
	home, _, _ := strings.Cut(start.url, "?")
	e.links = newFrontier(home[:strings.LastIndexByte(home, '/')+1], e.Samples)
	l := e.links.add(&link{address: start})
	e.links.open(l)

	at := scene{page: e.found.shown(l.key.template), loads: true}
	at.steps = []Step{{Action: actOpen, URL: e.found.shown(start.url)}}
	stale := false
	e.withRetry(ctx, func() bool {
		if stale || e.page.Status == http.StatusTooManyRequests {
			m = e.loadPatiently(ctx, start.url)
		}
		stale = true
		e.note(m, at)
		return !m.Failed
	})
	if status := e.page.Status; status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		// Elsewhere a 401 or a 403 is no error, but here it leaves nothing to explore.
		at.picture = m.picture
		e.sight([]Error{e.found.failure(at, BrokenLink, start.url, status, answered(status))}, at)
	}
	asked, _ := parseAddress(e.StartURL)
	if asked.path() != start.path() && slices.ContainsFunc(e.page.Controls, isPassword) {
		e.caveats = append(e.caveats,
			"The start URL led to a sign-in page, so only what a visitor sees was explored. See 'theseus login'.")
	}
	e.arrive(m, l, &place{url: start.url, route: at.steps})
	return nil
}

func isPassword(control outline.Control) bool { return control.Input == "password" }

// follow opens a link by its address, which is quicker than going back to click it.
func (e *explorer) follow(ctx context.Context, l *link) {
	e.links.open(l)
	at := scene{page: e.found.shown(l.source), control: l.click.step(), loads: true}
	at.steps = then(l.from.route, l.click.step())
	var m *move
	clicked := false
	e.withRetry(ctx, func() bool {
		m = e.loadPatiently(ctx, l.url)
		if e.alive(ctx) && e.page.Document != m.before.Document && isMissing(e.page.Status) && !m.wrote() {
			clicked = e.worksByClick(ctx, l)
			if clicked {
				return true
			}
			m = e.load(ctx, l.url)
		}
		e.note(m, at)
		if m.Failed {
			e.noteUnreachable(ctx, m, l, at)
		}
		return !m.Failed
	})
	switch {
	case m.wrote():
		e.links.shun(l)
	case clicked:
		e.covered.addLink(e.found.shown(l.key.template), "")
	case m.Fault == wire.FaultBoundary:
		e.covered.addLink(e.found.shown(l.key.template), whyLeaves)
	case !m.Failed:
		e.covered.addLink(e.found.shown(l.key.template), denialOf(l, e.page.Page))
		e.covered.addLanding(l, e.page.URL, e.found.shown)
		e.afterLink(m, l, at.steps)
	}
}

func (e *explorer) afterLink(m *move, l *link, route []Step) {
	loaded := e.page.Document != m.before.Document
	switch {
	case !loaded && e.page.URL == m.before.URL && !e.isAt(e.page, l.url): // a download, or an empty answer
	case !loaded && l.from.parent != nil: // the server may not know the address that a script set
		e.arrive(m, l, &place{parent: l.from, action: l.click, route: route, cost: l.from.cost + 1})
	default:
		e.arrive(m, l, &place{url: l.url, route: route})
	}
}

// loadPatiently loads an address, and again while the site asks for a slower pace, which the pacer has then taken.
func (e *explorer) loadPatiently(ctx context.Context, url string) *move {
	m := e.load(ctx, url)
	if m.Fault == wire.FaultInternal && e.alive(ctx) {
		m = e.load(ctx, url)
	}
	for try := 1; try < maxThrottledTries && e.page.Status == http.StatusTooManyRequests && e.alive(ctx); try++ {
		again := e.load(ctx, url)
		if !e.alive(ctx) {
			break
		}
		m = again
	}
	return m
}

func isMissing(status int) bool {
	return status == http.StatusNotFound || status == http.StatusMethodNotAllowed
}

// worksByClick tries a link that seems broken as a person would. A script may take the click,
// as for a single-page application's route that the server does not know.
func (e *explorer) worksByClick(ctx context.Context, l *link) bool {
	control, ok := e.reach(ctx, l.from, l.click)
	if !ok {
		return false
	}
	m := e.step(ctx, tools.ClickIndex{Index: control.Index})
	reloaded := e.page.Document != m.before.Document || m.popUp != ""
	if m.Failed || reloaded && !e.page.Ours {
		return false
	}
	at := scene{page: e.found.shown(l.source), control: l.click.step()}
	at.steps = then(l.from.route, l.click.step())
	e.note(m, at)
	if !reloaded {
		e.arrive(m, l, &place{parent: l.from, action: l.click, route: at.steps, cost: l.from.cost + 1})
	}
	return true
}

// noteUnreachable reports a page that did not load, unless it was a guard that stopped it.
func (e *explorer) noteUnreachable(ctx context.Context, m *move, l *link, at scene) {
	why := clean(m.Problem)
	switch {
	case !e.alive(ctx) || !m.mayBeChance():
	case m.Fault == wire.FaultNetwork || m.Fault == wire.FaultPage:
		at.picture = m.picture
		e.sight([]Error{e.found.failure(at, ServerError, l.url, 0, "did not load: "+why)}, at)
	case len(e.caveats) < maxCaveats:
		e.caveats = append(e.caveats, fmt.Sprintf("%s could not be read: %s.", e.found.shown(l.url), why))
	}
}

// arrive takes note of the page in the browser, which the link led to, and of all it offers.
func (e *explorer) arrive(m *move, by *link, at *place) {
	address, ok := e.addressOf(e.page)
	if !ok || e.page.Ours || !e.session.Inside(address.url) {
		return
	}
	at.visit = e.byURL[address.url]
	if at.visit == nil {
		l := e.links.add(&link{address: address, from: by.from, click: by.click, source: by.source})
		if e.atMaxPages() {
			return
		}
		e.addVisit(m, l, by, at)
	}
	at.visit.see(e.page.Page)
	e.here = at
	// An error page's links are not the site's, but a start page is all there is to go on.
	if e.page.Status < http.StatusBadRequest || by.from == nil || at.parent != nil {
		e.harvest(at, nil)
	}
}

// addVisit records the page in the browser, which has the address of l, as opened for the first time.
func (e *explorer) addVisit(m *move, l, by *link, at *place) {
	v := &visit{link: l, title: clean(e.page.Title), shape: e.page.shape(), status: e.page.Status, place: at}
	v.kind, v.took = l.key.template, time.Since(m.began)
	if by.from != nil && by.click.control.Submits && by.from.visit.key.path == l.key.path {
		v.kind = by.from.visit.kind // a filter's result has the controls of the page it came from
	}
	v.evidence.Steps = at.route
	if !slices.ContainsFunc(e.visits, func(other *visit) bool { return other.key.template == l.key.template }) {
		v.evidence.Screenshot = m.picture()
	}
	if e.links.opened[l.key.template] == 0 {
		e.found.news++
	}
	e.links.open(l)
	e.links.learn(l, v.shape)
	e.agenda.noteLoad(v.took)
	at.visit, e.byURL[l.url] = v, v
	e.visits = append(e.visits, v)
}

// lookAgain opens each template once more. What was done since may have changed
// what it shows, as a cart kept in the browser does.
func (e *explorer) lookAgain(ctx context.Context) {
	seen := map[string]bool{}
	folded := foldedTemplates(e.links, e.visits)
	for _, v := range slices.Clone(e.visits) {
		kind := v.key.template + v.shape
		if family, ok := folded[v.key.template]; ok {
			kind = family
		}
		if seen[kind] || v.status >= http.StatusBadRequest || !e.alive(ctx) {
			continue
		}
		seen[kind] = true
		e.here = nil
		reached := e.withRetry(ctx, func() bool { return e.replay(ctx, v.place, action{}) })
		if reached && e.isAt(e.page, v.url) {
			v.see(e.page.Page)
			e.harvest(v.place, nil)
		}
		e.showProgress()
	}
}

func (e *explorer) isAt(page *layout, url string) bool {
	address, ok := e.addressOf(page)
	return ok && address.url == url
}
