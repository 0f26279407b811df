package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// An Operation is what a request asks for, whichever item it is aimed at. It is not redacted.
type Operation struct {
	// Route is the path, with * for each segment that is an item's id.
	Route string
	// Actions are the fields of the query and body that say what the server is to do, as action=lock does.
	Actions []Field
	// Kind is equal for two requests of one operation: it joins the host, the
	// route, the actions and the names of the other parameters in the query.
	Kind string
	Key  Key
}

// A Key is equal for two requests of one operation. It is a digest, so it may be stored and shown.
type Key string

func (r parsed) named() Operation {
	segments := strings.Split(weburl.Loosen(r.url.Path), "/")
	for i, segment := range segments {
		if intent.IsID(segment) {
			segments[i] = "*"
		}
	}
	operation := Operation{Route: strings.Join(segments, "/")}
	var parts []string
	for _, field := range r.query.Fields {
		if !intent.NamesAction(field.Name) {
			name, _, _ := strings.Cut(field.Name, "[")
			parts = append(parts, name)
		}
	}
	for _, field := range slices.Concat(r.query.Fields, r.body.Fields) {
		if intent.NamesAction(field.Name) && !field.Opaque {
			operation.Actions = append(operation.Actions, Field(field))
			parts = append(parts, field.Name+"="+field.Value)
		}
	}
	slices.Sort(parts)
	operation.Kind = r.url.Authority() + operation.Route + "?" + strings.Join(slices.Compact(parts), "&")
	operation.Key = Key(fmt.Sprintf("%.12x", sha256.Sum256([]byte(r.Method+" "+operation.Kind))))
	return operation
}
