package intent

import (
	"path"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

// A Request is a GET, as far as its intent shows. Its Path is decoded.
type Request struct {
	Host, Path string
	Query      []form.Field
	// Label is that of the control whose press caused it. Own is true for that link's or form's own request.
	Label string
	Own   bool
	// Document is true for a tab or frame, Stream for a socket or event stream, and Code for a script or style sheet.
	// Loading is true when no action asked for it: a page makes it as it loads, or the session starts there.
	Document, Stream, Code, Loading bool
}

// evidence is what a request shows, read once.
type evidence struct {
	Request
	parameters []parameter
	// page is the last segment of the path, without its extension, and action the most specific one that is named.
	// routePage is the last segment of a route that a parameter holds.
	page, action, routePage words.Phrase
	extension               string
	// token is an anti-forgery token, or what may be one. sureToken is one whose name leaves no doubt.
	token, sureToken bool
	// id is a parameter named as one, ownID a number named just "id", and item an id or any other number of a thing.
	id, ownID, item bool
	// content is what a form would store. searches is true for a search or filter, and signsIn for a sign-on step.
	content, searches, signsIn bool
	// showsRead is true when the action, or else the page's name, says that it only shows something.
	// isResource is true when the address only names things, as /orders/3 does, and namesDeed when it says more.
	showsRead, isResource, namesDeed bool
}

type parameter struct {
	value, kind  string       // kind is the name's last word before any bracket: "id" for user_id[2]
	name, action words.Phrase // action is "save" for action=save and for do[save]
}

// isNumber reports whether the value is the number of a thing. 1 is more often "yes".
func (p parameter) isNumber() bool { return p.value != "1" && number.MatchString(p.value) }

// mayBeRoute is wider than [words.IsRoute], as it only ever holds a request: page=post/delete counts too.
func (p parameter) mayBeRoute() bool {
	return words.RouteNames[p.kind] && strings.Contains(p.value, "/") && !strings.ContainsAny(p.value, " :")
}

var (
	sureToken = lazy.Compile(`csrf|xsrf|forgery|nonce$|crumb$|^(sesskey|sectok|sesc|mypostkey)$|` +
		`(form|security|sec|authenticity|verification|request|edit|atl)(token|key|hash)$`)
	maybeToken   = lazy.Compile(`token$|^tok$`)
	otherToken   = lazy.Compile(`(access|api|auth|user|id|page|next|continuation|session|refresh|sync)token$`)
	hexName      = lazy.Compile(`^[0-9a-f]{32}$`)
	signInStep   = lazy.Compile(`(?i)\b(o?auth2?|oidc|openid|saml2?|sso|authoriz\w+|session|login|password)\b`)
	number       = lazy.Compile(`^([1-9]\d*(,\d+)*|[0-9a-fA-F]{8}-[0-9a-fA-F-]{27})$`)
	version      = lazy.Compile(`^v\d+$`)
	year         = lazy.Compile(`^(19|20)\d\d$`)
	sourceFolder = lazy.Compile(`^/(@|src/|node_modules/)`)
	idName       = lazy.Compile(`^(pk|.*ids?)$`)
)

func gather(r Request) *evidence {
	extension := path.Ext(r.Path)
	e := &evidence{Request: r, signsIn: signInStep.MatchString(r.Path)}
	e.page = words.PhraseOf(strings.TrimSuffix(path.Base(r.Path), extension))
	e.extension = strings.ToLower(strings.TrimPrefix(extension, "."))
	for _, field := range r.Query {
		e.add(field)
	}
	e.showsRead = e.action.Shows() || e.action == nil && (pageReads(e.page) || pageReads(e.routePage))
	namesThings := words.IsPlural(e.page.Last()) || isID(path.Base(r.Path))
	e.isResource = namesThings && e.action == nil && !words.ProgramTypes[e.extension]
	e.namesDeed = e.token || e.action != nil || isID(path.Base(path.Dir(r.Path))) || e.item && len(r.Query) > 1
	return e
}

// pageReads asks more of a page than of an action, since edit.php also saves.
func pageReads(page words.Phrase) bool {
	return page.Shows() && (words.Reading.HasAny(page) || page.Asks())
}

func (e *evidence) add(field form.Field) {
	root := words.Phrase(words.Split(form.Root(field.Name)))
	name, value := strings.Join(root, ""), strings.TrimSpace(field.Value)
	p := parameter{value, root.Last(), words.PhraseOf(field.Name), words.PhraseOf(ActionOf(field))}
	e.parameters = append(e.parameters, p)
	e.searches = e.searches || words.SearchNames.HasAny(p.name)
	e.signsIn = e.signsIn || name == "code" || name == "clientid"
	switch {
	case p.value == "" || name == "" || words.CounterNames[p.kind]:
	case sureToken.MatchString(name), hexName.MatchString(field.Name):
		e.token, e.sureToken = true, true
	case maybeToken.MatchString(name) && !otherToken.MatchString(name), name == "hash" && e.Document:
		e.token = true
	case len(p.action) > 0 && (e.action == nil || !words.ModuleNames[p.kind]):
		e.action = p.action
	case words.IsRoute(field.Name, p.value) && words.IsEntry(e.Path):
		e.routePage = words.PhraseOf(path.Base(p.value))
	case idName.MatchString(p.kind):
		e.id, e.item = true, true
		e.ownID = e.ownID || field.Name == "id" && number.MatchString(p.value)
	case p.isNumber():
		e.item = true
	case words.ContentNames[p.kind]:
		e.content = true
	}
}

// aim returns how plainly the query points a verb at something. A filter form's token and values point at nothing.
func (e *evidence) aim() aim {
	guarded := e.token && !e.searches
	switch {
	case guarded && e.item, e.content && !e.searches:
		return withValue
	case guarded, e.id:
		return atItem
	}
	return noAim
}

// isAsset reports whether a source file or picture is asked for, whose name and folder then mean nothing.
func (e *evidence) isAsset() bool {
	isFile := e.extension != "" && !words.ProgramTypes[e.extension] || sourceFolder.MatchString(e.Path)
	isCode := words.CodeTypes[e.extension] || e.Code && isFile
	ofOneItem := e.extension == "js" && number.MatchString(path.Base(path.Dir(e.Path))) // /items/3/delete.js
	isPicture := words.ImageTypes[e.extension] && !e.Document
	namesItem := e.ownID || e.id && !e.Code // a bundler's id is a hash
	return (isCode && !ofOneItem || isPicture) && !e.token && !namesItem
}
