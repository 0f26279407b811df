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
	case assetTypes[kind]:
		// Only /photos/delete/a.png, opened as a page, is more than an asset in a folder of that name.
		if !e.token && !e.id {
			if !e.Document {
				return ""
			}
			segments[last] = ""
		}
	case fileTypes[kind]:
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

// verbAt returns the verb in one segment, if what stands around it makes it a command.
func (e evidence) verbAt(segments []string, i int) (string, force) {
	name := segments[i]
	name = name[strings.LastIndexByte(name, ':')+1:] // Special:UserLogout, items/3:archive
	segment := phraseOf(name)
	verb, strength := segment.verb()
	if strength == noVerb {
		return "", noVerb
	}
	var (
		isLast = i == len(segments)-1
		alone  = len(segment) == 1
		slug   = !alone && strings.ContainsAny(name, "- ")

		idBefore = i > 0 && isID(segments[i-1]) || name != segments[i] && isID(segments[i])
		idAfter  = !isLast && (isID(segments[i+1]) || segments[i+1] == "id" || year.MatchString(segments[i+1]) && strength != alsoPlace)
		// A year is an id too, unless the verb may be a place: /2024/archive.
		ofMember = isLast && i > 0 && (year.MatchString(segments[i-1]) || i > 1 && strings.HasSuffix(segments[i-2], "s"))
		aimed    = idBefore || idAfter || e.id && isLast
	)
	title := len(segment) > 4 || !alone && prose.HasAny(segment) || slug && len(segment) > 2 && !slices.Contains(segment, "all") && !aimed
	if !e.token && (title || e.isReadingMatter(segments[:i], slug, aimed && !slug)) {
		return "", noVerb
	}
	var held bool
	switch strength {
	case needsObject:
		empties := (verb == "clear" || verb == "empty" || verb == "reset") && len(segment)+i > 1 && emptiesStore(segments[max(i-1, 0):])
		held = e.token || (aimed || ofMember && alone) && (verb == segment[0] || !slug) || empties ||
			verb == "mark" && !alone || verb == "save" && isLast && e.data
	case alsoPlace:
		held = isLast && (alone || !slug && verb == segment[0]) && (e.token || idBefore || e.id)
	case opensForm:
		intoBasket := verb == "add" && i > 0 && isBasket(segments[i-1])
		held = intoBasket || e.token && (isLast || idAfter) && !slug ||
			isLast && (aimed && e.data && verb != "reply" && verb != "add" && verb != "create" || e.carriesContent() && alone && verb != "register")
	default:
		held = true
	}
	if !held {
		return "", noVerb
	}
	return verb, strength
}

func emptiesStore(segments []string) bool {
	return slices.ContainsFunc(words.Split(strings.Join(segments, "/")), func(word string) bool {
		return isBasket(word) || slices.Contains([]string{"cache", "trash", "log", "logs", "all", "data", "database", "db", "queue", "history"}, word)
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
