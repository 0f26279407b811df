package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

func TestLoginThenAGuardedSessionStartsSignedIn(t *testing.T) {
	t.Parallel()
	factor := harness.Serve(t, harness.Routes{"/": stacked("factor", `<input id=code><button onclick="
		if (confirm('Trust <b>this</b> device?')) { opener.postMessage(code.value, '*'); window.close() }
		">Go</button>`)})
	home := stacked("home", `<form method=post action=/save><button>Save</button></form><p id=out></p><script>
		document.write(localStorage.seen ? 'Hello again' : 'Hello'); localStorage.seen = 1;
		onscroll = () => fetch('/ready/scrolled');
		const opening = indexedDB.open('auth');
		opening.onupgradeneeded = () => opening.result.createObjectStore('tokens').put(new Set([document.referrer]), 1);
		opening.onsuccess = () => opening.result.transaction('tokens').objectStore('tokens').get(1).onsuccess = (e) => {
			out.textContent = [...e.target.result][0] ? 'Token from the sign-in' : 'New token';
			fetch('/ready/stored');
		}</script><div style="height: 3000px"></div>`)
	form := stacked("form", `<form method=post action=/session><input name=user><input name=pw type=password>
		<select name=realm><option>Guests<option>Staff</select><input type=hidden name=code><button type=button
		onclick="window.open('`+otherHost(factor)+`', 'factor', 'width=400,height=300')">Second factor</button></form>
		<script>onmessage = ({ data }) => { document.forms[0].code.value = data; document.forms[0].submit() }</script>`)
	site := harness.Serve(t, harness.Routes{
		"/": ifSignedIn(home, form),
		"/session": func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm()
			if r.PostForm.Encode() != "code=492&pw=Zq7+p%C3%A4ss&realm=Staff&user=Ada" {
				t.Errorf("the site got %q", r.PostForm.Encode())
			}
			signInAndGoHome(w, r)
		},
	})
	h := harness.New(t)
	command := h.Spawn("login", site.URL)
	view, _ := openView(t, command)
	view.awaitText("Writes are live")
	view.click("#save")
	view.awaitText("nothing to save")

	awaitRequest(t, site, "GET /ready/form")
	view.clickRow(1)
	view.typeText("Adx" + kb.Backspace + "a" + kb.Tab)
	view.paste("Zq7 päss")
	view.clickRow(3)
	view.chooseSecond()
	view.clickRow(4)
	awaitRequest(t, factor, "GET /ready/factor")
	view.await("document.querySelectorAll('#tabs span').length === 2")
	view.clickRow(1)
	view.typeText("492" + kb.Tab + kb.Enter)
	view.awaitText("Trust <b>this</b> device?")
	view.click("#prompt-accept")
	awaitRequest(t, site, "GET /ready/home")
	harness.Eventually(t, "the page to scroll", func() bool { // a turn of the wheel is dropped while the pop-up closes
		view.await(`document.getElementById('screen').dispatchEvent(
			new WheelEvent('wheel', { clientX: 500, clientY: 400, deltaY: 200 }))`)
		return site.Saw("GET /ready/scrolled")
	})
	awaitRequest(t, site, "GET /ready/stored")
	view.click("#save")
	view.awaitText("Saved 1 cookie, 1 localStorage item and 1 IndexedDB database")
	out := command.Wait()
	if out.Code != 0 {
		t.Fatalf("%+v", out)
	}
	harness.Match(t, out.Stderr, "(?i)writes are live")
	if outcome := h.Summary().Outcome; outcome != record.OutcomeSaved {
		t.Errorf("the outcome is %q", outcome)
	}
	harness.Match(t, h.Run(0, "login", "--list").Stdout, site.URL+" .*1 cookie")

	c := h.Connect()
	harness.Match(t, c.Start(site.URL, "never"), "Using the login saved for "+site.URL, "Hello again")
	c.Call("wait_for", harness.Args{"description": "'Token from the sign-in'"})
	harness.Match(t, c.Click("Save"), "Blocked by Theseus")
	if site.Saw("POST /save") {
		t.Error("the session's write was sent")
	}
	c.End()
	harness.NoMatch(t, out.Stdout+out.Stderr+h.Recorded(), "Zq7")

	h.Run(0, "login", "--forget", site.URL)
	harness.NoMatch(t, c.Start(site.URL, "never"), "Hello|login")
}

func ifSignedIn(home, form string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("sid"); err == nil && cookie.Value == "Zq7-session" {
			fmt.Fprint(w, "<!doctype html>"+home)
			return
		}
		fmt.Fprint(w, "<!doctype html>"+form)
	}
}

