package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestEachInputIsItsRequestsCause(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<script>const post = (path) => fetch(path, {method: 'POST'}); post('/loaded')</script>
		<button aria-label="Row 3" onclick="post('/clicked')">Hoist</button>
		<input aria-label=Note oninput="post('/typed')">
		<form onsubmit="post('/entered'); return false"><input aria-label=Name><button>Berth</button></form>
		<select aria-label=Do onchange="post('/chosen')"><option>Nothing<option value=7>Careen</select>
		<button onclick="confirm('Sure?') && post('/confirmed')">Scuttle</button>
		<div draggable=true>Crate</div><div ondragover="event.preventDefault()" ondrop="post('/dropped')">Deck</div>
		<a href=/ahead onmouseenter="post(href)">Weigh anchor</a>
		<form method=post action=/posted><button>Cast off</button></form>`})
	c := harness.New(t).Connect()
	c.Start(site.URL, "Never shown")
	listing := c.Read()
	c.Click("Row 3")
	c.Fill("Note", "x")
	c.Call("press_key", harness.Args{"key": "Enter", "index": harness.IndexOf(t, listing, "Name")})
	c.Fill("Do", "7")
	c.Click("Scuttle")
	c.Call("dialog", harness.Args{"accept": true})
	c.Call("drag", harness.Args{"from": harness.IndexOf(t, listing, "Crate"), "to": harness.IndexOf(t, listing, "Deck")})
	c.Call("hover", harness.Args{"index": harness.IndexOf(t, listing, "Weigh anchor")})
	c.Click("Cast off")
	c.End()

	causes := map[string]string{}
	for _, w := range c.Writes() {
		causes[w.Path] = fmt.Sprintf("%s %d %s '%s' %t", w.Cause.Timing, w.Cause.Call, w.Cause.Role, w.Cause.Name, w.Cause.Own)
	}
	for path, want := range map[string]string{
		"/loaded":    " 0  '' false",
		"/clicked":   "action 2 button 'Row 3 / Hoist' false",
		"/typed":     "action 3  '' false",
		"/entered":   "action 4 button 'Berth' false",
		"/chosen":    "action 5 option 'Careen' false",
		"/confirmed": "action 7 button 'Scuttle' false",
		"/dropped":   "action 8 draggable 'Crate' false",
		"/ahead":     "action 9 link 'Weigh anchor' true",
		"/posted":    "action 10 button 'Cast off' true",
	} {
		if causes[path] != want {
			t.Errorf("the cause of %s is %q, want %q", path, causes[path], want)
		}
	}
}

func TestACallOutlastsItsLimitsWhileAPersonThinks(t *testing.T) {
	for name, test := range map[string]struct {
		html     string
		thinking time.Duration
	}{
		"a fetch": {`<button onclick="fetch('/save', {method: 'POST'}).then((r) => r.text()).then(say)">Save</button>`, 4 * time.Second},
		"a form":  {`<form method=post action=/save><button>Save</button></form>`, 4 * time.Second},
		"a request that stops its page": {`<button onclick="const x = new XMLHttpRequest(); x.open('POST', '/save', false); x.send(); say(x.response)">Save</button>`,
			10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := harness.Serve(t, harness.Routes{"/": pageHelpers + test.html, "/save": "Stored"})
			home := harness.New(t, "THESEUS_ASK=writes", "THESEUS_TIMEOUT_MS=3000")
			home.Person = func(string) string {
				time.Sleep(test.thinking) // longer than the limit on this kind of wait
				return "once"
			}
			c := home.Connect()
			c.Start(site.URL, "Stored")
			harness.Match(t, c.Click("Save"), `Stored`)
			if writes := site.Writes(); len(writes) != 1 {
				t.Errorf("the server got %q", writes)
			}
		})
	}
}
