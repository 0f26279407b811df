package verdict

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/text/lazy"
)

// A likeness is how near a request comes to an expected write. A higher one is nearer.
type likeness int

const (
	otherRoute likeness = iota
	otherMethod
	otherOperation
	lacksField
	otherValue
	notByAction
	same
)

// A comparison is how one request differs from an expected write. It quotes no value.
type comparison struct {
	likeness likeness
	// field is the first field that was missing or that differed.
	field string
	why   string
}

func (w ExpectedWrite) compare(request traffic.Write, values traffic.Values) comparison {
	if !w.hasRoute(request, values) {
		return comparison{}
	}
	name := request.String()
	if !w.hasMethod(request, values) {
		return comparison{otherMethod, "", name + " has another method"}
	}
	if w.Action != "" && w.Action != request.Action {
		return comparison{otherOperation, "", name + " has another action"}
	}
	if w.Operation != "" && w.Operation != request.OperationName && w.Operation != request.Operation {
		return comparison{otherOperation, "", name + " has another operation"}
	}
	for _, field := range w.fieldNames() {
		_, hasValue := w.Values[field]
		listed := slices.Contains(request.Fields, field) || slices.Contains(request.Query, field)
		if len(textsOf(field, values)) > 0 || listed && !hasValue {
			continue
		}
		if values.Partial || listed {
			return comparison{lacksField, field, name + " has no field " + field + " among those that could be read"}
		}
		if like := likeField(field, values); like != "" {
			return comparison{lacksField, field, name + " has no field " + field + ", but has " + like}
		}
		return comparison{lacksField, field, name + " has no field " + field}
	}
	for _, field := range slices.Sorted(maps.Keys(w.Values)) {
		if !slices.Contains(textsOf(field, values), plainText(w.Values[field])) {
			return comparison{otherValue, field, name + " has another value in its field " + field}
		}
	}
	return comparison{likeness: same}
}

// hasRoute tries the real path too, since the one that is kept has ":param" in place of an id.
func (w ExpectedWrite) hasRoute(request traffic.Write, values traffic.Values) bool {
	if w.Host != "" && w.Host != request.Host {
		return false
	}
	if pathMatches(w.Path, request.Path) {
		return true
	}
	address, err := url.Parse(values.URL)
	if err != nil || values.URL == "" {
		return false
	}
	return pathMatches(w.Path, address.EscapedPath()) || pathMatches(w.Path, address.Path)
}

// pathMatches compares by segment. A final slash does not matter.
func pathMatches(pattern, path string) bool {
	want := strings.Split(strings.TrimSuffix(pattern, "/"), "/")
	got := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for i, segment := range want {
		if segment == "**" && i == len(want)-1 {
			return true
		}
		if i == len(got) {
			return false
		}
		isWildcard := segment == "*" || strings.HasPrefix(segment, ":")
		if !isWildcard && segment != got[i] {
			return false
		}
	}
	return len(want) == len(got)
}

var bracketsAsDots = strings.NewReplacer("[]", "", "[", ".", "]", "")

// envelope matches what a protocol wraps around an operation's own fields: the place in a batch,
// and the key that GraphQL, tRPC and JSON-RPC put them under.
var envelope = lazy.Compile(`^(?:\d+\.)?(?:(?:variables|json|params)\.)?`)

// textsOf returns what a request has under a name. A form's issue[title] answers to issue.title, the items of a
// JSON list to the list's name, and a field inside an [envelope] to its name without that.
func textsOf(name string, values traffic.Values) []string {
	name = bracketsAsDots.Replace(name)
	answersTo := func(dotted string) bool { return dotted == name || strings.TrimRight(dotted, "0123456789") == name+"." }
	var texts []string
	for _, field := range values.Fields {
		dotted := bracketsAsDots.Replace(field.Name)
		if answersTo(dotted) || answersTo(envelope.ReplaceAllString(dotted, "")) {
			texts = append(texts, plainText(field.Text))
		}
	}
	return texts
}

// likeField returns the name of a field that differs from name only in what it is nested in, or "".
func likeField(name string, values traffic.Values) string {
	dotted := bracketsAsDots.Replace(name)
	last := dotted[strings.LastIndexByte(dotted, '.')+1:]
	for _, field := range values.Fields {
		parts := strings.Split(bracketsAsDots.Replace(field.Name), ".")
		// A key of a JSON object may be data, which no message quotes.
		isPlain := !slices.ContainsFunc(parts, func(part string) bool { return !plainKey.MatchString(part) })
		if isPlain && strings.EqualFold(parts[len(parts)-1], last) {
			return strings.Join(parts, ".")
		}
	}
	return ""
}

var plainKey = lazy.Compile(`^(?:[A-Za-z_]{1,30}|\d{1,3})$`)

// hasMethod also takes the method that a form asks for in _method, as it can send only a POST.
func (w ExpectedWrite) hasMethod(request traffic.Write, values traffic.Values) bool {
	isWanted := func(method string) bool { return strings.EqualFold(method, w.Method) }
	return w.Method == request.Method ||
		request.Method == http.MethodPost && slices.ContainsFunc(textsOf("_method", values), isWanted)
}

// plainText removes what a browser adds to typed text, as a form does when it ends lines with CR LF.
func plainText(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(norm.NFC.String(text), "\r\n", "\n"))
}
