// Package intent tells a GET that gives a command from one that reads. A GET
// that shows a sign of a command is one, unless it also shows that it reads.
// Start at [Judge]. No application is known by name.
package intent

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/words"
)

// A Request is a GET, as far as its intent shows.
type Request struct {
	// Path is decoded.
	Host, Path string
	Query      []form.Field
	// Document is true for a tab or frame, Stream for a socket or event stream, and Code for a script or style sheet.
	Document, Stream, Code bool
	// Loading is true when no action asked for it: a page makes it as it loads, or the session starts there.
	Loading bool
	// Label is that of the control whose press caused it. Own is true for that link's or form's own request.
	Label string
	Own   bool
}

// An Outcome is what a GET seems to do. The graver one is the greater.
type Outcome int

// The outcomes.
const (
	Reads Outcome = iota
	Unsure
	Command
)

// A Finding is an outcome with its reason, which quotes only our own vocabulary and never the request.
type Finding struct {
	Outcome Outcome
	Why     string
}

func command(why string, a ...any) Finding { return Finding{Command, fmt.Sprintf(why, a...)} }
func unsure(why string, a ...any) Finding  { return Finding{Unsure, fmt.Sprintf(why, a...)} }

// says is the finding for a verb that counts as a command.
func says(where, verb string) Finding {
	if verbs[verb] == signsOut {
		return command("it signs out, which would end the real login")
	}
	return command("%s says %q", where, verb)
}

// Judge looks for each sign of a command, and returns the gravest finding.
func Judge(r Request) Finding {
	e := gather(r)
	if e.isAsset() {
		return Finding{}
	}
	findings := []Finding{e.inPath(r.Path)}
	for _, p := range e.parameters {
		findings = append(findings, e.inAction(p), e.inName(p), e.inValue(p))
	}
	found := gravest(append(findings, e.inToken(), e.inLabel()))
	if found.Outcome == Unsure && r.Loading {
		return Finding{}
	}
	return found
}

func gravest(findings []Finding) Finding {
	return slices.MaxFunc(findings, func(a, b Finding) int { return int(a.Outcome - b.Outcome) })
}

// evidence is what a request shows, read once.
type evidence struct {
	Request
	parameters []parameter
	// page is the last segment of the path, without its extension, and action the most specific one that is named.
	page, action phrase
	extension    string
	// token is an anti-forgery token, or what may be one. sureToken is one whose name leaves no doubt.
	token, sureToken bool
	// id is a parameter named as one, ownID one named just "id", and item an id or any other number of a thing.
	id, ownID, item bool
	// data is any parameter that is no token, action, route or counter. content is one that a form would store.
	data, content bool
	// searches is true for a search or filter, and signsIn for a step of signing in.
	searches, signsIn bool
}

var (
	sureToken = regexp.MustCompile(`csrf|xsrf|forgery|nonce$|crumb$|^(sesskey|sectok|sesc|mypostkey)$|` +
		`(form|security|sec|authenticity|verification|request|edit|atl)(token|key|hash)$`)
	otherToken = regexp.MustCompile(`(access|api|auth|user|id|page|next|continuation|session|refresh|sync)token$`)
	hexName    = regexp.MustCompile(`^[0-9a-f]{32}$`)
	signInStep = regexp.MustCompile(`(?i)\b(o?auth2?|oidc|openid|saml2?|sso|authorize|authorization|session|login)\b`)
	number     = regexp.MustCompile(`^([1-9]\d*(,\d+)*|[0-9a-fA-F]{8}-[0-9a-fA-F-]{27})$`)
	idName     = regexp.MustCompile(`^(pk|.*ids?)$`)
)

func gather(r Request) evidence {
	e := evidence{Request: r, signsIn: signInStep.MatchString(r.Path)}
	name, extension := path.Base(r.Path), path.Ext(r.Path)
	e.page = phraseOf(strings.TrimSuffix(name, extension))
	e.extension = strings.ToLower(strings.TrimPrefix(extension, "."))
	for _, field := range r.Query {
		e.add(parameter{field.Name, strings.TrimSpace(field.Value), phraseOf(field.Name), words.Split(form.Root(field.Name))})
	}
	return e
}

