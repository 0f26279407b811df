// Package cause knows what the browser is doing, so that the gate can give each request its [policy.Cause].
// The browser reports to a [Tracker], and the gate asks it.
package cause

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/guard/policy"
)

// An Action is input that is about to reach a tab, or an address that the tab is about to open.
type Action struct {
	// Call is the number of the host's call.
	Call int
	Tab  int
	// Role and Name are those of the control that is pressed, if one is. Typing and hovering press nothing.
	Role, Name string
	// Address is the absolute address of the link or form that is pressed, or the one that is opened.
	Address string
	// Opens is true when the tab gets no input, and only goes to Address or through its history.
	Opens bool
	// Unprompted is true for the session's own doing, such as opening the start URL or signing in.
	Unprompted bool
}

// A Request is what the tracker needs to know of a request.
type Request struct {
	URL, Referer string
	// Document is true for the load of a tab or frame.
	Document bool
	// Redirected is true when a redirect led here, so that no label speaks of this address.
	Redirected bool
}

// A Tracker follows the actions and page loads of one browser. The zero value is ready. It is safe for concurrent
// use, and no method blocks.
type Tracker struct {
	mu sync.Mutex
	// acting is the action under way, and latest the last one to have begun.
	acting *Action
	latest Action
	// pages has the page of each tab, the one that changed last at the end.
	pages []page
}

// A page is the document that a tab shows.
type page struct {
	tab int
	url string
	// openedBy is the last action before it loaded, and input the last action that gave it input.
	openedBy Action
	input    *Action
}

// Begin must be called just before an action reaches the page. A second call replaces the first.
func (t *Tracker) Begin(action Action) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.acting = &action
	t.latest = action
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
}

// Loaded says that a tab's main frame has a new document. A change of address within a document is no load.
func (t *Tracker) Loaded(tab int, url string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.removeLocked(tab)
	t.pages = append(t.pages, page{tab: tab, url: withoutFragment(url), openedBy: t.latest})
}

// Closed says that a tab is gone.
func (t *Tracker) Closed(tab int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.removeLocked(tab)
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

// Of returns the cause of a request that is being made now. A request does not say which tab made it, so in doubt
// it is put down to the latest input.
func (t *Tracker) Of(r Request) policy.Cause {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.acting != nil && t.acting.owns(r) {
		return t.acting.cause(policy.OnAction, r)
	}
	from := t.makerLocked(r)
	switch {
	case from.input == nil:
		return from.openedBy.loadCause()
	case from.input == t.acting:
		return from.input.cause(policy.OnAction, r)
	default:
		return from.input.cause(policy.Late, r)
	}
}

// makerLocked picks the page that a request most likely came from.
func (t *Tracker) makerLocked(r Request) page {
	var named, touched *page
	for i := range t.pages {
		p := &t.pages[i]
		if p.input != nil {
			touched = p
		}
		if p.url != "" && p.url == r.Referer && (named == nil || named.input == nil || p.input != nil) {
			named = p
		}
	}
	// To another origin a page gives only its own origin as the referrer, which could be any tab's.
	if touched != nil && isBareOrigin(r.Referer) {
		named = nil
	}
	return *cmp.Or(named, touched, &page{openedBy: t.latest})
}

// owns reports whether the request is for the action's own address, or for where that redirected.
func (a *Action) owns(r Request) bool {
	if r.Document && a.Opens && (r.Redirected || r.Referer == "") {
		return true
	}
	return a.leadsTo(r.URL)
}

// leadsTo lets the query differ where the address has none, since a form adds its fields there.
func (a *Action) leadsTo(url string) bool {
	address := withoutFragment(a.Address)
	if address == "" {
		return false
	}
	return url == address || strings.HasPrefix(url, address+"?")
}

func (a *Action) cause(timing policy.Timing, r Request) policy.Cause {
	own := timing == policy.OnAction && (a.leadsTo(r.URL) || a.Opens) && !r.Redirected
	if a.Unprompted {
		return policy.Cause{Own: own}
	}
	cause := policy.Cause{Timing: timing, Call: a.Call, Own: own}
	if !r.Redirected {
		cause.Role, cause.Name = a.Role, a.Name
	}
	return cause
}

// loadCause is the cause of a request by a page that the action opened.
func (a *Action) loadCause() policy.Cause {
	if a.Unprompted || *a == (Action{}) {
		return policy.Cause{}
	}
	return policy.Cause{Timing: policy.OnLoad, Call: a.Call}
}

func withoutFragment(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}

func isBareOrigin(url string) bool {
	return strings.Count(url, "/") == 3 && strings.HasSuffix(url, "/")
}
