// Package secrets holds values that a session may type but never show. [Read]
// loads them from a dotenv file and a [Masker] takes them out of text. No error
// made here quotes the file.
package secrets

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	maxFileBytes  = 256 << 10
	maxValueRunes = 10_000
)

var (
	assignment = lazy.Compile(`^(?:export[ \t]+)?([A-Za-z_][A-Za-z0-9_.-]*)[ \t]*=`)
	comment    = lazy.Compile(`[ \t]#.*`)
	escapes    = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\\': '\\', '$': '$'}
)

// Read loads a dotenv file or a named pipe as a map from name to value. Of a repeated name the last counts,
// as in a shell.
//
// The dotenv libraries do not serve: they expand "$word", which silently
// changes a password, and their errors quote the line.
func Read(path string) (map[string]string, error) {
	data, err := readFileOrPipe(path, pipePatience)
	if err != nil {
		return nil, fmt.Errorf("THESEUS_SECRETS_FILE: %w", err)
	}
	values, err := parse(string(data))
	if err != nil {
		return nil, fmt.Errorf("THESEUS_SECRETS_FILE: %s: %w\n"+
			"hint: write one NAME=value a line, with the value in single quotes if it has spaces or a #", path, err)
	}
	return values, nil
}

func parse(text string) (map[string]string, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, errors.New("the file is not UTF-8 text")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	values := map[string]string{}
	for line := 1; text != ""; {
		name, value, rest, err := parseEntry(text)
		switch {
		case err != nil:
			return nil, fmt.Errorf("line %d %w", line, err)
		case utf8.RuneCountInString(value) > maxValueRunes:
			return nil, fmt.Errorf("line %d has a value of more than %d characters", line, maxValueRunes)
		case name != "":
			values[name] = value
		}
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
	return values, nil
}

// parseEntry reads one assignment, or one line that has none, and returns what follows it.
func parseEntry(text string) (name, value, rest string, err error) {
	text = strings.TrimLeft(text, " \t")
	line, rest, _ := strings.Cut(text, "\n")
	if isBlank(line) {
		return "", "", rest, nil
	}
	match := assignment.FindStringSubmatch(line)
	if match == nil {
		return "", "", "", errors.New("is not NAME=value")
	}
	name = match[1]
	quoted := strings.TrimLeft(text[len(match[0]):], " \t")
	if !strings.HasPrefix(quoted, `"`) && !strings.HasPrefix(quoted, "'") {
		return name, strings.Trim(comment.ReplaceAllString(line[len(match[0]):], ""), " \t"), rest, nil
	}
	value, rest, closed := unquote(quoted)
	if !closed {
		return "", "", "", errors.New("opens a quote that is never closed")
	}
	line, rest, _ = strings.Cut(rest, "\n")
	if !isBlank(line) {
		return "", "", "", errors.New("has text after the closing quote")
	}
	return name, value, rest, nil
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// unquote reads the quoted value that starts text. Only double quotes have escapes.
func unquote(text string) (value, rest string, closed bool) {
	var out strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == text[0]:
			return out.String(), text[i+1:], true
		case text[0] == '"' && text[i] == '\\' && i+1 < len(text) && escapes[text[i+1]] != 0:
			i++
			out.WriteByte(escapes[text[i]])
		default:
			out.WriteByte(text[i])
		}
	}
	return "", "", false
}
