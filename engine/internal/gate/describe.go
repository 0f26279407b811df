package gate

import (
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

const (
	maxShapeLength = 40
	maxSegments    = 24
)

// The shapes are guesses at what a programmer wrote, as opposed to what a user or a server made up.
// They are compiled at the first write, to keep them out of every launch.
var (
	routeWord  = shape(`^(v\d{1,2}|[._]?[a-z]{1,20}([A-Z][a-z]{1,20})*([._-][a-z]{1,20}([A-Z][a-z]{1,20})*)*)$`)
	fieldName  = shape(`^[A-Za-z0-9_.\[\]-]+$`)
	madeUp     = shape(`[0-9a-fA-F]{8}-[0-9a-fA-F]{4}|[0-9a-fA-F]{12}|\d{6}|[A-Za-z]\d+[A-Za-z]+\d+[A-Za-z]|^[\d._-]+$|([a-z][A-Z]+[a-z]?[A-Z].*){3}`)
	plainType  = shape(`^(application|text|multipart|image|audio|video|font)/[a-z0-9.+-]{1,80}$`)
	methodWord = shape(`^[A-Z-]{1,16}$`)
)

func shape(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func isRouteWord(text string) bool {
	return len(text) <= maxShapeLength && routeWord(text) && !madeUp(text)
}

func isFieldName(text string) bool {
	if len(text) > maxShapeLength || !fieldName(text) || madeUp(text) {
		return false
	}
	// addressLine2 ends in a digit; a token has them anywhere.
	return !slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("_.[]-", r) }), func(run string) bool {
		inner := strings.ContainsAny(strings.TrimRight(run, "0123456789"), "0123456789")
		return inner && (run != strings.ToLower(run) || len(run) > 12)
	})
}

// describe returns the record of a write: its shape, with no value the user did not ask for.
func describe(x *exchange, decision policy.Decision, size int64, recordFields []string) wire.Write {
	scheme, _, _ := strings.Cut(x.URL, ":")
	write := wire.Write{
		Kind: wire.WriteRequest, Method: "OTHER", Scheme: scheme, Host: x.origin.Authority(), Path: pathShape(x.path), BodySize: size,
		Sent: decision.Action == policy.Send, Why: decision.Why, Blocked: decision.Blocked, Replied: decision.Reply != nil,
		OperationType: decision.OperationType, Cause: x.Cause,
	}
	if method := strings.ToUpper(x.Method); methodWord(method) {
		write.Method = method
	}
	if media, _, _ := mime.ParseMediaType(x.Header.Get("Content-Type")); plainType(media) {
		write.BodyType = media
	}
	switch {
	case x.IsDocument():
		write.Kind = wire.WriteDocument
	case slices.Contains([]string{"text/ping", "application/csp-report", "application/reports+json"}, write.BodyType):
		write.Kind = wire.WriteReport
	}
	if isFieldName(decision.OperationName) {
		write.OperationName = decision.OperationName
	}
	write.Query, write.QueryUnnamed, write.QueryMore = names(decision.Query, recordFields)
	write.Fields, write.UnnamedFields, write.FieldsMore = names(decision.Fields, recordFields)
	for _, field := range slices.Concat(decision.Fields, decision.Query) { // the body's come first, and win
		if field.Opaque {
			continue
		}
		if _, known := write.Values[field.Name]; !known && slices.Contains(recordFields, field.Name) {
			if write.Values == nil {
				write.Values = map[string]string{}
			}
			write.Values[field.Name] = field.Value
		}
		if action := actionOf(field); action != "" && write.Action == "" {
			write.ActionField, write.Action = field.Name, action
		}
	}
	return write.Clamp(recordFields)
}

// actionOf returns "save" for action=save and for do[save].
func actionOf(field policy.Field) string {
	action := field.Value
	if _, key, bracketed := strings.Cut(field.Name, "["); bracketed {
		action = strings.TrimSuffix(key, "]")
	}
	if !isRouteWord(action) || !isFieldName(field.Name) || !field.NamesAction() {
		return ""
	}
	return action
}

func pathShape(path string) string {
	segments := strings.SplitN(path, "/", maxSegments)
	for i, segment := range segments {
		if segment != "" && !isRouteWord(segment) {
			segments[i] = ":param"
		}
	}
	return strings.Join(segments, "/")
}

// names lists each name once, and counts those it may not show and those past the cap.
func names(fields []policy.Field, always []string) (shown []string, unnamed, more int) {
	seen := map[string]bool{}
	for _, field := range fields {
		switch {
		case seen[field.Name]:
		case !isFieldName(field.Name) && !slices.Contains(always, field.Name):
			unnamed++
			continue
		case len(shown) == wire.MaxNames:
			more++
		default:
			shown = append(shown, field.Name)
		}
		seen[field.Name] = true
	}
	return shown, unnamed, more
}
