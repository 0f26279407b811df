package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestClicksReachTheirControl(t *testing.T) {
	routes := harness.Routes{"/next": "<h1>Second page</h1>", "/framed": `<div style="height:900px"></div>` + says("Framed") + pageHelpers}
	testPages(t, routes, []pageTest{
		{"a number survives an insert", `<button onclick="document.body.insertAdjacentHTML('afterbegin', '<button>New</button>')">Grow</button>` + says("Left") + says("Right"),
			func(t *testing.T, p *onPage) {
				right := p.on("Right")
				harness.Match(t, p.Click("Grow"), `\[\d+\] button 'New'`)
				harness.Match(t, p.Call("click_index", right), `Right ran`)
			}},
		{"below the fold, under a sticky bar", `<div style="position:fixed;top:0;height:55%;width:100%;background:#eee">Bar</div><div style="height:4000px"></div>
			<a href=/next>Onward</a><div style="height:4000px"></div>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Onward"), `# Second page`) }},
		{"far down a cross-site frame", `<div style="height:2000px"></div><iframe style="border:9px solid;padding:7px" src="{{other}}/framed"></iframe>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Framed"), `Framed ran`) }},
		{"shown on hover or focus", `<style>.menu, .menu ul { display: none } li:hover > .menu, .menu li:hover > ul { display: block }
			.row .acts { position: relative; left: -9999em } .row:hover .acts { position: static }
			.skip { position: absolute; top: -999px } .skip:focus { top: 0 }</style>
			<ul><li>File<ul class=menu><li>Export<ul><li>` + says("As PDF") + `</ul></ul></ul><div class=row>Post<div class=acts>` + says("Quick edit") + `</div></div>
			<button class=skip onclick="say('Skip ran')">Skip</button><div id=tip>Help</div><script>tip.onmouseenter = () => say('Tip shown')</script>`,
			func(t *testing.T, p *onPage) {
				for _, name := range []string{"As PDF", "Quick edit", "Skip"} {
					harness.Match(t, p.Click(name), name+` ran`)
				}
				harness.Match(t, p.Call("hover", p.on("Help")), `Tip shown`)
			}},
		{"waits until enabled and still", `<button onclick="setTimeout(() => { b.disabled = false; b.animate({marginLeft: ['600px', '0']}, 400) }, 500)">Arm</button>
			<button id=b disabled onclick="say('Fire ran')">Fire</button>`,
			func(t *testing.T, p *onPage) {
				p.Click("Arm")
				harness.Match(t, p.Click("Fire"), `Fire ran`)
			}},
		{"a control that dodges the pointer once", `<div style="margin:200px" onmouseover="onmouseover = null; prepend(decoy); decoy.hidden = false">` + says("Real") +
			`</div><button id=decoy hidden onclick="say('Decoy ran')">Decoy here</button>`,
			func(t *testing.T, p *onPage) {
				result := p.Click("Real")
				harness.Match(t, result, `Real ran`)
				harness.NoMatch(t, result, `Decoy ran`)
			}},
		{"a card is not its inner button", `<div style="cursor:pointer;width:200px;text-align:center;padding:5px" onclick="say('Card ran')">Plan<br>
			<button onclick="event.stopPropagation(); say('Inner ran')">Inner</button><br>Cheap</div>`,
			func(t *testing.T, p *onPage) {
				result := p.Click("Plan Cheap")
				harness.Match(t, result, `Card ran`)
				harness.NoMatch(t, result, `Inner ran`)
			}},
		{"double, right and by coordinates", `<canvas aria-label=Map width=200 height=100 ondblclick="say('double')" oncontextmenu="say('right')"
			onclick="event.detail == 1 && say(event.offsetX + ',' + event.offsetY + ' ' + event.isTrusted)"></canvas>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Call("click_index", p.on("Map", "x", 30, "y", 20)), `30,20 true`)
				harness.Match(t, p.Call("click_index", p.on("Map", "double", true)), `double`)
				harness.Match(t, p.Call("click_index", p.on("Map", "right", true)), `right`)
				p.Fail("click_index", p.on("Map", "x", 300, "y", 20), `200 by 100`)
			}},
		{"drag and drop", `<div draggable=true ondragstart="event.dataTransfer.setData('text', 'Rope')">Rope</div>
			<div style="margin:80px;height:80px" ondragover="event.preventDefault()" ondrop="say('got ' + event.dataTransfer.getData('text'))">Basket</div>
			<div id=k onmousedown="held = true">Knob</div><br><br><div onmouseup="held && say('moved')">Slot</div><script>var held</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Call("drag", harness.Args{"from": p.Index("Rope"), "to": p.Index("Basket")}), `got Rope`)
				harness.Match(t, p.Call("drag", harness.Args{"from": p.Index("Knob"), "to": p.Index("Slot")}), `moved`)
			}},
		{"a drag between elements with no listeners", `<ul onpointerdown="held = event.target"><li>First<li>Second</ul><h3>Done column</h3>
			<script>onpointerup = (e) => say(held.textContent + ' to ' + e.target.textContent)</script>`,
			func(t *testing.T, p *onPage) {
				column := harness.IndexOf(t, p.Call("read_page", harness.Args{"find": "Done column"}), "Done column")
				harness.Match(t, p.Call("drag", harness.Args{"from": p.Index("Second"), "to": column}), `Second to Done column`)
			}},
		{"keys", `<form onsubmit="say('sent ' + q.value); return false"><input id=q aria-label=Query></form><script>onkeydown = (e) => { if (e.key == 'Escape') say('escaped') }</script>`,
			func(t *testing.T, p *onPage) {
				p.Fill("Query", "old")
				for _, key := range []string{"Control+a", "N", "é"} {
					p.Call("press_key", harness.Args{"key": key})
				}
				harness.Match(t, p.Call("press_key", p.on("Query", "key", "Enter")), `sent Né;`)
				harness.Match(t, p.Call("press_key", harness.Args{"key": "esc"}), `escaped`)
				p.Fail("press_key", harness.Args{"key": "hello"}, `not one key`)
			}},
		{"a page that follows the wheel", `<script>onwheel = (e) => say('wheel ' + Math.sign(e.deltaY) + ' ' + e.isTrusted)</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Call("scroll", harness.Args{"direction": "up"}), `wheel -1 true`)
			}},
		{"scrolling loads more", `<div style="height:200px;overflow:auto" onscroll="say('inner')"><button>Top</button><div style="height:900px"></div></div>
			<div style="height:2000px"></div><p id=end>End</p><script>new IntersectionObserver(([e]) => e.isIntersecting && say('More loaded')).observe(end)</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Call("scroll", p.on("Top")), `inner`)
				harness.Match(t, p.Call("scroll", harness.Args{"direction": "bottom"}), `More loaded`)
				harness.Match(t, p.Call("scroll", nil), `did not move`)
			}},
	})
}

func TestActionsThatCannotWorkSaySo(t *testing.T) {
	testPages(t, nil, []pageTest{
		{"covered", says("Below") + `<input aria-label=Name><div style="position:fixed;inset:0;background:#fff8" onclick="say('Layer ran')">Cookie notice</div>`,
			func(t *testing.T, p *onPage) {
				p.Fail("click", named("Below"), `covered by .*Cookie notice`)
				p.Fail("fill", field("Name", "Ada"), `covered by .*Cookie notice`)
				harness.NoMatch(t, p.Read(), ` ran`, `Ada`)
			}},
		{"disabled or read-only", `<button disabled>Pay</button><label>Code <input readonly value=kept></label>`, func(t *testing.T, p *onPage) {
			p.Fail("click", named("Pay"), `is disabled`)
			p.Fail("fill", field("Code", "new"), `is read-only`)
			harness.Match(t, p.Read(), `value='kept' read-only`)
		}},
		{"unknown and stale numbers", `<div id=box><button onclick="box.innerHTML = box.innerHTML">Redraw</button></div>`, func(t *testing.T, p *onPage) {
			p.Fail("click_index", harness.Args{"index": 50000}, `no control \[50000\].*read_page`)
			old := p.on("Redraw")
			p.Call("click_index", old)
			p.Fail("click_index", old, `stale.*read_page`)
			if p.Index("Redraw") == old["index"] {
				t.Error("a number was used twice")
			}
		}},
		{"a near name is not taken", says("Cancel order") + says("Save draft"), func(t *testing.T, p *onPage) {
			p.Fail("click", named("order"), `nearest are \[\d+\] button 'Cancel order'`)
			p.Fail("click", named("Save"), `'Save draft'`)
			harness.NoMatch(t, p.Read(), ` ran`)
		}},
		{"a click that does nothing", `<button>Idle</button><label><input type=checkbox onclick="return false">Locked</label>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Idle"), `Nothing on the page changed`)
			p.Fail("fill", field("Locked", "true"), `did not change`)
		}},
		{"a value that does not stick", `<input aria-label=Digits oninput="value = value.replace(/\D/g, '')"><input aria-label=Short maxlength=3>
			<input aria-label=Day type=date><select aria-label=Size><option>Small<option disabled>Large</select>`,
			func(_ *testing.T, p *onPage) {
				p.Fail("fill", field("Digits", "abc1"), `did not keep the value: the page made it '1'`)
				p.Fail("fill", field("Short", "abcd"), `at most 3`)
				p.Fail("fill", field("Short", "a\nb"), `one line`)
				p.Fail("fill", field("Day", "31/01/2025"), `like 2025-01-31`)
				p.Fail("fill", field("Size", "Huge"), `'Small', 'Large'`)
				p.Fail("fill", field("Size", "Large"), `disabled`)
			}},
		{"an invalid form", `<form onsubmit="say('sent'); return false"><input aria-label=Mail required><button>Send</button></form>`, func(t *testing.T, p *onPage) {
			p.Fail("submit", nil, `(?s)invalid fields.*'Mail': Please fill out`)
			p.Fill("Mail", "a")
			harness.Match(t, p.Call("submit", nil), `sent`)
		}},
		{"a form that a script checks", `<form id=f><input aria-label=Mail required><button type=button onclick="f.checkValidity(); say('added')">Add row</button>
			<button type=button onclick="f.requestSubmit()">Send</button></form>`, func(t *testing.T, p *onPage) {
			harness.NoMatch(t, p.Click("Add row"), `not sent`)
			harness.Match(t, p.Click("Send"), `not sent: 'Mail'`)
		}},
	})
}

