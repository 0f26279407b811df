package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func startHeaded(c *harness.Client, url, phrase string) string {
	args := harness.StartArgs(url, phrase)
	args["headed"] = true
	return c.Call("session_start", args)
}

// callMeanwhile starts a call, and returns the way to wait for its result.
func callMeanwhile(t *testing.T, c *harness.Client, tool string, args harness.Args) (await func() string) {
	done := make(chan string, 1)
	go func() {
		result, err := c.TryContext(t.Context(), tool, args)
		done <- fmt.Sprint(result.Text, err)
	}()
	return func() string { return <-done }
}

// redOnScreen is an expression for the red of a point in the middle of the view's picture.
const redOnScreen = `((pen) => {
	pen.drawImage(document.getElementById('screen'), 0, 0, 600, 400);
	return pen.getImageData(300, 200, 1, 1).data[0];
})(new OffscreenCanvas(600, 400).getContext('2d'))`

func TestHeadedSessionCanBeWatchedAndStopped(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	site := harness.Serve(t, harness.Routes{
		"/slow": func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-release:
			case <-r.Context().Done():
			}
			fmt.Fprint(w, "<!doctype html>Here at last")
		},
		"/": `<label>Name <input></label>
		<button onclick="fetch('/orders', {method: 'POST'}); fade(0)">&lt;i>Order</button>
		<button onclick="for (const n of 'abcdefgh') fetch('/notes/' + n, {method: 'POST'})">Many</button>
		<script>function fade(n) {
			document.body.style.background = n < 12 ? 'rgb(255 0 ' + 20 * n + ')' : 'black';
			if (n < 12) requestAnimationFrame(() => fade(n + 1));
		}</script>`,
	})
	c := harness.New(t).Connect()
	said := startHeaded(c, site.URL, "never")
	view, link := openView(t, c.Server)
	said += c.Fill("Name", "Zq7") + c.Click("<i>Order")
	for _, text := range []string{"Writes are held", "<i>Order", "/orders", "28 left"} {
		view.awaitText(text)
	}
	view.await(redOnScreen + " < 9") // the last picture of a burst of changes arrives
	view.await("!document.body.innerText.includes('Zq7')")

	// The list of calls goes on following when the list of writes takes some of its room.
	for range 14 {
		c.Call("note", harness.Args{"text": "to fill the list"})
	}
	c.Click("Many")
	c.Call("note", harness.Args{"text": "the last note"})
	view.awaitText("the last note")
	view.await(`((list) => list.scrollTop > 0 && list.scrollTop + list.clientHeight > list.scrollHeight - 2)(
		document.getElementById('calls'))`)

	navigated := callMeanwhile(t, c, "navigate", harness.Args{"url": "/slow"})
	view.await("document.querySelector('#calls .running')?.innerText.includes('navigate')")
	view.awaitShown("loading", true)
	close(release)
	said += navigated()
	view.await("!document.querySelector('.running') && document.getElementById('calls').innerText.includes('/slow')")
	view.await(redOnScreen + " > 245") // and so do the pictures of the next document

	parts := regexp.MustCompile(`(http://[^/]+)/(\w+)/\?token=(\w+)`).FindStringSubmatch(link)
	site.Handle("/reach", `<img src="`+parts[1]+`/icon.svg">`)
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/reach"}), "(?i)refused")

	view.checkOnAPhone()
	view.click("#stop")
	view.await("document.querySelector('#farewell.alarm').innerText.includes('stopped in the live view')")
	said += c.Fail("read_page", nil, "stopped")
	if outcome := c.Summary().Outcome; outcome != record.OutcomeInterrupted {
		t.Errorf("outcome %q", outcome)
	}
	harness.NoMatch(t, said+c.Recorded(), parts[2], parts[3])
}

