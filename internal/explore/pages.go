package explore

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/wire"
)

const maxCaveats = 10

// begin takes the page that the session started on as the first visit.
func (e *explorer) begin(ctx context.Context, first session.Result) error {
	m := &move{Result: first, before: e.page, began: e.started}
	e.conclude(ctx, m)
	start, ok := parseAddress(e.page.URL)
	if !ok || e.page.Ours || !e.session.Inside(start.url) {
		return fmt.Errorf("the start page cannot be explored:\n%s", first.Text)
	}
	e.found.origin = start.origin
	home, _, _ := strings.Cut(start.url, "?")
	e.links = newFrontier(home[:strings.LastIndexByte(home, '/')+1], e.Samples)
	l := e.links.add(&link{address: start})
	e.links.open(l)

	at := scene{page: e.found.shown(l.key.template), loads: true}
	at.Steps = []Step{{Action: actOpen, URL: e.found.shown(start.url)}}
	e.note(m, at)
	if status := e.page.Status; status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		// Elsewhere a 401 or a 403 is no error, but here it leaves nothing to explore.
		e.found.addFailure(at, BrokenLink, start.url, status, answered(status))
	}
	if asked, _ := parseAddress(e.StartURL); asked.path() != start.path() && slices.ContainsFunc(e.page.Controls, isPassword) {
		e.caveats = append(e.caveats, "The start URL led to a sign-in page, so only what a visitor sees was explored. See 'theseus login'.")
	}
	e.arrive(m, l, &place{url: start.url, route: at.Steps})
	return nil
}

func isPassword(control outline.Control) bool { return control.Input == "password" }

// follow opens a link by its address, which is quicker than going back to click it.
func (e *explorer) follow(ctx context.Context, l *link) {
	e.links.open(l)
	at := scene{page: e.found.shown(l.source), control: l.click.step(), loads: true}
	at.Steps = then(l.from.route, l.click.step())
	m := e.load(ctx, l.url, true)
	if m.mayBeChance() && e.alive(ctx) {
		m = e.load(ctx, l.url, true)
	}
	if e.alive(ctx) && e.page.Document != m.before.Document && isMissing(e.page.Status) {
		if e.worksByClick(ctx, l) {
			return
		}
		m = e.load(ctx, l.url, true)
	}
	e.note(m, at)
	if m.Failed {
		e.noteUnreachable(ctx, m, l, at)
		return
	}
	switch {
	case e.page.Document == m.before.Document && e.page.URL == m.before.URL && !e.isAt(e.page, l.url): // a download, or an empty answer
	case e.page.Document == m.before.Document && l.from.parent != nil: // the server may not know the address that a script set
		e.arrive(m, l, &place{parent: l.from, action: l.click, route: at.Steps, cost: l.from.cost + 1})
	default:
		e.arrive(m, l, &place{url: l.url, route: at.Steps})
	}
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
	m := e.step(ctx, session.ClickIndex{Index: control.Index}, true)
	reloaded := e.page.Document != m.before.Document || m.popUp != ""
	if m.Failed || reloaded && !e.page.Ours {
		return false
	}
	at := scene{page: e.found.shown(l.source), control: l.click.step()}
	at.Steps = then(l.from.route, l.click.step())
	e.note(m, at)
	if !reloaded {
		e.arrive(m, l, &place{parent: l.from, action: l.click, route: at.Steps, cost: l.from.cost + 1})
	}
	return true
}

// noteUnreachable reports a page that did not load, unless it was a guard that stopped it.
func (e *explorer) noteUnreachable(ctx context.Context, m *move, l *link, at scene) {
	why, _, _ := strings.Cut(strings.TrimPrefix(m.Text, "Error: "), "\n")
	why, _, _ = strings.Cut(why, "; ") // the rest is advice for an agent
	switch {
	case !e.alive(ctx) || !m.mayBeChance():
	case m.Fault == wire.FaultNetwork || m.Fault == wire.FaultPage:
		at.Screenshot = m.Screenshot
		e.found.addFailure(at, ServerError, l.url, 0, "did not load: "+clean(why))
	case len(e.caveats) < maxCaveats:
		e.caveats = append(e.caveats, fmt.Sprintf("%s could not be read: %s.", e.found.shown(l.url), clean(why)))
	}
}

// arrive takes note of the page in the browser, which the link led to, and of all it offers.
func (e *explorer) arrive(m *move, by *link, at *place) {
	address, ok := e.addressOf(e.page)
	if !ok || e.page.Ours || !e.session.Inside(address.url) {
		return
	}
	if at.visit = e.byURL[address.url]; at.visit == nil {
		if e.atMaxPages() {
			e.links.add(&link{address: address, from: by.from, click: by.click, source: by.source})
			return
		}
		l := e.links.add(&link{address: address, from: by.from, click: by.click, source: by.source})
		if e.links.opened[l.key.template] == 0 {
			e.found.news++
		}
		e.links.open(l)
		at.visit = &visit{link: l, title: clean(e.page.Title), shape: e.page.shape(), status: e.page.Status, place: at}
		at.visit.kind, at.visit.took = l.key.template, time.Since(m.began)
		if by.from != nil && by.click.control.Submits && by.from.visit.key.path == l.key.path {
			at.visit.kind = by.from.visit.kind // a filter's result has the controls of the page it came from
		}
		e.agenda.noteLoad(at.visit.took)
		at.visit.evidence = Evidence{Steps: at.route, Screenshot: m.Screenshot}
		e.links.learn(l, at.visit.shape)
		e.visits, e.byURL[address.url] = append(e.visits, at.visit), at.visit
	}
	e.here = at
	// An error page's links are not the site's, but a start page is all there is to go on.
	if e.page.Status < http.StatusBadRequest || by.from == nil || at.parent != nil {
		e.harvest(at, nil)
	}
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
		if e.here = nil; e.replay(ctx, v.place, action{}) && e.isAt(e.page, v.url) {
			e.harvest(v.place, nil)
		}
		e.showProgress()
	}
}

func (e *explorer) isAt(page *layout, url string) bool {
	address, ok := e.addressOf(page)
	return ok && address.url == url
}
