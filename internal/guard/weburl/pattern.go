package weburl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/guard/shape"
	"github.com/theseus/theseus/internal/text/lazy"
)

// IDSegment stands in a pattern's path for an item's id. Unlike *, it matches no word, so
// /orders/:id is not /orders/purge. It starts a segment, and a . or a : may follow it.
const IDSegment = ":id"

// CutID splits a segment of a path where an id in it would end.
func CutID(segment string) (head, rest string) {
	if end := strings.IndexAny(segment, ".:"); end >= 0 {
		return segment[:end], segment[end:]
	}
	return segment, ""
}

const (
	maxURLLength = 2048
	maxWildcards = 2
)

// A Pattern matches URLs. Before any ?, ** matches anything and * stays within
// the host or one path segment; after it, * stays within one parameter. With no
// ? any query matches. [IDSegment] matches an item's id. The zero value matches
// nothing. In JSON it is its string.
type Pattern struct {
	text string
	// site is the canonical scheme and authority, and "" after a leading **.
	site, path string

	place, query *regexp.Regexp
	// These ignore case, and judge what is to be held.
	loosePlace *regexp.Regexp
	looseQuery []*regexp.Regexp
}

var (
	wildcard     = lazy.Compile(`\*\*?`)
	wildcardSite = lazy.Compile(`^([a-z0-9_.*-]+|\[[0-9a-f:]+\])(:[0-9*]+)?$`)
)

// ParsePattern checks a pattern. The error says which rule it breaks.
func ParsePattern(text string) (Pattern, error) {
	p, err := parsePattern(strings.TrimSpace(text))
	if err != nil {
		if strings.Contains(text, "@") {
			return Pattern{}, fmt.Errorf("pattern: %w", err) // it may hold a password
		}
		return Pattern{}, fmt.Errorf("pattern %.200q: %w", text, err)
	}
	return p, nil
}

func parsePattern(text string) (Pattern, error) {
	place, query, hasQuery := strings.Cut(text, "?")
	switch {
	case len(text) > maxURLLength:
		return Pattern{}, fmt.Errorf("it is longer than %d characters", maxURLLength)
	case !utf8.ValidString(Unescape(text)) || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }):
		return Pattern{}, errors.New("it holds a space or an unprintable character; write a space as %20")
	case strings.Contains(text, "#"):
		return Pattern{}, errors.New("the part after # never reaches a server; leave it out")
	case strings.Contains(text, "***"):
		return Pattern{}, errors.New("*** is no wildcard; write * or **")
	case len(wildcard.FindAllString(place, -1)) > maxWildcards, len(wildcard.FindAllString(query, -1)) > maxWildcards:
		return Pattern{}, errors.New("it may have at most two wildcards before the ? and two after")
	}
	p := Pattern{text: text, path: place}
	if !strings.HasPrefix(place, "**") || strings.Contains(place, "://") {
		var err error
		p.site, p.path, err = splitSite(place)
		if err != nil {
			return Pattern{}, err
		}
	}
	site := globToRegexp(p.site, `[^/]*`, verbatim)
	p.place = regexp.MustCompile(`(?s)^` + site + pathToRegexp(p.path, `([^/.:]+)`) + `$`)
	p.loosePlace = regexp.MustCompile(`(?is)^` + site + pathToRegexp(strings.TrimSuffix(p.path, "/"), `[^/]+`) + `/?$`)
	if hasQuery {
		p.query = regexp.MustCompile(`(?s)^` + globToRegexp(query, `[^&;]*`, verbatim) + `$`)
		for parameter := range strings.SplitSeq(query, "&") {
			loose := globToRegexp(parameter, `.*`, unescapeQuery)
			p.looseQuery = append(p.looseQuery, regexp.MustCompile(`(?is)^`+loose+`$`))
		}
	}
	return p, nil
}

