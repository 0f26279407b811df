package flow

import (
	"regexp"
	"strings"

	"github.com/theseus/theseus/internal/text/yamldoc"
)

var (
	methodName = regexp.MustCompile(`^[A-Z]{2,20}$`)
	hostName   = regexp.MustCompile(`^[^/\s$*]*$`)
)

// String gives the write as a message names it.
func (w Write) String() string {
	text := w.Method + " " + w.Host + w.Path
	if w.Action != "" {
		text += " (action " + w.Action + ")"
	}
	if w.Operation != "" {
		text += " (operation " + w.Operation + ")"
	}
	if len(w.Fields) > 0 {
		text += " with " + strings.Join(w.Fields, ", ")
	}
	return text
}

// readWrite reads "POST /orders" or a mapping.
func readWrite(v yamldoc.Value) Write {
	w := Write{Line: v.Line()}
	if v.IsMapping() {
		fields := v.Fields("method", "host", "path", "fields", "action", "operation")
		w.Method, w.Path = readText(fields["method"], maxLabelLength), readText(fields["path"], maxURLLength)
		w.Host = strings.ToLower(readText(fields["host"], maxLabelLength))
		w.Action, w.Operation = readText(fields["action"], maxLabelLength), readText(fields["operation"], maxLabelLength)
		for _, item := range readList(fields["fields"], maxListItems) {
			name := readFilled(item, maxLabelLength)
			if strings.ContainsAny(name, ", ") {
				item.Problemf("write field names as a list, as in [name, qty]")
			}
			w.Fields = append(w.Fields, name)
		}
	} else {
		w.Method, w.Path, _ = strings.Cut(strings.TrimSpace(readText(v, maxURLLength)), " ")
	}
	w.Method, w.Path = strings.ToUpper(w.Method), strings.TrimSpace(w.Path)
	switch {
	case !methodName.MatchString(w.Method) || !strings.HasPrefix(w.Path, "/") || strings.Contains(w.Path, " "):
		v.Problemf("a write needs a method and a path that starts with /, as in \"POST /orders\"")
	case strings.ContainsAny(w.Path, "?#"):
		v.Problemf("a write's path has no query; list the parameters' names under fields")
	case strings.Contains(w.Path, "${"):
		v.Problemf("a write's path cannot use a variable; write * for a segment that changes")
	case !hostName.MatchString(w.Host):
		v.Problemf("host is a name and any port, such as api.example.com or localhost:3000")
	}
	return w
}
