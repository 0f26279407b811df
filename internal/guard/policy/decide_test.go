package policy_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// kinds has one request of each kind, in the order of the columns below.
var kinds = []policy.Request{
	opened("/orders"),
	post("/api", jsonType, `{"query":"{a}"}`),
	post("/orders/search", jsonType, `{}`),
	opened("/orders/3/cancel"),
	post("/orders", jsonType, `{}`),
	post("/orders/create", jsonType, `{}`),
	opened("/logout"),
}

// fates writes the first letter of each kind's fate.
func fates(guard policy.Policy) string {
	letters := map[policy.Fate]string{policy.Pass: "P", policy.Hold: "H", policy.Send: "S", policy.Ask: "A"}
	var row []string
	for _, request := range kinds {
		row = append(row, letters[guard.Judge(request).Fate])
	}
	return strings.Join(row, " ")
}

func TestEachKindOfRequestUnderEachPolicy(t *testing.T) {
	var keys []policy.Key
	for _, request := range kinds {
		keys = append(keys, policy.Policy{}.Judge(request).Operation.Key)
	}
	everything := []policy.Allowance{{URL: pattern(t, site+"/**")}}
	blocked := []weburl.Pattern{everything[0].URL}
	for i, c := range []struct {
		// The columns: a plain GET, a proved read, a likely read, a guessed GET, an unknown POST, a write, a sign-out.
		want  string
		guard policy.Policy
	}{
		{"P P H H H H H", policy.Policy{}},
		{"P H H H H H H", policy.Policy{Reads: policy.ReadsNone}},
		{"P P P H H H H", policy.Policy{Reads: policy.ReadsNamed}},
		{"P P A A H H H", policy.Policy{Ask: policy.AskReads}},
		{"P P A A A A H", policy.Policy{Ask: policy.AskWrites}},
		{"P P A H H H H", policy.Policy{Ask: policy.AskWrites, Sealed: true}},
		{"P P H H H H H", policy.Policy{Ask: policy.AskWrites, Declined: keys}},
		{"P P P S S S H", policy.Policy{Approved: keys}},
		{"P P P H H H H", policy.Policy{Approved: keys, Sealed: true}},
		{"H P H H H H H", policy.Policy{Suspected: keys}},
		{"P P S S S S S", policy.Policy{Allow: everything}},
		{"P P S S S S S", policy.Policy{Live: true}},
		{"P P H H H H H", policy.Policy{Allow: everything, Live: true, Sealed: true}},
		{"P P P P P P H", policy.Policy{ReadEntries: everything}},
		{"P H H P H H H", policy.Policy{ReadEntries: everything, Reads: policy.ReadsNone}},
		{"H H H H H H H", policy.Policy{Block: blocked, Live: true, Ask: policy.AskWrites, Approved: keys}},
		{"P P H H H H H", policy.Policy{Reads: "misspelled", Ask: "misspelled"}},
	} {
		if got := fates(c.guard); got != c.want {
			t.Errorf("row %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestADecisionSaysWhatLetARequestLeave(t *testing.T) {
	search := post("/search", "", "")
	entries := []policy.Allowance{{URL: pattern(t, site+"/search")}}
	for want, guard := range map[policy.Basis]policy.Policy{
		policy.ByName:       {Reads: policy.ReadsNamed},
		policy.ByEntry:      {Reads: policy.ReadsNamed, ReadEntries: entries},
		policy.ByPerson:     {Approved: []policy.Key{policy.Policy{}.Judge(search).Operation.Key}},
		policy.ByLiveWrites: {Live: true},
	} {
		if got := guard.Judge(search).Basis; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReadsEntryPassesNoWriteThatItDoesNotName(t *testing.T) {
	guard := policy.Policy{ReadEntries: []policy.Allowance{
		{URL: pattern(t, site+"/api")},
		{URL: pattern(t, site+"/api"), Fields: map[string][]string{"action": {"create_preview", "query"}}},
		{URL: pattern(t, site+"/render"), Methods: []string{"PUT"}},
	}}
	expect(t, guard, policy.Pass,
		post("/api", jsonType, `{}`), post("/api", formType, "action=create_preview"),
		as("PUT", post("/render", "", "")))
	expect(t, guard, policy.Hold,
		as("DELETE", post("/api", "", "")), post("/api", formType, "_method=PUT"),
		post("/api", formType, "action=save"),
		post("/api", jsonType, `{"query":"mutation {b}"}`), post("/api", formType, "action=query&sql=DROP+TABLE+t"))
}

func TestNoSignOutIsAskedAbout(t *testing.T) {
	expect(t, policy.Policy{Ask: policy.AskWrites}, policy.Hold,
		post("/users/sign_out", "", ""), post("/rpc", jsonType, `{"method":"user.logout"}`),
		post("/api", jsonType, `{"query":"mutation {logOut}"}`), as("DELETE", post("/api/session", "", "")))
}

func TestNobodyIsAskedAboutWhatAPageSendsByItself(t *testing.T) {
	guard := policy.Policy{Ask: policy.AskWrites}
	heartbeat := post("/ajax", formType, "action=heartbeat")
	expect(t, guard, policy.Hold, heartbeat, post("/reports", "application/csp-report", "{}"))
	heartbeat.Cause.Timing = policy.OnAction
	expect(t, guard, policy.Ask, heartbeat)
}

func TestApprovingOneOperationApprovesNoOther(t *testing.T) {
	for _, pair := range [][2]policy.Request{
		{post("/rpc", jsonType, `{"method":"a.get"}`), post("/rpc", jsonType, `{"method":"a.remove"}`)},
		{post("/query", jsonType, `{"sql":"SELECT 1"}`), post("/query", jsonType, `{"sql":"DROP TABLE t"}`)},
		{post("/api", jsonType, `{"query":"mutation {a}"}`), post("/api", jsonType, `{"query":"mutation {b}"}`)},
		{post("/", jsonType, "[]", "Next-Action", "7f"), post("/", jsonType, "[]", "Next-Action", "80")},
		{post("/orders/3", "", ""), as("DELETE", post("/orders/3", "", ""))},
		{post("/orders/3", "", ""), post("/orders/3", formType, "_method=DELETE")},
		{post("/orders/3", "", ""), post("/orders/purge", "", "")},
		{post("/do", jsonType, `{"type":"addNote"}`), post("/do", jsonType, `{"type":"wipe"}`)},
		{post("/do", jsonType, `{"text":"a"}`), post("/do", jsonType, `{"text":"a","wipe":1}`)},
		{post("/do", jsonType, `{"a":{"eventType":3}}`), post("/do", jsonType, `{"a":{"eventType":4}}`)},
		{post("/do", formType, "id=3&intent=pin"), post("/do", formType, "id=3&intent=wipe")},
		{post("/do", "text/plain", "SAY hello"), post("/do", "text/plain", "WIPE all")},
		{post("/createV2", "", ""), post("/deleteV2", "", "")},
		{opened("/app?mode=disable&id=3"), opened("/app?mode=delete&id=3")},
		{post("/search", "", ""), {Method: http.MethodPost, URL: "http://shop.test/search"}},
	} {
		guard := policy.Policy{Approved: []policy.Key{policy.Policy{}.Judge(pair[0]).Operation.Key}}
		if guard.Judge(pair[0]).Basis != policy.ByPerson {
			t.Errorf("%s %s was not approved", pair[0].URL, pair[0].Body)
		}
		expect(t, guard, policy.Hold, pair[1])
	}
}

func TestApprovingOneKindOfMessageApprovesNoOther(t *testing.T) {
	socket := socketAt("wss://shop.test/live")
	for _, c := range []struct{ approved, same, other string }{
		{`{"type":"chat","text":"a"}`, `{"text":"b","type":"chat"}`, `{"type":"wipe","text":"a"}`},
		{`{"text":"a","t":1700}`, `{"text":"b","t":1800}`, `{"action":"wipe","id":1}`},
		{`["chat","a"]`, `["chat","b"]`, `["wipe","a"]`},
		{`42["do",{"kind":"chat"}]`, `427["do",{"kind":"chat"}]`, `42["do",{"kind":"wipe"}]`},
		{`SAY a`, `SAY b`, `WIPE a`},
	} {
		key := policy.Policy{}.JudgeSocket(socket, text(c.approved)).Operation.Key
		guard := policy.Policy{Approved: []policy.Key{key}}
		if guard.JudgeSocket(socket, text(c.same)).Fate != policy.Send {
			t.Errorf("%s was held", c.same)
		}
		if guard.JudgeSocket(socket, text(c.other)).Fate != policy.Hold {
			t.Errorf("%s was sent", c.other)
		}
	}
}

func TestABareHashIsChallenged(t *testing.T) {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte("{a}")))
	extensions := `"extensions":{"persistedQuery":{"version":1,"sha256Hash":"` + hash + `"}}`
	bare := policy.Policy{}.Judge(post("/api", jsonType, "{"+extensions+"}"))
	if bare.Fate != policy.Hold || bare.Hash != hash ||
		!strings.Contains(bare.Challenge.Body, "PersistedQueryNotFound") {
		t.Errorf("got %+v", bare)
	}
	retry := policy.Policy{}.Judge(post("/api", jsonType, `{"query":"{a}",`+extensions+"}"))
	if retry.Fate != policy.Pass || retry.Hash != hash || retry.Challenge != nil {
		t.Errorf("got %+v", retry)
	}
	batch := policy.Policy{}.Judge(post("/api", jsonType, "[{"+extensions+"},{"+extensions+"}]"))
	if strings.Count(batch.Challenge.Body, "PersistedQueryNotFound") != 2 {
		t.Errorf("got %+v", batch.Challenge)
	}
	if (policy.Policy{Reads: policy.ReadsNone}).Judge(post("/api", jsonType, "{"+extensions+"}")).Challenge != nil {
		t.Error("a document was asked for that could not pass")
	}
}

func TestMessagesFollowThePolicy(t *testing.T) {
	socket := socketAt("wss://shop.test/socket.io/?EIO=4&transport=websocket")
	socket.Hear([]byte(`0{"sid":"x","pingInterval":25000}`))
	order := text(`42["order",1]`)
	approved := policy.Policy{Approved: []policy.Key{policy.Policy{}.JudgeSocket(socket, order).Operation.Key}}
	for i, c := range []struct {
		guard   policy.Policy
		message policy.Message
		want    policy.Fate
	}{
		{policy.Policy{}, text("3"), policy.Pass},
		{policy.Policy{}, policy.Message{Data: []byte("3"), Cut: true}, policy.Hold},
		{policy.Policy{Reads: policy.ReadsNone}, text("3"), policy.Hold},
		{policy.Policy{Block: []weburl.Pattern{pattern(t, site+"/**")}}, text("3"), policy.Hold},
		{policy.Policy{Ask: policy.AskReads}, order, policy.Hold},
		{policy.Policy{Ask: policy.AskWrites}, order, policy.Ask},
		{policy.Policy{Ask: policy.AskWrites}, text(`42["logout"]`), policy.Hold},
		{policy.Policy{Live: true, Sealed: true}, order, policy.Hold},
		{approved, text(`42["order",2]`), policy.Send},
		{approved, text(`42["refund",2]`), policy.Hold},
	} {
		if got := c.guard.JudgeSocket(socket, c.message).Fate; got != c.want {
			t.Errorf("row %d: got fate %d, want %d", i, got, c.want)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	large := `{"rows":[` + strings.Repeat(`{"name":"update the call sheet","size":3},`, 24_000) + `{}]}`
	for name, request := range map[string]policy.Request{
		"asset":        {Method: "GET", URL: site + "/static/app.3f9a1c.js"},
		"link":         opened("/admin/orders/3/edit?tab=items&page=2&sort=name"),
		"query":        post("/api", jsonType, `{"query":"query A($id: ID) { order(id: $id) { total } }"}`),
		"named":        post("/rpc", jsonType, `{"method":"item.get","params":{"ids":[1,2,3]}}`),
		"1MB write":    post("/orders", jsonType, large),
		"1MB search":   post("/search", jsonType, large),
		"1MB query":    post("/query", jsonType, large),
		"1MB of bytes": post("/upload-target", "application/octet-stream", strings.Repeat("\x01drop \xff", 150_000)),
		"2MB address": opened(strings.Repeat("/add-a", 170_000) + "?" + strings.Repeat("r=add/a/b"+large[:90]+"&",
			9000)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				policy.Policy{}.Judge(request)
			}
		})
	}
}
