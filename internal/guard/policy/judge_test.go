package policy_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/profiles"
)

const (
	site     = "https://shop.test"
	formType = "application/x-www-form-urlencoded"
	jsonType = "application/json"
)

func post(path, contentType, body string, header ...string) policy.Request {
	r := policy.Request{Method: http.MethodPost, URL: site + path, Header: http.Header{"Content-Type": {contentType}},
		Body: []byte(body)}
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	return r
}

func socketAt(address string) *policy.Socket {
	return policy.NewSocket(policy.Request{URL: address}, "")
}

func text(message string) policy.Message { return policy.Message{Data: []byte(message)} }

func as(method string, r policy.Request) policy.Request {
	r.Method = method
	return r
}

// policyOf reads a profile and sends its policy through JSON, as the link does.
func policyOf(t *testing.T, rules string) policy.Policy {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "p.yaml"), []byte("origins: ["+site+"]\n"+rules), 0o600))
	plan, err := profiles.NewPlan(settings.Settings{ProfilesDir: dir}, profiles.Start{URL: site})
	must(t, err)
	if plan.Profile == nil {
		t.Fatal(plan.Ignored)
	}
	var guard policy.Policy
	if encoded, err := json.Marshal(plan.Policy); err != nil || json.Unmarshal(encoded, &guard) != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	return guard
}

func expect(t *testing.T, guard policy.Policy, want policy.Fate, requests ...policy.Request) {
	t.Helper()
	for _, r := range requests {
		if d := guard.Judge(r); d.Fate != want {
			t.Errorf("%s %s %.200s %v: got fate %d (%s), want %d", r.Method, r.URL, r.Body, r.Header, d.Fate, d.Why,
				want)
		}
	}
}

func TestTheZeroPolicyHoldsEveryWrite(t *testing.T) {
	expect(t, policy.Policy{}, policy.Hold,
		post("/a", "", ""), as("PURGE", post("/a", "", "")), as("get", post("/a", "", "")),
		as("GET", post("/a", "", "x")), as("OPTIONS", post("/a", "", "x", "Access-Control-Request-Method", "GET")),
		as("GET", post("/a", "", "", "X-HTTP-Method-Override", "delete")),
		as("GET", post("/a", "", "", "X-Http-Method", "PUT")),
		post("/a", "", "", "X-HTTP-Method-Override", "GET"), policy.Request{Method: "GET", URL: "gopher://x"})
	expect(t, policy.Policy{}, policy.Pass, as("GET", post("/a", "", "")), as("HEAD", post("/a", "", "")),
		as("OPTIONS", post("/a", "", "")))
	if (policy.Policy{}).JudgeSocket(socketAt("wss://shop.test/live"), text("3")).Fate != policy.Hold {
		t.Error("a socket message was not held")
	}
}

func multipartOf(parts ...string) string {
	return "--b\r\nContent-Disposition: form-data; " + strings.Join(parts,
		"\r\n--b\r\nContent-Disposition: form-data; ") + "\r\n--b--\r\n"
}

func TestAllowByMethodAndField(t *testing.T) {
	guard := policyOf(t, `
allow:
  - url: https://shop.test/ajax
    methods: [post]
    fields: {action: find}
  - url: https://shop.test/wiki
    present: ["do[preview]"]
    absent: [publish]
  - https://shop.test/items/*/delete
`)
	const multipart = "multipart/form-data; boundary=b"
	find := "name=\"action\"\r\n\r\nfind"
	expect(t, guard, policy.Send,
		post("/ajax", formType, "action=find&query[a]=1&query[b]=2"), post("/ajax?action=find", formType, "a=1"),
		post("/ajax", jsonType, `{"action":"find","q":{"action":"save"}}`), post("/ajax", multipart, multipartOf(find)),
		post("/wiki", formType, "text=a&do%5Bpreview%5D=Preview"), post("/wiki?do=edit", formType, "do[preview]=1"),
		opened("/items/3/delete"))
	cut := post("/ajax", formType, "action=find&a=1")
	cut.BodyCut = true
	expect(t, guard, policy.Hold, cut,
		post("/ajax", formType, "action=save"), post("/ajax", formType, "a=1"),
		as("PUT", post("/ajax", formType, "action=find")),
		post("/ajax", formType, "action=find&action=save"), post("/ajax", formType, "action=find&action=find"),
		post("/ajax?action=save", formType, "action=find"), post("/ajax", formType, "action=find&Action=save"),
		post("/ajax", formType, "action=find&action[]=save"), post("/ajax", formType, "action=find&+action=save"),
		post("/ajax", formType, "action=find&action%00x=save"), post("/ajax", formType, "action=find&x=1;action=save"),
		post("/ajax", formType, "action=find&_method=DELETE"),
		post("/ajax", formType, "action=find", "X-HTTP-Method-Override", "PUT"),
		post("/ajax", jsonType, `{"action":"find","\u0061ction":"save"}`),
		post("/ajax", jsonType, `[{"action":"find"},{}]`),
		post("/ajax", jsonType, `{"action":"find"}{"action":"save"}`),
		post("/ajax?action=find", "text/plain", "action=save"),
		post("/ajax?action=find", formType, "a=1", "Content-Encoding", "gzip"),
		post("/ajax", multipart, multipartOf(find, "name=\"action\"; filename=\"a\"\r\n\r\nsave")),
		post("/ajax", multipart, strings.TrimSuffix(multipartOf(find), "--b--\r\n")),
		post("/wiki", formType, "do[save]=1"), post("/wiki", formType, "do[preview]=1&do[save]=1"),
		post("/wiki?do=edit", formType, "do[save]=1"), post("/wiki?do=save", formType, "do[preview]=1"),
		post("/wiki", formType, "do[preview]=1&Publish=1"))
}