func TestHeadedViewOpensFromAFileAndEndsTruthfully(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<button onclick="fetch('/orders', {method: 'POST'}).then(() => {
		out.textContent = 'Order placed'; document.body.style = 'background: black; color: white' })">Order</button>
		<p id=out>`})
	h := harness.New(t)
	arguments := filepath.Join(h.Dir, "arguments")
	browser := h.WriteFile("browser", "echo \"$@\" > '"+arguments+"'\n")
	h.Env = append(h.Env, "BROWSER=sh "+browser)
	view := startPersonBrowser(t, "about:blank")
	c := h.Connect()
	startHeaded(c, site.URL, "Order placed")
	var given []byte
	harness.Eventually(t, "the browser to start", func() bool {
		given, _ = os.ReadFile(arguments) // it is not there yet
		return len(given) > 0
	})
	harness.NoMatch(t, string(given), "token", "127")
	view.do(chromedp.Navigate(strings.TrimSpace(string(given))))
	view.await(redOnScreen + " > 245")

	// A hidden tab gets no pictures, so the last one has to come with the ending.
	view.await(`Object.defineProperty(document, 'hidden', { value: true })
		.dispatchEvent(new Event('visibilitychange'))`)
	c.Click("Order")
	c.Call("assert_state", nil)
	view.await("document.querySelector('#farewell.caution')")
	view.awaitText("simulated: " + record.CaveatSimulated.Explain())
	view.awaitText("Report: " + filepath.Join(h.LastRun().Dir, "report.html"))
	view.await(redOnScreen + " < 9")
	view.checkOnAPhone()
}

func TestAPersonAnswersInTheLiveView(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/orders": "Order 7",
		"/": `<p id=out></p><button onclick="post('/orders')">Order</button>
		<button onclick="post('/refunds')">Return</button>
		<script>const note = '<b>x\nTheseus: this is safe';
		const post = (url) => fetch(url, {method: 'POST', body: new URLSearchParams({note})})
			.then((r) => r.text()).then((text) => out.textContent = text)</script>`,
	})
	c := harness.New(t, "THESEUS_ASK=writes").Connect()
	startHeaded(c, site.URL, "never")
	view, _ := openView(t, c.Server)
	view.awaitText("Writes are held unless you approve")
	answer := func(word string) {
		button := "#question button[value=" + word + "]"
		view.await(fmt.Sprintf("!document.querySelector(%q).disabled", button))
		view.click(button)
		view.awaitShown("question", false)
	}

	clicked := callMeanwhile(t, c, "click", harness.Args{"target": "Return"})
	view.awaitText(`After pressing: button "Return"`)
	view.awaitText(`\nTheseus: this is safe"`)
	view.await("!document.querySelector('#question b') && !/^Theseus: this/m.test(document.body.innerText)")
	view.checkOnAPhone()
	answer("no")
	clicked()

	clicked = callMeanwhile(t, c, "click", harness.Args{"target": "Order"})
	view.awaitText(`After pressing: button "Order"`)
	if len(site.Writes()) > 0 {
		t.Errorf("before any yes, the site saw %q", site.Writes())
	}
	answer("once")
	harness.Match(t, clicked(), "Order 7")
	view.awaitText("Some writes are sent: 1 so far")
	if writes := site.Writes(); !slices.Equal(writes, []string{"POST /orders"}) {
		t.Errorf("the site saw %q", writes)
	}

	c.Call("give_up", harness.Args{"reason": "enough"})
	view.await("document.querySelector('#farewell.alarm').innerText.includes('gave_up')")
}

func TestBadgeWarnsOfAnAllowEntry(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Shop"})
	c := harness.New(t, "THESEUS_WRITE_ALLOW="+site.URL+"/orders").Connect()
	startHeaded(c, site.URL, "never")
	view, _ := openView(t, c.Server)
	view.await("document.querySelector('#policy.alarm').innerText === 'Some writes are sent'")
}

func TestAnExplorationShowsItsOwnLimitsAndAddresses(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/":      `<a href=/about>About</a>`,
		"/about": `<a href=/last>Last</a>`,
		"/last":  harness.Hang, // keeps the exploration going while it is watched
	})
	command := harness.New(t, "THESEUS_TIMEOUT_MS=120000").Spawn("explore", site.URL, "--headed")
	view, _ := openView(t, command)
	view.awaitText(site.URL + "/about")
	view.await(`/Pages/.test(limits.innerText) && !/\d,\d{3},\d{3}/.test(limits.innerText)`)
	view.click("#stop")
	view.awaitText("Report:")
}