func signInAndGoHome(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: "Zq7-session", HttpOnly: true})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func TestLoginWithAWrongPasswordKeepsTheWorkingOne(t *testing.T) {
	t.Parallel()
	const form = `<form method=post action=/session><input name=pw type=password></form>`
	site := harness.Serve(t, harness.Routes{
		"/": ifSignedIn("Hello", stacked("form", form)),
		"/session": func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "anonymous-" + r.FormValue("pw")})
			pages := map[string]string{"a": stacked("again", form), "b": stacked("notice", "Leider nicht geklappt")}
			fmt.Fprint(w, "<!doctype html>"+pages[r.FormValue("pw")])
		},
	})
	h := harness.New(t)
	store := login.Store{Dir: filepath.Join(h.Dir, ".theseus", "logins")}
	working := wire.Login{Cookies: []wire.Cookie{{Name: "sid", Value: "Zq7-session", Domain: "localhost", Path: "/"}}}
	path, err := store.Save(site.URL, wire.TakenLogin{Login: working}, nil)
	harness.Check(t, err)
	saved := func() string {
		data, err := os.ReadFile(path)
		harness.Check(t, err)
		return string(data)
	}

	command := h.Spawn("login", strings.TrimPrefix(site.URL, "http://"))
	view, _ := openView(t, command)
	for _, try := range []struct{ shown, password, answer, doubt string }{
		{"form", "a", "again", "the page still asks for a password"},
		{"again", "b", "notice", "opened again in a new tab"},
	} {
		awaitRequest(t, site, "GET /ready/"+try.shown)
		view.clickRow(1)
		view.typeText(try.password + kb.Enter)
		awaitRequest(t, site, "GET /ready/"+try.answer)
		view.click("#save")
		view.awaitText(try.doubt)
		view.awaitText("your earlier login is untouched")
		view.await("!document.body.innerText.includes('Saved') && document.getElementById('tabs').hidden")
		harness.Match(t, saved(), "Zq7-session")
	}

	view.click("#save-anyway")
	view.awaitText("Saved 1 cookie")
	harness.Match(t, saved(), "anonymous-b")
}

func TestLoginAnswersHTTPAuthentication(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "Zq7-right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="<b>Staging"`)
			http.Error(w, "Who are you?", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "<!doctype html>"+stacked("inside", "3 open orders"))
	}})
	h := harness.New(t)
	command := h.Spawn("login", site.URL)
	view, _ := openView(t, command)
	view.awaitText(site.URL + ` asks for a user name and password. It calls the area "<b>Staging"`)
	view.do(chromedp.SendKeys(chromedp.CSS("#challenge-user"), "ada"))
	view.enter("#challenge-password", "Zq7-wrong")
	view.awaitText("did not accept")
	view.click("#save")
	view.awaitText("status 401")

	view.enter("#challenge-password", "Zq7-right")
	awaitRequest(t, site, "GET /ready/inside")
	view.click("#save")
	view.awaitText("Saved 1 HTTP password")
	out := command.Wait()

	c := h.Connect()
	started := c.Start(site.URL, "never")
	harness.Match(t, started, "1 HTTP password", "3 open orders")
	c.End()
	harness.NoMatch(t, out.Stdout+out.Stderr+started+h.Recorded(), "Zq7")
}

func TestLiveViewWorksAsABrowserDoes(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/hangs": harness.Hang,
		"/next":  stacked("next", "Next"),
		"/": stacked("widgets", `<input maxlength=1 onpaste="tell('paste', event.clipboardData.getData('text'))">
			<input type=date onchange="tell('day', value)"><input type=color onchange="tell('colour', value.slice(1))">
			<input list=cities oninput="tell('city', value)">
			<datalist id=cities><option>Bern<option>Lyon<option>Lima</datalist>
			<button onclick="tell('title', prompt('Title?', 'Untitled'))">Rename</button>
			<script>const tell = (what, value) => { fetch('/ready/' + what + '/' + value) }</script>`),
	})
	command := harness.New(t, "THESEUS_TIMEOUT_MS=120000").Spawn("login", site.URL)
	view, _ := openView(t, command)
	awaitRequest(t, site, "GET /ready/widgets")
	view.checkOnAPhone()

	view.clickRow(1)
	view.paste("4921")
	awaitRequest(t, site, "GET /ready/paste/4921")

	view.clickPage(290, 75, 0)
	view.pick("date", "2031-03-01")
	awaitRequest(t, site, "GET /ready/day/2031-03-01")
	view.clickRow(3)
	view.pick("color", "#1a2b3c")
	awaitRequest(t, site, "GET /ready/colour/1a2b3c")

	view.clickRow(4)
	view.typeText("l")
	view.await("document.getElementById('menu').innerText.split(/\\s+/).join() === 'Lyon,Lima'")
	view.click("#menu option:nth-child(2)")
	awaitRequest(t, site, "GET /ready/city/Lima")

	view.clickRow(5)
	view.await("document.getElementById('prompt-text').value === 'Untitled'")
	view.click("#prompt-accept")
	awaitRequest(t, site, "GET /ready/title/Untitled")

	// No time limit ends these loads: the person stops one, and replaces the other.
	host := strings.TrimPrefix(site.URL, "http://")
	view.enter("#address", host+"/hangs")
	awaitRequest(t, site, "GET /hangs")
	view.awaitShown("loading", true)
	view.click("#reload")
	view.awaitShown("loading", false)
	view.enter("#address", host+"/hangs?again")
	awaitRequest(t, site, "GET /hangs?again")
	view.enter("#address", host+"/next")
	awaitRequest(t, site, "GET /ready/next")
	view.awaitShown("loading", false)
	view.awaitShown("problem", false)

	view.click("#stop")
	view.awaitText("Nothing was saved")
	if out := command.Wait(); out.Code != 1 {
		t.Errorf("%+v", out)
	}
}
