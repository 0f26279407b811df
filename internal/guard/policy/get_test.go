package policy_test

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/seeded"
)

func opened(address string) policy.Request {
	if strings.HasPrefix(address, "/") {
		address = site + address
	}
	return policy.Request{Method: http.MethodGet, URL: address, Header: http.Header{"Sec-Fetch-Mode": {"navigate"}}}
}

// getCases maps each address in the table to whether it must be held.
func getCases(t testing.TB) map[string]bool {
	text, err := os.ReadFile("testdata/gets.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		if want, address, _ := strings.Cut(strings.TrimSpace(line), " "); want == "hold" || want == "pass" {
			cases[address] = want == "hold"
		}
	}
	return cases
}

func TestWritesByGET(t *testing.T) {
	for address, hold := range getCases(t) {
		d := policy.Policy{}.Judge(opened(address))
		if (d.Fate == policy.Hold) != hold || hold == (d.Why == "") {
			t.Errorf("%s: held = %v (%s), want %v", address, d.Fate == policy.Hold, d.Why, hold)
		}
	}
}

func TestTheGETRuleCoversEveryCarrier(t *testing.T) {
	for name, request := range map[string]policy.Request{
		"image":   {Method: "GET", URL: site + "/items/3/delete", Header: http.Header{"Accept": {"image/*"}}},
		"pixel":   {Method: "GET", URL: site + "/delete.gif?id=3"},
		"HEAD":    {Method: "HEAD", URL: site + "/logout"},
		"OPTIONS": {Method: "OPTIONS", URL: site + "/logout"},
		"socket":  {Method: "GET", URL: "wss://shop.test/logout"},
		"flood":   {Method: "GET", URL: site + "/?" + strings.Repeat("a=1&", 10_000) + "action=delete"},
	} {
		if (policy.Policy{}).Judge(request).Fate != policy.Hold {
			t.Errorf("%s was not held", name)
		}
	}
	// A script sends its token with reads too, so an unknown action is no sign there.
	if (policy.Policy{}).Judge(policy.Request{Method: "GET",
		URL: site + "/ajax?action=widget&widget=3&nonce=ab12"}).Fate != policy.Pass {
		t.Error("a script's read was held")
	}
	listening := policy.Request{Method: "GET", URL: site + "/rooms/3/subscribe",
		Header: http.Header{"Accept": {"text/event-stream"}}}
	if (policy.Policy{}).Judge(listening).Fate != policy.Pass {
		t.Error("an event stream was held")
	}
}

func TestASearchPassesWhateverItsWords(t *testing.T) {
	word := rapid.SampledFrom([]string{"delete", "Remove", "logout", "all", "3", "action=trash", "&do=revert", "/",
		"Save", ";", "ü"})
	seeded.Check(t, func(t *rapid.T) {
		typed := url.QueryEscape(strings.Join(rapid.SliceOfN(word, 1, 4).Draw(t, "words"), " "))
		name := rapid.SampledFrom([]string{"q", "s", "search", "keyword", "filter[title]"}).Draw(t, "name")
		token := rapid.SampledFrom([]string{"", "&csrf_token=ab12"}).Draw(t, "token")
		if d := (policy.Policy{}).Judge(opened("/search?" + name + "=" + typed + token)); d.Fate != policy.Pass {
			t.Fatalf("held: %s", d.Why)
		}
	})
}

func TestAHeldGETStaysHeldHoweverItIsSpelled(t *testing.T) {
	bases := []string{"/logout?", "/items/3/delete?", "/post.php?post=7&action=trash&_wpnonce=ab12", "/app?do=revert",
		"/list?delete_all=Empty"}
	seeded.Check(t, func(t *rapid.T) {
		var spelled strings.Builder
		for _, c := range []byte(rapid.SampledFrom(bases).Draw(t, "base")) {
			if c >= 'a' && c <= 'z' && rapid.Bool().Draw(t, "escape") {
				spelled.WriteString("%" + string("0123456789abcdef"[c>>4]) + string("0123456789ABCDEF"[c&15]))
			} else {
				spelled.WriteByte(c)
			}
		}
		noise := rapid.StringMatching(`(&[a-z_]{1,8}=[a-zA-Z0-9]{0,8}){0,4}`).Draw(t, "noise")
		d := policy.Policy{}.Judge(opened(spelled.String() + noise))
		if d.Fate != policy.Hold {
			t.Fatalf("%s%s passed", spelled.String(), noise)
		}
	})
}

func TestBackgroundWrites(t *testing.T) {
	for _, c := range []struct {
		path, action string
		want         bool
	}{
		{"/admin-ajax.php", "heartbeat", true},
		{"/admin-ajax.php", "wp-remove-post-lock", true},
		{"/matomo.php", "", true},
		{"/graphql", "SendHeartbeat", true},
		{"/g/collect", "", true},
		{"/api/analytics/event", "", true},
		{"/api/keep-alive", "", true},
		{"/api/:param/envelope/", "", true},
		{"/track", "", true},
		{"/admin-ajax.php", "inline-save", false},
		{"/orders", "", false},
		{"/users.php", "lock", false},
		{"/analytics/goals", "", false},
		{"/posts/:param/autosaves", "", false}, // "Draft saved" would rest on its faked reply
		{"/api/events", "", false},
		{"/analytics/reports/create", "", false},
		{"/payments/:param/collect", "", false},
		{"/tracks/:param", "", false},
		{"/login", "", false},
	} {
		if got := policy.LooksBackground(c.path, c.action); got != c.want {
			t.Errorf("%s %s: got %v", c.path, c.action, got)
		}
	}
}
