package yamldoc

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

func splitLines(text []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}

var (
	version12  = regexp.MustCompile(`(?m)\A((?:\s*(?:#.*)?\n)*%YAML[ \t]+1\.)2\b`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// forLibrary returns the lines as the library takes them, each in its place. The library knows
// only the directive of YAML 1.1, and lacks two of JSON's escapes: \/ and surrogate pairs.
func forLibrary(lines []string) string {
	text := strings.Join(lines, "\n")
	if !json.Valid([]byte(text)) {
		return version12.ReplaceAllString(text, "${1}1")
	}
	// JSON may be indented with tabs, and has none in its strings.
	return jsonString.ReplaceAllStringFunc(strings.ReplaceAll(text, "\t", " "), func(literal string) string {
		var value string
		_ = json.Unmarshal([]byte(literal), &value) // the whole text is valid
		return strconv.Quote(value)
	})
}
