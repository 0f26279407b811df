package wire

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/guard/policy"
)

// A WriteKind says what carried a [Write].
type WriteKind string

// The kinds of [Write].
const (
	WriteRequest  WriteKind = "request"  // a script's request, a beacon or a resource
	WriteDocument WriteKind = "document" // a form or link; when held, its tab or frame shows our page
	WriteSocket   WriteKind = "socket"   // one WebSocket message
	WriteReport   WriteKind = "report"   // a report or link ping that the browser made itself
)

// Caps on a [Write] and on a run's list of them.
const (
	// MaxListedWrites is how many writes a run lists. Later ones are only counted.
	MaxListedWrites = 5000
	// MaxNames is how many field names a write lists, of its query and of its body.
	MaxNames = 30
	// maxValueLength is how many characters of a recorded value are kept.
	maxValueLength = 200

	maxNameLength = 100
	maxTextLength = 500
)

// A Write is a request or socket message that could change data, with its values left out.
type Write struct {
	Kind WriteKind `json:"kind"`
	// Method is "WS" for a socket message.
	Method string `json:"method"`
	Scheme string `json:"scheme"`
	// Host has its port, unless that is the scheme's default.
	Host string `json:"host"`
	// Path has ":param" for each segment that is not shaped like a route word.
	Path string `json:"path"`

	// Query and Fields are the names that look like field names; the others are only counted.
	Query         []string `json:"query_params,omitempty"`
	QueryUnnamed  int      `json:"query_unnamed,omitempty"`
	QueryMore     int      `json:"query_params_more,omitempty"`
	BodyType      string   `json:"body_type,omitempty"`
	BodySize      int64    `json:"body_size"`
	Fields        []string `json:"body_fields,omitempty"`
	UnnamedFields int      `json:"unnamed_fields,omitempty"`
	FieldsMore    int      `json:"body_fields_more,omitempty"`
	// Values holds only the fields named in THESEUS_RECORD_FIELDS.
	Values map[string]string `json:"values,omitempty"`

	// Action is the route word that the field ActionField gave as the action to take.
	Action      string `json:"action,omitempty"`
	ActionField string `json:"action_field,omitempty"`
	// OperationType and OperationName describe a GraphQL request. The type is
	// "query", "mutation", "subscription" or "unknown".
	OperationType string `json:"graphql_type,omitempty"`
	OperationName string `json:"graphql_name,omitempty"`

	Cause policy.Cause `json:"cause,omitzero"`

	// Sent is true when a rule let the write through to the server.
	Sent bool `json:"sent,omitempty"`
	// Why is set where the method alone does not explain the hold, as for a GET. See [Write.Explain].
	Why string `json:"why,omitempty"`
	// Blocked is true when a profile's block list held it.
	Blocked bool `json:"block_listed,omitempty"`
	// Replied is true when a profile's replies chose the faked answer.
	Replied bool `json:"custom_reply,omitempty"`
}

// String names the write in one line, such as "POST shop.test/ajax (action=save)".
func (w Write) String() string {
	text := w.Method + " " + w.Host + w.Path
	switch {
	case w.OperationType != "":
		text += " (" + strings.TrimSpace("GraphQL "+w.OperationType+" "+w.OperationName) + ")"
	case strings.HasSuffix(w.ActionField, "]"):
		text += " (" + w.ActionField + ")"
	case w.Action != "":
		text += " (" + w.ActionField + "=" + w.Action + ")"
	}
	return text
}

// Pattern returns an allow pattern that matches the write's URL.
func (w Write) Pattern() string {
	path := strings.ReplaceAll(w.Path, ":param", "*")
	if parts := strings.Split(path, "*"); len(parts) > 3 {
		path = parts[0] + "**" + parts[len(parts)-1]
	}
	return w.Scheme + "://" + w.Host + path
}

