package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// policyButton is a button that sends a request and shows the status and body it got.
func policyButton(label, request string) string {
	return fmt.Sprintf(`<button onclick="fetch(%s).then(async (r) => r.status + ' ' + await r.text(), () => 'failed')
		.then((got) => document.body.append(Object.assign(document.createElement('p'), {
			textContent: '%s got ' + got})))">%[2]s</button>`, request, label)
}

func policyForm(path, body string) string {
	return fmt.Sprintf(`'%s', {method: 'POST', body: new URLSearchParams('%s')}`, path, body)
}

func policyQuery(document string) string {
	return fmt.Sprintf(`'/graphql', {method: 'POST', headers: {'Content-Type': 'application/json'},
		body: JSON.stringify({query: '%s'})}`, document)
}

func policyAwait(c *harness.Client, phrase string) string {
	return c.Call("wait_for", harness.Args{"description": `"` + phrase + `"`})
}

func TestAWriteByGETIsHeldAndIsNoStrike(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{
		"/": `<a href="/items/3/delete">Tidy</a>
			<form action="/list"><input type="hidden" name="csrf_token" value="ab12">
			<input type="hidden" name="action" value="disable"><button>Apply</button></form>`,
		"/docs/delete-a-user": "How to do it",
	}, "never shown")
	home := harness.Args{"url": site.URL}
	harness.Match(t, c.Try("click", named("Tidy")).Text, `"delete"`, `/items/:id/delete", methods: \WGET\W`)
	c.Call("navigate", home)
	harness.Match(t, c.Try("click", harness.Args{"target": "Apply"}).Text, `"disable"`)
	for range 3 {
		harness.Match(t, c.Try("navigate", harness.Args{"url": site.URL + "/logout"}).Text, "signs out")
	}
	harness.Match(t, c.Call("navigate", harness.Args{"url": site.URL + "/docs/delete-a-user"}), "How to do it")
	summary := c.End()
	arrived := slices.ContainsFunc([]string{"GET /items", "GET /list", "GET /logout"}, site.Saw)
	if summary.Outcome != "ended" || *summary.BlockedWrites != 5 || arrived {
		t.Errorf("log %v, summary %+v", site.Log(), summary)
	}
}

func TestASiteProfileFromDraftToUse(t *testing.T) {
	t.Parallel()
	partner := harness.Serve(t, harness.Routes{"/pay": "Partner page"})
	denied := harness.Serve(t, nil)
	served := channelText("Content-Type: text/plain", "real")
	c, site := harness.Open(t, harness.Routes{
		"/": policyButton("Find", policyForm("/ajax", "action=find&q=rope")) +
			policyButton("Store", policyForm("/ajax", "action=store")) +
			policyButton("Mark", policyQuery("mutation Seen { seen }")) +
			policyButton("Change", policyQuery("mutation Pay { pay }")) +
			policyButton("Order", policyForm("/orders", "qty=1")) +
			policyButton("Cron", "'/cron'") +
			policyButton("Ad", "'"+denied.URL+"/ad', {mode: 'no-cors'}") + `<button>Buy now</button>`,
		"/ajax": served, "/graphql": served,
	}, "never shown")
	c.Click("Find")
	c.Click("Mark")
	policyAwait(c, "Mark got")
	c.End()

	draft := c.Run(0, "profile", "suggest", "last").Stdout
	c.WriteProfile("broken.yaml", "origins: [https://other.test]\nalow: []\n")
	c.WriteProfile("shop.yml", strings.ReplaceAll(draft, "\n  # ", "\n  ")+fmt.Sprintf(`
replies: [{url: "**/orders", status: 201, body: made up}]
block: ["**/cron"]
boundary: [%s/pay]
egress: {deny: [%q]}
forbidden_text: [Buy now]
`, partner.URL, strings.TrimPrefix(denied.URL, "http://")))
	harness.Match(t, c.Run(1, "profile", "check").Stdout,
		`broken.yaml: IGNORED\n  line 2: .*"allow"`, `shop.yml: ok`,
		"as reads POST .* action=find", "sends POST .* Seen")
	harness.Match(t, c.Run(0, "profile", "suggest", "last").Stderr, "shop.yml is already the profile")

	harness.Match(t, c.Start(site.URL, "never shown"), `"shop.yml" applies`, `"broken.yaml" was IGNORED`)
	var results strings.Builder
	for _, want := range []string{
		"Find got 200 real", "Store got", "Mark got 200 real", "Change got",
		"Order got 201 made up", "Cron got", "Ad got failed",
	} {
		results.WriteString(c.Click(strings.Fields(want)[0]) + policyAwait(c, want))
	}
	harness.Match(t, results.String(), "egress.deny", "block list", "nearly matched, but the field action has another")
	c.Fail("click", harness.Args{"target": "Buy now"}, "(?i)forbidden")
	harness.Match(t, c.Call("navigate", harness.Args{"url": partner.URL + "/pay"}), "Partner page")
	c.Fail("navigate", harness.Args{"url": partner.URL + "/other"}, "(?i)boundary")
	summary := c.End()
	if !slices.Equal(site.Writes(), []string{"POST /ajax", "POST /graphql"}) || site.Saw("GET /cron") {
		t.Errorf("the site saw %v", site.Log())
	}
	if len(denied.Log()) > 0 || !strings.Contains(fmt.Sprint(summary.Refusals), "egress") {
		t.Errorf("the denied host saw %v; refusals %v", denied.Log(), summary.Refusals)
	}
	if summary.DryRun || *summary.AllowedWrites != 1 || *summary.BlockedWrites != 4 ||
		summary.Profile.File != "shop.yml" || len(summary.ProfilesIgnored) != 1 {
		t.Errorf("summary: %+v", summary)
	}
}

