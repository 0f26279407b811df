package explore

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/lazy"
)

// The placeholders of a template.
const (
	anyID   = ":id"
	anyName = ":name"
	// maskedSegment stands in the path of a write for an id.
	maskedSegment = ":param"
)

var (
	// A route word names a part of an application, where an id names a record.
	routeWord = lazy.Compile(`^[\p{L}\p{M}_.:/!~-]*[0-9]?[\p{L}\p{M}_.:/!~-]*$`)
	digits    = lazy.Compile(`[0-9]+`)
	// viewParameter matches parameters that sort, page, search or say where a visitor came from.
	viewParameter = lazy.Compile(`(?i)^(sort.*|order(_?by)?|dir(ection)?|paged|offset|limit|per_?page|cursor|` +
		`q|s|query|search|utm_.*|ref|next|return.*|redirect.*|.*referr?er|.*nonce|.*tok(en)?|csrf.*)$`)
)

const maxRouteWord = 80

// An address is a URL taken apart for comparing it with others.
type address struct {
	// url has no fragment, unless that is a single-page application's route.
	url    string
	origin string
	// route holds the path's segments, then "#" and those of a hash route. Ids are [anyID].
	route []string
	// query holds the "name=value" pairs that choose what the page shows, sorted. Ids are [anyID].
	query []string
	// view holds the pairs that only arrange it.
	view []string
}

// parseAddress reports false for anything but an http or https URL.
func parseAddress(raw string) (address, bool) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return address{}, false
	}
	a := address{origin: u.Scheme + "://" + u.Host, route: segments(u.Path)}
	a.url, _, _ = strings.Cut(raw, "#")
	query := u.RawQuery
	if isHashRoute(u.Fragment) {
		route, hashQuery, _ := strings.Cut(u.Fragment, "?")
		route = strings.TrimLeft(route, "!/")
		if route != "" || hashQuery != "" {
			a.url = raw
			a.route = slices.Concat(a.route, []string{"#"}, segments(route))
			query += "&" + hashQuery
		}
	}
	a.query, a.view = parameters(query)
	return a, true
}

// parseBareRoute takes a fragment such as "#settings" for a route.
func parseBareRoute(raw string) (address, bool) {
	a, ok := parseAddress(strings.Replace(raw, "#", "#/", 1))
	a.url = raw
	return a, ok
}

func isHashRoute(fragment string) bool {
	return strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!")
}

func segments(urlPath string) []string {
	var route []string
	for segment := range strings.FieldsFuncSeq(urlPath, func(r rune) bool { return r == '/' }) {
		extension := path.Ext(segment)
		switch {
		case extension != "" && segment == "index"+extension:
		case isRouteWord(segment):
			route = append(route, segment)
		case len(extension) <= len(".html") && isRouteWord(extension) && !digits.MatchString(extension):
			route = append(route, anyID+extension)
		default:
			route = append(route, anyID)
		}
	}
	return route
}

func isRouteWord(text string) bool {
	isNumber := strings.Trim(text, "-0123456789") == ""
	return len(text) <= maxRouteWord && routeWord.MatchString(text) && !isNumber && !strings.Contains(text, redact.Mark)
}

func parameters(rawQuery string) (query, view []string) {
	values, _ := url.ParseQuery(rawQuery) // the pairs that do parse are enough to compare by
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values.Get(name)
		if value == "" || value == "0" || value == "-1" { // how a form says that nothing was chosen
			continue
		}
		if !isRouteWord(value) {
			value = anyID
		}
		pair := digits.ReplaceAllString(name, "0") + "=" + value
		if viewParameter.MatchString(name) || pair == "page="+anyID {
			view = append(view, pair)
		} else {
			query = append(query, pair)
		}
	}
	return slices.Compact(query), slices.Compact(view)
}

// path is the template without its query.
func (a address) path() string {
	return a.origin + "/" + strings.Join(a.route, "/")
}

// template is the same for addresses that differ only in ids, order or paging.
func (a address) template() string {
	if len(a.query) == 0 {
		return a.path()
	}
	return a.path() + "?" + strings.Join(a.query, "&")
}

// variant tells the arrangements of one template apart.
func (a address) variant() string {
	return a.template() + " " + strings.Join(a.view, "&")
}

// families returns the template once for each of its words, with that word left open.
// Only the pages themselves can show whether the word is a record's name.
func (a address) families() []string {
	var families []string
	for i, segment := range a.route {
		if segment != "#" && !strings.HasPrefix(segment, anyID) {
			open := a
			open.route = slices.Clone(a.route)
			open.route[i] = anyName
			families = append(families, open.template())
		}
	}
	for i, pair := range a.query {
		name, value, _ := strings.Cut(pair, "=")
		// Pages under one frame look alike, but route=/table/search is no record of the kind of route=/table/export.
		if value != anyID && !words.IsRoute(name, value) {
			open := a
			open.query = slices.Clone(a.query)
			open.query[i] = name + "=" + anyName
			families = append(families, open.template())
		}
	}
	return families
}

// sameDocument reports whether going from one URL to the other loads nothing.
func sameDocument(from, to string) bool {
	from, _, _ = strings.Cut(from, "#")
	to, _, _ = strings.Cut(to, "#")
	return from == to
}

// local leaves the site's own origin out of a URL or template, so that reports
// of two deployments can be compared.
func local(origin, address string) string {
	if rest, ok := strings.CutPrefix(address, origin+"/"); ok {
		return "/" + rest
	}
	return address
}
