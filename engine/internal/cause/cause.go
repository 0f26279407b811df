// Package cause knows what the browser is doing, so that the gate can give each request its [policy.Cause].
// The browser reports to a [Tracker], and the gate asks it.
package cause

import (
	"slices"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/guard/policy"
)

// maxRedirects bounds the redirects that the browser has yet to follow.
const maxRedirects = 32

// A Request is what the tracker needs to know of a request.
type Request struct {
	URL, Referer string
	// Document is true for the load of a tab or frame.
	Document bool
}

// A Tracker follows the actions and page loads of one browser. The zero value is ready. It is safe for concurrent
// use, and no method blocks.
type Tracker struct {
	mu sync.Mutex
	// acting is the action under way, and latest the last one to have begun.
	acting, latest *Action
	// pages has the page of each tab, the one that changed last at the end.
	pages []page
	// left is the last page to have been replaced. Its parting requests may come after the next one has loaded.
	left page
	// arriving is the document that the action under way has asked for. Its first requests may come before the
	// browser has told of its load.
	arriving  string
	redirects []string
}

// A page is the document that a tab shows.
type page struct {
	tab int
	url string
	// openedBy is the last action before it loaded, and input the last action that gave it input. Either may be nil.
	openedBy, input *Action
}

// Begin must be called just before an action reaches the page. A second call replaces the first.
func (t *Tracker) Begin(action Action) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.acting, t.latest = &action, &action
	t.arriving = ""
	if action.Opens || action.Unprompted {
		return
	}
	touched := t.removeLocked(action.Tab)
	touched.input = t.acting
	t.pages = append(t.pages, touched)
}

// End says that the action has ended and its page has settled. It is safe to repeat.
func (t *Tracker) End() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.acting = nil
	t.arriving = ""
}

// IsActing reports whether an action is under way.
func (t *Tracker) IsActing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.acting != nil
}

// Loaded says that a tab's main frame has a new document. A change of address within a document is no load.
func (t *Tracker) Loaded(tab int, url string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left = t.removeLocked(tab)
	t.pages = append(t.pages, page{tab: tab, url: withoutFragment(url), openedBy: t.latest})
}

// Closed says that a tab is gone.
func (t *Tracker) Closed(tab int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left = t.removeLocked(tab)
}

func (t *Tracker) removeLocked(tab int) page {
	at := slices.IndexFunc(t.pages, func(p page) bool { return p.tab == tab })
	if at < 0 {
		return page{tab: tab}
	}
	removed := t.pages[at]
	t.pages = slices.Delete(t.pages, at, at+1)
	return removed
}

// Redirected says that a response is sending the browser to this address, of which no label speaks.
func (t *Tracker) Redirected(to string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.redirects = append(t.redirects[max(0, len(t.redirects)-maxRedirects):], to)
}

func (t *Tracker) takeRedirectLocked(url string) bool {
	at := slices.Index(t.redirects, url)
	if at >= 0 {
		t.redirects = slices.Delete(t.redirects, at, at+1)
	}
	return at >= 0
}

// Of returns the cause of a request that is being made now. Call it once for each. A request does not say which
// tab made it, so in doubt it is put down to the latest input.
func (t *Tracker) Of(r Request) policy.Cause {
	t.mu.Lock()
	defer t.mu.Unlock()
	isHop := t.takeRedirectLocked(r.URL)
	isOwn := !isHop && t.acting.owns(r)
	if t.acting != nil && r.Document && (isOwn || isHop) {
		t.arriving = r.URL
	}
	var cause policy.Cause
	switch from := t.makerLocked(r); {
	case isOwn, isHop && r.Document && t.acting != nil:
		cause = t.acting.cause(policy.OnAction)
	case from.input == nil:
		cause = from.openedBy.cause(policy.OnLoad)
	case from.input == t.acting:
		cause = from.input.cause(policy.OnAction)
	default:
		cause = from.input.cause(policy.Late)
	}
	cause.Own = isOwn
	if isHop || cause.Timing == policy.OnLoad {
		cause.Role, cause.Name = "", ""
	}
	return cause
}

// makerLocked picks the page that a request most likely came from.
func (t *Tracker) makerLocked(r Request) page {
	untouched := page{openedBy: t.latest}
	touched, isAnyTouched := t.lastLocked(func(p page) bool { return p.input != nil })
	if !isAnyTouched {
		touched = untouched
	}
	// To another origin a page gives only its own origin as the referrer, which could be any tab's.
	if r.Referer == "" || isAnyTouched && isBareOrigin(r.Referer) {
		return touched
	}
	if named, ok := t.lastLocked(func(p page) bool { return p.url == r.Referer && p.input != nil }); ok {
		return named
	}
	if named, ok := t.lastLocked(func(p page) bool { return p.url == r.Referer }); ok {
		return named
	}
	switch {
	case r.Referer == t.arriving:
		return untouched
	case r.Referer == t.left.url && t.left.input != nil && !isBareOrigin(r.Referer):
		return t.left
	}
	return touched
}

func (t *Tracker) lastLocked(wanted func(page) bool) (page, bool) {
	for _, p := range slices.Backward(t.pages) {
		if wanted(p) {
			return p, true
		}
	}
	return page{}, false
}

func withoutFragment(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}

func isBareOrigin(url string) bool {
	return strings.Count(url, "/") == 3 && strings.HasSuffix(url, "/")
}
