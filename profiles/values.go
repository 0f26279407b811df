package profiles

import (
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/yamldoc"
)

// oneLine returns a line of text, and "" for an absent value or after a problem.
func oneLine(value yamldoc.Value) string {
	text, ok := value.Scalar()
	text = strings.TrimSpace(text)
	if ok && (text == "" || strings.ContainsFunc(text, unicode.IsControl)) {
		value.Problemf("this must be one line of text")
		return ""
	}
	return text
}

func choice(value yamldoc.Value, what string, choices ...string) string {
	text := strings.ToLower(oneLine(value))
	if text != "" && !slices.Contains(choices, text) {
		value.Problemf("%s must be %s", what, strings.Join(choices, " or "))
	}
	return text
}

// parseWith reads a line through parse. It reports false for an absent value or after a problem.
func parseWith[T any](value yamldoc.Value, parse func(string) (T, error)) (parsed T, ok bool) {
	text := oneLine(value)
	if text == "" {
		return parsed, false
	}
	parsed, err := parse(text)
	if err != nil {
		value.Problemf("%v", err)
	}
	return parsed, err == nil
}

// entries returns a list's items. One may stand alone, but "a, b" without brackets would be misread as one.
func entries(value yamldoc.Value) []yamldoc.Value {
	if !value.IsList() && !value.IsMapping() && !value.IsNull() && strings.Contains(value.Text(), ",") {
		value.Problemf("put [ and ] around a list")
		return nil
	}
	return value.List()
}

func listOf[T any](value yamldoc.Value, parse func(string) (T, error)) []T {
	var list []T
	for _, item := range entries(value) {
		if parsed, ok := parseWith(item, parse); ok {
			list = append(list, parsed)
		}
	}
	return list
}
