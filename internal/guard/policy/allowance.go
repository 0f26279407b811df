package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
)

// An Allowance is an entry of a site profile. It picks out requests by URL and, optionally, by further
// conditions, all of which must hold. A field that is repeated or contradicted does not match.
type Allowance struct {
	URL weburl.Pattern `json:"url"`
	// Methods is empty for any method.
	Methods []string `json:"methods,omitempty"`
	// Operations must list every operation that the request names.
	Operations []string `json:"operation,omitempty"`
	// Headers, and the Fields of the query and body, must each have one of the listed values.
	Headers map[string][]string `json:"headers,omitempty"`
	Fields  map[string][]string `json:"fields,omitempty"`
	// Present must be there with any value, and Absent must not be there.
	Present []string `json:"present,omitempty"`
	Absent  []string `json:"absent,omitempty"`
	// Only, unless nil, are the fields that may be there besides those of Fields and Present.
	Only []string `json:"only,omitzero"`
}

// namesFields reports whether the entry tells apart the requests to one URL by more than their method.
func (a Allowance) namesFields() bool {
	return a.readsFields() || len(a.Operations)+len(a.Headers) > 0
}

func (a Allowance) readsFields() bool {
	return len(a.Fields)+len(a.Present)+len(a.Absent) > 0 || a.Only != nil
}

// String describes the requests that match, for a message.
func (a Allowance) String() string {
	var conditions []string
	if len(a.Operations) > 0 {
		conditions = append(conditions, "the operation "+strings.Join(a.Operations, " or "))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Headers)) {
		conditions = append(conditions, name+": "+strings.Join(a.Headers[name], " or "))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Fields)) {
		conditions = append(conditions, name+"="+strings.Join(a.Fields[name], " or "))
	}
	conditions = append(conditions, a.Present...)
	for _, name := range a.Absent {
		conditions = append(conditions, "no "+name)
	}
	switch {
	case len(a.Only) > 0:
		conditions = append(conditions, "no other field but "+strings.Join(a.Only, " or "))
	case a.Only != nil:
		conditions = append(conditions, "no other field")
	}

	text := strings.TrimSpace(strings.Join(a.Methods, "/") + " " + a.URL.String())
	if len(conditions) > 0 {
		text += " with " + strings.Join(conditions, " and ")
	}
	return text
}

// YAML returns the entry as a profile has it, on one line. Whatever it holds stays text.
func (a Allowance) YAML() string {
	pairs := []string{"url: " + strconv.Quote(a.URL.String())}
	add := func(wanted bool, key, value string) {
		if wanted {
			pairs = append(pairs, key+": "+value)
		}
	}
	add(len(a.Methods) > 0, "methods", yamlList(a.Methods))
	add(len(a.Operations) > 0, "operation", yamlValues(a.Operations))
	add(len(a.Headers) > 0, "headers", yamlMapping(a.Headers))
	add(len(a.Fields) > 0, "fields", yamlMapping(a.Fields))
	add(len(a.Present) > 0, "present", yamlList(a.Present))
	add(len(a.Absent) > 0, "absent", yamlList(a.Absent))
	add(a.Only != nil, "only", yamlList(a.Only))
	return "{" + strings.Join(pairs, ", ") + "}"
}

func yamlMapping(values map[string][]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%s: %s", yamlText(name), yamlValues(values[name])))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func yamlValues(values []string) string {
	if len(values) == 1 {
		return yamlText(values[0])
	}
	return yamlList(values)
}

func yamlList(items []string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = yamlText(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// yamlText quotes all but plain words.
func yamlText(text string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz_"
	lower := strings.ToLower(text)
	isWord := text != "" && strings.ContainsAny(lower[:1], letters) && strings.Trim(lower, letters+"0123456789.-") == ""
	if isWord && !slices.Contains([]string{"null", "true", "false"}, lower) {
		return text
	}
	return strconv.Quote(text)
}
