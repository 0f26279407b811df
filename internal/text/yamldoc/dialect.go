package yamldoc

import (
	"encoding/json"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/theseus/theseus/internal/text/lazy"
)

func splitLines(text []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}

var (
	version12  = lazy.Compile(`(?m)\A((?:\s*(?:#.*)?\n)*%YAML[ \t]+1\.)2\b`)
	jsonString = lazy.Compile(`"(?:[^"\\]|\\.)*"`)
	slashes    = strings.NewReplacer(`\\`, `\\`, `\/`, longSlash)
)

// longSlash is an escape for / that the library knows, and that nobody writes.
const longSlash = `\U0000002f`

// forLibrary returns the lines as the library takes them, each in its place. The library knows
// only the directive of YAML 1.1, and lacks two of JSON's escapes: \/ and surrogate pairs.
func forLibrary(lines []string) string {
	text := strings.Join(lines, "\n")
	if !json.Valid([]byte(text)) {
		return slashes.Replace(version12.ReplaceAllString(text, "${1}1"))
	}
	// JSON may be indented with tabs, and has none in its strings.
	return jsonString.ReplaceAllStringFunc(strings.ReplaceAll(text, "\t", " "), func(literal string) string {
		var value string
		_ = json.Unmarshal([]byte(literal), &value) // the whole text is valid
		return strconv.Quote(value)
	})
}

// restoreSlashes undoes [forLibrary] outside double quotes, where a backslash escapes nothing.
func restoreSlashes(node *yaml.Node) {
	if node.Style&yaml.DoubleQuotedStyle == 0 {
		node.Value = strings.ReplaceAll(node.Value, longSlash, `\/`)
	}
	for _, child := range node.Content {
		restoreSlashes(child)
	}
}
