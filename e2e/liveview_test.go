package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// stacked is a page whose nth control is at [personTab.clickRow] n. It reports to /ready/NAME once it is painted.
func stacked(name, body string) string {
	return `<style>body { margin: 0 } input:not([type=hidden]), select, button, iframe { display: block; box-sizing: border-box; width: 300px; height: 50px; margin: 0; border: 0 }</style>` +
		body + `<script>onload = () => requestAnimationFrame(() => requestAnimationFrame(() => fetch('/ready/` + name + `')))</script>`
}

func awaitRequest(t *testing.T, site *harness.Site, prefix string) {
	t.Helper()
	harness.Eventually(t, prefix, func() bool { return site.Saw(prefix) })
}

// openView opens the link that a command printed, and waits for the first picture.
func openView(t *testing.T, command *harness.Process) (tab *personTab, link string) {
	t.Helper()
	link = command.AwaitOutput(`(http://127\S+token=\w+)\n`)[1]
	tab = startPersonBrowser(t, "about:blank")
	tab.await(fmt.Sprintf("location.href !== 'about:blank' || (location = %q)", link))
	tab.await("document.getElementById('screen').naturalWidth")
	return tab, link
}

// clickRow clicks the nth control of a stacked page, on the view's screen.
func (p *personTab) clickRow(n int) {
	p.t.Helper()
	point, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`((screen) => {
		const box = screen.getBoundingClientRect(), scale = box.width / screen.naturalWidth;
		return [box.left + 150 * scale, box.top + %d * scale];
	})(document.getElementById('screen'))`, 50*n-25)))
	harness.Check(p.t, err)
	p.do(chromedp.MouseClickXY(point[0], point[1]))
}

// typeText presses a key for each character, with the key events of a real keyboard.
func (p *personTab) typeText(text string) {
	p.t.Helper()
	for _, char := range text {
		down := *kb.Encode(char)[0]
		for _, kind := range []input.DispatchKeyEventType{kb.KeyRawDown, kb.KeyUp} {
			down.Type = kind
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, down)
			harness.Check(p.t, err)
		}
	}
}

func (p *personTab) paste(text string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	harness.Check(p.t, err)
}

func (p *personTab) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// chooseSecond picks the second option from the stand-in for a select's list.
func (p *personTab) chooseSecond() {
	p.t.Helper()
	p.await("document.activeElement.id === 'menu'")
	p.click("#menu option:nth-child(2)")
}

func TestLoginThenAGuardedSessionStartsSignedIn(t *testing.T) {
	t.Parallel()
	factor := harness.Serve(t, harness.Routes{"/": stacked("factor",
		`<input id=code><button onclick="if (confirm('Trust <b>this</b> device?')) { opener.postMessage(code.value, '*'); window.close() }">Go</button>`)})
	site := harness.Serve(t, harness.Routes{
		"/": func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie("sid"); err == nil && cookie.Value == "Zq7-session" {
				fmt.Fprint(w, "<!doctype html>"+stacked("home", `<form method=post action=/save><button>Save</button></form>
					<script>document.write(localStorage.seen ? 'Hello again' : 'Hello'); localStorage.seen = 1
					onscroll = () => fetch('/ready/scrolled')</script><div style="height: 3000px"></div>`))
				return
			}
			fmt.Fprint(w, "<!doctype html>"+stacked("form", `<form method=post action=/session><input name=user><input name=pw type=password>
				<select name=realm><option>Guests<option>Staff</select><input type=hidden name=code>
				<button type=button onclick="window.open('`+otherHost(factor)+`', 'factor', 'width=400,height=300')">Second factor</button></form>
				<script>onmessage = ({ data }) => { document.forms[0].code.value = data; document.forms[0].submit() }</script>`))
		},
		"/session": func(w http.ResponseWriter, r *http.Request) {
			if _ = r.ParseForm(); r.PostForm.Encode() != "code=492&pw=Zq7+p%C3%A4ss&realm=Staff&user=Ada" {
				t.Errorf("the site got %q", r.PostForm.Encode())
			}
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: "Zq7-session", HttpOnly: true})
			http.Redirect(w, r, "/", http.StatusSeeOther)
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
		view.await("document.getElementById('screen').dispatchEvent(new WheelEvent('wheel', { clientX: 500, clientY: 400, deltaY: 200 }))")
		return site.Saw("GET /ready/scrolled")
	})
	view.click("#save")
	view.awaitText("Saved 1 cookie and 1 localStorage item")
	out := command.Wait()
	if out.Code != 0 {
		t.Fatalf("%+v", out)
	}
	harness.Match(t, out.Stderr, "(?i)writes are live")
	harness.Match(t, h.Run(0, "login", "--list").Stdout, site.URL+" .*1 cookie")

	c := h.Connect()
	harness.Match(t, c.Start(site.URL, "never"), "Using the login saved for "+site.URL, "Hello again")
	harness.Match(t, c.Click("Save"), "Blocked by Theseus")
	if site.Saw("POST /save") {
		t.Error("the session's write was sent")
	}
	c.End()
	harness.NoMatch(t, out.Stdout+out.Stderr+h.Recorded(), "Zq7")

	h.Run(0, "login", "--forget", site.URL)
	harness.NoMatch(t, c.Start(site.URL, "never"), "Hello|login")
}

