package policy_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
)

func pattern(t testing.TB, text string) weburl.Pattern {
	t.Helper()
	p, err := weburl.ParsePattern(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func FuzzPattern(f *testing.F) {
	f.Add(site+"/a/*?b=**", site+"/a/x?b=1")
	f.Add("**/graphql", "wss://[::1]:9/graphql")
	f.Add("http*://*.shop.test:*/%2a", "https://a.shop.test:1/*")
	f.Fuzz(func(t *testing.T, text, address string) {
		p, err := weburl.ParsePattern(text)
		if err != nil {
			return
		}
		var again weburl.Pattern
		encoded, _ := json.Marshal(p)
		if json.Unmarshal(encoded, &again) != nil || again.Match(address) != p.Match(address) {
			t.Fatal("the pattern changed on its way over the link")
		}
		decision := policy.Policy{Block: []weburl.Pattern{p}}.Judge(policy.Request{Method: "GET", URL: address})
		if p.Match(address) && !strings.Contains(text, "?") && !decision.Blocked {
			t.Fatal("a pattern allows what it would not block")
		}
	})
}

// FuzzJudge feeds the query, form, JSON, multipart and GraphQL readers, and the GET rule.
func FuzzJudge(f *testing.F) {
	for address := range getCases(f) {
		if strings.Contains(address, "&") {
			f.Add(address, uint8(0), "")
		}
	}
	f.Add("/ajax", uint8(0), "action=find&a[b]=%zz")
	f.Add("/ajax", uint8(2), multipartOf("name=\"action\"\r\n\r\nfind"))
	f.Add("/gql", uint8(1),
		`[{"query":"query A {a} mutation B {b}","operationName":"A","extensions":{"persistedQuery":{}}}]`)
	types := []string{formType, jsonType, "multipart/form-data; boundary=b", "application/graphql"}
	guard := policy.Policy{
		Allow:   []policy.Allowance{{URL: pattern(f, site+"/ajax"), Fields: map[string][]string{"action": {"find"}}}},
		GraphQL: []weburl.Pattern{pattern(f, site+"/gql")},
	}
	f.Fuzz(func(t *testing.T, target string, kind uint8, body string) {
		request := post("/"+strings.TrimPrefix(target, "/"), types[int(kind)%len(types)], body)
		if (policy.Policy{Reads: policy.ReadsNone}).Judge(request).Fate != policy.Hold {
			t.Fatal("a POST passed although reads are off")
		}
		if d := (policy.Policy{}).Judge(request); d.Fate != policy.Hold && !d.Finding.IsProved() {
			t.Fatalf("a POST passed with no proof: %+v", d)
		}
		d := policy.Policy{}.Judge(opened(request.URL))
		if d.Fate == policy.Send || d.Fate == policy.Hold && d.Why == "" {
			t.Fatalf("a GET got %+v", d)
		}
		if guard.Judge(request).Fate != policy.Send || request.Header.Get("Content-Type") != formType {
			return
		}
		// The standard library, as a server, must find just the action that was allowed.
		r, err := http.NewRequest(http.MethodPost, strings.TrimSpace(request.URL), strings.NewReader(body))
		if err != nil {
			return
		}
		r.Header = request.Header
		if r.ParseForm() == nil && !slices.Equal(r.Form["action"], []string{"find"}) {
			t.Fatalf("sent the actions %q", r.Form["action"])
		}
	})
}
