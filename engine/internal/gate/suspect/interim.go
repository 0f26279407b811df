package suspect

import (
	"html"
	"net/http"
	"net/url"
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
)

// maxInterimBytes is the most that a page has which only confirms a write, or sends the browser on.
const maxInterimBytes = 8 << 10

// maxInterimText leaves room for a confirmation and a link back.
const maxInterimText = 200

// sendsOn finds the address in a meta refresh, and in a script that sets the location.
var sendsOn = lazy.Compile(`(?i)<meta[^>]*content=["']?\s*\d+\s*;\s*url=["']?([^"'>]+)|` +
	`<script[^>]*>[^<]*\blocation(?:\.href\s*=|\s*=|\.replace\(|\.assign\()\s*["']([^"']*)["']`)

var confirmation = lazy.Compile(`(?i)\b(?:successfully|has been|have been) (\w+)|\b(\w+) successfully`)

// refreshTarget returns where a small page sends the browser without a redirect, or nil.
func refreshTarget(from *url.URL, header http.Header, text []byte) *url.URL {
	refresh := header.Get("Refresh")
	var location string
	if at := strings.Index(strings.ToLower(refresh), "url="); at >= 0 {
		location = strings.Trim(refresh[at+len("url="):], `"' `)
	} else if match := sendsOn.FindSubmatch(text); match != nil {
		location = html.UnescapeString(string(match[1])) + string(match[2])
	}
	return Redirect(from, http.StatusFound, http.Header{"Location": {location}})
}

// confirms is true for text such as "Record deleted successfully".
func confirms(text string) bool {
	match := confirmation.FindStringSubmatch(text)
	return match != nil && doneWords[strings.ToLower(match[1]+match[2])]
}
