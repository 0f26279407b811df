package profiles

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

func (r *reader) allowances(node *yaml.Node) []Allowance {
	var allowances []Allowance
	for _, item := range items(node) {
		allowances = append(allowances, r.allowance(item, "an allow entry", parseOneSitePattern, nil))
	}
	return allowances
}

// allowance reads a bare pattern, or a mapping with a url, conditions and any of the extra keys.
func (r *reader) allowance(node *yaml.Node, what string, parse func(string) (Pattern, error), extra keys) Allowance {
	var a Allowance
	hasURL := false
	readURL := func(n *yaml.Node) {
		hasURL = true
		if text := r.line(n, "the url of "+what); text != "" {
			var err error
			if a.URL, err = parse(text); err != nil {
				r.fail(n, "%v", err)
			}
		}
	}
	if node.Kind != yaml.MappingNode {
		readURL(node)
		return a
	}
	// A condition left empty would quietly widen the entry to the whole URL.
	condition := func(name string, read func(*yaml.Node)) func(*yaml.Node) {
		return func(n *yaml.Node) {
			if isEmpty(n) || n.Kind != yaml.ScalarNode && len(n.Content) == 0 {
				r.fail(n, "%s is empty; fill it in or remove it", name)
			}
			read(n)
		}
	}
	known := keys{
		"url":     readURL,
		"methods": condition("methods", func(n *yaml.Node) { a.Methods = listOf(r, n, "methods", parseMethod) }),
		"fields":  condition("fields", func(n *yaml.Node) { a.Fields = r.fields(n) }),
		"present": condition("present", func(n *yaml.Node) { a.Present = listOf(r, n, "present", parseFieldName) }),
		"absent":  condition("absent", func(n *yaml.Node) { a.Absent = listOf(r, n, "absent", parseFieldName) }),
	}
	maps.Copy(known, extra)
	r.mapping(node, what, known)
	if !hasURL {
		r.fail(node, "%s needs a url", what)
	}
	return a
}

var methodName = regexp.MustCompile(`^[A-Za-z-]{1,20}$`)

func parseMethod(text string) (string, error) {
	if !methodName.MatchString(text) {
		return "", fmt.Errorf("%.60q is no HTTP method; write a list such as [POST, PUT]", text)
	}
	return strings.ToUpper(text), nil
}

func parseFieldName(text string) (string, error) {
	if strings.ContainsAny(text, ",=") {
		return "", fmt.Errorf("%.60q is not one field's name; write a list of names, and put values under fields", text)
	}
	return text, nil
}

func (r *reader) fields(node *yaml.Node) map[string]string {
	fields := map[string]string{}
	r.pairs(node, "fields", func(key, value *yaml.Node) {
		if value.Kind != yaml.ScalarNode || isEmpty(value) {
			r.fail(key, "the field %.60q needs one value; to take any value, list its name under present", key.Value)
		}
		fields[r.line(key, "a field's name")] = value.Value
	})
	return fields
}

func (r *reader) replies(node *yaml.Node) []Reply {
	var replies []Reply
	for _, item := range items(node) {
		reply := Reply{Status: http.StatusOK, Body: "{}"}
		reply.To = r.allowance(item, "a reply", ParsePattern, keys{
			"status":   func(n *yaml.Node) { reply.Status = r.number(n, "status", 200, 599) },
			"type":     func(n *yaml.Node) { reply.Type = r.mediaType(n) },
			"body":     func(n *yaml.Node) { reply.Body = r.body(n) },
			"location": func(n *yaml.Node) { reply.Location = r.line(n, "location") },
		})
		if redirects := reply.Status/100 == 3; redirects != (reply.Location != "") {
			r.fail(item, "a redirect needs both a location and a status such as 303")
		}
		reply.Type = cmp.Or(reply.Type, typeOfBody(reply.Body))
		replies = append(replies, reply)
	}
	return replies
}

func (r *reader) mediaType(node *yaml.Node) string {
	text := r.line(node, "type")
	if media, _, err := mime.ParseMediaType(text); text != "" && (err != nil || !strings.Contains(media, "/")) {
		r.fail(node, "type must be a media type such as application/json")
	}
	return text
}

// body takes text as it is, and turns a YAML mapping or list into JSON.
func (r *reader) body(node *yaml.Node) string {
	if node.Kind == yaml.ScalarNode {
		return node.Value
	}
	var value any
	if err := node.Decode(&value); err == nil {
		if encoded, err := json.Marshal(value); err == nil {
			return string(encoded)
		}
	}
	r.fail(node, "body cannot be turned into JSON; write each key once, as text")
	return ""
}

func typeOfBody(body string) string {
	if json.Valid([]byte(body)) {
		return "application/json"
	}
	return http.DetectContentType([]byte(body))
}
