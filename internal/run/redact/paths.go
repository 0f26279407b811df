package redact

import (
	"slices"
	"strings"
)

// maxTokens bounds how many tokens of its addresses a run looks for in other text.
const maxTokens = 200

// withoutTokens puts [Mark] for each token in the path that address begins with.
func withoutTokens(address string) string {
	return replaceTokens(address, func(string) string { return Mark })
}

func replaceTokens(address string, replace func(token string) string) string {
	path, rest := address, ""
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		path, rest = address[:i], address[i:]
	}
	segments := strings.Split(path, "/")
	first := 0
	if i := strings.Index(path, "//"); i == 0 || i > 0 && path[i-1] == ':' {
		first = strings.Count(path[:i], "/") + 3 // past the host
	} else if strings.ContainsAny(segments[0], ".:") {
		first = 1 // a host with no scheme, as a write is named
	}
	var before []string
	for i := first; i < len(segments); i++ {
		segment := unescape(segments[i])
		if token := tokenIn(segment, before); token != "" {
			segments[i] = replace(token) + segment[len(token):]
			segment = Mark
		}
		before = append(before, segment)
	}
	if query, route, found := strings.Cut(rest, "#"); found && routeStart.MatchString(route) {
		rest = query + "#" + replaceTokens(route, replace)
	}
	return strings.Join(segments, "/") + rest
}

// Route puts ":param" for each segment of a path that is a typed value or a token.
func (k *Known) Route(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range slices.Backward(segments) {
		if k.Spells(segment) || slices.Contains(k.tokens, segment) || tokenIn(segment, segments[:i]) != "" {
			segments[i] = ":param"
		}
	}
	return strings.Join(segments, "/")
}

func (k *Known) withoutKnownTokens(text string) string {
	for _, token := range k.tokens {
		text = strings.ReplaceAll(text, token, Mark)
	}
	return text
}

// AddTokens remembers the tokens in an address, and returns those that are new.
func (k *Known) AddTokens(address string) []string {
	before := len(k.tokens)
	add := func(token string) string {
		if len(token) >= minUnbrokenToken && len(k.tokens) < maxTokens && !slices.Contains(k.tokens, token) {
			k.tokens = append(k.tokens, token)
		}
		return token
	}
	replaceTokens(address, add)
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		for _, parameter := range queryParameter.FindAllString(address[i:], -1) {
			name, value, _ := strings.Cut(parameter, "=")
			// An id in a query is left out of the address too, but a page may show it as a record's name.
			if NamesCredential(unescape(name)) && isNoWord(unescape(value)) {
				add(unescape(value))
			}
		}
	}
	return slices.Clone(k.tokens[before:])
}