func TestHeadedSessionCanBeWatchedAndStopped(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<label>Name <input></label><button onclick="fetch('/orders', {method: 'POST'}); fade(0)">&lt;i>Order</button>
		<script>function fade(n) { document.body.style.background = n < 12 ? 'rgb(255 0 ' + 20 * n + ')' : 'black'; if (n < 12) requestAnimationFrame(() => fade(n + 1)) }</script>`})
	c := harness.New(t).Connect()
	args := harness.StartArgs(site.URL, "never")
	args["headed"] = true
	started := c.Call("session_start", args)
	view, link := openView(t, c.Server)
	said := started + c.Fill("Name", "Zq7") + c.Click("<i>Order")
	for _, text := range []string{"Writes are held", "<i>Order", "/orders", "28 left"} {
		view.awaitText(text)
	}
	const redOnScreen = `((pen) => (pen.drawImage(document.getElementById('screen'), 0, 0), pen.getImageData(500, 300, 1, 1).data[0]))(
		new OffscreenCanvas(600, 400).getContext('2d'))`
	view.await(redOnScreen + " < 9") // the last picture of a burst of changes arrives
	view.await("!document.body.innerText.includes('Zq7')")

	parts := regexp.MustCompile(`(http://[^/]+)/(\w+)/\?token=(\w+)`).FindStringSubmatch(link)
	site.Handle("/reach", `<img src="`+parts[1]+`/icon.svg">`)
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/reach"}), "(?i)refused")
	view.await(redOnScreen + " > 245") // and so do those of the next document

	view.click("#stop")
	view.awaitText("stopped")
	said += c.Fail("read_page", nil, "stopped")
	if outcome := c.Summary().Outcome; outcome != record.OutcomeInterrupted {
		t.Errorf("outcome %q", outcome)
	}
	harness.NoMatch(t, said+c.Recorded(), parts[2], parts[3])
}

func TestRecordWritesAFlowThatReplays(t *testing.T) {
	t.Parallel()
	frame := harness.Serve(t, harness.Routes{"/": stacked("frame", `<select aria-label=Size><option>Small<option>Large</select>`)})
	site := harness.Serve(t, harness.Routes{"/": stacked("shop", `<form onsubmit="event.preventDefault();
		fetch('/orders', {method: 'POST', body: new URLSearchParams(new FormData(this))}).then(() => { done.hidden = false; fetch('/ready/done') })">
		<input name=buyer aria-label="Your name"><input name=wrap type=checkbox aria-label="Gift wrap"><iframe title=Sizes src="`+otherHost(frame)+`"></iframe>
		<button type=button onclick="fetch('/gone')">Delete cart</button><button>Place order</button></form><p id=done hidden>Order placed`)})
	h := harness.New(t, "THESEUS_ALLOW_WRITES=1")
	command := h.Spawn("record", site.URL, "--output", "order.yaml")
	view, _ := openView(t, command)
	awaitRequest(t, site, "GET /ready/shop")
	view.clickRow(1)
	view.typeText("Zq7")
	view.clickRow(2)
	view.clickRow(3)
	view.chooseSecond()
	view.clickRow(4)
	view.await("document.getElementById('problem').textContent.includes('Delete cart')")
	view.clickRow(5)
	awaitRequest(t, site, "GET /ready/done")
	view.do(chromedp.SendKeys(chromedp.CSS("#criterion"), "Order placed!"+kb.Enter))
	view.awaitText("does not show")
	view.do(chromedp.SendKeys(chromedp.CSS("#criterion"), kb.Backspace+kb.Enter))
	view.awaitText("order.yaml")
	if out := command.Wait(); out.Code != 0 {
		t.Fatalf("%+v", out)
	}

	written, err := os.ReadFile(filepath.Join(h.Dir, "order.yaml"))
	harness.Check(t, err)
	harness.Match(t, string(written), `start_url: \$\{FLOW_BASE_URL\}`, `fill: textbox 'Your name'\s+value: \$\{FLOW_YOUR_NAME\}\s+- check: checkbox 'Gift wrap'\s+`+
		`- select: .*Size.*frame: Sizes.*\s+\w+: Large\s+- click: button 'Place order'`, `(?s)writes:.*/orders.*buyer`)
	harness.NoMatch(t, string(written)+h.Recorded(), "Zq7")
	h.Env = append(h.Env, "FLOW_YOUR_NAME=Ada", "THESEUS_ALLOW_WRITES=0")
	h.Run(0, "run", "order.yaml")
	if len(site.Writes()) > 0 || site.Saw("GET /gone") {
		t.Errorf("the site saw %q", site.Log())
	}
}
