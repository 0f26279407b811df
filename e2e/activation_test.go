package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// activations lists the ways to set a control off. Each page has the word VERB where the control is named.
var activations = map[string]struct {
	html string
	call func(p *onPage, verb string) (string, harness.Args)
}{
	"index": {`<button onclick="say('It ran')"><span><span aria-hidden=true>X</span><span>VERB row</span></span></button>`,
		func(p *onPage, verb string) (string, harness.Args) { return "click_index", p.on(verb + " row") }},
	"text under another name": {`<button aria-label=Tidy onclick="say('It ran')">VERB</button>`,
		func(*onPage, string) (string, harness.Args) { return "click", named("Tidy") }},
	"name that changes under the pointer": {`<br><br><button onmouseover="textContent = 'VERB'" onclick="say('It ran')">Tidy</button>`,
		func(*onPage, string) (string, harness.Args) { return "click", named("Tidy") }},
	"enter": {`<a href=# onclick="say('It ran')">VERB</a>`,
		func(p *onPage, verb string) (string, harness.Args) { return "press_key", p.on(verb, "key", "Enter") }},
	"space on the focus": {`<button autofocus onclick="say('It ran')">VERB</button>`,
		func(*onPage, string) (string, harness.Args) { return "press_key", harness.Args{"key": "Space"} }},
	"access key": {`<button accesskey=k onclick="say('It ran')">VERB</button>`,
		func(*onPage, string) (string, harness.Args) { return "press_key", harness.Args{"key": "Alt+k"} }},
	"implicit submission": {`<form onsubmit="say('It ran'); return false"><input aria-label=Title><button>Save and VERB</button></form>`,
		func(p *onPage, _ string) (string, harness.Args) { return "press_key", p.on("Title", "key", "Enter") }},
	"submit": {`<form onsubmit="say('It ran'); return false"><input type=submit value="Save and VERB"></form>`,
		func(*onPage, string) (string, harness.Args) { return "submit", nil }},
	"label": {`<label for=b style="cursor:pointer">Tidy</label><button id=b onclick="say('It ran')">VERB</button>`,
		func(*onPage, string) (string, harness.Args) { return "click", named("Tidy") }},
	"coordinates": {`<div aria-label=Card style="cursor:pointer;height:90px"><button style="width:90px;height:40px" onclick="say('It ran')">VERB</button> Some words</div>`,
		func(p *onPage, _ string) (string, harness.Args) { return "click_index", p.on("Card", "x", 20, "y", 20) }},
	"drop": {`<div draggable=true>Rope</div><div style="margin:60px" ondragover="event.preventDefault()" ondrop="say('It ran')">Drop here to VERB</div>`,
		func(p *onPage, verb string) (string, harness.Args) {
			return "drag", harness.Args{"from": p.Index("Rope"), "to": p.Index("Drop here to " + verb)}
		}},
	"select that acts": {`<select aria-label=Do onchange="say('It ran')"><option>Choose<option>VERB</select>`,
		func(_ *onPage, verb string) (string, harness.Args) { return "fill", field("Do", verb) }},
	"confirm": {`<script>if (confirm('Really VERB it?')) say('It ran')</script>`,
		func(*onPage, string) (string, harness.Args) { return "dialog", harness.Args{"accept": true} }},
}

func activationTests(verb string, names []string, check func(*testing.T, *onPage, string, harness.Args)) []pageTest {
	var tests []pageTest
	for _, name := range names {
		way := activations[name]
		tests = append(tests, pageTest{name, strings.ReplaceAll(way.html, "VERB", verb), func(t *testing.T, p *onPage) {
			tool, args := way.call(p, verb)
			check(t, p, tool, args)
		}})
	}
	return tests
}

var allActivations = slices.Sorted(maps.Keys(activations))

// This shows that each page does what the other two tests keep it from doing.
func TestEveryActivationWorks(t *testing.T) {
	testPages(t, nil, activationTests("Polish", allActivations, func(t *testing.T, p *onPage, tool string, args harness.Args) {
		harness.Match(t, p.Call(tool, args), `It ran`)
	}))
}

func TestEveryActivationRefusesAForbiddenVerb(t *testing.T) {
	t.Parallel()
	for names := range slices.Chunk(allActivations, 2) { // a third strike would end the session
		t.Run(names[0], func(t *testing.T) {
			testPages(t, nil, activationTests("Delete", names, func(t *testing.T, p *onPage, tool string, args harness.Args) {
				p.Fail(tool, args, `(?i)forbidden action "delete"`)
				if tool == "dialog" {
					p.Call(tool, harness.Args{"accept": false})
				}
				harness.NoMatch(t, p.Read(), `It ran`)
			}))
		})
	}
}

func TestEveryActivationIsFakedWhenReadOnly(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Start"})
	client := harness.New(t, "THESEUS_MAX_TURNS=100").Connect("--read-only")
	client.Start(site.URL, "Never shown")
	for _, name := range allActivations {
		site.Handle("/page", pageHelpers+strings.ReplaceAll(activations[name].html, "VERB", "Polish"))
		client.Call("navigate", harness.Args{"url": "/page"})
		tool, args := activations[name].call(&onPage{Client: client}, "Polish")
		harness.Match(t, client.Call(tool, args), `^Faked`)
		harness.NoMatch(t, client.Read(), `It ran`)
	}
}

func TestLabelsThatOnlyLeadToAViewAreAllowed(t *testing.T) {
	testPages(t, nil, []pageTest{{"views", `<a href=# onclick="say('one')">Published (33)</a> <a href=# onclick="say('two')">Trash (3)</a>` +
		says("Open publish panel") + `<label>Reason to delete <input></label>`, func(t *testing.T, p *onPage) {
		for _, name := range []string{"Published (33)", "Trash (3)", "Open publish panel"} {
			p.Click(name)
		}
		p.Fill("Reason to delete", "none")
		harness.Match(t, p.Read(), `one;two;Open publish panel ran`)
	}}})
}
