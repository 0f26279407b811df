package profiles

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// oneLine returns a line of text, and "" for an absent value or after a problem.
func oneLine(value yamldoc.Value) string {
	text, ok := value.Scalar()
	if text = strings.TrimSpace(text); ok && (text == "" || strings.ContainsFunc(text, unicode.IsControl)) {
		value.Problemf("this must be one line of text")
		return ""
	}
	return text
}

func choice(value yamldoc.Value, what string, choices ...string) string {
	text := strings.ToLower(oneLine(value))
	if text != "" && !slices.Contains(choices, text) {
		value.Problemf("%s must be %s", what, strings.Join(choices, " or "))
	}
	return text
}

// parseWith reads a line through parse. It reports false for an absent value or after a problem.
func parseWith[T any](value yamldoc.Value, parse func(string) (T, error)) (parsed T, ok bool) {
	text := oneLine(value)
	if text == "" {
		return parsed, false
	}
	parsed, err := parse(text)
	if err != nil {
		value.Problemf("%v", err)
	}
	return parsed, err == nil
}

// entries returns a list's items. One may stand alone, but "a, b" without brackets would be misread as one.
func entries(value yamldoc.Value) []yamldoc.Value {
	if !value.IsList() && !value.IsMapping() && !value.IsNull() && strings.Contains(value.Text(), ",") {
		value.Problemf("put [ and ] around a list")
		return nil
	}
	return value.List()
}

func listOf[T any](value yamldoc.Value, parse func(string) (T, error)) []T {
	var list []T
	for _, item := range entries(value) {
		if parsed, ok := parseWith(item, parse); ok {
			list = append(list, parsed)
		}
	}
	return list
}

func readAllowances(value yamldoc.Value) []policy.Allowance {
	var allowances []policy.Allowance
	for _, item := range entries(value) {
		allowance, _ := readAllowance(item, parseOneSitePattern)
		allowances = append(allowances, allowance)
	}
	return allowances
}

// readAllowance reads a bare pattern, or a mapping with a url, conditions and any of the extra keys.
func readAllowance(item yamldoc.Value, parse func(string) (weburl.Pattern, error), extra ...string) (policy.Allowance, map[string]yamldoc.Value) {
	keys := map[string]yamldoc.Value{"url": item}
	if item.IsMapping() {
		keys = item.Fields(append([]string{"url", "methods", "fields", "present", "absent"}, extra...)...)
	}
	if !keys["url"].Present() {
		item.Problemf("this entry needs a url")
	}
	a := policy.Allowance{
		Methods: listOf(keys["methods"], parseMethod),
		Fields:  readFields(keys["fields"]),
		Present: listOf(keys["present"], parseFieldName),
		Absent:  listOf(keys["absent"], parseFieldName),
	}
	a.URL, _ = parseWith(keys["url"], parse)
	// A condition left empty would quietly widen the entry to the whole URL.
	for _, name := range []string{"methods", "fields", "present", "absent"} {
		if value := keys[name]; len(value.List()) == 0 || value.IsMapping() && len(value.Entries()) == 0 {
			value.Problemf("%s is empty; fill it in or remove it", name)
		}
	}
	return a, keys
}

var methodName = regexp.MustCompile(`^[A-Za-z-]{1,20}$`)

func parseMethod(text string) (string, error) {
	if !methodName.MatchString(text) {
		return "", fmt.Errorf("%.60q is no HTTP method; write a list such as [POST, PUT]", text)
	}
	return strings.ToUpper(text), nil
}

func parseFieldName(text string) (string, error) {
	if strings.Contains(text, "=") {
		return "", fmt.Errorf("%.60q is not a field's name; put a name with its value under fields", text)
	}
	return text, nil
}

func readFields(value yamldoc.Value) map[string]string {
	var fields map[string]string
	for _, entry := range value.Entries() {
		if fields == nil {
			fields = map[string]string{}
		}
		if entry.Value.IsNull() {
			entry.Value.Problemf("the field %.60q needs a value; to take any value, list its name under present", entry.Key)
			continue
		}
		fields[entry.Key] = entry.Value.Text()
	}
	return fields
}

func readReplies(value yamldoc.Value) []policy.Reply {
	var replies []policy.Reply
	for _, item := range entries(value) {
		to, keys := readAllowance(item, weburl.ParsePattern, "status", "type", "body", "location")
		reply := policy.Reply{To: to, Status: cmp.Or(keys["status"].Int(200, 599), http.StatusOK), Location: oneLine(keys["location"]), Body: "{}"}
		if body := keys["body"]; body.IsMapping() || body.IsList() {
			reply.Body = body.JSON()
		} else if body.Present() {
			reply.Body = body.Text()
		}
		reply.Type, _ = parseWith(keys["type"], parseMediaType)
		reply.Type = cmp.Or(reply.Type, typeOfBody(reply.Body))
		if redirects := reply.Status/100 == 3; redirects != (reply.Location != "") {
			item.Problemf("a redirect needs both a location and a status such as 303")
		}
		replies = append(replies, reply)
	}
	return replies
}

func parseMediaType(text string) (string, error) {
	if media, _, err := mime.ParseMediaType(text); err != nil || !strings.Contains(media, "/") {
		return "", fmt.Errorf("%.60q is no media type; write one such as application/json", text)
	}
	return text, nil
}

func typeOfBody(body string) string {
	if json.Valid([]byte(body)) {
		return "application/json"
	}
	return http.DetectContentType([]byte(body))
}
