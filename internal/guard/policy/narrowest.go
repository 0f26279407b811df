package policy

import (
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/shape"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// maxFieldNames is the most field names that an entry lists and a person can still check.
	maxFieldNames  = 30
	maxHeaderBytes = 200
	// maxActionDepth is how deep in a JSON body an action's name is looked for.
	maxActionDepth = 2
)

var (
	// actionHeaders carry the name of an operation.
	actionHeaders = []string{
		"Next-Action", "SOAPAction", "X-Amz-Target", "X-Action", "X-Operation",
		"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override",
	}

	headerName = lazy.Compile(`^"?[\w:/#.@-]+"?$`)
	statement  = lazy.Compile(`(?is)(^|")\s*(select|with)\s.*\bfrom\s`)
)

// narrowest returns the entry that matches the request's operation and no other, or nil if there is none.
func narrowest(r parsed) *Allowance {
	route, ok := literalRoute(r.url)
	if !ok {
		return nil
	}
	entry := Allowance{URL: route}
	if !r.url.IsSocket() || r.Method == http.MethodGet {
		entry.Methods = []string{r.Method}
	}
	for _, method := range r.overrides {
		if !effect.IsPlainMethod(method) && !slices.Contains(entry.Methods, method) {
			entry.Methods = append(entry.Methods, method)
		}
	}
	if slices.ContainsFunc(entry.Methods, func(method string) bool { return !shape.IsRouteWord(method) }) {
		return nil
	}
	if !entry.pinHeaders(r) || !entry.pinActions(r) {
		return nil
	}

	namesOperation := entry.namesFields()
	isMessage := len(entry.Methods) == 0
	if !namesOperation && (isMessage || isSharedEndpoint(r) || r.finding.Protocol == "graphql") {
		return nil
	}
	// A name that reads is the whole operation. Elsewhere, which fields are sent may decide what
	// happens, as when a form has one button for a preview and another to save.
	isDescribed := r.finding.BringsData() || len(entry.Operations)+len(entry.Headers) > 0
	if !isDescribed && hasUnreadText(r) {
		return nil
	}
	if !isDescribed && fieldsAreClear(r) && !entry.pinFieldNames(r) {
		return nil
	}
	if !entry.matches(r) {
		return nil
	}
	return &entry
}

// literalRoute returns the pattern of the address's route, with :id for each id. There is none if a segment
// is neither an id nor a route word: it may be private, and a wildcard in its place would match other routes.
func literalRoute(u weburl.URL) (weburl.Pattern, bool) {
	segments := strings.Split(u.Path, "/")
	for i, segment := range segments {
		head, rest := weburl.CutID(segment)
		switch {
		case segment == "" || isWordList(segment, ","):
		case shape.IsID(head) && (rest == "" || shape.IsRouteWord(rest[1:])):
			segments[i] = weburl.IDSegment + rest
		default:
			return weburl.Pattern{}, false
		}
	}
	pattern, err := weburl.ParsePattern(u.Scheme + "://" + u.Authority() + strings.Join(segments, "/"))
	return pattern, err == nil
}

// isWordList reports whether text is route words joined by any of the separators.
func isWordList(text, separators string) bool {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !shape.IsRouteWord(part) })
}

// isSharedEndpoint reports whether the route leaves open what is done. A GET's is told by the names of its fields.
func isSharedEndpoint(r parsed) bool {
	if effect.IsPlainMethod(r.Method) {
		return false
	}
	last := strings.ToLower(path.Base(r.url.Path))
	name := strings.TrimLeft(strings.TrimSuffix(last, path.Ext(last)), "_$")
	isVersion := strings.Trim(name, "v0123456789") == "" && !shape.IsID(last)
	queriesOneItem := name == "query" && shape.IsID(path.Base(path.Dir(r.url.Path)))
	return last == "/" || isVersion || words.SharedEndpoints[name] && !queriesOneItem
}

func fieldsAreClear(r parsed) bool { return !r.query.Unclear && !r.body.Unclear }

func (a *Allowance) pinHeaders(r parsed) bool {
	for _, name := range actionHeaders {
		value := r.Header.Get(name)
		switch {
		case strings.Trim(value, `"`) == "":
		case len(value) > maxHeaderBytes || !headerName.MatchString(value):
			return false
		default:
			a.Headers = with(a.Headers, name, value)
		}
	}
	return true
}

// pinActions names in the entry all that says what the request is to do. It reports false if some of it cannot be.
func (a *Allowance) pinActions(r parsed) bool {
	hasHiddenAction := false
	for i, field := range slices.Concat(r.query.Fields, r.body.Fields) {
		isOwnPage := i < len(r.query.Fields) && opensPage(field) && hasRoot(r.body.Fields, field.Name)
		switch {
		case statement.MatchString(field.Value):
			return false // the next statement may change data
		case isOwnPage:
		case field.Opaque:
			isAction := intent.NamesAction(field.Name)
			hasHiddenAction = hasHiddenAction || isAction || hasAction(membersOf(field), maxActionDepth-1)
		case intent.NamesAction(field.Name) || isOverride(field.Name) || isTrigger(field):
			isPinned := fieldsAreClear(r) && a.pinField(field)
			hasHiddenAction = hasHiddenAction || !isPinned
		case fieldsAreClear(r) && steers(field, r.finding):
			a.pinField(field) // one that is no word is data
		}
	}
	operation := r.finding.Operation
	if operation != "" && !a.isNamedBy(r, operation) && isWordList(operation, ",/") {
		a.Operations = strings.Split(operation, ",")
	}
	return !hasHiddenAction || len(a.Operations) > 0
}