func (e *evidence) add(p parameter) {
	e.parameters = append(e.parameters, p)
	joined, last := strings.Join(p.root, ""), p.root.last()
	mayBeToken := strings.HasSuffix(joined, "token") && !otherToken.MatchString(joined) || joined == "tok"
	e.searches = e.searches || searching.HasAny(p.name)
	e.signsIn = e.signsIn || joined == "code" || joined == "clientid"
	switch {
	case p.value == "" || last == "":
	case sureToken.MatchString(joined), hexName.MatchString(p.raw):
		e.token, e.sureToken = true, true
	case mayBeToken, joined == "hash" && e.Document:
		e.token = true
	case NamesAction(p.raw):
		if len(p.action()) > 0 && (e.action == nil || !moduleNames[last]) {
			e.action = p.action()
		}
	case counters[last], routeNames[last]:
	case idName.MatchString(last):
		e.id, e.item, e.data = true, true, true
		e.ownID = e.ownID || joined == "id" && strings.ContainsAny(p.value, "0123456789")
	default:
		e.data = true
		e.item = e.item || number.MatchString(p.value) && (p.value != "1" || objects[last])
		e.content = e.content || contentNames[last]
	}
}

// isAsset reports whether a file is asked for, whose name and folder then mean nothing.
func (e evidence) isAsset() bool {
	if e.token || e.id {
		return false
	}
	ofOneItem := number.MatchString(path.Base(path.Dir(e.Path))) // /items/3/delete.js
	isFile := e.extension != "" && !programTypes[e.extension] || strings.HasPrefix(e.Path, "/@")
	return (codeTypes[e.extension] || e.Code && isFile) && !ofOneItem || imageTypes[e.extension] && !e.Document
}

// showsRead reports whether the action, or else the page's name, says that it only shows something.
func (e evidence) showsRead() bool {
	if e.action != nil {
		return e.action.reads()
	}
	return showing.HasAny(e.page) && e.page.last() != "index" || e.page.asks()
}

// isResource reports whether the address names things and no deed, as /orders and /orders/3 do.
func (e evidence) isResource() bool {
	named := isPlural(e.page.last()) || IsID(path.Base(e.Path))
	return named && e.action == nil && !programTypes[e.extension]
}

// inToken judges an anti-forgery token, which a server asks for where something is at stake.
func (e evidence) inToken() Finding {
	const why = "it carries an anti-forgery token"
	isFilterForm := e.searches && (e.action == nil || e.action.reads())
	switch {
	case !e.token, e.signsIn && e.action == nil, isFilterForm:
		return Finding{}
	case !e.Document && (e.Loading || e.showsRead() || e.isResource()):
		return Finding{} // a script sends its token with its reads too
	case e.showsRead(), e.isResource() && !e.id:
		return unsure(why)
	case e.sureToken && e.Document, e.item, e.action != nil:
		return command(why + ", and nothing shows that it only reads")
	}
	return unsure(why)
}

// inLabel judges the label of the pressed control. It can hold a request, and never frees one.
func (e evidence) inLabel() Finding {
	verb, strength, whole := labelVerb(e.Label)
	isFile := fileTypes[e.extension] || imageTypes[e.extension] || codeTypes[e.extension]
	aimed := e.item || e.token || e.action != nil || IsID(path.Base(path.Dir(e.Path)))
	reads := e.showsRead() || e.isReadingMatter(strings.Split(path.Dir(e.Path), "/"), true)
	switch {
	case strength == noVerb, isFile, e.Stream:
		return Finding{}
	case !e.Own && (reads || e.isResource() || !aimed):
		return Finding{} // after a press, a script also reads what it will show
	case !reads && (whole && strength >= changes || aimed && !e.isResource()):
		return says("the label of its control", verb)
	case whole:
		return unsure("the label of its control says %q", verb)
	}
	return Finding{} // the title of an article or an issue
}
