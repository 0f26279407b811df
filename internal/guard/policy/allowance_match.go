package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/shape"
	"github.com/theseus/theseus/internal/guard/words"
)

// conditions are an entry's checks after its URL, from the coarsest to the finest.
// Each returns what is wrong, or "", and quotes no value of the request.
var conditions = []func(Allowance, parsed) string{
	Allowance.checkMethod,
	Allowance.checkOperation,
	Allowance.checkHeaders,
	Allowance.checkValues,
	Allowance.checkOtherFields,
}

func (a Allowance) matches(r parsed) bool {
	if !a.URL.MatchURL(r.url) {
		return false
	}
	_, failure := a.firstFailure(r)
	return failure == ""
}

// firstFailure returns how many conditions the request meets, and what is wrong with the next.
func (a Allowance) firstFailure(r parsed) (met int, failure string) {
	for i, check := range conditions {
		if failure := check(a, r); failure != "" {
			return i, failure
		}
	}
	return len(conditions), ""
}

// checkMethod wants every override listed too: POST with _method=DELETE is not the POST an entry meant.
func (a Allowance) checkMethod(r parsed) string {
	if len(a.Methods) == 0 && !a.namesFields() {
		return ""
	}
	if len(a.Methods) > 0 && !slices.Contains(a.Methods, r.Method) {
		return "methods does not list the request's method"
	}
	for _, method := range r.overrides {
		if method != r.Method && !effect.IsPlainMethod(method) && !slices.Contains(a.Methods, method) {
			return "the request overrides its method with one that methods does not list"
		}
	}
	return ""
}

func (a Allowance) checkOperation(r parsed) string {
	if len(a.Operations) == 0 {
		return ""
	}
	if r.finding.Operation == "" {
		return "the request names no operation, or two that disagree"
	}
	for name := range strings.SplitSeq(r.finding.Operation, ",") {
		if !slices.Contains(a.Operations, name) {
			return "operation does not list the request's operation"
		}
	}
	return ""
}

func (a Allowance) checkHeaders(r parsed) string {
	for _, name := range slices.Sorted(maps.Keys(a.Headers)) {
		switch got := r.Header.Values(name); {
		case len(got) == 0:
			return "the header " + name + " is missing"
		case len(got) > 1:
			return "the header " + name + " comes twice"
		case !slices.Contains(a.Headers[name], got[0]):
			return "the header " + name + " has another value"
		}
	}
	return ""
}

func (a Allowance) checkValues(r parsed) string {
	if !a.readsFields() {
		return ""
	}
	if r.query.Unclear || r.body.Unclear {
		return "the request's fields cannot be read for sure, as in a list or a large or compressed body"
	}
	fields := a.fieldsOf(r)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(a.Fields)), a.Present) {
		rivals := a.rivals(fields, name)
		wanted, needsValue := a.Fields[name]
		switch {
		case !slices.ContainsFunc(rivals, func(field form.Field) bool { return field.Name == name }):
			return "the field " + name + " is missing"
		case len(rivals) > 1:
			return "the field " + name + " comes twice, or beside another that a server may take for it"
		case needsValue && (rivals[0].Opaque || !slices.Contains(wanted, rivals[0].Value)):
			return "the field " + name + " has another value"
		}
	}
	return ""
}

func (a Allowance) checkOtherFields(r parsed) string {
	if len(a.Absent) == 0 && a.Only == nil {
		return ""
	}
	for _, field := range slices.Concat(r.query.Fields, r.body.Fields) {
		for _, name := range a.Absent {
			if overlaps(field.Name, name) {
				return "the field " + name + " is there, which absent forbids"
			}
		}
		isListed := a.lists(field.Name) || slices.Contains(a.Only, field.Name) ||
			slices.Contains(a.Only, form.Root(field.Name))
		switch {
		case a.Only == nil || isListed:
		case shape.IsFieldName(field.Name):
			return "only does not list the field " + field.Name
		default:
			return "only does not list one of the request's fields"
		}
	}
	return ""
}

// fieldsOf leaves out an action of the address that only opens a page. A form posts to its
// own page, so ?do=edit may stand beside the button do[preview], and is no second command.
func (a Allowance) fieldsOf(r parsed) []form.Field {
	query := slices.DeleteFunc(slices.Clone(r.query.Fields), func(field form.Field) bool {
		return !a.lists(field.Name) && opensPage(field)
	})
	return append(query, r.body.Fields...)
}

func opensPage(field form.Field) bool {
	return intent.NamesAction(field.Name) && field.Name == form.Root(field.Name) && words.Pages[field.Value]
}

// rivals returns the fields that could stand for this name on the server.
func (a Allowance) rivals(fields []form.Field, name string) []form.Field {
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
	return rivals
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
