package intent

import (
	"path"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

// isID reports whether a segment of a path names one item.
func isID(segment string) bool {
	isName := version.MatchString(segment) || strings.Count(segment, "-") > 4 || strings.Contains(segment, ".")
	return strings.ContainsAny(segment, "0123456789") && !isName
}

func segmentsOf(route string) []string {
	const maxSegments = 64 // bounds the work; the last one has the rest
	return strings.SplitN(strings.Trim(strings.ReplaceAll(route, ":", "/"), "/"), "/", maxSegments)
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
	found, segments := Finding{}, segmentsOf(route)
	for i, segment := range segments {
		found = found.Or(e.inSegment(segments[:i], segment, segments[i+1:]))
	}
	return found
}

func (e *evidence) inSegment(above []string, segment string, below []string) Finding {
	name, parent := words.PhraseOf(segment), words.Phrase(above).Last()
	verb, force := name.Verb()
	aimed := e.aimOf(above, below)
	isSlug := len(name) > 1 && strings.ContainsAny(segment, "- ")
	isSubject := e.isReadingMatter(above, isSlug) && (isSlug || aimed == noAim) && parent != "Special"
	// A weak verb is a noun in merge_requests and in mail-archive.
	isCompound := len(name) > 1 && words.IsPlural(name.Last()) && !name.IsCommand()
	isNoun := force < words.Changes && isCompound || force < words.NeedsObject && slices.Index(name, verb) > 0
	isSignOnStep := e.signsIn && words.SigningIn[verb] && (len(below) > 0 || !isID(parent))
	switch {
	case force == words.NoVerb, isNoun, isSignOnStep, e.Stream && words.Listening[verb]:
		return Finding{}
	case !e.token && (isSubject || isTitle(segment, parent, isSlug && aimed == noAim)):
		return Finding{}
	case words.SureObjects[verb].HasAny(words.Split(parent)): // /cart/clear
		aimed = withValue
	}
	return weigh("its path", name, aimed)
}

// aimOf returns the aim of a verb between these segments. The query counts only for a verb that comes last.
func (e *evidence) aimOf(above, below []string) aim {
	parent, isLast := words.Phrase(above).Last(), len(below) == 0
	besideID := isID(parent) || !isLast && (isID(below[0]) || below[0] == "id")
	ofMember := isLast && len(above) > 1 && words.IsPlural(above[len(above)-2]) // /users/alice/follow
	aimed := noAim
	switch {
	case besideID && (e.token || isLast && !year.MatchString(parent)):
		aimed = atItem
	case besideID, ofMember:
		aimed = nearItem
	}
	if isLast {
		return max(aimed, e.aim())
	}
	return aimed
}

// isTitle reports whether a segment names a page or a product, as how-to-delete-a-user and toggle-switch do.
func isTitle(segment, parent string, isLooseSlug bool) bool {
	name := words.PhraseOf(segment)
	verb, force := name.Verb()
	isSentence := strings.ContainsAny(segment, "-_+ ") && (len(name) > 4 || words.Prose.HasAny(name))
	isProduct := len(name) > 2 || force <= words.Changes && (verb != name[0] || words.IsPlural(parent))
	return isSentence || isProduct && isLooseSlug && !name.IsCommand()
}

// isReadingMatter reports whether the segments above a name make it a page's subject.
func (e *evidence) isReadingMatter(above []string, isSlug bool) bool {
	subdomain, _, _ := strings.Cut(e.Host, ".")
	folders := words.Split(strings.Join(above, "/"))
	onShelf := words.Shelves[strings.ToLower(words.Phrase(above).Last())] || isSlug && words.Shelves.HasAny(folders)
	inManual := words.Manuals.HasAny(folders) || words.Manuals[subdomain] && len(folders) > 0
	return (inManual || onShelf) && !slices.Contains(above, "admin")
}