// steers reports whether a field that names no action may still decide what is done.
func steers(field form.Field, finding effect.Finding) bool {
	name := strings.ToLower(strings.TrimLeft(field.Name, "_"))
	mayBeMode := words.ModeFields[name] && !finding.BringsData() && shape.IsRouteWord(field.Value)
	isSwitch := words.Rehearsing.HasAny(words.Split(field.Name))
	return words.RoutingFields[name] || mayBeMode || isSwitch || hasVerbAsValue(field)
}

// isTrigger reports whether a field's value says which of a form's buttons or handlers is meant.
func isTrigger(field form.Field) bool {
	name := words.Split(field.Name)
	isState := slices.Contains(name, "state") || slices.Contains(name, "partial") // javax.faces.ViewState
	return words.Triggers.HasAny(name) && !isState
}

// hasVerbAsValue reports whether a field that is no typed text holds a word such as "list" or "enable".
func hasVerbAsValue(field form.Field) bool {
	name := strings.ToLower(field.Name)
	if words.SearchNames[name] || words.ContentNames[name] || !shape.IsRouteWord(field.Value) {
		return false
	}
	value := words.PhraseOf(field.Value)
	_, force := value.Verb()
	return force >= words.NeedsObject || words.Reading.HasAny(value)
}

// hasUnreadText reports whether a POST carries XML or plain text, whose own words may say what is done.
func hasUnreadText(r parsed) bool {
	contentType := r.Header.Get("Content-Type")
	isText := strings.Contains(contentType, "xml") || strings.HasPrefix(contentType, "text/")
	return r.Method == http.MethodPost && r.body.Unclear && (isText || bytes.HasPrefix(r.Body, []byte("<")))
}

// isNamedBy reports whether the entry's route, fields or headers already hold the operation's name.
// A GraphQL document's never counts as held: there the name is all that tells a request from the next.
func (a *Allowance) isNamedBy(r parsed, operation string) bool {
	if r.finding.Protocol == "graphql" || r.url.IsSocket() {
		return false
	}
	named := words.Split(a.YAML())
	return !slices.ContainsFunc(words.Split(operation), func(word string) bool { return !slices.Contains(named, word) })
}

func (a *Allowance) pinField(field form.Field) bool {
	isSmallNumber := len(field.Value) <= 3 && strings.Trim(field.Value, "0123456789-") == ""
	namesButton := isTrigger(field) && isWordList(field.Value, " $:")
	switch {
	case !shape.IsFieldName(field.Name):
		return false
	case field.Name != form.Root(field.Name):
		a.Present = append(a.Present, field.Name) // do[save] has its action in its name, and a label as its value
	case isSmallNumber || isWordList(field.Value, "/|") || namesButton:
		a.Fields = with(a.Fields, field.Name, field.Value)
	default:
		return false
	}
	return true
}

// pinFieldNames limits the entry to the fields that the request has: one more may be a button
// that saves, and one less the switch that made it a preview. A list's items are only allowed.
func (a *Allowance) pinFieldNames(r parsed) bool {
	a.Only = []string{}
	fields := slices.Concat(r.query.Fields, r.body.Fields)
	for _, field := range fields {
		root := form.Root(field.Name)
		name := field.Name
		if !shape.IsFieldName(name) || strings.ContainsAny(name[len(root):], "0123456789") {
			name = root // the rest is an item's number
		}
		switch {
		case a.lists(field.Name) || slices.Contains(a.Only, name):
		case !shape.IsFieldName(name) && name != "_", len(a.Present)+len(a.Only) >= maxFieldNames:
			return false
		case name == field.Name && len(a.rivals(fields, name)) == 1 && !intent.NamesAction(name):
			a.Present = append(a.Present, name)
		default:
			a.Only = append(a.Only, name)
		}
	}
	return true
}

func hasRoot(fields []form.Field, root string) bool {
	return slices.ContainsFunc(fields, func(field form.Field) bool { return form.Root(field.Name) == root })
}

// hasAction reports whether a field names an action, here or up to depth levels down.
func hasAction(fields []form.Field, depth int) bool {
	return slices.ContainsFunc(fields, func(field form.Field) bool {
		return intent.NamesAction(field.Name) || depth > 0 && hasAction(membersOf(field), depth-1)
	})
}

func membersOf(field form.Field) []form.Field {
	if !field.Opaque {
		return nil
	}
	return form.JSON([]byte(field.Value)).Fields
}

func with(values map[string][]string, name, value string) map[string][]string {
	if values == nil {
		values = map[string][]string{}
	}
	values[name] = []string{value}
	return values
}
