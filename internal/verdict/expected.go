package verdict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

// Limits on expected writes. Lengths are in characters.
const (
	MaxExpectedWrites = 100
	maxNames          = 100
	maxNameLength     = 500
	maxPathLength     = 2048
	maxValueLength    = 10_000
)

// An ExpectedWrite is a request that a run's actions must attempt, whether it is then held or sent.
type ExpectedWrite struct {
	Method string `json:"method"`
	// Host is a host and port, or "" for any.
	Host string `json:"host,omitempty"`
	// Path is matched by segment: * and :name stand for any one, and a final ** for the rest.
	Path string `json:"path"`
	// Fields must all be among the request's body fields or query parameters.
	Fields []string `json:"fields,omitempty"`
	// Action is what a field such as action= or do[…] asks for, and Operation the name of a GraphQL
	// operation or of a remote procedure. "" is any.
	Action    string `json:"action,omitempty"`
	Operation string `json:"operation,omitempty"`
	// Values has the whole text that each field must hold. Names are dotted for nested JSON.
	Values map[string]string `json:"values,omitempty"`
}

// ParseExpectedWrite reads the short form, "POST /orders".
func ParseExpectedWrite(text string) (ExpectedWrite, error) {
	method, path, _ := strings.Cut(strings.TrimSpace(text), " ")
	return ExpectedWrite{Method: method, Path: path}.Normalize()
}

// UnmarshalJSON also takes the short form, and a number or a truth value for a value's text.
// It refuses an unknown key, since a misspelt condition would otherwise go unchecked.
func (w *ExpectedWrite) UnmarshalJSON(data []byte) error {
	var short string
	if json.Unmarshal(data, &short) == nil {
		parsed, err := ParseExpectedWrite(short)
		*w = parsed
		return err
	}
	type plain ExpectedWrite
	var entry struct {
		plain
		Values map[string]json.RawMessage `json:"values"`
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entry); err != nil {
		return fmt.Errorf("an expected write has method, path, host, fields, action, operation and values: %w", err)
	}
	*w = ExpectedWrite(entry.plain)
	for name, raw := range entry.Values {
		if raw[0] == '{' || raw[0] == '[' {
			return fmt.Errorf("the value of %q must be text; name a nested field with dots, as in order.lines.0.qty", name)
		}
		text := string(raw)
		_ = json.Unmarshal(raw, &text) // what is no string stays as it is written
		if w.Values == nil {
			w.Values = map[string]string{}
		}
		w.Values[name] = text
	}
	return nil
}

var (
	methodName = lazy.Compile(`^[A-Z]{2,20}$`)
	hostName   = lazy.Compile(`^[^/\s$*]*$`)
)

// Normalize returns w with its method and host in their usual case, or says why no request could match it.
func (w ExpectedWrite) Normalize() (ExpectedWrite, error) {
	w.Method = strings.ToUpper(strings.TrimSpace(w.Method))
	w.Host = strings.ToLower(strings.TrimSpace(w.Host))
	w.Path = strings.TrimSpace(w.Path)
	switch {
	case !methodName.MatchString(w.Method) || !strings.HasPrefix(w.Path, "/") || strings.Contains(w.Path, " "):
		return w, errors.New(`a write needs a method and a path that starts with /, as in "POST /orders"`)
	case strings.ContainsAny(w.Path, "?#"):
		return w, errors.New("a write's path has no query; list the parameters' names under fields")
	case !hostName.MatchString(w.Host):
		return w, errors.New("host is a name and any port, such as api.example.com or localhost:3000")
	case slices.ContainsFunc(w.Fields, func(name string) bool { return strings.ContainsAny(name, ", ") }):
		return w, errors.New("write field names as a list, as in [name, qty]")
	}
	return w, w.checkSizes()
}

func (w ExpectedWrite) checkSizes() error {
	if utf8.RuneCountInString(w.Path) > maxPathLength {
		return fmt.Errorf("a write's path has at most %d characters", maxPathLength)
	}
	if len(w.Fields) > maxNames || len(w.Values) > maxNames {
		return fmt.Errorf("a write has at most %d fields and %d values", maxNames, maxNames)
	}
	names := w.fieldNames()
	if slices.Contains(names, "") {
		return errors.New("a field's name cannot be empty")
	}
	for _, name := range append(names, w.Host, w.Action, w.Operation) {
		if utf8.RuneCountInString(name) > maxNameLength {
			return fmt.Errorf("a name in a write has at most %d characters", maxNameLength)
		}
	}
	for name, text := range w.Values {
		if utf8.RuneCountInString(text) > maxValueLength {
			return fmt.Errorf("the value of %q is over the limit of %d characters", name, maxValueLength)
		}
	}
	return nil
}

// fieldNames returns the fields, and then the other names that have a value.
func (w ExpectedWrite) fieldNames() []string {
	names := slices.Clone(w.Fields)
	for _, name := range slices.Sorted(maps.Keys(w.Values)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// String gives the write as a message names it, without the text of its values.
func (w ExpectedWrite) String() string {
	text := w.Method + " " + w.Host + w.Path
	if w.Action != "" {
		text += " (action " + w.Action + ")"
	}
	if w.Operation != "" {
		text += " (operation " + w.Operation + ")"
	}
	if names := w.fieldNames(); len(names) > 0 {
		text += " with " + strings.Join(names, ", ")
	}
	return text
}
