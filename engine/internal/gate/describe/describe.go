// Package describe turns a request into what the host is told of it: a [traffic.Write], which may be stored, and
// its [traffic.Values], which may not. A socket message is a request whose method is [SocketMethod].
package describe

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/shape"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
)

// SocketMethod stands for the method of a socket message.
const SocketMethod = "WS"

const maxMethodLength = 16

// plainType is compiled at the first write, to keep that out of every launch.
var plainType = lazy.Compile(`^(application|text|multipart|image|audio|video|font)/[a-z0-9.+-]{1,80}$`)

// reportTypes are those of the requests that the browser makes itself.
var reportTypes = []string{"text/ping", "application/csp-report", "application/reports+json"}

// Write returns a request's shape, with no value but those of recordFields. size is that of its whole body.
func Write(r policy.Request, decision policy.Decision, size int64, recordFields []string) traffic.Write {
	address, _ := weburl.Parse(r.URL) // the gate made it from parts that it had checked
	write := traffic.Write{
		Kind:   kindOf(r),
		Method: methodOf(r),
		Scheme: address.Scheme, Host: address.Authority(), Path: shape.Path(address.Path),
		BodySize: size,

		OperationType: decision.OperationType,
		Effect:        decision.Finding.Effect,
		Protocol:      decision.Finding.Protocol,
		Cause:         r.Cause,

		Sent:     decision.Fate == policy.Send,
		Approved: decision.Basis == policy.ByPerson,
		Why:      decision.Why,
		Guess:    decision.Guess,
		Blocked:  decision.Blocked,
		Replied:  decision.Reply != nil && decision.Fate == policy.Hold,
	}
	if decision.Blocked {
		write.Effect = effect.Unknown // it is no held read, which a setting could let through
	}
	if media := content.Type(r.Header); plainType.MatchString(media) {
		write.BodyType = media
	}
	if shape.IsFieldName(decision.OperationName) {
		write.OperationName = decision.OperationName
	}
	if isOperationName(decision.Finding.Operation) {
		write.Operation = decision.Finding.Operation
	}
	write.Query, write.QueryUnnamed, write.QueryMore = names(decision.Query, recordFields)
	write.Fields, write.UnnamedFields, write.FieldsMore = names(decision.Fields, recordFields)
	fields := slices.Concat(decision.Fields, decision.Query) // the body's come first, and win
	write.ActionField, write.Action = actionIn(fields, decision.Finding.Operation)
	write.Values = recorded(fields, recordFields)
	return write.Clamp(recordFields)
}

func kindOf(r policy.Request) traffic.Kind {
	switch {
	case isMessage(r):
		return traffic.Socket
	case r.IsDocument():
		return traffic.Document
	case slices.Contains(reportTypes, content.Type(r.Header)):
		return traffic.Report
	}
	return traffic.Request
}

// isMessage also looks at the address, since a script may call its method anything.
func isMessage(r policy.Request) bool {
	return r.Method == SocketMethod && strings.HasPrefix(r.URL, "ws")
}

func methodOf(r policy.Request) string {
	method := strings.ToUpper(r.Method)
	if len(method) > maxMethodLength || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-") != "" {
		return "OTHER"
	}
	return method
}

// isOperationName accepts route words, as in "runs/search" and in a batch's "get,list".
func isOperationName(name string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(",/ ", r) }) {
		if !shape.IsRouteWord(word) {
			return false
		}
	}
	return true
}

// actionIn returns the field that names the operation, or else the first that names an action. The action is
// "save" for action=save and for do[save].
func actionIn(fields []policy.Field, operation string) (name, action string) {
	for _, field := range fields {
		if field.Opaque || !field.NamesAction() {
			continue
		}
		word := field.Value
		if _, key, bracketed := strings.Cut(field.Name, "["); bracketed {
			word = strings.TrimSuffix(key, "]")
		}
		isShapely := shape.IsRouteWord(word) && shape.IsFieldName(field.Name)
		if isShapely && (name == "" || word == operation && action != operation) {
			name, action = field.Name, word
		}
	}
	return name, action
}

func recorded(fields []policy.Field, recordFields []string) map[string]string {
	values := map[string]string{}
	for _, field := range slices.Backward(fields) {
		if !field.Opaque && slices.Contains(recordFields, field.Name) {
			values[field.Name] = field.Value
		}
	}
	return values
}

// names lists each name once, and counts those it may not show and those past the cap.
func names(fields []policy.Field, always []string) (shown []string, unnamed, more int) {
	seen := map[string]bool{}
	for _, field := range fields {
		switch {
		case seen[field.Name]:
		case !shape.IsFieldName(field.Name) && !slices.Contains(always, field.Name):
			unnamed++
			continue
		case len(shown) == traffic.MaxNames:
			more++
		default:
			shown = append(shown, field.Name)
		}
		seen[field.Name] = true
	}
	return shown, unnamed, more
}
