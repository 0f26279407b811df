package e2e

import (
	"bytes"
	"image"
	_ "image/png" // screenshots
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// searchList is a field whose text only searches its list, and is forgotten unless an option is clicked.
const searchList = `<input id=box role=combobox aria-label=Cargo aria-controls=list aria-expanded=false>
	<ul id=list role=listbox aria-multiselectable=true hidden style="position:absolute;background:white;margin:0"></ul>
	<br><input aria-label=Remark><script>
	function show(open) {
		list.replaceChildren(...['Rope', 'Rope ladder', 'Tar', 'Rum'].filter((name) => name.includes(box.value)).map((name) =>
			Object.assign(document.createElement('li'), {role: 'option', textContent: name, ariaDisabled: name == 'Rum'})));
		list.hidden = !open; box.ariaExpanded = open;
	}
	box.oninput = () => show(true);
	box.onblur = () => { box.value = ''; show(false) };
	list.onmousedown = (e) => e.preventDefault();
	list.onclick = ({target}) => { if (target.textContent != 'Tar') { say(target.textContent); box.value = ''; show(false) } };
	</script>`

// partedDate is a date field of three spin buttons, each of which refuses a number above its range.
const partedDate = `<span id=name>Sailing</span><div role=group aria-labelledby=name>
	<span role=spinbutton contenteditable aria-label=Tag aria-valuemin=1 aria-valuemax=31>TT</span>.<span
	role=spinbutton contenteditable aria-label=Monat aria-valuemin=1 aria-valuemax=12>MM</span>.<span
	role=spinbutton contenteditable aria-label=Jahr aria-valuemin=0 aria-valuemax=9999>JJJJ</span></div><script>
	for (const part of document.querySelectorAll('[contenteditable]')) {
		let typed;
		part.onfocus = () => { typed = '' };
		part.onkeydown = (e) => {
			e.preventDefault();
			if (+(typed + e.key) <= part.ariaValueMax) part.textContent = part.ariaValueNow = typed += e.key;
		};
	}</script>`

func TestAFillSaysWhatCameOfIt(t *testing.T) {
	testPages(t, nil, []pageTest{
		{"a value that fails is taken back", `<input aria-label=Amount value=40 oninput="value = value.replace(/\D/g, '')">`,
			func(t *testing.T, p *onPage) {
				p.Fail("fill", field("Amount", "7 and a half"), `made it '7', so its old value was put back`)
				harness.Match(t, p.Read(), `value='40'`)
			}},
		{"several choices", searchList, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Fill("Cargo", `["Rope", "Rope ladder"]`), `Rope;Rope ladder;`)
			p.Fail("fill", field("Cargo", "Rope, Silk"), `no single option like 'Silk'; 'Rope' was chosen before it`)
			harness.NoMatch(t, p.Read(), `value=`, `expanded`)
		}},
		{"no choice is made", searchList, func(t *testing.T, p *onPage) {
			p.Fail("fill", field("Cargo", "Silk"), `forgets text that is not chosen`)
			p.Fail("fill", field("Cargo", "Rum"), `has the option 'Rum' disabled`)
			p.Fail("fill", field("Cargo", "Tar"), `did not take 'Tar'`)
			harness.Match(t, p.Fill("Cargo", "Ro"), `^Typed into`, `none is chosen`)
			harness.Match(t, p.Fill("Remark", "under the list"), `value='under the list'`)
		}},
		{"a date in parts", partedDate, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Fill("Sailing", "2031-04-17"), `group 'Sailing' value='17.04.2031'`)
			harness.Match(t, p.Fill("Sailing", "2.11.2030"), `value='2.11.2030'`)
			p.Fail("fill", field("Sailing", "5.19.2030"), `old value was put back`)
			p.Fail("fill", field("Sailing", "soon"), `in this order: 'Tag', 'Monat', 'Jahr'`)
			harness.Match(t, p.Read(), `value='2.11.2030'`)
		}},
		{"a code in boxes", `<div oninput="event.target.nextElementSibling?.focus()"><input aria-label=Code maxlength=1 size=1>` +
			strings.Repeat(`<input maxlength=1 size=1>`, 3) + `</div>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Code", "4071"), `(?s)value='4'.*value='0'.*value='7'.*value='1'`)
			}},
		{"a field that only catches keys", `<input aria-label=Shell style="opacity:0" oninput="out.append(value); value = ''">`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Fill("Shell", "ls -l"), `\nls -l\n`) }},
		{"a field that makes a tag of its text", `<input aria-label=Tags
			oninput="if (value.endsWith(';')) { out.append(Object.assign(document.createElement('b'), {textContent: value})); value = '' }">`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Fill("Tags", "red;"), `took the text`, `\nred;\n`) }},
		{"a page that takes only keys", `<input aria-label=Shell onkeydown="out.append(event.key); return false" onbeforeinput="return false">`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Fill("Shell", "pwd"), `\npwd\n`) }},
		{"a console whose field is off the page", `<div style="height:50px">$<textarea aria-label=Shell style="position:absolute;left:-9999px"
			onkeydown="out.append(event.key); return false"></textarea></div>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Fill("Shell", "pwd"), `\npwd\n`) }},
		{"groups that only ARIA names", `<div role=group aria-label=Home><input aria-label=Port></div><div role=group aria-label=Away><input aria-label=Port></div>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Read(), `Home: \[\d+\] textbox 'Port'\nAway: `) }},
		{"a class marks a field as wrong", `<p class="row has-error"><input aria-label=Berth></p><input aria-label=Boat class="invalid:red no-error">`,
			func(t *testing.T, p *onPage) {
				problems := p.Call("inspect_error", nil)
				harness.Match(t, problems, `'Berth'`)
				harness.NoMatch(t, problems, `'Boat'`)
			}},
	})
}

func TestNothingChangedIsSaidOnlyWhenSo(t *testing.T) {
	const nothing = `Nothing on the page changed`
	testPages(t, nil, []pageTest{
		{"a class, a position and a scroll", `<button onclick="classList.toggle('lit')">Light</button><button onclick="boat.style.left = '90px'">Sail</button>
			<button onclick="window.scrollBy(0, 5)">Sink</button><div id=boat style="position:relative;height:2000px">Boat</div>`,
			func(t *testing.T, p *onPage) {
				for name, change := range map[string]string{"Light": `got the class 'lit'`, "Sail": `'Boat' moved`, "Sink": `scrolled`} {
					result := p.Click(name)
					harness.Match(t, result, change)
					harness.NoMatch(t, result, nothing)
				}
			}},
		{"what leaves no trace in the markup", `<button onclick="boat.animate({translate: '90px'}, {fill: 'forwards'})">Drift</button>
			<button onclick="document.styleSheets[0].insertRule('p { color: red }')">Paint</button><button onclick="log.focus()">Write</button>
			<style></style><div id=boat>Boat</div><input id=log aria-label=Log>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Click("Drift"), `'Boat' moved`)
				harness.Match(t, p.Click("Paint"), `style sheet changed`)
				harness.Match(t, p.Click("Write"), `focus is now on textbox 'Log'`)
			}},
		{"a tooltip that a style sheet delays", `<style>span { visibility: hidden; transition: visibility 0s .3s } button:hover + span { visibility: visible }</style>
			<p style="margin:300px"><button>Help</button><span>Slow words</span>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Call("hover", p.on("Help")), `Slow words`) }},
		{"a radio that refuses", `<label><input type=radio onclick="return false">Astern</label>`,
			func(_ *testing.T, p *onPage) { p.Fail("click", named("Astern"), `did not change`) }},
		{"a look that passes, beside one that never rests", `<button onmousedown="className = 'down'" onmouseup="className = ''">Idle</button>
			<div id=spin></div><script>for (let i = 0; i < 30; i++) setTimeout(() => spin.style.rotate = i + 'deg', i); setInterval(() => spin.style.rotate = Date.now() % 360 + 'deg', 20)</script>`,
			func(t *testing.T, p *onPage) {
				p.Click("Idle")
				harness.Match(t, p.Click("Idle"), nothing)
			}},
		{"tooltips", `<style>#css:hover::before { content: 'x' } #css:hover::after { content: attr(data-tip) }</style>
			<p style="margin:150px"><button onmouseenter="dataset.open = 1; setTimeout(say, 500, 'Late tip')">Slow</button><button title="From the browser">Plain</button>
			<button id=css aria-label=Styled data-tip="From a style sheet">?</button>`,
			func(t *testing.T, p *onPage) {
				for name, tip := range map[string]string{"Slow": `Late tip`, "Plain": `From the browser`, "Styled": `From a style sheet`} {
					harness.Match(t, p.Call("hover", p.on(name)), tip)
				}
			}},
		{"a menu that opens after its button is marked", `<button onclick="className = 'busy'; setTimeout(say, 150, 'Opened')">Menu</button>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Menu"), `Opened`) }},
		{"a button that moves while it is pressed", `<style>button:active { margin-left: 400px }</style>` + says("Jumpy"),
			func(_ *testing.T, p *onPage) { p.Fail("click", named("Jumpy"), `was not clicked`) }},
	})
}

