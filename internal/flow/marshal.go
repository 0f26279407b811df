package flow

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/phrase"
)

// schemaURL is where editors fetch the JSON Schema of a flow.
const schemaURL = "https://raw.githubusercontent.com/theseus/theseus/main/docs/flow.schema.json"

// Marshal writes the flow as a person would. It fails rather than write a file that [Parse] refuses.
func (f *Flow) Marshal() ([]byte, error) {
	lines := []string{"# yaml-language-server: $schema=" + schemaURL, "format: " + strconv.Itoa(Format)}
	if f.Name != "" {
		lines = append(lines, "name: "+scalar(f.Name))
	}
	lines = append(lines, "start_url: "+scalar(f.StartURL), "criterion: "+criterionText(f.Criterion))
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

func criterionText(phrases []string) string {
	if len(phrases) == 1 && len(phrase.Parse(phrases[0])) == 0 {
		return scalar(phrases[0])
	}
	return list(phrases)
}

func (v Variable) marshal() string {
	text := scalar(v.Name) + ":"
	if v.Default != nil {
		text += " " + scalar(*v.Default)
	}
	if v.About != "" {
		text += " # " + strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return ' '
		}, v.About)
	}
	return text
}

func (s Step) marshal() string {
	rules := syntaxes[s.Action]
	var given string
	switch {
	case rules.argument == targetArgument && !s.Target.IsZero():
		given = s.Target.marshal()
	case rules.argument == textArgument && s.Text != "":
		given = scalar(s.Text)
	case rules.argument == tabArgument && s.Tab != 0:
		given = strconv.Itoa(s.Tab)
	case rules.argument == pauseArgument && s.Pause != 0:
		given = s.Pause.String()
	}
	var options []string
	for _, name := range rules.options {
		if value := s.option(name); value != "" {
			options = append(options, "\n    "+name+": "+value)
		}
	}
	if given == "" && len(options) == 0 {
		return "- " + string(s.Action)
	}
	return strings.TrimSpace("- "+string(s.Action)+": "+given) + strings.Join(options, "")
}

// option gives an option's value as YAML, or "" when it is not set.
func (s Step) option(name string) string {
	switch {
	case name == "value":
		return scalar(s.Text)
	case name == "in" && !s.Target.IsZero():
		return s.Target.marshal()
	case name == "to":
		return s.To.marshal()
	case name == "files":
		return list(s.Files)
	case name == "x" && s.X != nil:
		return strconv.FormatFloat(*s.X, 'f', -1, 64)
	case name == "y" && s.Y != nil:
		return strconv.FormatFloat(*s.Y, 'f', -1, 64)
	case name == "timeout" && s.Timeout != 0:
		return s.Timeout.String()
	case name == "new_tab" && s.NewTab, name == "double" && s.Double, name == "right" && s.Right, name == "full_page" && s.FullPage:
		return "true"
	}
	return ""
}

func (t Target) marshal() string {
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

func (w Write) marshal() string {
	if w.Host+w.Action+w.Operation == "" && len(w.Fields) == 0 {
		return "- " + scalar(w.String())
	}
	var pairs []string
	for _, pair := range [][2]string{{"method", w.Method}, {"host", w.Host}, {"path", w.Path}, {"action", w.Action}, {"operation", w.Operation}} {
		pairs = appendPair(pairs, pair[0], pair[1])
	}
	if len(w.Fields) > 0 {
		pairs = append(pairs, "fields: "+list(w.Fields))
	}
	return "- " + strings.Join(pairs, "\n    ")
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
	plainStart  = regexp.MustCompile(`^[\pL/$]`)
	plainBreaks = regexp.MustCompile(`: | #|[: ]$`)
	yamlWords   = regexp.MustCompile(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// scalar writes text bare where every YAML reader takes it for that text, and
// otherwise in double quotes, where Go's escapes are YAML's too.
func scalar(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if !plainStart.MatchString(text) || plainBreaks.MatchString(text) || yamlWords.MatchString(text) || strings.ContainsFunc(text, unprintable) {
		return strconv.Quote(text)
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
