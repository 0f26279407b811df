package effect

import (
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
)

// IsPlainMethod reports whether a method is one that HTTP calls safe and that takes no body (RFC 9110, 9.2.1).
func IsPlainMethod(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// safeWithBody are the other methods that browsers can send and IANA's registry marks as safe.
var safeWithBody = []string{"QUERY", "PROPFIND", "REPORT", "SEARCH"}

func isSafe(method string) bool {
	return IsPlainMethod(method) || slices.Contains(safeWithBody, method)
}

// changingMethod knows the requests whose method rules out a read.
func changingMethod(r *Request) (Result, bool) {
	why := ""
	switch {
	case slices.ContainsFunc(r.Overrides, func(method string) bool { return method != r.Method && !isSafe(method) }):
		if r.Method != http.MethodPost {
			why = "it overrides its method"
		}
	case IsPlainMethod(r.Method) && len(r.Body) > 0:
		why = "it carries a body"
	case isSafe(r.Method) && strings.Count(r.URL.Query, "&")+strings.Count(r.URL.Query, ";") >= form.MaxFields:
		why = "it has too many parameters to judge"
	case isSafe(r.Method), r.Method == http.MethodPost:
		return Result{}, false
	}
	result := namesOf(r).result().write(InMethod, why)
	result.GraphQL = graphQLOperation(r)
	return result, true
}

// safeMethod takes HTTP's word for a read.
func safeMethod(r *Request) (Result, bool) {
	if !isSafe(r.Method) {
		return Result{}, false
	}
	result := found(Read, "http", namesOf(r).operation())
	result.GraphQL = graphQLOperation(r)
	switch {
	case len(r.Body) == 0:
	case !r.isBodySeen():
		result.Effect = Unknown // the unseen rest may override the method
	case hasStatement(r, false):
		result = result.write(InStatement, whyStatement) // not every server looks at the method
	}
	return result, true
}