func TestFillSetsAnyInput(t *testing.T) {
	testPages(t, nil, []pageTest{
		{"a controlled input", `<input id=f aria-label=Name onchange="say('change')"><button>Away</button><script>
			let state = ''; const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
			Object.defineProperty(f, 'value', {get: () => native.get.call(f), set() {}});
			f.addEventListener('input', (e) => { if (e.isTrusted) state = f.value; native.set.call(f, state) })</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Name", "Ada 名"), `value='Ada 名'`, `change;`)
				harness.NoMatch(t, p.Click("Away")+p.Read(), `change;change`)
				harness.NoMatch(t, p.Fill("Name", ""), `value=`)
			}},
		{"a field that answers in the next frame", `<input aria-label=Name><script>oninput = () => requestAnimationFrame(() => say('Drawn'))</script>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Fill("Name", "A"), `Drawn`) }},
		{"masks", `<input aria-label=Card oninput="value = value.replace(/\D/g, '').replace(/(....)(?=.)/g, '$1 ')">
			<input aria-label=Pin onbeforeinput="if (event.data?.length > 1) event.preventDefault()">`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Card", "411111111111"), `value='4111 1111 1111'`)
				harness.Match(t, p.Fill("Pin", "2468"), `value='2468'`)
			}},
		{"an autocomplete", `<input role=combobox aria-label=City onkeyup="clearTimeout(window.t); t = setTimeout(() => l.innerHTML = '<li role=option>' + value + 'bon', 250)"><ul id=l></ul>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("City", "Lis"), `Suggestions are open`, `\[\d+\] option 'Lisbon'`)
			}},
		{"a suggestion that is the value", `<input role=combobox aria-label=Fruit oninput="l.hidden = false" onblur="value = ''">
			<ul id=l hidden onmousedown="say(event.target.textContent); hidden = true"><li role=option>Pear tart<li role=option>Pear</ul>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Fruit", "pear"), `'Pear' was chosen`, `\nPear;`)
			}},
		{"selects", `<select aria-label=Size onchange="say(value)"><option value=s>Small<option value=l>Large</select>
			<select aria-label=Tags multiple><option>Red<option>Green<option>Blue</select>
			<div id=c role=combobox aria-label=Port aria-controls=l aria-expanded=false tabindex=0 onclick="l.hidden = false; ariaExpanded = true">None</div>
			<ul id=l role=listbox hidden onclick="c.textContent = event.target.textContent; hidden = true"><li role=option>Oslo<li role=option>Riga</ul>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Size", "large"), `value='Large'`, `l;`)
				harness.Match(t, p.Fill("Size", "s"), `value='Small'`)
				harness.Match(t, p.Fill("Tags", "Red, Blue"), `value='Red, Blue'`)
				harness.Match(t, p.Fill("Port", "Riga"), `'Port' value='Riga'`)
			}},
		{"a list under its own value, whose marked options are out of sight", `<label for=c>Port</label>
			<div style="position:relative;width:150px" onmousedown="pop.hidden = false"><input id=c role=combobox readonly aria-controls=l style="position:absolute;inset:0;opacity:0">
			<span id=v style="position:relative;display:block;height:30px">Oslo</span></div>
			<div id=pop hidden><div id=l role=listbox style="height:0;overflow:hidden"><div role=option>Oslo</div></div>
			<div onclick="say(v.textContent = event.target.textContent); pop.hidden = true"><div>Oslo</div><div>Kiel</div></div></div>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Port", "Kiel"), `Kiel;`)
				p.Fail("fill", field("Port", "Riga"), `options are 'Oslo', 'Kiel'\n`)
			}},
		{"an editor that draws its own text", `<div style="height:90px"><textarea id=keys aria-label=Code style="width:0;height:0;padding:0;border:0"
			onkeydown="if (event.ctrlKey) chosen = true; else if (chosen && event.key == 'Backspace') drawn.textContent = ''"
			oninput="drawn.textContent += value; value = ''"></textarea><pre id=drawn>old</pre></div><script>var chosen</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Code", "one\ntwo"), `draws its own text`)
				harness.Match(t, p.Read(), `'Code'\n\s*one\n\s*two\n`)
			}},
		{"fields that only their surroundings name", `<h3>Boats</h3><div><div role=combobox>Labels</div></div><div><div role=combobox>Milestone</div></div>
			<table><tr><td><label><span><span><input type=checkbox></span></span></label><td>Alma</table>
			<span style="position:relative"><input id=m type=checkbox style="opacity:0;position:relative;z-index:1"><span style="position:absolute;inset:0;cursor:pointer"></span></span>
			<label for=m>Minor edit: for small changes</label>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Read(), `combobox 'Milestone'`, `checkbox 'Alma'`)
				harness.NoMatch(t, p.Read(), `clickable`)
				harness.Match(t, p.Fill("Minor edit", "true"), `checked`)
			}},
		{"a checkbox set twice", `<label><input type=checkbox onchange="say('changed')"> Gift wrap</label>`, func(t *testing.T, p *onPage) {
			p.Fill("Gift wrap", "true")
			p.Call("fill", harness.Args{"label": "Gift wrap", "value": true})
			harness.Match(t, p.Read(), `\nchanged;\n.*'Gift wrap' checked`)
		}},
		{"several at once", `<fieldset><legend>Speed</legend><label><input type=radio name=s>Slow</label><label><input type=radio name=s>Fast</label></fieldset>
			<input type=date aria-label=Day><input type=range aria-label=Level><div contenteditable aria-label=Body><p>Old</p></div>
			<div role=slider aria-label=Heat tabindex=0 aria-valuenow=2 onkeydown="ariaValueNow = +ariaValueNow + (event.key == 'ArrowUp' ? 1 : -1)">o</div>`,
			func(t *testing.T, p *onPage) {
				fields := []harness.Args{field("Speed", "Fast"), field("Day", "2025-01-31"), field("Level", "70"), field("Body", "New words"), field("Heat", "5")}
				harness.Match(t, p.Call("fill", harness.Args{"fields": fields}),
					`'Fast' checked`, `value='2025-01-31'`, `'Level' value='70'`, `'Body' value='New words'`, `'Heat' value='5'`)
				p.Fail("fill", harness.Args{"fields": []harness.Args{field("Level", "10"), field("Nowhere", "x")}}, `field 2 of 2`)
			}},
		{"long text", `<label>Story <textarea oninput="out.textContent = 'Length ' + value.length"></textarea></label>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Fill("Story", strings.Repeat("word\n", 1800)), `Length 9000`)
		}},
	})
}

const drawnEditor = `<div style="height:90px"><textarea aria-label=Code style="width:0;height:0;padding:0;border:0" onkeydown="%s" oninput="say('typed')"></textarea></div>`

func TestGuardsHoldInListsAndEditorsThatThePageDraws(t *testing.T) {
	testPages(t, nil, []pageTest{
		{"a forbidden row", `<input role=combobox aria-label=Action readonly aria-controls=l onclick="pop.hidden = false">
			<div id=pop hidden><div id=l role=listbox style="height:0;overflow:hidden"><div role=option>Open</div></div><div onclick="say('Row ran')"><div>Delete</div></div></div>`,
			func(t *testing.T, p *onPage) {
				p.Fail("fill", field("Action", "Delete"), `forbidden`)
				harness.NoMatch(t, p.Read(), `Row ran`)
			}},
		{"an editor that passes the focus on", fmt.Sprintf(drawnEditor, "other.focus()") + `<input id=other aria-label=Other value=kept>`,
			func(t *testing.T, p *onPage) {
				p.Fail("fill", field("Code", "new"), `keyboard focus`)
				harness.Match(t, p.Read(), `value='kept'`)
			}},
	})
}

func TestReadOnlyFakesTypingIntoADrawnEditor(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": pageHelpers + fmt.Sprintf(drawnEditor, "say('typed')")})
	c := harness.New(t).Connect("--read-only")
	c.Start(site.URL, "never shown")
	harness.Match(t, c.Fill("Code", "new"), `Faked`)
	harness.NoMatch(t, c.Read(), `typed;`)
}
