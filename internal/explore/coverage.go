package explore

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxNamed is how many examples a caveat gives.
	maxNamed = 5
	// A run is shut out when the site denied at least minShutOut links, and shutOutPercent of those followed.
	minShutOut     = 2
	shutOutPercent = 80

	// minFunnelled is how many different pages must lead to one before that is taken for a wall.
	minFunnelled = 3

	whySignIn = "leads to a sign-in page"
	whyLeaves = "leads to another site, perhaps to sign in"
)

var signInWords = anyOf(`(log|sign) ?(in|on)|auth|authenticate|sso|register|sign ?up`)

// A coverage keeps count of what the site would not show.
type coverage struct {
	followed, deniedLinks int
	denials               []Denial
	// redirected has, for each page, the templates of the other links that ended on it.
	redirected map[string][]string
	// heldReads names the requests that were held although they probably only read.
	heldReads []string
}

func denies(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests
}

// denialOf says why a link did not show its page, or "". A page that is missing is an error instead.
func denialOf(l *link, page *outline.Page) string {
	refused := page.Status >= http.StatusBadRequest && page.Status < http.StatusInternalServerError
	if refused && page.Status != http.StatusNotFound && page.Status != http.StatusGone {
		return answered(page.Status)
	}
	landed, ok := parseAddress(page.URL)
	if !ok || landed.path() == l.path() {
		return ""
	}
	asksToSignIn := page.AsksForPassword() || slices.ContainsFunc(landed.route, isSignInWord)
	offersSignIn := isSignInWord(l.click.control.Name) || slices.ContainsFunc(l.route, isSignInWord)
	if asksToSignIn && !offersSignIn {
		return whySignIn
	}
	return ""
}

func isSignInWord(segment string) bool { return signInWords.MatchString(plainWords(segment)) }

// addLink counts a link that was followed. why is "" unless the site denied it.
func (c *coverage) addLink(template, why string) {
	c.followed++
	if why != "" {
		c.deniedLinks++
		c.addDenial(Denial{URL: template, Why: why})
	}
}

// addLanding notes where a link ended, if that is another page than it named.
func (c *coverage) addLanding(l *link, landedURL string, shown func(string) string) {
	landed, ok := parseAddress(landedURL)
	if !ok || landed.path() == l.path() {
		return
	}
	if c.redirected == nil {
		c.redirected = map[string][]string{}
	}
	page := shown(landed.template())
	c.redirected[page] = append(c.redirected[page], shown(l.key.template))
}

// denyFunnelled counts links as denied when nearly all of them ended on one page, whatever that page is called.
func (c *coverage) denyFunnelled() {
	if c.isMost(c.deniedLinks) {
		return
	}
	for page, templates := range c.redirected {
		if len(distinct(templates)) >= minFunnelled && c.isMost(len(templates)) {
			c.deniedLinks = len(templates)
			for _, template := range templates {
				c.addDenial(Denial{URL: template, Why: "leads to " + page})
			}
		}
	}
}

func (c *coverage) isMost(links int) bool { return 100*links >= shutOutPercent*c.followed }

// addRequests notes the requests of a page's scripts that the site denied. shown makes an address fit to store.
func (c *coverage) addRequests(entries []wire.LogEntry, shown func(string) string) {
	for _, entry := range entries {
		if isScriptRequest(entry) && denies(entry.Status) {
			c.addDenial(Denial{URL: templateOf(shown(entry.URL)), Why: answered(entry.Status), ByScript: true})
		}
	}
}

func (c *coverage) addDenial(denial Denial) {
	if len(c.denials) < maxFindings && !slices.Contains(c.denials, denial) {
		c.denials = append(c.denials, denial)
	}
}

func (c *coverage) addHeldRead(request string) {
	if len(c.heldReads) < maxFindings && !slices.Contains(c.heldReads, request) {
		c.heldReads = append(c.heldReads, request)
	}
}

// describe tells in the report what was not seen. A baseline has its own say on links that were denied.
func (c *coverage) describe(r *Report, hasBaseline bool) {
	c.denyFunnelled()
	r.Denied = append([]Denial{}, c.denials...)
	r.HeldReads = append([]string{}, c.heldReads...)
	var links, requests []string
	for _, denial := range c.denials {
		if denial.ByScript {
			requests = append(requests, denial.String())
		} else {
			links = append(links, denial.String())
		}
	}
	if len(links) > 0 {
		text := fmt.Sprintf("The site denied %d of the %s followed: %s.",
			c.deniedLinks, phrase.Count(c.followed, "link"), some(links))
		shutOut := c.deniedLinks >= minShutOut && c.isMost(c.deniedLinks)
		if shutOut && !hasBaseline {
			r.addShortfall("%s See 'theseus login', or lower --rate after a 429.", text)
		} else {
			r.addCaveat("%s", text)
		}
	}
	if len(requests) > 0 {
		r.addCaveat("The site denied requests of its own pages, which may lack their data: %s.", some(requests))
	}
	if len(c.heldReads) > 0 {
		r.addCaveat("reads_held: requests that probably only read were held, so pages may lack their data: %s. "+
			"To send them, set THESEUS_READS=named, or list them under reads in a site profile.", some(c.heldReads))
	}
	if len(r.Map) > 0 && r.Map[0].Lines == 0 && r.Map[0].Status < http.StatusBadRequest {
		r.addCaveat("The start page is blank.")
	}
}

// some lists the first few items.
func some(items []string) string {
	if len(items) <= maxNamed {
		return strings.Join(items, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(items[:maxNamed], "; "), len(items)-maxNamed)
}
