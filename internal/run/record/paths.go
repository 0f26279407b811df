package record

import (
	"slices"
	"strings"
)

// maxTokens bounds how many tokens of its addresses a run looks for in other text.
const maxTokens = 200

// withoutTokens puts [Redacted] for each token in the path that address begins with.
func withoutTokens(address string) string {
	return replaceTokens(address, func(string) string { return Redacted })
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
			segment = Redacted
		}
		before = append(before, segment)
	}
	return strings.Join(segments, "/") + rest
}

// learnTokens remembers the tokens in the path of an address.
func (t *typedValues) learnTokens(address string) {
	replaceTokens(address, func(token string) string {
		if len(token) >= minUnbrokenToken && len(t.tokens) < maxTokens && !slices.Contains(t.tokens, token) {
			t.tokens = append(t.tokens, token)
		}
		return token
	})
}
