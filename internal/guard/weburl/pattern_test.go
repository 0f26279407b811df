package weburl

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
)

const site = "https://shop.test"

func pattern(t rapid.TB, text string) Pattern {
	t.Helper()
	p, err := ParsePattern(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOrigins(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Shop.Test:443/a?b#c":   "https://shop.test",
		"http://user:p@ss@shop.test:81": "http://shop.test:81",
		"http://shop.test.:80":          "http://shop.test",
		`http://shop.test\@other.test/`: "http://shop.test",
		"http://shop.test#@other.test/": "http://shop.test",
		"http://bücher.test/100%":       "http://xn--bcher-kva.test",
		"http://ＬＯＣＡＬＨＯＳＴ":              "http://localhost",
		"http://my_host":                "http://my_host",
		"http://127.1:9222":             "http://127.0.0.1:9222",
		"http://0x7f.0.0.01":            "http://127.0.0.1",
		"http://2130706433":             "http://127.0.0.1",
		"http://[0:0::1]:8080":          "http://[::1]:8080",
		"shop.test":                     "",
		"file:///etc/hosts":             "",
		"blob:https://shop.test/1":      "",
		"wss://shop.test/":              "",
		"http://":                       "",
		"http://a b/":                   "",
		"http://shop.test:65536":        "",
		"http://1.2.3.256":              "",
		"http://[fe80::1%25eth0]/":      "",
	} {
		if got, err := OriginOf(address); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestEverySpellingOfAnAddressIsOneOrigin(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		n := rapid.Uint32().Draw(t, "address")
		a, b, c, d := byte(n>>24), byte(n>>16), byte(n>>8), byte(n)
		want := Origin{"http", netip.AddrFrom4([4]byte{a, b, c, d}).String(), 80}
		for _, host := range []string{
			fmt.Sprint(n), fmt.Sprintf("0x%X", n), fmt.Sprintf("0%o", n), fmt.Sprintf("%d.%d", a, n&0xffffff),
			fmt.Sprintf("0%o.0x%x.%d.%d.", a, b, c, d), "u:p@" + want.Host + ":080",
		} {
			if got, err := OriginOf("http://" + host + "/x"); got != want {
				t.Fatalf("%s: got %v, %v", host, got, err)
			}
		}
	})
}

func TestPatternsMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, address string
		want             bool
	}{
		{site + "/search", site + "/search?q=1#top", true},
		{site + "/search", "https://u:p@SHOP.test:443/search", true},
		{site + "/search", site + "/search/more", false},
		{site + "/search", site + "/Search", false},
		{site + "/search", "http://shop.test/search", false},
		{site + "/search", "https://shop.test:8443/search", false},
		{site + "/**", "https://shop.test.other.test/", false},
		{site + "/**", "https://shop.test@other.test/", false},
		{site + "/**", "wss://shop.test/live", false},
		{site + "/*/list", site + "/a/list", true},
		{site + "/*/list", site + "/a/b/list", false},
		{site + "/a.b", site + "/aXb", false},
		{site + "/café", site + "/caf%C3%A9", true},
		{"https://*.shop.test/**", "https://api.shop.test/x", true},
		{"https://*.shop.test/**", "https://other.test/.shop.test/x", false},
		{"http://localhost:*/api", "http://localhost:3000/api", true},
		{"**/graphql", site + "/v1/graphql", true},
		{"**/graphql", site + "/save?x=/graphql", false},
		{site + "/a?do=find&q=*", site + "/a?do=find&q=rope", true},
		{site + "/a?do=find&q=*", site + "/a?do=find&q=rope&do=save", false},
		{site + "/a?do=find&q=*", site + "/a?do=find&q=rope;do=save", false},
		{site + "/a?do=find&**", site + "/a?do=find&q=1&r=2", true},
		{site + "/a?", site + "/a?q=1", false},
		{site + "/**", site + "/" + strings.Repeat("a", 2048-len(site)-1), true},
		{site + "/**", site + "/?" + strings.Repeat("a", 2048-len(site)-1), false},
	} {
		if got := pattern(t, c.pattern).Match(c.address); got != c.want {
			t.Errorf("%s on %.80s: got %v", c.pattern, c.address, got)
		}
	}
}

func TestBadPatternsSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "must start with",
		"/search":                      "must start with",
		"ftp://shop.test/a":            "must start with",
		site:                           "no path",
		site + "?q=*":                  "no path",
		"https://**/a":                 "host or port",
		"https://shop.test**":          "host or port",
		site + ":443/a":                "default port",
		site + "/*/*/*":                "two wildcards",
		site + "/a?*&*&*":              "two wildcards",
		site + "/***":                  "no wildcard",
		site + "/a#b":                  "after #",
		site + "/a b":                  "space",
		"https://u:hunter2@shop.test/": "credentials",
	} {
		_, err := ParsePattern(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnAmbiguousPathMatchesNoAllowPattern(t *testing.T) {
	tricks := []string{"%2f", "%2F", "%2e", "%5c", `\`, ";x", "%3b", "/../", "/./", "//",
		"%252f", "%00", "%c0%af", "%u002f", "/..%20/"}
	wide := []Pattern{pattern(t, site+"/**"), pattern(t, "**"), pattern(t, site+"/api/*")}
	seeded.Check(t, func(t *rapid.T) {
		before := rapid.StringMatching(`[a-z]{1,5}`).Draw(t, "before")
		after := rapid.StringMatching(`[g-z]{1,5}`).Draw(t, "after")
		trick := rapid.SampledFrom(tricks).Draw(t, "trick")
		for _, p := range wide {
			if !p.Match(site+"/api/"+before+after) || p.Match(site+"/api/"+before+trick+after) {
				t.Fatalf("%v misjudged %q", p, before+trick+after)
			}
		}
	})
}

func TestAPatternNeverMatchesAnotherSite(t *testing.T) {
	p := pattern(t, site+"/**")
	piece := rapid.SampledFrom([]string{"shop.test", "other.test", "@", ":", "/", `\`, "?", "#", ".",
		"443", "%2f", "%40", "https://"})
	seeded.Check(t, func(t *rapid.T) {
		address := "https://" + strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "pieces"), "")
		if origin, _ := OriginOf(address); p.Match(address) && origin.String() != site {
			t.Fatalf("matched %s", address)
		}
	})
}

func TestBoundary(t *testing.T) {
	origin, _ := OriginOf(site)
	patterns := []Pattern{pattern(t, "https://*.pay.test/**"), pattern(t, "https://wiki.test/team/**")}
	encoded, err := json.Marshal(Boundary{[]Origin{origin}, patterns})
	var boundary Boundary
	if err != nil || json.Unmarshal(encoded, &boundary) != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	for address, want := range map[string]bool{
		site + "/sale-100%?" + strings.Repeat("a", 3000): true,
		"https://eu.pay.test/card;jsessionid=1":          true,
		"https://wiki.test/team/page":                    true,
		"https://wiki.test/team/..%2fadmin":              false,
		"http://shop.test/":                              false,
		"wss://shop.test/":                               false,
		"blob:" + site + "/1":                            false,
		"about:blank":                                    false,
	} {
		if boundary.Contains(address) != want || (Boundary{}).Contains(address) {
			t.Errorf("%.60s: want %v", address, want)
		}
	}
}
