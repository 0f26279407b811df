package intent

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/profiles/internal/words"
)

var (
	// notAnID has digits, but is a version or a year.
	notAnID = regexp.MustCompile(`^(v\d+|v?\d+(\.[\dx]+)+|(19|20)\d\d)$`)
	year    = regexp.MustCompile(`^(19|20)\d\d$`)
)

func isID(segment string) bool {
	return strings.ContainsAny(segment, "0123456789") && !notAnID.MatchString(segment) && strings.Count(segment, "-") < 5
}

// inPath finds /logout, /items/3/delete and /deleteUser.do.
func (e evidence) inPath(route string) string {
	segments := strings.FieldsFunc(route, func(r rune) bool { return r == '/' })
	if len(segments) == 0 {
		return ""
	}
	last := len(segments) - 1
	extension := path.Ext(segments[last])
	switch kind := strings.ToLower(strings.TrimPrefix(extension, ".")); {
	case codeTypes[kind], imageTypes[kind]:
		// Only /photos/delete/a.png, opened as a page, is more than an asset in a folder of that name.
		if !e.token && !e.id {
			if !e.Document || codeTypes[kind] {
				return ""
			}
			segments[last] = ""
		}
	case fileTypes[kind], kind == "html" && len(e.Query) == 0 && len(phraseOf(segments[last])) > 2: // a page of a static site
		segments[last] = ""
	}
	if _, strength := phraseOf(extension).verb(); strength == noVerb {
		segments[last] = strings.TrimSuffix(segments[last], extension)
	}
	if tail := phraseOf(segments[last]); len(tail) == 1 && describing[tail[0]] && !e.token {
		segments = segments[:max(last-1, 0)] // /delete/preview
	}
	for i := range segments {
		if verb, strength := e.verbAt(segments, i); strength != noVerb {
			if sign := e.sign("its path", verb, strength); sign != "" {
				return sign
			}
		}
	}
	return ""
}

// guardsMember finds a link such as /orders/5/dispatch?csrf=..., whose verb we may not know.
func (e evidence) guardsMember(route string) bool {
	parent, name := path.Split(route)
	action := phraseOf(name)
	plural := strings.HasSuffix(action.last(), "s")
	return e.Document && e.guarded && len(e.parameters) == 1 && isID(path.Base(parent)) && !isID(name) && !plural && !action.reads()
}

// A step is one segment of a path, with what stands around it.
type step struct {
	words    phrase
	verb     string
	strength force
	// parent is the segment before, or "".
	parent string
	isLast bool
	// slug is true for words joined by hyphens or spaces, as people name things.
	slug bool
	// ofOne is true when an id stands before it or in the query, and aimed when one stands on either side.
	ofOne, aimed bool
	// ofMember is true for the last of /users/alice/follow.
	ofMember bool
}

// verbAt returns the verb in one segment, if what stands around it makes it a command.
func (e evidence) verbAt(segments []string, i int) (string, force) {
	colon := strings.LastIndexByte(segments[i], ':') // Special:UserLogout, 3:archive
	name := segments[i][colon+1:]
	s := step{words: phraseOf(name), isLast: i == len(segments)-1}
	if s.verb, s.strength = s.words.verb(); s.strength == noVerb {
		return "", noVerb
	}
	if i > 0 {
		s.parent = segments[i-1]
	}
	s.slug = len(s.words) > 1 && strings.ContainsAny(name, "- ")
	s.ofOne = isID(s.parent) || colon > 0 && isID(segments[i][:colon]) || e.id && s.isLast
	s.aimed = s.ofOne || !s.isLast && (isID(segments[i+1]) || segments[i+1] == "id" || year.MatchString(segments[i+1]))
	if i == 0 && alsoThings[s.verb] || s.namesCollection() {
		s.ofOne, s.aimed = false, false
	}
	s.ofMember = s.isLast && (year.MatchString(s.parent) || i > 1 && strings.HasSuffix(segments[i-2], "s"))

	isSubject := s.isTitle() || e.isReadingMatter(segments[:i], s.slug, s.aimed && !s.slug)
	if isSubject && !e.token && (s.strength != signsOut || colon < 0) || !e.commands(s) {
		return "", noVerb
	}
	return s.verb, s.strength
}

