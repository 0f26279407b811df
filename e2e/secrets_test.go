package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestSecretsAreTypedButNeverShown(t *testing.T) {
	t.Parallel()
	const password = `Zq7 p&ss"wörd`
	foreign := harness.Serve(t, harness.Routes{"/": `<label>Card PIN <input type=password></label>`})
	site := harness.Serve(t, harness.Routes{
		"/": fmt.Sprintf(`<form method=post action=/session><label>User <input name=user></label>
			<label>Password <input name=pw type=password></label><button>Sign in</button></form>
			<iframe src=%q></iframe>`, otherHost(foreign)),
		"/session": func(w http.ResponseWriter, r *http.Request) {
			_, err := r.Cookie("sid")
			if err == nil && r.FormValue("pw") == password && r.FormValue("user") == "Zq7-ada" {
				http.Redirect(w, r, "/welcome?echo="+url.QueryEscape(password), http.StatusSeeOther)
			}
		},
		"/welcome": fmt.Sprintf(`<title>%[1]s</title><h1>Welcome back</h1><p>Your password is %[1]s.
			<p style="text-transform: uppercase">%[1]s</p><a href="/?p=%[2]s">Use <b>Zq7</b>-ada</a>
			<script>console.log(JSON.stringify(%[3]q))</script>`,
			html.EscapeString(password), url.PathEscape(password), password),
	})
	h := harness.New(t, "THESEUS_WRITE_ALLOW="+site.URL+"/session", "THESEUS_RECORD_FIELDS=pw,user",
		stateSetting(t, []string{"localhost sid"}, site.URL))
	secretsFile := h.WriteFile(".env", "PASSWORD='"+password+"'\nUSER=Zq7-ada\nOTHER=Zq7-other\n")
	h.Env = append(h.Env, "THESEUS_SECRETS_FILE="+secretsFile)
	h.WriteProfile("site.yaml", "origins: ["+site.URL+"]\nsecrets: [PASSWORD, MISSING, {name: USER, field: any}]\n")
	c := h.Connect()
	fill := func(label, name string) harness.Args {
		return harness.Args{"label": label, "value": "{{secret:" + name + "}}"}
	}

	said := []string{
		c.Start(site.URL, "Welcome back"),
		c.Fail("fill", fill("User", "PASSWORD"), "password field"),
		c.Fail("fill", fill("Card PIN", "PASSWORD"), otherHost(foreign)),
		c.Fail("fill", fill("Password", "OTHER"), "profile"),
		c.Fail("fill", fill("Password", "MISSING"), "THESEUS_SECRETS_FILE"),
		c.Call("fill", fill("User", "USER")),
		c.Call("fill", fill("Password", "PASSWORD")),
		c.Read(),
		c.Call("submit", nil),
		c.Read(),
		c.Call("get_text", harness.Args{"links": true}),
		c.Call("inspect_logs", harness.Args{"kind": "console"}),
		c.Call("inspect_logs", harness.Args{"kind": "network"}),
		c.Call("inspect_logs", harness.Args{"kind": "writes"}),
		c.Call("tabs", harness.Args{"action": "list"}),
		c.Try("click", harness.Args{"target": "Use something else"}).Text,
	}
	harness.Match(t, strings.Join(said, "\n"), `Your password is \{\{secret:PASSWORD\}\}\.`, `value='\{\{secret:USER\}\}'`)
	harness.NoMatch(t, strings.Join(said, "\n"), "(?i)Zq7")

	// A guess at part of a secret is not confirmed.
	harness.NoMatch(t, c.Try("read_page", harness.Args{"find": `ss"wö`}).Text, "Your password")
	c.Fail("wait_for", harness.Args{"description": "'password is Z'", "ms": 100}, ".")
	c.Fail("click", harness.Args{"target": "password is Z"}, ".")

	harness.NoMatch(t, inspectContainer(t, c.Server.PID), "Zq7")
	c.Call("assert_state", nil)
	harness.NoMatch(t, c.Call("session_end", nil)+c.Recorded()+c.Server.Stderr(), "(?i)Zq7")
}

func TestAPasswordInAStartURLIsInNoResult(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/":     `<a href="/next">Onward</a><script>console.log(location.href); fetch('/next')</script>`,
		"/next": "Second page",
		"/away": harness.Redirect("/"),
	})
	withPassword := func(address string) string { return strings.Replace(address, "://", "://ada:Zq7pw@", 1) }
	c := harness.New(t).Connect()
	said := []string{
		c.Fail("session_start", harness.StartArgs(withPassword("http://127.0.0.1:port/"), "x"), "."),
		c.Fail("session_start", harness.StartArgs(withPassword("ftp://127.0.0.1/"), "x"), "."),
		c.Start(withPassword(site.URL)+"/items/3/delete", "x") + c.Call("session_end", nil),
		c.Start(withPassword(site.URL)+"/away", "Second page"),
		c.Read(),
		c.Call("get_text", harness.Args{"links": true}),
		c.Call("inspect_logs", harness.Args{"kind": "console"}),
		c.Call("inspect_logs", harness.Args{"kind": "network"}),
		c.Call("session_status", nil),
		c.Click("Onward"),
		c.Call("tabs", harness.Args{"action": "list"}),
		c.Call("assert_state", nil),
		c.Call("session_end", nil),
		c.Recorded(),
		c.Server.Stderr(),
	}
	for _, text := range said {
		harness.NoMatch(t, text, "(?i)Zq7")
	}
}

func TestHTTPUsersAreNotShownOtherSitesProfiles(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Welcome"})
	h := harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/**")
	h.WriteProfile("zq-payroll.yaml", "origins: [https://zq-payroll.example]\ncaps: {max_turn: 60}\n")
	h.WriteProfile("zq-notes.yaml.txt", "origins: [https://zq-notes.example]\n")
	c := startLabServer(h).connect("one", false)
	said := c.Start(site.URL, "Welcome") + c.Call("session_status", nil) + c.Call("session_end", nil)
	harness.NoMatch(t, said+c.Recorded(), "zq-")
}

// inspectContainer returns what Docker knows of the session that the process runs.
func inspectContainer(t *testing.T, pid int) string {
	t.Helper()
	ids, err := exec.Command("docker", "ps", "--quiet", "--filter", "label=theseus.pid="+strconv.Itoa(pid)).Output()
	harness.Check(t, err)
	described, err := exec.Command("docker", append([]string{"inspect"}, strings.Fields(string(ids))...)...).Output()
	harness.Check(t, err)
	harness.Match(t, string(described), `"Env":`)
	return string(described)
}
