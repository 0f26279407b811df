package describe

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/seeded"
)

const formType = "application/x-www-form-urlencoded"

func post(target, contentType, body string) policy.Request {
	return policy.Request{
		Method: "POST", URL: "https://shop.test" + target, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body),
	}
}

func described(target, contentType, body string, recordFields ...string) traffic.Write {
	r := post(target, contentType, body)
	return Write(r, policy.Policy{}.Judge(r), int64(len(body)), recordFields)
}

func TestTheRecordKeepsShapesAndOnlyTheValuesAskedFor(t *testing.T) {
	got := described("/wiki/1042?id=start&qty=2&aB3dE9xQ", formType+"; charset=UTF-8", "title=Rope%0A&text=secret&text=again&do%5Bsave%5D=Save&odd+name=1", "title", "qty", "odd name")
	want := traffic.Write{
		Kind: traffic.Request, Method: "POST", Scheme: "https", Host: "shop.test", Path: "/wiki/:param",
		Query: []string{"id", "qty"}, QueryUnnamed: 1, BodyType: formType, BodySize: 65, Fields: []string{"title", "text", "do[save]", "odd name"},
		Values: map[string]string{"title": "Rope ", "qty": "2", "odd name": "1"}, Action: "save", ActionField: "do[save]",
	}
	want.Effect, want.Protocol, want.Operation = got.Effect, got.Protocol, got.Operation // the guard's to test
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
	if got := described("/", "application/json", `{"query":"mutation AddItem {a}","variables":{"a":1}}`, "variables"); got.OperationName != "AddItem" || got.Values != nil {
		t.Errorf("GraphQL: got %#v", got)
	}
	var many strings.Builder
	for i := range 45 {
		fmt.Fprintf(&many, "f%d=1&", i)
	}
	if got := described("/", formType, many.String()); len(got.Fields) != traffic.MaxNames || got.FieldsMore != 15 {
		t.Errorf("45 fields: got %#v", got)
	}
}

func TestTheActionIsTheFieldThatNamesTheOperation(t *testing.T) {
	if got := described("/backend.php", formType, "op=rpc&method=getAllCounters"); got.Action != "getAllCounters" {
		t.Errorf("got %v", got)
	}
}

func TestABlockListedRequestIsNoHeldRead(t *testing.T) {
	for _, found := range []effect.Effect{effect.Read, effect.LikelyRead} {
		decision := policy.Decision{Blocked: true, Finding: effect.Finding{Effect: found}}
		if got := Write(post("/search", formType, ""), decision, 0, nil); got.Effect != effect.Unknown {
			t.Errorf("got %+v", got)
		}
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