// namesCollection reports whether a verb only qualifies a plural, as in /merge_requests/4.
func (s step) namesCollection() bool {
	last := s.words.last()
	return s.strength <= needsObject && !s.isLast && last != s.verb && strings.HasSuffix(last, "s") && !objects[last]
}

// isTitle reports whether the words name a page or a product, as how-to-delete-a-user and toggle-switch do.
func (s step) isTitle() bool {
	switch {
	case len(s.words) > 4, len(s.words) > 1 && prose.HasAny(s.words):
		return true
	case !s.slug || objects.HasAny(s.words) && (len(s.words) == 2 || slices.Contains(s.words, "all")):
		return false
	case s.verb == "del" || s.verb == "drop":
		return true
	}
	return !s.aimed && (len(s.words) > 2 || s.strength == changes && (s.verb != s.words[0] || strings.HasSuffix(s.parent, "s")))
}

// commands reports whether there is enough beside a verb for its force.
func (e evidence) commands(s step) bool {
	if s.strength <= alsoPlace && !s.aimed && e.searches() {
		return false // a list's own form carries a token too: /trash?q=rope&csrf=...
	}
	switch s.strength {
	case needsObject:
		return e.hasObject(s)
	case alsoPlace:
		return s.verb == s.words[0] && s.words.isCommand(s.verb) && (s.isLast && s.ofOne || e.token && (s.isLast || s.aimed))
	case opensForm:
		return e.fillsForm(s)
	}
	return true
}

func (e evidence) searches() bool {
	return slices.ContainsFunc(e.parameters, func(p parameter) bool { return searching.HasAny(p.name) })
}

func (e evidence) hasObject(s step) bool {
	switch {
	case s.verb == "reset" && !s.ofOne && slices.Contains(append(words.Split(s.parent), s.words...), "password"):
		return false // the link in a reset email opens a form
	case e.signsIn && signingIn[s.verb]:
		return false
	case e.token, s.emptiesStore(), s.verb == "mark" && objects.HasAny(s.words):
		return true
	case s.isLast && e.data && (s.verb == "save" || s.verb == "restore"):
		return true
	}
	return s.aimed && (s.verb == s.words[0] || !s.slug) || s.ofMember && len(s.words) == 1
}

// fillsForm tells /posts/3/update?title=New from the /posts/3/update that shows the form.
func (e evidence) fillsForm(s step) bool {
	switch {
	case s.verb == "add" && isBasket(s.parent), e.token && s.verb == s.words[0] && (s.aimed || s.isLast && !makesNew[s.verb] && s.verb != "change"):
		return true
	case !s.isLast || s.verb == "register":
		return false
	}
	return len(s.words) == 1 && e.carriesContent() || s.aimed && e.data && !makesNew[s.verb]
}

func (s step) emptiesStore() bool {
	return emptying[s.verb] && slices.ContainsFunc(append(words.Split(s.parent), s.words...), func(word string) bool {
		return isBasket(word) || stores[strings.TrimPrefix(word, s.verb)]
	})
}

// isReadingMatter reports whether the segments above a verb make it a page's subject.
func (e evidence) isReadingMatter(above []string, slug, aimed bool) bool {
	if aimed || slices.Contains(above, "admin") {
		return false
	}
	if label, _, _ := strings.Cut(e.Host, "."); manuals[label] && len(above) > 0 {
		return true
	}
	for i, segment := range above {
		names := words.Split(segment)
		if manuals.HasAny(names) || len(names) == 1 && shelves[names[0]] && (slug || i == len(above)-1) {
			return true
		}
	}
	return false
}

// IsID reports whether a segment of a path names one item.
func IsID(segment string) bool { return isID(segment) && !strings.Contains(segment, ".") }
