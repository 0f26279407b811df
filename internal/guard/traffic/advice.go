package traffic

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Pattern returns an allow pattern that matches the write's URL.
func (w Write) Pattern() string {
	path := strings.ReplaceAll(w.Path, ":param", "*")
	if parts := strings.Split(path, "*"); len(parts) > 3 {
		path = parts[0] + "**" + parts[len(parts)-1]
	}
	return w.Scheme + "://" + w.Host + path
}

// Explain says why the write was held and how the user can allow it.
func (w Write) Explain() string {
	why := w.Why
	switch {
	case w.Blocked:
		return "the site profile's block list names it; the user can take it off that list"
	case w.OperationType == "query" && why == "":
		return fmt.Sprintf("it is a GraphQL query sent by %s; the user can list %s under graphql in a site profile", w.Method, w.Pattern())
	case why == "":
		why = "it could change data"
	}
	entry, elsewhere := w.Pattern(), " or to THESEUS_WRITE_ALLOW"
	// The bare URL would allow its other actions too, and for a link every form post to the same address.
	if condition := w.Condition(); condition != "" || slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, w.Method) {
		entry, elsewhere = strings.TrimSuffix(fmt.Sprintf("{url: %q, methods: [%s], %s", entry, w.Method, condition), ", ")+"}", ""
	}
	if strings.HasSuffix(w.Path, ":param") {
		elsewhere += ", with the last * written out unless it is an id"
	}
	return fmt.Sprintf("%s; the user can allow it by adding %s to allow in a site profile%s", why, entry, elsewhere)
}

// Condition returns the YAML that narrows an allow entry to the write's action or operation, or "".
func (w Write) Condition() string {
	switch {
	case w.OperationName != "" && slices.Contains(slices.Concat(w.Fields, w.Query), "operationName"):
		return fmt.Sprintf("fields: {operationName: %q}", w.OperationName)
	case strings.HasSuffix(w.ActionField, "]"):
		return fmt.Sprintf("present: [%q]", w.ActionField)
	case w.Action != "":
		return fmt.Sprintf("fields: {%q: %q}", w.ActionField, w.Action)
	}
	return ""
}