// Explain says why the write was held and how the user can allow it.
func (w Write) Explain() string {
	why := w.Why
	switch {
	case w.Blocked:
		return "the site profile's block list names it; the user can take it off that list"
	case w.OperationType == "query" && why == "":
		return fmt.Sprintf("it is a GraphQL query sent by %s; the user can list %s under graphql in a site profile", w.Method, w.Pattern())
	case why == "":
		why = "it could change data"
	}
	entry, elsewhere := w.Pattern(), " or to THESEUS_WRITE_ALLOW"
	// The bare URL would allow its other actions too, and for a link every form post to the same address.
	if condition := w.Condition(); condition != "" || slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, w.Method) {
		entry, elsewhere = strings.TrimSuffix(fmt.Sprintf("{url: %q, methods: [%s], %s", entry, w.Method, condition), ", ")+"}", ""
	}
	if strings.HasSuffix(w.Path, ":param") {
		elsewhere += ", with the last * written out unless it is an id"
	}
	return fmt.Sprintf("%s; the user can allow it by adding %s to allow in a site profile%s", why, entry, elsewhere)
}

// Condition returns the YAML that narrows an allow entry to the write's action or operation, or "".
func (w Write) Condition() string {
	switch {
	case w.OperationName != "" && slices.Contains(slices.Concat(w.Fields, w.Query), "operationName"):
		return fmt.Sprintf("fields: {operationName: %q}", w.OperationName)
	case strings.HasSuffix(w.ActionField, "]"):
		return fmt.Sprintf("present: [%q]", w.ActionField)
	case w.Action != "":
		return fmt.Sprintf("fields: {%q: %q}", w.ActionField, w.Action)
	}
	return ""
}

// LooksBackground reports whether the write looks like traffic that a page sends by itself.
func (w Write) LooksBackground() bool {
	return w.Kind == WriteReport ||
		w.Kind != WriteDocument && policy.LooksBackground(w.Path, w.Action+w.OperationName)
}

// Clamp returns the write within its caps, with printable text only and no
// values but those of recordFields. The host applies it to all the engine sends.
func (w Write) Clamp(recordFields []string) Write {
	if !slices.Contains([]WriteKind{WriteDocument, WriteSocket, WriteReport}, w.Kind) {
		w.Kind = WriteRequest
	}
	for _, name := range []*string{&w.Method, &w.Scheme, &w.BodyType, &w.Action, &w.ActionField, &w.OperationType, &w.OperationName} {
		*name = printable(*name, maxNameLength)
	}
	for _, text := range []*string{&w.Host, &w.Path, &w.Why} {
		*text = printable(*text, maxTextLength)
	}
	for _, count := range []*int{&w.QueryUnnamed, &w.QueryMore, &w.UnnamedFields, &w.FieldsMore} {
		*count = max(*count, 0)
	}
	w.BodySize = max(w.BodySize, 0)
	w.Query, w.Fields = clampNames(w.Query), clampNames(w.Fields)
	w.Values = maps.Clone(w.Values)
	for name, value := range w.Values {
		if w.Values[name] = printable(value, maxValueLength); !slices.Contains(recordFields, name) {
			delete(w.Values, name)
		}
	}
	return w
}

func clampNames(names []string) []string {
	var kept []string
	for _, name := range names[:min(len(names), MaxNames)] {
		kept = append(kept, printable(name, maxNameLength))
	}
	return kept
}

// printable cuts text to limit characters and turns line breaks and control characters into spaces.
func printable(text string, limit int) string {
	return strings.Map(func(r rune) rune {
		if limit--; limit < 0 {
			return -1
		}
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// A Failure is a request the gate could not or would not pass on.
type Failure struct {
	// Kind is [FaultEgress] or [FaultNetwork].
	Kind FaultKind `json:"kind"`
	Host string    `json:"host"`
	// Message names the host, the cause and the fix, and never a path or query.
	Message string `json:"message"`
	// Document is true when a tab or frame now shows our page about it.
	Document bool `json:"document,omitempty"`
}

// Clamp returns the failure within its caps, with printable text only.
func (f Failure) Clamp() Failure {
	if f.Kind != FaultEgress {
		f.Kind = FaultNetwork
	}
	f.Host, f.Message = printable(f.Host, maxTextLength), printable(f.Message, maxTextLength)
	return f
}

// OurPageHeader marks a response the gate made itself. A site cannot set it.
const OurPageHeader = "X-Theseus"

// The values of [OurPageHeader].
const (
	OurPageFaked   = "faked"   // a faked reply to a write, the "Blocked by Theseus" page included
	OurPageFailure = "failure" // the page that explains a [Failure]
)