func TestGraphQL(t *testing.T) {
	guard := policyOf(t, `
graphql: [https://shop.test/api/gql]
allow:
  - https://shop.test/api/**
  - {url: https://shop.test/api/gql, fields: {operationName: SignIn}}
`)
	gql := func(body string) policy.Request { return post("/api/gql", jsonType, body) }
	const both = `"query":"query A {a} mutation B {b}"`
	persisted := `{"query":"{a}","extensions":{"persistedQuery":{"version":1,"sha256Hash":"%x"}}}`
	expect(t, guard, policy.Pass,
		gql(`{"query":"{a}","operationName":null,"variables":{"id":1}}`), gql(`{`+both+`,"operationName":"A"}`),
		gql(`{"query":"# mutation\nquery { mutation(a: \"mutation {\") }"}`),
		gql(`[{"query":"{a}"},{"query":"query B {b}"}]`),
		gql(fmt.Sprintf(persisted, sha256.Sum256([]byte("{a}")))), post("/api/gql", "application/graphql", "{a}"),
		post("/api/gql?operationName=A", jsonType, `{"query":"query A {a}"}`), opened("/api/gql?query={a}"),
		opened("/api/gql"))
	expect(t, guard, policy.Hold,
		gql(`{"query":"mutation {b}"}`), gql(`{`+both+`,"operationName":"B"}`), gql(`{`+both+`}`),
		gql(`{`+both+`,"operationName":"C"}`),
		gql(`{"query":"query null {a} mutation B {b}","operationName":null}`),
		gql(`{"query":"query A {a} mutation A {b}","operationName":"A"}`),
		gql(`[{"query":"{a}"},{"query":"mutation {b}"}]`), gql(`[]`),
		gql(`{"query":"mutation {b}","query":"{a}"}`), gql(`{"query":"{a}","Query":"mutation {b}"}`),
		gql(`{"query":"{a}","doc_id":"7"}`),
		gql(`{"extensions":{"persistedQuery":{"sha256Hash":"ab"}}}`), gql(fmt.Sprintf(persisted, "other")),
		gql(`{"query":"{a"}`), gql(``),
		gql(`{"query":"`+strings.Repeat("{a", 100_000)+`"}`),
		post("/api/gql?query=mutation{b}", jsonType, `{"query":"{a}"}`),
		as("DELETE", gql(`{"query":"{a}"}`)), post("/other", jsonType, `{"query":"{a}","a":1}`),
		opened(`/api/gql?extensions={"persistedQuery":{"sha256Hash":"ab"}}`), opened("/api/gql?query=mutation{b}"),
		post("/api/%67ql", jsonType, `{"query":"mutation {b}"}`),
		post("/api/GQL/", jsonType, `{"query":"mutation {b}"}`))
	expect(t, guard, policy.Send, gql(`{"query":"mutation SignIn {b}","operationName":"SignIn"}`),
		post("/api/search", "", ""))
	if d := guard.Judge(gql(`{` + both + `,"operationName":"B"}`)); d.OperationType != "mutation" ||
		d.OperationName != "B" {
		t.Errorf("got operation %s %s", d.OperationType, d.OperationName)
	}
}

func TestLiveCoversOnlyItsOwnOriginsAndBlockWins(t *testing.T) {
	guard := policyOf(t, "writes: live\nauthorized_by: ticket 7\n"+
		"block: [https://shop.test/cron/*, 'https://shop.test/a?job=wipe']")
	expect(t, guard, policy.Send, post("/orders", "", ""), opened("/logout"))
	expect(t, guard, policy.Hold, policy.Request{Method: "POST", URL: "https://other.test/"},
		policy.Request{Method: "POST", URL: "http://shop.test/"},
		opened("/cron/run"), opened("/CRON//run/"), opened("/x/..%2fcron;a/run"),
		opened("/cron/run?"+strings.Repeat("a", 3000)),
		opened("/a?x=1&job=%77ipe"), post("/cron/run", "", ""))
	expect(t, guard, policy.Pass, opened("/cron/run/log"), opened("/a?job=list"))
	for address, want := range map[string]policy.Fate{"wss://shop.test/live": policy.Send,
		"wss://other.test/live": policy.Hold, "wss://shop.test/cron/run": policy.Hold} {
		if got := guard.JudgeSocket(socketAt(address), text("3")).Fate; got != want {
			t.Errorf("%s: got %d", address, got)
		}
	}
}

func TestPreflights(t *testing.T) {
	guard := policyOf(t, "allow: [{url: https://shop.test/search, methods: [POST]}]")
	preflight := func(path, method, headers string) policy.Request {
		return as("OPTIONS", post(path, "", "", "Access-Control-Request-Method", method,
			"Access-Control-Request-Headers", headers))
	}
	expect(t, guard, policy.GrantPreflight, preflight("/a", "PUT", ""), preflight("/search", "DELETE", ""),
		preflight("/a", "GET", "x-http-method-override"), preflight("/logout", "GET", "authorization"))
	expect(t, guard, policy.Pass, preflight("/a", "GET", "authorization"), preflight("/search", "POST", "content-type"))
}

func TestReplies(t *testing.T) {
	guard := policyOf(t, "replies: [{url: '**/orders', methods: [POST], status: 201, body: {id: 7}}]")
	if d := guard.Judge(post("/orders", "", "")); d.Fate != policy.Hold || d.Reply == nil || d.Reply.Status != 201 ||
		d.Reply.Body != `{"id":7}` || d.Reply.Type != jsonType {
		t.Errorf("got %+v", d)
	}
	if d := guard.Judge(as("PUT", post("/orders", "", ""))); d.Reply != nil {
		t.Error("the reply was used for another method")
	}
	expect(t, guard, policy.Pass, opened("/orders"))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
