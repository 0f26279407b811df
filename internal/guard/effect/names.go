package effect

import (
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/shape"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/guard/words"
)

// A name is one place where a request names its operation.
type name struct {
	text string
	// protocol says where it stands: "path", "query", "form", "json-rpc", "soap" or "header".
	protocol string
	// isWeak is true for a name that counts only against a read while another stands beside it.
	isWeak bool
	// isRoute is true for the path, and for a parameter that stands in for it.
	isRoute bool
}

// names are all the names of a request. A server may go by any one of them.
type names []name

func namesOf(r *Request) names {
	all := slices.Concat(namesInFields(r.Form.Fields, bodyProtocol(r)), namesInXML(r), namesInHeaders(r))
	for _, reading := range form.Readings(r.URL.Query) {
		for _, one := range namesInFields(reading, "query") {
			// A form posts to its own page, so ?do=edit may stand beside the button do[preview].
			if len(all) == 0 || !words.Pages[one.text] {
				all = append(all, one)
			}
		}
		all = append(all, routesIn(reading, r.URL.Path)...)
	}
	return append(all, name{text: routeName(r.URL.Path), protocol: "path", isWeak: true, isRoute: true})
}

// routesIn finds the route of an application that has one address, as in index.php?route=/orders/search.
func routesIn(query []form.Field, urlPath string) names {
	var all names
	for _, field := range query {
		route := name{text: field.Value, protocol: "query", isWeak: true, isRoute: true}
		if words.IsRoute(field.Name, field.Value) && (words.IsEntry(urlPath) || route.effect() != LikelyRead) {
			all = append(all, route)
		}
	}
	return all
}

func bodyProtocol(r *Request) string {
	if slices.ContainsFunc(r.Form.Fields, func(field form.Field) bool { return field.Name == "jsonrpc" }) {
		return "json-rpc"
	}
	return "form"
}

func namesInFields(fields []form.Field, protocol string) names {
	var all names
	for _, field := range fields {
		if action := intent.ActionOf(field); action != "" {
			if field.Opaque {
				action = "" // a name that cannot be read
			}
			isModule := words.ModuleNames[strings.Trim(field.Name, "_")]
			all = append(all, name{text: action, protocol: protocol, isWeak: isModule})
		}
	}
	return all
}

func namesInHeaders(r *Request) names {
	var all names
	for header, values := range r.Header {
		if !words.OperationHeaders[strings.ToLower(header)] {
			continue
		}
		for _, value := range values {
			if text := lastOfURI(value); text != "" {
				all = append(all, name{text: text, protocol: "header"})
			}
		}
	}
	// SOAP 1.2 moved its action here.
	if _, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); parameters["action"] != "" {
		all = append(all, name{text: lastOfURI(parameters["action"]), protocol: "soap"})
	}
	return all
}

// lastOfURI returns GetQuote for "http://shop.test/soap/GetQuote", with or without its quotes.
func lastOfURI(uri string) string {
	uri = strings.Trim(uri, `" `)
	return uri[strings.LastIndexAny(uri, "/#:")+1:]
}

// routeName returns the path as a server would route it, without an extension such as .php.
func routeName(rawPath string) string {
	route := weburl.Loosen(rawPath)
	if extension := path.Ext(route); words.ProgramTypes[strings.TrimPrefix(extension, ".")] {
		route = strings.TrimSuffix(route, extension)
	}
	return route
}

// deciding returns the names that say what is done: the most specific ones.
func (all names) deciding() names {
	strong := slices.DeleteFunc(slices.Clone(all), func(one name) bool { return one.isWeak })
	switch {
	case len(strong) > 0:
		return strong
	case len(all) > 1:
		return all[:len(all)-1] // the path comes last
	}
	return all
}

// operation returns the deciding names, or "" if only the path has one.
func (all names) operation() string {
	var texts []string
	for _, one := range all.deciding() {
		if one.protocol != "path" {
			texts = append(texts, one.text)
		}
	}
	return joinNames(texts)
}

// result is a likely read if every deciding name reads, and no other name changes anything.
func (all names) result() Result {
	deciding := all.deciding()
	result := found(LikelyRead, deciding[0].protocol, all.operation())
	for _, one := range all { // the path comes last
		effect := one.effect()
		switch {
		case effect == Write && one.protocol == "path":
			return result.write(InAddress, "")
		case effect == Write:
			return result.write(InOperation, "")
		case effect == Unknown && slices.Contains(deciding, one):
			result.Effect = Unknown
		}
	}
	return result
}

func (n name) effect() Effect {
	if !n.isRoute {
		return effectOfName(n.text)
	}
	folder, file := path.Split(n.text)
	effect, last := effectOfName(n.text), words.PhraseOf(file)
	// A POST to /posts/3/view counts a view, and one to /mailing-list makes a list.
	marks := len(last) == 1 && words.Marking[last[0]] && (last[0] == "view" || !words.IsPlural(path.Base(folder)))
	namesList := len(last) == 2 && last[1] == "list" && !strings.Contains(file, ".") &&
		!words.IsPlural(last[0]) && !words.Fetching[last[0]] && !words.Listing[last[0]]
	// One to /feeds/3/fetch makes the server fetch, and one to /items/3/list puts an item on sale.
	actsOnItem := (file == "fetch" || file == "list") && shape.IsID(path.Base(folder))
	if effect == LikelyRead && (marks || namesList || actsOnItem) {
		return Unknown
	}
	return effect
}