// picture takes a screenshot and returns it with the result's text.
func (p *onPage) picture(args harness.Args) (image.Image, string) {
	p.T.Helper()
	result := p.Try("screenshot", args)
	if result.Image == nil {
		p.T.Fatalf("no picture: %s", result.Text)
	}
	picture, _, err := image.Decode(bytes.NewReader(result.Image.Data))
	harness.Check(p.T, err)
	return picture, result.Text
}

func TestASelectionIsNotQuotedWhereItCouldBePartOfASecret(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<p role=button style="font:20px monospace" aria-label=Key>zq-long-secret</p>`})
	home := harness.New(t)
	home.WriteProfile("site.yaml", "origins: ["+site.URL+"]\nsecrets: [KEY]\n")
	home.Env = append(home.Env, "THESEUS_SECRETS_FILE="+home.WriteFile("secrets.env", "KEY=zq-long-secret\n"))
	c := home.Connect()
	c.Start(site.URL, "Never shown")
	result := c.Call("drag", harness.Args{"from": c.Index("Key"), "from_x": 1, "from_y": 9, "to_x": 84, "to_y": 9})
	harness.Match(t, result, `Some text is selected`)
	harness.NoMatch(t, result, `zq-`)
}

func TestWhatHasNoNameCanBeReached(t *testing.T) {
	const icon = `style="display:inline-block;width:20px;height:20px;cursor:pointer;`
	routes := harness.Routes{"/framed": `<body style="margin:0"><button style="width:100px;height:60px;border:0;background:white">In</button>`}
	testPages(t, routes, []pageTest{
		{"icons", `<h2>Berths</h2><p>North <span ` + icon + `mask:url(/art/ic_anchor-24px.svg?v=3)"></span><button><svg width=9 height=9><use href="#icon-bell"/></svg></button>
			<span class="moor-here" ` + icon + `"></span><span ` + icon + `"></span></p><p>South <span ` + icon + `"></span></p>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Read(), `'anchor icon'`, `'bell icon'`, `'moor here icon'`, `South \[\d+\] clickable 'icon'`)
				harness.NoMatch(t, p.Call("get_text", nil), `icon`, `(?s)Berths.*Berths`)
			}},
		{"a drawing", `<svg width=300 height=99><circle cx=30 cy=30 r=15 cursor=pointer onclick="say('Buoy ran')"/><text x=12 y=62>Buoy</text>
			<circle cx=85 cy=30 r=15 fill=blue cursor=pointer /></svg>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Read(), `'blue circle at 85,30'`)
				harness.Match(t, p.Click("Buoy circle"), `Buoy ran`)
			}},
		{"a stroke, a slider and a selection", `<canvas aria-label=Chart onmousedown="down = event.offsetX + ',' + event.offsetY" onmouseup="say(down + ';' + event.offsetX + ',' + event.offsetY)"></canvas>
			<input type=range aria-label=Depth style="width:200px"><p style="font:20px monospace">fore and aft</p>`,
			func(t *testing.T, p *onPage) {
				drag := func(from int, offsets ...int) string {
					return p.Call("drag", harness.Args{"from": from, "from_x": offsets[0], "from_y": offsets[1], "to_x": offsets[2], "to_y": offsets[3]})
				}
				harness.Match(t, drag(p.Index("Chart"), 10, 20, 200, 90), `10,20;200,90;`)
				harness.Match(t, drag(p.Index("Depth"), 100, 8, 260, 8), `value='100'`)
				words := harness.IndexOf(t, p.Call("read_page", harness.Args{"find": "fore and aft"}), "fore and aft")
				harness.Match(t, drag(words, 1, 10, 48, 10), `selected text is 'fore'`)
			}},
		{"a drag cannot end on a forbidden control", `<canvas aria-label=Chart style="display:block"></canvas><button onmouseup="say('Ran')">Delete all</button>`,
			func(t *testing.T, p *onPage) {
				p.Fail("drag", harness.Args{"from": p.Index("Chart"), "to_x": 20, "to_y": 160}, `forbidden`)
				harness.NoMatch(t, p.Read(), `Ran`)
			}},
		{"a drag that begins with a long hold", `<div role=button id=crate style="user-select:none">Crate</div><br><div role=button onpointerup="crate.lifted && say('Stowed')">Hold</div><script>
			crate.onpointerdown = () => { const t = setTimeout(() => crate.lifted = crate.className = 'up', 450); onpointermove = () => clearTimeout(t) }</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Call("drag", harness.Args{"from": p.Index("Crate"), "to": p.Index("Hold")}), `Stowed`)
			}},
		{"numbers on the picture", `<iframe src="{{other}}/framed" style="position:absolute;left:300px;top:200px;border:0"></iframe>`,
			func(t *testing.T, p *onPage) {
				isWhite := func(picture image.Image, x, y int) bool {
					red, green, blue, _ := picture.At(x, y).RGBA()
					return slices.Min([]uint32{red, green, blue}) == 0xffff
				}
				plain, _ := p.picture(nil)
				numbered, _ := p.picture(harness.Args{"numbers": true})
				if !isWhite(plain, 399, 250) || isWhite(numbered, 399, 250) || isWhite(numbered, 301, 201) || !isWhite(numbered, 410, 250) {
					t.Error("the button's frame and number are not where it is")
				}
			}},
		{"a page that scrolls in a pane", `<main id=pane style="position:fixed;inset:0;overflow:auto"><div style="height:1900px"></div></main>
			<button style="position:fixed" onclick="say(pane.scrollTop + ' of ' + innerHeight)">Where</button><script>pane.scrollTop = 333</script>`,
			func(t *testing.T, p *onPage) {
				picture, text := p.picture(harness.Args{"full_page": true})
				harness.NoMatch(t, text, `left out`)
				if height := picture.Bounds().Dy(); height != 1900 {
					t.Errorf("the picture is %d pixels tall", height)
				}
				harness.Match(t, p.Click("Where"), `333 of 720`)
			}},
		{"a pane that cannot grow", `<div style="height:500px;overflow:auto"><div style="height:1900px"></div></div>`,
			func(t *testing.T, p *onPage) {
				_, text := p.picture(harness.Args{"full_page": true})
				harness.Match(t, text, `scrolls by itself.*left out`)
			}},
	})
}
