package gate

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/seeded"
	"github.com/theseus/theseus/internal/wire"
)

const formType = "application/x-www-form-urlencoded"

func described(target, contentType, body string, recordFields ...string) wire.Write {
	x := &exchange{Request: policy.Request{
		Method: "POST", URL: "https://shop.test" + target, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body),
	}}
	x.origin, _ = weburl.OriginOf(x.URL)
	x.path, _, _ = strings.Cut(target, "?")
	return describe(x, policy.Policy{}.Judge(x.Request), int64(len(body)), recordFields)
}

func TestShapes(t *testing.T) {
	const hidden = "1042 ada@shop.test SAVE20 a1b2c3 deadbeefcafe xKqPzLmWnRtY Ada caf%C3%A9 550e8400-e29b-41d4-a716-446655440000"
	for word := range strings.FieldsSeq("orders sign-in getUser v2 save.json .well-known admin-ajax.php " + hidden) {
		if slices.Contains(strings.Fields(hidden), word) == isRouteWord(word) {
			t.Errorf("route word %q: got %v", word, isRouteWord(word))
		}
	}
	for name, want := range map[string]bool{
		"title": true, "post[]": true, "do[save]": true, "addressLine2": true, "user.first_name": true, "__RequestVerificationToken": true, "utf8": true,
		"550e8400-e29b-41d4-a716-446655440000": false, "5d41402abc4b2a76b9719d911017c592": false, "aB3dE9xQ": false, "4111111111111111": false,
		"ada@shop.test": false, `{"a":1}`: false, "": false, strings.Repeat("n", 41): false,
	} {
		if isFieldName(name) != want {
			t.Errorf("field name %q: want %v", name, want)
		}
	}
}

func TestTheRecordKeepsShapesAndOnlyTheValuesAskedFor(t *testing.T) {
	got := described("/wiki/1042?id=start&qty=2&aB3dE9xQ", formType+"; charset=UTF-8", "title=Rope%0A&text=secret&text=again&do%5Bsave%5D=Save&odd+name=1", "title", "qty", "odd name")
	want := wire.Write{
		Kind: wire.WriteRequest, Method: "POST", Scheme: "https", Host: "shop.test", Path: "/wiki/:param",
		Query: []string{"id", "qty"}, QueryUnnamed: 1, BodyType: formType, BodySize: 65, Fields: []string{"title", "text", "do[save]", "odd name"},
		Values: map[string]string{"title": "Rope ", "qty": "2", "odd name": "1"}, Action: "save", ActionField: "do[save]",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
	if got := described("/", formType, `{"title":"Rope"}`); got.UnnamedFields != 1 || got.Fields != nil {
		t.Errorf("JSON as a form: got %#v", got)
	}
	if got := described("/", "application/json", `{"query":"mutation AddItem {a}","variables":{"a":1}}`, "variables"); got.OperationName != "AddItem" || got.Values != nil {
		t.Errorf("GraphQL: got %#v", got)
	}
	var many strings.Builder
	for i := range 45 {
		fmt.Fprintf(&many, "f%d=1&", i)
	}
	if got := described("/", formType, many.String()); len(got.Fields) != wire.MaxNames || got.FieldsMore != 15 {
		t.Errorf("45 fields: got %#v", got)
	}
}

func TestNoValueOrTokenReachesTheRecord(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`zq[a-zA-Z0-9]{6,20}`).Draw(t, "value")
		token := rapid.StringMatching(`[0-9a-f]{32}|[a-z]{2}[0-9][A-Z][a-zA-Z0-9]{12,30}`).Draw(t, "token")
		for contentType, body := range map[string]string{
			formType:                          "note=" + value + "&" + token + "=1&action=" + token + "&" + value,
			"application/json":                fmt.Sprintf(`{"note":%[1]q,%[2]q:1,"deep":{%[1]q:1},"operationName":%[2]q}`, value, token),
			"multipart/form-data; boundary=b": fmt.Sprintf("--b\r\nContent-Disposition: form-data; name=\"f\"; filename=%[1]q\r\n\r\n%[1]s\r\n--b--\r\n", value),
			"text/plain; note=" + value:       value + "=1",
		} {
			record, _ := json.Marshal(described("/items/"+token+"/delete?q="+value+"&"+token+"&do["+token+"]=1", contentType, body))
			if strings.Contains(string(record), value) || strings.Contains(string(record), token) {
				t.Fatalf("recorded %s", record)
			}
		}
	})
}
