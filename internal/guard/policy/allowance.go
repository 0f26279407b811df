package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// An Allowance picks out requests by URL and, optionally, by method and by the
// fields of their query and body. A field that is repeated or contradicted does not match.
type Allowance struct {
	URL weburl.Pattern `json:"url"`
	// Methods is empty for any method.
	Methods []string `json:"methods,omitempty"`
	// Fields must have exactly these values.
	Fields map[string]string `json:"fields,omitempty"`
	// Present must be there with any value, and Absent must not be there.
	Present []string `json:"present,omitempty"`
	Absent  []string `json:"absent,omitempty"`
}

func (a Allowance) namesFields() bool { return len(a.Fields)+len(a.Present)+len(a.Absent) > 0 }

// String describes the requests that match, for a message.
func (a Allowance) String() string {
	var conditions []string
	for _, name := range slices.Sorted(maps.Keys(a.Fields)) {
		conditions = append(conditions, fmt.Sprintf("%s=%s", name, a.Fields[name]))
	}
	conditions = append(conditions, a.Present...)
	for _, name := range a.Absent {
		conditions = append(conditions, "no "+name)
	}
	text := strings.TrimSpace(strings.Join(a.Methods, "/") + " " + a.URL.String())
	if len(conditions) > 0 {
		text += " with " + strings.Join(conditions, " and ")
	}
	return text
}

func (a Allowance) matches(r parsed) bool {
	if !a.URL.MatchURL(r.url) || !a.takesMethodOf(r) {
		return false
	}
	if !a.namesFields() {
		return true
	}
	if r.query.Unclear || r.body.Unclear {
		return false
	}
	// A form posts to its own page, so ?do=edit may stand beside the button do[preview]. Either way the server only reads.
	fields := slices.DeleteFunc(slices.Clone(r.query.Fields), func(field form.Field) bool {
		return !a.lists(field.Name) && !slices.Contains(a.Absent, field.Name) && intent.NamesAction(field.Name) &&
			field.Name == form.Root(field.Name) && intent.OpensPage(field.Value)
	})
	fields = append(fields, r.body.Fields...)
	for name, want := range a.Fields {
		if field, ok := a.sole(fields, name); !ok || field.Opaque || field.Value != want {
			return false
		}
	}
	for _, name := range a.Present {
		if _, ok := a.sole(fields, name); !ok {
			return false
		}
	}
	return !slices.ContainsFunc(fields, func(field form.Field) bool {
		return slices.ContainsFunc(a.Absent, func(name string) bool { return overlaps(field.Name, name) })
	})
}

// takesMethodOf wants every override listed too: POST with _method=DELETE is not the POST an entry meant.
func (a Allowance) takesMethodOf(r parsed) bool {
	if len(a.Methods) == 0 && !a.namesFields() {
		return true
	}
	if len(a.Methods) > 0 && !slices.Contains(a.Methods, r.Method) {
		return false
	}
	return !slices.ContainsFunc(r.overrides, func(method string) bool {
		return method != r.Method && !isSafe(method) && !slices.Contains(a.Methods, method)
	})
}

// sole returns the field of this name, if no other could stand in its place on the server.
func (a Allowance) sole(fields []form.Field, name string) (form.Field, bool) {
	var rivals []form.Field
	for _, field := range fields {
		if field.Name != name && a.lists(field.Name) {
			continue
		}
		// do[save] beside do[preview] is a second action, where query[page] beside query[type] is only more data.
		sibling := intent.NamesAction(name) && form.Root(form.Fold(field.Name)) == form.Root(form.Fold(name))
		if overlaps(field.Name, name) || sibling {
			rivals = append(rivals, field)
		}
	}
	if len(rivals) != 1 || rivals[0].Name != name {
		return form.Field{}, false
	}
	return rivals[0], true
}

func (a Allowance) lists(name string) bool {
	_, valued := a.Fields[name]
	return valued || slices.Contains(a.Present, name)
}

// overlaps reports whether a server might store two fields in one place, or one inside the other.
func overlaps(a, b string) bool {
	a, b = form.Fold(a)+"[", form.Fold(b)+"["
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
