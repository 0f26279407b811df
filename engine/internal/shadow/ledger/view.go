package ledger

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/text/lazy"
)

var (
	// neutralName is a parameter that does not say which items are wanted.
	neutralName = lazy.Compile(`^(|t|ts|v|timestamp|cachebust|nocache|format|locale|lang|context|limit|size|` +
		`pagesize|perpage|per|max|maxresults|top|take|first|last|end|count|withcount|embed|expand|populate|` +
		`select|depth|view|dir|direction|apiversion|(sort|order|include|fields).*)$`)
	sizeName   = lazy.Compile(`^(limit|size|pagesize|perpage|per|max|maxresults|top|take|first|end|count)$`)
	pageName   = lazy.Compile(`^(page|pagenumber|pagenum|pageindex|p)$`)
	offsetName = lazy.Compile(`^(offset|skip|start|startindex|range|cursor|after|before|pagetoken)$`)
	searchName = lazy.Compile(`^(page|pagesize|perpage|limit|offset|cursor|filters?|sort|sortby|orderby)$`)
	// groupName is a parameter that only holds others, as in filter[state] and page[size].
	groupName = lazy.Compile(`^(filters?|where|page|pagination|input|params|options|eq|equals)$`)
)

// A View is the part of a collection that a read asks for.
type View struct {
	// later is true for any page but the first.
	later bool
	// paged is true if the read says how many items it wants, or which page.
	paged bool
	// filters are the values wanted, by the folded name of their parameter.
	filters map[string][]string
}

// ViewOf reads the parameters of a read: a URL's query, or the arguments of a call.
func ViewOf(parameters *tree.Object) View {
	v := View{filters: map[string][]string{}}
	for name, value := range parameters.All() {
		v.add(strings.FieldsFunc(name, func(r rune) bool { return r == '[' || r == ']' }), value)
	}
	return v
}

func (v *View) add(path []string, value any) {
	if text := tree.Text(value); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		if parsed, ok := tree.Parse([]byte(text)); ok {
			value = parsed
		}
	}
	if members := tree.AsObject(value); members != nil {
		for name, member := range members.All() {
			v.add(slices.Concat(path, []string{name}), member)
		}
		return
	}
	wanted := textsOf(value)
	name := nameOf(path)
	v.paged = v.paged || sizeName.MatchString(name) || pageName.MatchString(name) || offsetName.MatchString(name)
	switch {
	case len(wanted) == 0, neutralName.MatchString(name):
	case pageName.MatchString(name):
		v.later = v.later || wanted[0] != "0" && wanted[0] != "1"
	case offsetName.MatchString(name):
		v.later = v.later || wanted[0] != "0"
	case name == "ids" || name == "id" || name == "idin":
		isSeparator := func(r rune) bool { return r == ',' || r == '(' || r == ')' }
		v.filters["id"] = append(v.filters["id"], strings.FieldsFunc(strings.Join(wanted, ","), isSeparator)...)
	default:
		v.filters[name] = append(v.filters[name], wanted...)
	}
}

// nameOf returns "state" for filter[state][eq], and "page" for page[number].
func nameOf(path []string) string {
	var name, group string
	for _, part := range path {
		if groupName.MatchString(Fold(part)) {
			group = Fold(part)
			continue
		}
		name += Fold(part)
	}
	if name == "" || group == "page" && name == "number" {
		return group
	}
	return name
}

// textsOf leaves out the values that filter nothing.
func textsOf(value any) []string {
	if list, isList := value.([]any); isList {
		var texts []string
		for _, item := range list {
			texts = append(texts, textsOf(item)...)
		}
		return texts
	}
	text := strings.TrimPrefix(tree.Text(value), "eq.")
	if slices.Contains([]string{"", "all", "any", "*", "null", "undefined"}, strings.ToLower(text)) {
		return nil
	}
	return []string{text}
}

// AsksForPage reports whether some of a request's fields are those of a search, such as limit or filters.
func AsksForPage(fields *tree.Object) bool {
	for name := range fields.All() {
		if searchName.MatchString(Fold(name)) {
			return true
		}
	}
	return false
}

// IsLater reports whether the view is of any page but the first.
func (v View) IsLater() bool { return v.later }

// IsWhole reports whether the view has no filter.
func (v View) IsWhole() bool { return len(v.filters) == 0 }

// Holds reports whether the item surely passes every filter. Only the server knows how it searches, so a
// parameter that is no field of the item holds nothing.
func (v View) Holds(item *tree.Object) bool {
	fields := map[string]string{}
	for name, value := range item.All() {
		fields[Fold(name)] = tree.Text(value)
	}
	for name, wanted := range v.filters {
		if !slices.Contains(wanted, fields[name]) {
			return false
		}
	}
	return true
}
