package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// savedFlow waits for the record command to end well, and returns the flow that it wrote.
func savedFlow(t *testing.T, h *harness.Home, view *personTab, command *harness.Process) string {
	t.Helper()
	view.awaitText("theseus run flow.yaml")
	if out := command.Wait(); out.Code != 0 {
		t.Fatalf("%+v", out)
	}
	written, err := os.ReadFile(filepath.Join(h.Dir, "flow.yaml"))
	harness.Check(t, err)
	return string(written)
}

func TestRecordWritesAFlowThatReplays(t *testing.T) {
	t.Parallel()
	frame := harness.Serve(t, harness.Routes{
		"/": stacked("frame", `<select aria-label=Size><option>Small<option>Large</select>`),
	})
	site := harness.Serve(t, harness.Routes{"/": stacked("shop", `<form onsubmit="event.preventDefault();
		fetch('/orders/' + buyer.value.toLowerCase(), {method: 'POST', body: new URLSearchParams(new FormData(this))})
			.then(() => { done.hidden = false; fetch('/ready/done') })">
		<input name=buyer aria-label="Your name"><input name=wrap type=checkbox aria-label="Gift wrap">
		<iframe title=Sizes src="`+otherHost(frame)+`"></iframe>
		<button type=button onclick="fetch('/gone')">Delete cart</button><button>Place order</button>
		<button type=button>Help</button></form><p id=done hidden>Order placed`)})
	h := harness.New(t, "THESEUS_ALLOW_WRITES=1")
	command := h.Spawn("record", site.URL)
	view, _ := openView(t, command)
	awaitRequest(t, site, "GET /ready/shop")
	view.clickRow(1)
	view.typeText("Zqpriv")
	view.clickRow(2)
	view.clickRow(3)
	view.chooseSecond()
	view.clickRow(1)
	view.typeText("ate")
	view.clickRow(6)
	view.click(`[aria-label="Remove the step click button 'Help'"]`)
	view.await("!document.getElementById('calls').innerText.includes('Help')")
	view.clickRow(4)
	view.await("document.getElementById('problem').textContent.includes('Delete cart')")
	view.clickRow(5)
	awaitRequest(t, site, "GET /ready/done")

	view.click("#stop")
	view.awaitText("Discard the 4 steps")
	view.click("#discard-no")
	view.checkOnAPhone()
	view.enter("#criterion", "Order shipped")
	view.awaitText("does not show")
	view.enter("#criterion", "Order placed")

	written := savedFlow(t, h, view, command)
	harness.Match(t, written, `start_url: \$\{FLOW_BASE_URL\}`, `(?s)writes:.*/orders.*buyer`,
		`fill: textbox 'Your name'\s+value: \$\{FLOW_YOUR_NAME\}\s+- check: checkbox 'Gift wrap'\s+`+
			`- select: .*Size.*frame: Sizes.*\s+\w+: Large\s+- click: button 'Place order'`)
	harness.NoMatch(t, written+h.Recorded(), "(?i)zqpriv", "NAME_2")
	h.Env = append(h.Env, "FLOW_YOUR_NAME=Lovelace", "THESEUS_ALLOW_WRITES=0")
	h.Run(0, "run", "flow.yaml")
	if len(site.Writes()) > 0 || site.Saw("GET /gone") {
		t.Errorf("the site saw %q", site.Log())
	}
}

func TestRecordKeepsValuesHoweverTheyGotThere(t *testing.T) {
	t.Parallel()
	provider := harness.Serve(t, harness.Routes{"/": "Pay here"})
	site := harness.Serve(t, harness.Routes{"/": stacked("order", `<form id=order>
		<input type=number name=apples aria-label=Apples value=1 max=3>
		<input type=number name=pears aria-label=Pears value=1>
		<select name=top aria-label=Toppings multiple><option>Ham, smoked<option>Egg<option>Corn</select>
		<select name=crust aria-label=Crust size=3><option>Thin<option>Thick</select>
		<input type=date name=day aria-label=Day>
		<div role=listbox aria-label=Drinks aria-multiselectable=true tabindex=0 onclick="
			event.target.ariaSelected = event.target.ariaSelected !== 'true';
			order.drinks.value = [...querySelectorAll('[aria-selected=true]')].map((o) => o.innerText).join('+')">
			<div role=option style="height: 25px">Tea</div><div role=option style="height: 25px">Milk</div>
		</div><input type=hidden name=drinks>
		<button type=button onclick="done.hidden = false;
			fetch('/ready/order/' + [...new FormData(order).values()].join('/'))
			.then(() => fetch('/payments', {method: 'POST'}))
			.then(() => location = '`+otherHost(provider)+`')">Go on</button>
		<input name=boxes aria-label=Boxes value=1 readonly>
		<div style="position: fixed; left: 400px; top: 0"><p style="margin: 0">more</p></div>
		</form><p id=done hidden>Off to the provider</p>
		<script>addEventListener('click', ({ target }) => target.innerText === 'more' && order.boxes.value++)</script>`)})
	const order = "GET /ready/order/3/2/Ham,%20smoked/Corn/Thick/2031-03-01/Tea+Milk/3"
	const control = 2
	h := harness.New(t)
	command := h.Spawn("record", site.URL, "--criterion", "Off to the provider")
	view, _ := openView(t, command)
	awaitRequest(t, site, "GET /ready/order")
	view.clickPage(293, 18, 0)
	view.clickPage(293, 18, 0) // on a busy machine a press lasts and repeats, so the field has a maximum
	view.clickRow(2)
	view.typeText(kb.ArrowUp)
	view.clickPage(100, 108, 0)
	view.clickPage(100, 140, control)
	view.clickPage(100, 174, 0)
	view.clickPage(290, 225, 0)
	view.pick("date", "2031-03-01")
	view.clickPage(100, 262, 0)
	view.clickPage(100, 287, control)
	view.clickPage(410, 8, 0)
	view.clickPage(410, 8, 0)
	view.clickRow(7)
	awaitRequest(t, site, order)
	view.awaitText("is outside the boundary")
	view.click("#save")

	written := savedFlow(t, h, view, command)
	harness.Match(t, written, "click: button 'Go on'")
	h.Run(0, "run", "flow.yaml")
	if orders := strings.Count(strings.Join(site.Log(), "\n"), order); orders != 2 || len(provider.Log()) > 0 {
		t.Errorf("the site saw %q, and the provider %q", site.Log(), provider.Log())
	}
}

func TestRecordEndsAClassicFormByItsWrite(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": stacked("form", `<form method=post action=/issues>
		<input name=title aria-label=Title>
		<button type=button onclick="fetch('/drafts', {method: 'POST'})">Preview</button>
		<button>Create</button></form>`)})
	h := harness.New(t, "FLOW_TITLE=Leak")
	command := h.Spawn("record", site.URL)
	view, _ := openView(t, command)
	awaitRequest(t, site, "GET /ready/form")
	view.click("#save")
	view.awaitText("or tick a write")
	view.clickRow(1)
	view.typeText("Zq7")
	view.clickRow(2)
	view.await("document.getElementById('expected').innerText.includes('POST /drafts')")
	view.click("#expected input")
	view.clickRow(3)
	view.await("document.getElementById('expected').innerText.includes('POST /issues')")
	view.click("#save")

	written := savedFlow(t, h, view, command)
	harness.Match(t, written, `(?s)writes:.*/issues.*title`)
	harness.NoMatch(t, written, "criterion", "/drafts")
	h.Run(0, "run", "flow.yaml")
	if len(site.Writes()) > 0 {
		t.Errorf("the site saw %q", site.Log())
	}
}
