package profiles

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{site, "http://u:p@0x7f.1:80/a?b#c", "http://[::ffff:1.2.3.4]", `https://bücher.test\x`, "http://xn--a.%41"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		origin, err := OriginOf(address)
		if err != nil {
			return
		}
		if again, err := OriginOf(origin.String()); again != origin {
			t.Fatalf("%v reads back as %v, %v", origin, again, err)
		}
		if u, err := url.Parse(origin.String()); err != nil || u.Hostname() != origin.Host {
			t.Fatalf("net/url reads %v as %v, %v", origin, u, err)
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(site+"/a/*?b=**", site+"/a/x?b=1")
	f.Add("**/graphql", "wss://[::1]:9/graphql")
	f.Add("http*://*.shop.test:*/%2a", "https://a.shop.test:1/*")
	f.Fuzz(func(t *testing.T, text, address string) {
		p, err := ParsePattern(text)
		if err != nil {
			return
		}
		var again Pattern
		if encoded, _ := json.Marshal(p); json.Unmarshal(encoded, &again) != nil || again.Match(address) != p.Match(address) {
			t.Fatal("the pattern changed on its way over the link")
		}
		if p.Match(address) && p.query == nil && !(Policy{Block: []Pattern{p}}).Judge(Request{Method: "GET", URL: address}).Blocked {
			t.Fatal("a pattern allows what it would not block")
		}
	})
}

func FuzzProfile(f *testing.F) {
	fixture, err := os.ReadFile("testdata/format1.yaml")
	must(f, err)
	f.Add(fixture)
	f.Add([]byte(live))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, problems := parseProfile(text)
		if len(problems) > 0 {
			return
		}
		wide := slices.ContainsFunc(p.allow, func(a Allowance) bool { return !a.URL.namesOneSite() })
		if len(p.origins) == 0 || wide || p.live && (p.authorizedBy == "" || len(p.allow) > 0) {
			t.Fatalf("accepted %+v", p)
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
	f.Add("/gql", uint8(1), `[{"query":"query A {a} mutation B {b}","operationName":"A","extensions":{"persistedQuery":{}}}]`)
	types := []string{formType, jsonType, "multipart/form-data; boundary=b", "application/graphql"}
	policy := Policy{
		Allow:   []Allowance{{URL: pattern(f, site+"/ajax"), Fields: map[string]string{"action": "find"}}},
		GraphQL: []Pattern{pattern(f, site+"/gql")},
	}
	f.Fuzz(func(t *testing.T, target string, kind uint8, body string) {
		request := post("/"+strings.TrimPrefix(target, "/"), types[int(kind)%len(types)], body)
		if (Policy{}).Judge(request).Action != Hold {
			t.Fatal("the zero policy let a POST through")
		}
		if d := (Policy{}).Judge(opened(request.URL)); d.Action == Send || d.Action == Hold && d.Why == "" {
			t.Fatalf("a GET got %+v", d)
		}
		if policy.Judge(request).Action != Send || request.Header.Get("Content-Type") != formType {
			return
		}
		// The standard library, as a server, must find just the action that was allowed.
		r, err := http.NewRequest(http.MethodPost, strings.TrimSpace(request.URL), strings.NewReader(body))
		if err != nil {
			return
		}
		if r.Header = request.Header; r.ParseForm() == nil && !slices.Equal(r.Form["action"], []string{"find"}) {
			t.Fatalf("sent the actions %q", r.Form["action"])
		}
	})
}
