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
func (e *evidence) inPath(route string) Finding {
	folder, file := path.Split(route)
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
	isStaticPage := extension == "html" && len(e.Query) == 0 && len(words.Split(file)) > 2
	isPicture := words.ImageTypes[extension] && !e.id && !e.token
	switch {
	case words.FileTypes[extension], isStaticPage, isPicture:
		route = folder + "file" // only the folders of a file can give a command
	case file == "preview" && !e.token:
		route = path.Dir(path.Clean(folder)) // /delete/preview
	case words.ProgramTypes[extension], words.CodeTypes[extension], words.ImageTypes[extension], extension == "html":
		route = strings.TrimSuffix(route, path.Ext(file))
	}
	found := noSign
	segments := strings.FieldsFunc(route, func(r rune) bool { return r == '/' || r == ':' })
	for i, segment := range segments {
		found = found.Or(e.inSegment(segments[:i], segment, segments[i+1:]))
	}
	return found
}

func (e *evidence) inSegment(above []string, segment string, below []string) Finding {
	name, parent := words.PhraseOf(segment), words.Phrase(above).Last()
	verb, force := name.Verb()
	if force == words.NoVerb {
		return noSign
	}
	aimed := e.aimOf(above, below)
	isSlug := len(name) > 1 && strings.ContainsAny(segment, "- ")
	isSubject := e.isReadingMatter(above, isSlug) && (isSlug || aimed == noAim) && parent != "Special"
	// A weak verb is a noun in merge_requests, and in plugin-install unless it is aimed.
	isCompound := len(name) > 1 && words.IsPlural(name.Last()) && !name.IsCommand()
	isNoun := force < words.Changes && isCompound || force < words.NeedsObject && verb != name[0]
	isSignOnStep := e.signsIn && words.SigningIn[verb] && (len(below) > 0 || !IsID(parent))
	switch {
	case isNoun, isSignOnStep, e.Stream && words.Listening[verb]:
		return noSign
	case !e.token && (isSubject || isTitle(name, parent, isSlug && aimed == noAim)):
		return noSign
	case force == words.OpensForm && words.MakesNew[verb] && !e.content:
		aimed = noAim
	}
	if withParent := append(words.Phrase{verb}, words.Split(parent)...); withParent.IsSure() {
		aimed = withValue // /cart/clear
	}
	return weigh("its path", name, aimed)
}

// aimOf returns the aim of a verb between these segments.
func (e *evidence) aimOf(above, below []string) aim {
	parent := words.Phrase(above).Last()
	if len(below) > 0 {
		switch {
		case !IsID(parent) && !IsID(below[0]) && below[0] != "id":
			return noAim
		case e.token:
			return atItem
		}
		return nearItem
	}
	switch {
	case IsID(parent) && !year.MatchString(parent):
		return max(e.aim(), atItem)
	case IsID(parent), len(above) > 1 && words.IsPlural(above[len(above)-2]): // /users/alice/follow
		return max(e.aim(), nearItem)
	}
	return e.aim()
}

// isTitle reports whether a segment names a page or a product, as how-to-delete-a-user and toggle-switch do.
func isTitle(name words.Phrase, parent string, isLooseSlug bool) bool {
	if len(name) > 4 || len(name) > 1 && words.Prose.HasAny(name) {
		return true
	}
	if !isLooseSlug || name.IsCommand() {
		return false
	}
	verb, force := name.Verb()
	return len(name) > 2 || force <= words.Changes && (verb != name[0] || words.IsPlural(parent))
}

// isReadingMatter reports whether the segments above a name make it a page's subject.
func (e *evidence) isReadingMatter(above []string, isSlug bool) bool {
	if len(above) == 0 || slices.Contains(above, "admin") {
		return false
	}
	subdomain, _, _ := strings.Cut(e.Host, ".")
	folders := words.Split(strings.Join(above, "/"))
	onShelf := words.Shelves[strings.ToLower(above[len(above)-1])] || isSlug && words.Shelves.HasAny(folders)
	return words.Manuals[subdomain] || words.Manuals.HasAny(folders) || onShelf
}
