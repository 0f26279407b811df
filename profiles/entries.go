package profiles

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// conditionKeys narrow an entry. One that is left empty would quietly widen it to the whole URL.
var conditionKeys = []string{"methods", "operation", "headers", "fields", "present", "absent"}

func readAllowances(value yamldoc.Value) []policy.Allowance {
	var allowances []policy.Allowance
	for _, item := range entries(value) {
		allowances = append(allowances, readAllowance(entryKeys(item), parseOneSitePattern))
	}
	return allowances
}

// readReads keeps an entry that names no method from passing a DELETE as a read.
func readReads(value yamldoc.Value) []policy.Allowance {
	reads := readAllowances(value)
	for i, entry := range reads {
		if len(entry.Methods) == 0 && !strings.HasPrefix(entry.URL.Site(), "ws") {
			reads[i].Methods = []string{http.MethodGet, http.MethodPost}
		}
	}
	return reads
}

// entryKeys reads a bare pattern, or a mapping with a url, conditions and any of the extra keys.
func entryKeys(item yamldoc.Value, extra ...string) map[string]yamldoc.Value {
	if !item.IsMapping() {
		return map[string]yamldoc.Value{"url": item}
	}
	keys := item.Fields(slices.Concat([]string{"url"}, conditionKeys, []string{"only"}, extra)...)
	if !keys["url"].Present() {
		item.Problemf("this entry needs a url")
	}
	for _, name := range conditionKeys {
		if keys[name].IsEmpty() {
			keys[name].Problemf("%s is empty; fill it in or remove it", name)
		}
	}
	return keys
}

func readAllowance(keys map[string]yamldoc.Value, parseURL func(string) (weburl.Pattern, error)) policy.Allowance {
	a := policy.Allowance{
		Methods:    listOf(keys["methods"], parseMethod),
		Operations: listOf(keys["operation"], parseOperation),
		Headers:    readHeaders(keys["headers"]),
		Fields:     readValues(keys["fields"], "to take any value, list its name under present"),
		Present:    listOf(keys["present"], parseFieldName),
		Absent:     listOf(keys["absent"], parseFieldName),
	}
	if keys["only"].Present() {
		a.Only = append([]string{}, listOf(keys["only"], parseFieldName)...)
	}
	a.URL, _ = parseWith(keys["url"], parseURL)
	return a
}

var methodName = lazy.Compile(`^[A-Za-z-]{1,20}$`)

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

func parseOperation(text string) (string, error) {
	if strings.ContainsAny(text, ",*") {
		return "", fmt.Errorf("%.60q is not one operation's name; write each name whole, in a list", text)
	}
	return text, nil
}

func readHeaders(value yamldoc.Value) map[string][]string {
	headers := readValues(value, "write the one that it must have")
	for name := range headers {
		if !httpguts.ValidHeaderFieldName(name) {
			value.Problemf("%.60q is not a header's name", name)
		}
	}
	return headers
}

// readValues reads names with one value each, or a list of them.
func readValues(value yamldoc.Value, hintForNone string) map[string][]string {
	var values map[string][]string
	for _, entry := range value.Entries() {
		if entry.Value.IsEmpty() {
			entry.Value.Problemf("%.60q needs a value; %s", entry.Key, hintForNone)
		}
		if values == nil {
			values = map[string][]string{}
		}
		for _, item := range entry.Value.List() {
			values[entry.Key] = append(values[entry.Key], item.Text())
		}
	}
	return values
}

func readReplies(value yamldoc.Value) []policy.Reply {
	var replies []policy.Reply
	for _, item := range entries(value) {
		keys := entryKeys(item, "status", "type", "body", "location")
		reply := policy.Reply{
			To:       readAllowance(keys, weburl.ParsePattern),
			Status:   cmp.Or(keys["status"].Int(200, 599), http.StatusOK),
			Location: oneLine(keys["location"]),
			Body:     "{}",
		}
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