func splitSite(place string) (site, path string, err error) {
	scheme, rest, found := strings.Cut(place, "://")
	scheme = strings.ToLower(scheme)
	authority, path, hasPath := strings.Cut(rest, "/")
	authority = strings.ToLower(authority)
	switch {
	case !found || DefaultPort(scheme) == 0 && !slices.Contains([]string{"*", "http*", "ws*"}, scheme):
		return "", "", errors.New("it must start with http://, https://, ws://, wss:// or **")
	case strings.Contains(authority, "@"):
		return "", "", errors.New("credentials take no part in a match; leave them out")
	case strings.Contains(authority, "**"):
		return "", "", errors.New("** may not be in the host or port; use *, and start the path with /")
	case !hasPath:
		return "", "", errors.New("it names a site but no path; add /** for the whole site")
	case strings.HasSuffix(authority, fmt.Sprintf(":%d", DefaultPort(scheme))):
		return "", "", fmt.Errorf("a browser leaves out the default port; remove :%d", DefaultPort(scheme))
	case strings.Contains(authority, "*"):
		if !wildcardSite.MatchString(authority) {
			return "", "", errors.New("its host is not valid")
		}
	default:
		host, port, err := SplitAuthority(authority)
		if err != nil {
			return "", "", err
		}
		authority = URL{Scheme: scheme, Host: host, Port: cmp.Or(port, DefaultPort(scheme))}.Authority()
	}
	return scheme + "://" + authority, "/" + path, nil
}

func verbatim(text string) string { return text }

func unescapeQuery(text string) string { return Unescape(strings.ReplaceAll(text, "+", " ")) }

// pathToRegexp puts id in the place of each [IDSegment].
func pathToRegexp(path, id string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		rest, startsWithID := strings.CutPrefix(segment, IDSegment)
		if more, _ := CutID(rest); startsWithID && more == "" {
			segments[i] = id + globToRegexp(rest, `[^/]*`, Unescape)
		} else {
			segments[i] = globToRegexp(segment, `[^/]*`, Unescape)
		}
	}
	return strings.Join(segments, "/")
}

func globToRegexp(glob, star string, decode func(string) string) string {
	var out strings.Builder
	marks := wildcard.FindAllString(glob, -1)
	for i, literal := range wildcard.Split(glob, -1) {
		out.WriteString(regexp.QuoteMeta(decode(literal)))
		switch {
		case i == len(marks):
		case marks[i] == "*":
			out.WriteString(star)
		default:
			out.WriteString(".*")
		}
	}
	return out.String()
}

// Match reports whether rawURL fits the pattern. A URL over 2,048 characters
// never does, nor one whose path a server might read as another.
func (p Pattern) Match(rawURL string) bool {
	u, err := Parse(rawURL)
	return err == nil && p.MatchURL(u)
}

func siteOf(u URL) string { return u.Scheme + "://" + u.Authority() }

// MatchURL is [Pattern.Match] for an address that is already parsed.
func (p Pattern) MatchURL(u URL) bool {
	site := siteOf(u)
	length := len(site) + len(u.Path)
	if u.Query != "" {
		length += len("?") + len(u.Query)
	}
	if p.place == nil || length > maxURLLength {
		return false
	}
	match := p.place.FindStringSubmatch(site + Unescape(u.Path))
	if match == nil || IsAmbiguous(u.Path) {
		return false
	}
	for _, id := range match[1:] {
		if !shape.IsID(id) {
			return false
		}
	}
	return p.query == nil || p.query.MatchString(u.Query)
}

// coversSiteOf reports whether the pattern takes every path of u's site, so that how the path is read cannot matter.
func (p Pattern) coversSiteOf(u URL) bool {
	return p.path == "/**" && p.query == nil && p.place.MatchString(siteOf(u)+"/")
}

// Resembles is the generous match, for patterns that hold requests: case,
// encoding, length, and the order or number of parameters are no way round it.
func (p Pattern) Resembles(u URL) bool {
	if p.place == nil {
		return false
	}
	site, path := siteOf(u), Loosen(u.Path)
	if !slices.ContainsFunc([]string{path, path + "/", Unescape(u.Path)}, func(reading string) bool {
		return p.loosePlace.MatchString(site + reading)
	}) {
		return false
	}
	parameters := append(strings.Split(u.Query, "&"), strings.Split(strings.ReplaceAll(u.Query, ";", "&"), "&")...)
	for _, wanted := range p.looseQuery {
		if !slices.ContainsFunc(parameters, func(got string) bool { return wanted.MatchString(unescapeQuery(got)) }) {
			return false
		}
	}
	return true
}

// Site is the scheme and authority in canonical form, and "" after a leading **.
func (p Pattern) Site() string { return p.site }

// NamesOneSite reports whether scheme, host and port are all written out.
func (p Pattern) NamesOneSite() bool { return p.site != "" && !strings.Contains(p.site, "*") }

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

// MarshalText implements [encoding.TextMarshaler].
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.text), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	*p = (Pattern{})
	if len(text) > 0 {
		*p, err = ParsePattern(string(text))
	}
	return err
}
