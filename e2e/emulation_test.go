package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// surroundings gives what any script can tell of its browser, and what its requests tell the server.
const surroundings = `const facts = async (who) => [who, navigator.onLine, navigator.language,
	new Date('2031-01-01T00:00Z').toLocaleString(), await (await fetch('/headers')).text()].join(' ');`

func surroundingsRoutes() harness.Routes {
	script := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = w.Write([]byte(surroundings + text))
		}
	}
	return harness.Routes{
		"/worker.js":  script(`facts('worker').then(postMessage)`),
		"/shared.js":  script(`onconnect = (e) => facts('shared').then((text) => e.ports[0].postMessage(text))`),
		"/service.js": script(`onmessage = (e) => facts('service').then((text) => e.source.postMessage(text))`),
		"/framed":     `<script>` + surroundings + `facts('frame').then((text) => parent.postMessage(text, '*'))</script>`,
		"/headers": func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write([]byte(r.Header.Get("Accept-Language") + " " + r.UserAgent()))
		},
	}
}

const surroundingsPage = `<script>` + surroundings + `
	const told = (port) => new Promise((done) => { port.onmessage = (e) => done(e.data) });
	navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready).then((r) => r.active.postMessage(0));
	Promise.all([facts('page'), ...[window, new Worker('/worker.js'), new SharedWorker('/shared.js').port, navigator.serviceWorker].map(told)])
		.then((all) => { out.innerText = all.join('\n') + '\nAll told' })</script><iframe src="{{other}}/framed"></iframe>`

// tellsEverywhere checks that a page, a frame and each kind of worker have the same surroundings.
func tellsEverywhere(want string) pageTest {
	return pageTest{"pages, frames and workers", surroundingsPage, func(t *testing.T, p *onPage) {
		p.Call("wait_for", harness.Args{"description": "'All told'", "ms": 20000})
		listing := p.Read()
		for who := range strings.FieldsSeq("page frame worker shared service") {
			harness.Match(t, listing, `\n`+who+` true `+want)
		}
	}}
}

const sizePage = `<meta name=viewport content="width=device-width"><button onclick="say([innerWidth, innerHeight, screen.width,
	screen.height, devicePixelRatio, navigator.maxTouchPoints > 0, ...['hover: hover', 'prefers-color-scheme: dark']
	.map((query) => matchMedia('(' + query + ')').matches)].join(' '))">Measure</button>`

func TestPagesSeeTheUsersBrowser(t *testing.T) {
	testPages(t, surroundingsRoutes(), []pageTest{
		tellsEverywhere(`en-US 1/1/2031, 5:30:00.AM en-US,en;q=0.9 Mozilla/5.0 \(X11.*\) Chrome/\d+\.0\.0\.0 Safari`),
		{"the screen is the window's size", sizePage, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Measure"), `900 600 900 600 1 false true false`)
		}},
		{"the outer window is that size too", `<button onclick="say([outerWidth, outerHeight])">Measure</button>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Measure"), `900,600`) }},
		{"the clipboard", `<button onclick="navigator.clipboard.writeText('berth 9')">Copy</button><input aria-label=Note>
			<button onclick="navigator.clipboard.readText().then(say)">Read</button>`,
			func(t *testing.T, p *onPage) {
				p.Click("Copy")
				harness.Match(t, p.Click("Read"), `berth 9;`)
				harness.Match(t, p.Call("press_key", p.on("Note", "key", "Control+v")), `value='berth 9'`)
			}},
	}, "TZ=Asia/Kolkata", "THESEUS_LOCALE=en-US", "THESEUS_VIEWPORT=900x600")
}

func TestPagesSeeTheChosenDevice(t *testing.T) {
	testPages(t, surroundingsRoutes(), []pageTest{
		tellsEverywhere(`de-DE 31.12.2030, 19:00:00 de-DE,de;q=0.9 .*Android.* Mobile Safari`),
		{"the screen is a phone's", sizePage, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Measure"), `412 839 412 915 2.625 true false true`)
			if picture, _ := p.picture(nil); picture.Bounds().Dx() != 412 {
				t.Errorf("the picture is %v, and not in CSS pixels", picture.Bounds())
			}
		}},
		{"a page made for desktops is shrunk and still works", `<div style="margin:2500px 0 0 800px">` + says("Far") + `</div>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Far"), `Far ran`) }},
		{"a page wider than the phone", `<meta name=viewport content="width=device-width,initial-scale=1"><div style="margin:1500px 0 1500px 900px">` + says("Wide") + `</div>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Wide"), `Wide ran`) }},
	}, "THESEUS_DEVICE=phone", "THESEUS_LOCALE=de-DE", "THESEUS_TIMEZONE=America/New_York", "THESEUS_COLOR_SCHEME=dark")
}