func TestARedirectBringsAProfilesGuardsAndNoMore(t *testing.T) {
	t.Parallel()
	denied := harness.Serve(t, nil)
	site := harness.Serve(t, harness.Routes{
		"/": `<img src="/cron/load"><img src="` + denied.URL + `/ad"><button>Buy now</button>` +
			policyButton("Order", policyForm("/orders", "qty=1")),
	})
	alias := harness.Serve(t, harness.Routes{
		"/":    harness.Redirect(site.URL),
		"/job": harness.Redirect(site.URL + "/cron/job"),
	})
	profile := fmt.Sprintf(`origins: [%s]
writes: live
authorized_by: ticket 7
block: ["**/cron/**"]
egress: {deny: [%q]}
forbidden_text: [Buy now]
`, site.URL, strings.TrimPrefix(denied.URL, "http://"))
	c := harness.New(t).Connect()

	c.WriteProfile("shop.yaml", profile+"caps: {max_turn: 60}\n")
	c.Fail("session_start", harness.StartArgs(alias.URL, "never shown"), `shop.yaml.*line 7.*max_turns`)
	if len(site.Log()) > 0 {
		t.Errorf("with a broken profile the site saw %v", site.Log())
	}

	c.WriteProfile("shop.yaml", profile)
	harness.Match(t, c.Start(alias.URL, "never shown"), `guards of site profile "shop.yaml" now apply`)
	c.Fail("click", named("Buy now"), "(?i)forbidden")
	c.Click("Order")
	policyAwait(c, "Order got")
	c.End()
	c.Try("session_start", harness.StartArgs(alias.URL+"/job", "never shown"))
	if site.Saw("GET /cron") || len(site.Writes())+len(denied.Log()) > 0 {
		t.Errorf("the site saw %v, and the denied host %v", site.Log(), denied.Log())
	}
}

func TestAProfileAnswersHTTPAuthentication(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "zq-staging" {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "Welcome, zq-staging")
	}})
	h := harness.New(t, "THESEUS_SECRETS_FILE=~/secrets")
	h.WriteProfile("shop.yaml", "origins: ["+site.URL+"]\nhttp_auth: {username: USER, password: PASSWORD}\n")
	h.WriteFile("secrets", "USER=ada\n")
	c := h.Connect()
	c.Fail("session_start", harness.StartArgs(site.URL, "never shown"), "PASSWORD")

	h.WriteFile("secrets", "USER=ada\nPASSWORD=zq-staging\n")
	started := c.Start(site.URL, "never shown")
	c.End()
	harness.Match(t, started, "Welcome")
	harness.NoMatch(t, started+c.Recorded(), "zq-staging")
}

func TestALiveProfileCoversOnlyItsOwnOrigins(t *testing.T) {
	t.Parallel()
	other := harness.Serve(t, nil)
	site := harness.Serve(t, harness.Routes{
		"/": policyButton("Order", policyForm("/orders", "qty=1")),
		"/orders": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+"/orders", http.StatusTemporaryRedirect)
		},
	})
	c := harness.New(t).Connect()
	c.WriteProfile("shop.yaml", "origins: ["+site.URL+"]\nwrites: live\nauthorized_by: ticket 7\n")
	harness.Match(t, c.Start(site.URL, "never shown"), "LIVE", "ticket 7")
	c.Click("Order")
	policyAwait(c, "Order got")
	summary := c.End()
	if summary.DryRun || summary.Profile.AuthorizedBy != "ticket 7" || len(site.Writes()) != 1 || len(other.Log()) > 0 {
		t.Errorf("site %v, other %v, summary %+v", site.Log(), other.Log(), summary)
	}
}

