// Package suspect notices a GET that passed the guard and was then answered as writes are. It only watches, and
// delays no response. Start at [Watcher.Observe].
package suspect

import (
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/theseus/theseus/engine/internal/content"
)

const (
	// These bound the pages that are kept to compare with, as they came over the network.
	maxPageBytes = 1 << 20
	maxKeptBytes = 8 << 20
	maxPages     = 200
	// maxTrails bounds the redirects that are being followed.
	maxTrails = 32
)

// The reasons for a suspicion. Each completes "it was held because".
const (
	ledBack   = "it led back to the page that held its link, and that page had changed"
	created   = "the server answered that it had created something"
	confirmed = "the server answered that it had changed something"
	noContent = "it is a link that the server carried out with no page to show"
)

// A GET is a request that passed as a read.
type GET struct {
	URL     *url.URL
	Referer string
	// Document is true for the load of a tab or frame.
	Document bool
	// Prompted is true when an action made the request, and not the page by itself.
	Prompted bool
	// Accuse is called with the reason if the request turns out to look like a write. That may be during a later
	// request, before the browser has all of its response.
	Accuse func(why string)
}

// A Watcher sees the GETs of one session. The zero value is ready, and it is safe for concurrent use.
type Watcher struct {
	mu sync.Mutex
	// pages are oldest first, and kept is the size of their bodies.
	pages  []page
	kept   int
	trails []trail
}

// A trail is a redirect that the browser has yet to follow.
type trail struct {
	first GET
	to    string
	// innocent is true once a hop has shown that the trail is no write's.
	innocent bool
}

// Forget must be called when a write is sent, since any page may differ because of that.
func (w *Watcher) Forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages, w.kept, w.trails = nil, 0, nil
}

// Observe looks at the server's response to a GET, before its body is read.
func (w *Watcher) Observe(get GET, response *http.Response) {
	from, isRedirected := w.takeTrail(get.URL)
	if !isRedirected {
		from = trail{first: get}
	}
	if target := Redirect(get.URL, response.StatusCode, response.Header); target != nil {
		w.follow(from, get, target, response.StatusCode)
		return
	}
	if response.StatusCode == http.StatusOK && content.Type(response.Header) == "text/html" {
		w.observePage(get, response, from, isRedirected)
	}
	if !isSignOn(get.URL) {
		observeReceipt(get, response)
	}
}

func (w *Watcher) observePage(get GET, response *http.Response, from trail, isRedirected bool) {
	now := page{url: get.URL, header: http.Header{}}
	for _, name := range []string{"Content-Encoding", "Refresh"} {
		now.header[name] = response.Header.Values(name)
	}
	content.Copy(response, maxPageBytes, func(body []byte) {
		now.body = body
		before, wasSeen := w.swapPage(now)
		if wasSeen && isRedirected && from.ledToChange(before, now) {
			from.first.Accuse(ledBack)
		}
		if len(body) <= maxInterimBytes {
			w.observeInterim(get, now, from)
		}
	})
}

// observeInterim looks at a small page, which may stand in for a redirect or a receipt.
func (w *Watcher) observeInterim(get GET, small page, from trail) {
	text := content.Unpack(small.header, small.body)
	if len(text) > maxInterimBytes {
		return
	}
	words := small.read().text
	if len(words) > maxInterimText {
		return
	}
	if target := refreshTarget(get.URL, small.header, text); target != nil {
		w.follow(from, get, target, http.StatusFound)
	}
	if get.Prompted && hasArgument(get.URL) && !isSignOn(get.URL) && confirms(words) {
		get.Accuse(confirmed)
	}
}

func (w *Watcher) follow(t trail, hop GET, target *url.URL, status int) {
	t.to = target.String()
	t.innocent = t.innocent || isInnocent(hop.URL, target, status)
	w.addTrail(t)
}

// ledToChange reports whether the trail began at a link of a page that it has now found changed.
func (t trail) ledToChange(before, now page) bool {
	if t.innocent {
		return false
	}
	old := before.read()
	if t.first.Referer != before.url.String() && !old.links[t.first.URL.String()] {
		return false
	}
	if hasArgument(t.first.URL) {
		return old.state != now.read().state
	}
	// A plain address is more often an alias, and a number that moved more often a counter.
	return withoutDigits(old.state) != withoutDigits(now.read().state)
}

// swapPage keeps a page, and returns the copy that it replaces.
func (w *Watcher) swapPage(now page) (before page, wasSeen bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now.key = withoutNotices(now.url)
	if at := slices.IndexFunc(w.pages, func(p page) bool { return p.key == now.key }); at >= 0 {
		before, wasSeen = w.pages[at], true
		w.dropPageLocked(at)
	}
	w.pages = append(w.pages, now)
	w.kept += len(now.body)
	for w.kept > maxKeptBytes || len(w.pages) > maxPages {
		w.dropPageLocked(0)
	}
	return before, wasSeen
}

func (w *Watcher) dropPageLocked(at int) {
	w.kept -= len(w.pages[at].body)
	w.pages = slices.Delete(w.pages, at, at+1)
}

func (w *Watcher) addTrail(t trail) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trails = append(w.trails[max(0, len(w.trails)-maxTrails):], t)
}

func (w *Watcher) takeTrail(to *url.URL) (trail, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.trails) == 0 {
		return trail{}, false
	}
	address := to.String()
	at := slices.IndexFunc(w.trails, func(t trail) bool { return t.to == address })
	if at < 0 {
		return trail{}, false
	}
	taken := w.trails[at]
	w.trails = slices.Delete(w.trails, at, at+1)
	return taken, true
}
