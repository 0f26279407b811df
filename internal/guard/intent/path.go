package intent

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

var (
	version = regexp.MustCompile(`^(v\d+|v?\d+(\.[\dx]+)+)$`)
	year    = regexp.MustCompile(`^(19|20)\d\d$`)
)

// IsID reports whether a segment of a path names one item.
func IsID(segment string) bool {
	isName := version.MatchString(segment) || strings.Count(segment, "-") > 4 || strings.Contains(segment, ".")
	return strings.ContainsAny(segment, "0123456789") && !isName
}

// inPath judges the verbs of a route, as in /logout, /items/3/delete and /deleteUser.do.
func (e evidence) inPath(route string) Finding {
	segments := strings.FieldsFunc(route, func(r rune) bool { return r == '/' || r == ':' })
	if len(segments) == 0 {
		return Finding{}
	}
	last, extension := len(segments)-1, path.Ext(segments[len(segments)-1])
	kind, name := strings.ToLower(strings.TrimPrefix(extension, ".")), phraseOf(segments[last])
	isStaticPage := kind == "html" && len(e.Query) == 0 && len(name) > 2
	switch {
	case fileTypes[kind], isStaticPage, imageTypes[kind] && !e.id && !e.token:
		segments[last] = "" // only the folders of a file can give a command
	case len(name) == 1 && asksFirst[name[0]] && name[0] != "confirm" && !e.token:
		segments = segments[:max(last-1, 0)] // /delete/preview
	case verbs[kind] == noVerb:
		segments[last] = strings.TrimSuffix(segments[last], extension)
	}
	findings := []Finding{{}}
	for i := range segments {
		findings = append(findings, e.inSegment(segments[:i], segments[i], segments[i+1:]))
	}
	return gravest(findings)
}

func (e evidence) inSegment(above []string, segment string, below []string) Finding {
	name, parent := phraseOf(segment), phrase(above).last()
	verb, strength := name.verb()
	if strength == noVerb || e.Stream && listening[verb] || e.signsIn && signingIn[verb] {
		return Finding{}
	}
	isLast, leads := len(below) == 0, name[0] == verb
	isSlug := len(name) > 1 && strings.ContainsAny(segment, "- ")
	ofItem := isLast && (IsID(parent) || e.id)
	isCollection := len(name) > 1 && isPlural(name.last()) && !objects[name.last()] // /merge_requests/4
	aimed := ofItem || !isLast && !isCollection && (IsID(parent) || IsID(below[0]) || below[0] == "id")
	isSubject := e.isReadingMatter(above, isSlug) && (isSlug || !aimed) && parent != "Special"
	if !e.token && (isSubject || isTitle(name, verb, parent, isSlug, aimed)) {
		return Finding{}
	}
	ofMember := isLast && len(name) == 1 && len(above) > 1 && isPlural(above[len(above)-2]) // /users/alice/follow
	context := slices.Concat(words.Split(parent), name)
	guarded := e.token && !e.searches && (isLast || aimed)
	held := true
	switch strength {
	case opensForm:
		fillsBasket := verb == "add" && baskets.HasAny(context)
		held = fillsBasket || isLast && len(name) == 1 && e.content || guarded && leads && !makesNew[verb] && e.item
	case alsoPlace:
		held = leads && (guarded || ofItem && name.isCommand(verb) && !year.MatchString(parent))
	case needsObject:
		if verb == "reset" && !ofItem && slices.Contains(context, "password") || len(above) == 0 && alsoThings[verb] {
			return Finding{} // the link in a reset email opens a form, and /watch/3 shows a film
		}
		hasObject := emptying[verb] && stores.HasAny(context) || !leads && len(name) == 1 ||
			verb == "mark" && objects.HasAny(name) || isLast && e.data && (verb == "save" || verb == "restore")
		held = guarded || hasObject || ofMember || aimed && (leads || isLast && !isSlug)
		if !held && isLast && leads {
			return unsure("its path says %q", verb)
		}
	}
	if !held {
		return Finding{}
	}
	return says("its path", verb)
}

// isTitle reports whether a segment names a page or a product, as how-to-delete-a-user and toggle-switch do.
func isTitle(name phrase, verb, parent string, isSlug, aimed bool) bool {
	switch {
	case len(name) > 4, len(name) > 1 && prose.HasAny(name):
		return true
	case !isSlug, name.isCommand(verb):
		return false
	case verb == "del" || verb == "drop":
		return true
	}
	qualifies := verbs[verb] <= changes && (verb != name[0] || isPlural(parent))
	return !aimed && (len(name) > 2 || qualifies)
}

// isReadingMatter reports whether the segments above a name make it a page's subject.
func (e evidence) isReadingMatter(above []string, isSlug bool) bool {
	if slices.Contains(above, "admin") {
		return false
	}
	if label, _, _ := strings.Cut(e.Host, "."); manuals[label] && len(above) > 0 {
		return true
	}
	for i, segment := range above {
		if manuals.HasAny(words.Split(segment)) || shelves[strings.ToLower(segment)] && (isSlug || i == len(above)-1) {
			return true
		}
	}
	return false
}