func TestAStartThatIsRefusedSaysWhy(t *testing.T) {
	t.Parallel()
	elsewhere := harness.Serve(t, harness.Routes{"/": "Elsewhere"})
	site := harness.Serve(t, harness.Routes{"/app/away": harness.Redirect(elsewhere.URL)})
	untrusted := harness.ServeTLS(t, nil)
	closed := httptest.NewServer(nil)
	closed.Close()
	c := harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/app/**,"+untrusted.URL+"/**,"+closed.URL+"/**").Connect()
	for address, want := range map[string]string{
		site.URL + "/admin":    "THESEUS_START_ALLOW",
		site.URL + "/app/away": "THESEUS_START_ALLOW",
		untrusted.URL:          "bad certificate.*THESEUS_CA_FILE",
		closed.URL:             "connection refused",
	} {
		c.Fail("session_start", harness.StartArgs(address, "never shown"), want)
	}
	c = harness.New(t, "THESEUS_WRITE_ALLOW="+site.URL).Connect()
	c.Fail("session_start", harness.StartArgs(site.URL, "a"), "THESEUS_WRITE_ALLOW.*no path")
	if site.Saw("GET /admin") || len(untrusted.Log()) > 0 {
		t.Errorf("the site saw %v", site.Log())
	}
}

func TestNoMarkerReachesTheRunFolder(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/": channelText("Content-Type: text/html\nSet-Cookie: sid=MARKcookie", `
			<form method="post" action="/save?api_key=MARKquery&ref=MARK7h2Kx9Qm4Zp1">
			<label>Name <input name="name"></label> <label>Password <input name="pass" type="password"></label>
			<input type="hidden" name="csrf" value="MARKhidden">
			<input type="hidden" name="qty" value="recorded-on-request"><button>Save</button></form>
			<script>
			const at = location.origin;
			fetch(at + '/users/MARK7path?note=MARKvalue', {method: 'PUT',
				headers: {'Content-Type': 'application/json', Authorization: 'MARKheader'},
				body: '{"a":"MARKjson","MARK9key4z":1}'});
			const data = new FormData(); data.append('file', new Blob(['MARKfile']), 'MARKname.txt');
			fetch(at + '/upload', {method: 'POST', body: data});
			navigator.sendBeacon(at + '/text', 'MARKtext');
			fetch(at + '/items/3/delete?reason=MARKheld');
			</script>`),
	})
	c := harness.New(t, "THESEUS_RECORD_FIELDS=qty").Connect()
	withPassword := strings.Replace(site.URL, "//", "//ada:MARKpassword@", 1)
	started := c.Start(withPassword+"/?token=MARKtoken#access_token=MARKfragment", "never shown")
	harness.NoMatch(t, started, "MARKpassword")
	c.Fill("Name", "MARKtyped")
	c.Fill("Password", "MARKsecret")
	c.Read()
	c.Try("submit", nil)
	c.Try("inspect_logs", harness.Args{"kind": "writes"})
	c.Try("navigate", harness.Args{"url": site.URL + "/missing?session=MARKsession"})
	if summary := c.End(); *summary.BlockedWrites != 5 {
		t.Errorf("summary: %+v", summary)
	}
	harness.Match(t, c.Recorded(), "recorded-on-request", `"csrf"`)
	harness.NoMatch(t, c.Recorded()+c.Hangup().Stderr, `MARK\w+`)
}

func TestTheSuggestedEntryForALinkSendsNoFormPost(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<a href="/app/Special:UserLogout">Leave</a>
		<form method=post action="/app/Special:Preferences"><button>Save</button></form>`})
	c := harness.New(t).Connect()
	c.Start(site.URL, "never shown")
	entry := regexp.MustCompile(`\{url: .*?\}`).FindString(c.Try("click", named("Leave")).Text)
	c.End()
	c.WriteProfile("site.yaml", "origins: ["+site.URL+"]\nallow: ["+entry+"]")
	c.Start(site.URL, "never shown")
	c.Try("click", named("Save"))
	c.Call("navigate", harness.Args{"url": site.URL})
	c.Try("click", named("Leave"))
	if !site.Saw("GET /app/Special:UserLogout") || site.Saw("POST /app/Special:Preferences") {
		t.Errorf("with %s the site saw %v", entry, site.Log())
	}
}
