package flow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// schemaURL is where editors fetch the JSON Schema of a flow.
const schemaURL = "https://raw.githubusercontent.com/theseus/theseus/main/docs/flow.schema.json"

// Marshal writes the flow as a person would. It fails rather than write a file that [Parse] refuses.
func (f *Flow) Marshal() ([]byte, error) {
	lines := []string{"# yaml-language-server: $schema=" + schemaURL, "format: " + strconv.Itoa(Format)}
	if f.Name != "" {
		lines = append(lines, "name: "+scalar(f.Name))
	}
	lines = append(lines, "start_url: "+scalar(f.StartURL))
	lines = appendPair(lines, "device", f.Device)
	if len(f.Criterion) > 0 {
		lines = append(lines, "criterion: "+marshalCriterion(f.Criterion))
	}
	lines = appendSection(lines, "variables", f.Variables, Variable.marshal)
	lines = appendSection(lines, "steps", f.Steps, Step.marshal)
	lines = appendSection(lines, "writes", f.Writes, Write.marshal)
	data := []byte(strings.Join(lines, "\n") + "\n")
	if _, err := Parse("flow", data); err != nil {
		return nil, fmt.Errorf("write flow: %w", err)
	}
	return data, nil
}

func appendSection[T any](lines []string, key string, items []T, marshal func(T) string) []string {
	if len(items) > 0 {
		lines = append(lines, "", key+":")
	}
	for _, item := range items {
		lines = append(lines, "  "+marshal(item))
	}
	return lines
}

func (v Variable) marshal() string {
	text := scalar(v.Name) + ":"
	if v.Default != nil {
		text += " " + scalar(*v.Default)
	}
	if v.About != "" {
		text += " # " + termsafe.Line(termsafe.Flat(v.About))
	}
	return text
}

func (s Step) marshal() string {
	var given []string
	for _, name := range syntaxes[s.Action].options {
		if value := options[name].write(s); value != "" {
			given = append(given, "\n    "+name+": "+value)
		}
	}
	argument := s.marshalArgument()
	if argument == "" && len(given) == 0 {
		return "- " + string(s.Action)
	}
	return strings.TrimSpace("- "+string(s.Action)+": "+argument) + strings.Join(given, "")
}

// marshalArgument gives what follows the action's colon, or "".
func (s Step) marshalArgument() string {
	switch syntaxes[s.Action].argument {
	case noArgument:
	case targetArgument:
		return s.Target.marshal()
	case textArgument, phraseArgument, typedArgument, directionArgument:
		if s.Text != "" {
			return scalar(s.Text)
		}
	case tabArgument:
		if s.Tab != 0 {
			return strconv.Itoa(s.Tab)
		}
	case pauseArgument:
		return marshalDuration(s.Pause)
	}
	return ""
}

func marshalDuration(length time.Duration) string {
	if length == 0 {
		return ""
	}
	return length.String()
}

// marshal gives "" for the zero target.
func (t Target) marshal() string {
	if t.IsZero() {
		return ""
	}
	if t == (Target{Role: t.Role, Name: t.Name}) {
		if slices.Contains(roles, t.Role) {
			return scalar(t.String())
		}
		if t.Role == "" && t.Name != "" && !strings.ContainsAny(t.Name, `'"‘“`) {
			return scalar(t.Name)
		}
	}
	pairs := appendPair(nil, "role", t.Role)
	pairs = append(pairs, "name: "+inline(t.Name))
	pairs = appendPair(appendPair(pairs, "frame", t.Frame), "near", t.Near)
	if t.Nth > 0 {
		pairs = append(pairs, "nth: "+strconv.Itoa(t.Nth))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func appendPair(pairs []string, key, value string) []string {
	if value == "" {
		return pairs
	}
	return append(pairs, key+": "+inline(value))
}

func list(items []string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = inline(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var (
	plainStart  = lazy.Compile(`^[\pL/$]`)
	plainBreaks = lazy.Compile(`: | #|[: ]$`)
	yamlWords   = lazy.Compile(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// scalar writes text bare where every YAML reader takes it for that text, and
// otherwise in double quotes, where Go's escapes are YAML's too.
func scalar(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	misread := !plainStart.MatchString(text) || plainBreaks.MatchString(text) || yamlWords.MatchString(text)
	if misread || strings.ContainsFunc(text, unprintable) || termsafe.Line(text) != text {
		// A flow may be printed into a CI log, where page text must not be a command.
		return string(termsafe.JSON([]byte(strconv.Quote(text))))
	}
	return text
}

// inline is scalar for use between brackets.
func inline(text string) string {
	written := scalar(text)
	if written[0] != '"' && strings.ContainsAny(written, ",[]{}?") {
		return strconv.Quote(written)
	}
	return written
}
