package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestWaitingFollowsThePage(t *testing.T) {
	routes := harness.Routes{
		"/hang": http.HandlerFunc(harness.Hang),
		"/slow": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(400 * time.Millisecond)
			fmt.Fprint(w, "Quoted")
		}),
		"/events": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: hello\n\n")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}),
	}
	testPages(t, routes, []pageTest{
		{"a chain of requests", `<button onclick="fetch('/slow').then(() => fetch('/slow?again')).then((r) => r.text()).then(say)">Quote</button>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Quote"), `Quoted`) }},
		{"a debounce and an animation", `<input aria-label=Find oninput="clearTimeout(window.t); t = setTimeout(() => say('Results'), 250)"><div id=h></div><script>
			h.attachShadow({mode: 'open'}).innerHTML = '<button onclick="disabled = true; animate({opacity: [1, 0]}, 250).finished.then(() => say(7))">Okay</button>'</script>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Fill("Find", "rope"), `Results`)
				harness.Match(t, p.Click("Okay"), `Results;7`)
			}},
		{"a page that is never still", `<img src=/hang>` + says("Usable") + `<p id=clock></p><p id=spin>o</p><script>
			new EventSource('/events'); fetch('/hang'); fetch('/events'); (async () => { for (;;) await fetch('/slow?' + Date.now()) })();
			setInterval(() => clock.textContent = Date.now(), 16); spin.animate({rotate: ['0deg', '360deg']}, {duration: 500, iterations: Infinity})</script>`,
			func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Usable"), `Usable ran`) }},
		{"text that comes and goes", `<p id=w>Working</p><button onclick="say('Begun'); setTimeout(() => { w.remove(); say('Done') }, 900)">Go</button>`,
			func(t *testing.T, p *onPage) {
				p.Fail("wait_for", harness.Args{"description": "'Done'", "ms": 50}, `does not show 'Done'`)
				p.Click("Go")
				p.Call("wait_for", harness.Args{"description": "'Working'", "gone": true})
				harness.Match(t, p.Call("wait_for", harness.Args{"description": "'Done'"}), `shows 'Done'`)
			}},
		{"a server that never answers", `<a href=/hang>Onward</a>` + says("Usable"), func(t *testing.T, p *onPage) {
			p.Fail("click", named("Onward"), `did not answer within 4s`)
			harness.Match(t, p.Click("Usable"), `Usable ran`)
		}},
		{"logs", `<button onclick="console.warn('Low', {fuel: 3}); fetch('/nowhere'); fetch('/save', {method: 'POST'}).then((r) => r.json()).then((d) => d.a.b)">Go</button>`,
			func(t *testing.T, p *onPage) {
				harness.Match(t, p.Click("Go"), `TypeError.*probably ours`)
				harness.Match(t, p.Call("inspect_logs", harness.Args{"kind": "console"}), `warning: 'Low {fuel: 3}'`)
				harness.Match(t, p.Call("inspect_logs", harness.Args{"kind": "network"}), `GET \S+/nowhere 404`, `POST \S+/save 200 \(faked\)`)
				harness.Match(t, p.Call("inspect_logs", harness.Args{"kind": "writes"}), `held POST \S+/save`)
			}},
	}, "THESEUS_TIMEOUT_MS=4000")
}

func TestSettleTimeIsAddedToAnAction(t *testing.T) {
	testPages(t, nil, []pageTest{{"a late timer", `<button onclick="say('Begun'); setTimeout(() => say('Late'), 700)">Go</button>`,
		func(t *testing.T, p *onPage) { harness.Match(t, p.Click("Go"), `Late`) }}}, "THESEUS_SETTLE_MS=1000")
}

func TestDialogsTabsAndHistory(t *testing.T) {
	routes := harness.Routes{"/next": `<title>Next</title><h1>Second page</h1><button onclick="window.close()">Done</button>`}
	testPages(t, routes, []pageTest{
		{"a late confirm", `<button onclick="setTimeout(() => say('Answer ' + confirm('Go on?')))">Ask</button>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Ask"), `confirm dialog is open: 'Go on\?'`)
			p.Fail("read_page", nil, `Go on\?.*dialog tool`)
			harness.Match(t, p.Call("dialog", harness.Args{"accept": false}), `Answer false`)
			p.Fail("dialog", harness.Args{"accept": true}, `no JavaScript dialog`)
		}},
		{"a prompt, then an alert", `<button onclick="alert('Hi ' + prompt('Name?')); say('Over')">Ask</button>`, func(t *testing.T, p *onPage) {
			p.Click("Ask")
			harness.Match(t, p.Call("dialog", harness.Args{"accept": true, "text": "Ada"}), `alert dialog is open: 'Hi Ada'`)
			harness.Match(t, p.Call("dialog", harness.Args{"accept": true}), `Over`)
		}},
		{"dialogs without end", `<button onclick="for (;;) alert('Again')">Trap</button>`, func(t *testing.T, p *onPage) {
			p.Click("Trap")
			harness.Match(t, p.Call("navigate", harness.Args{"url": "/next"}), `Second page`)
		}},
		{"unsaved changes", `<a href=/next>Leave</a><script>onbeforeunload = (e) => e.preventDefault()</script>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Leave"), `beforeunload dialog`)
			harness.NoMatch(t, p.Call("dialog", harness.Args{"accept": false}), `Second page`)
			harness.Match(t, p.Call("navigate", harness.Args{"url": "/next"}), `unsaved changes`, `Second page`)
		}},
		{"new tabs", `<a href=/next target=_blank>Details</a> <a href=/next?2>Plain</a> <button onclick="window.open('/next')">Pop</button>
			<input aria-label=Note onfocus="say('focus ' + document.hasFocus())">`, func(t *testing.T, p *onPage) {
			plain := p.on("Plain", "new_tab", true)
			harness.Match(t, p.Click("Details"), `tab 2 is now current`, `# Second page`)
			p.Fail("click_index", plain, `in tab 1`)
			harness.Match(t, p.Call("tabs", nil), `Tab 1: .*\nTab 2: 'Next' \S+/next \(current\)`)
			harness.Match(t, p.Call("tabs", harness.Args{"action": "close"}), `link 'Details'`)
			harness.Match(t, p.Call("click_index", plain), `tab 3`, `next\?2`)
			p.Call("tabs", harness.Args{"action": "switch", "index": 1})
			harness.Match(t, p.Click("Pop"), `tab 4`, `# Second page`)
			harness.Match(t, p.Click("Done"), `Tab 4 closed; tab 1 is current`)
			harness.Match(t, p.Fill("Note", "x"), `focus true`)
			harness.Match(t, p.Call("navigate", harness.Args{"url": "/next", "new_tab": true}), `tab 5`, `Second page`)
		}},
		{"history", `<a href=/next>Onward</a><button onclick="history.pushState(0, '', '?pushed')">Push</button>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Push"), `\?pushed`)
			p.Click("Onward")
			harness.Match(t, p.Call("history", harness.Args{"action": "back"}), `\?pushed`, `link 'Onward'`)
			harness.Match(t, p.Call("history", harness.Args{"action": "forward"}), `Second page`)
			harness.Match(t, p.Call("history", harness.Args{"action": "reload"}), `Second page`)
			p.Fail("history", harness.Args{"action": "forward"}, `no page to go forward to`)
		}},
	})
}

func TestFilesGoInAndOut(t *testing.T) {
	uploads, outside := t.TempDir(), filepath.Join(t.TempDir(), "private.txt")
	harness.Check(t, os.WriteFile(filepath.Join(uploads, "chart.txt"), []byte("north"), 0o600))
	harness.Check(t, os.WriteFile(outside, []byte("private"), 0o600))
	harness.Check(t, os.Symlink(outside, filepath.Join(uploads, "link.txt")))
	attachment := func(name, length, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
			w.Header().Set("Content-Length", length)
			fmt.Fprint(w, body)
		}
	}
	routes := harness.Routes{"/file": attachment("../../航海.csv", "3", "a,b"), "/huge": attachment("huge.bin", "999000000", strings.Repeat("x", 1<<20))}
	testPages(t, routes, []pageTest{
		{"downloads", `<a href=/file>Save</a> <a href=/file target=_blank>Aside</a> <a href=/huge>Huge</a> <a download=made.txt href="data:,made">Made</a>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Save"), `Downloaded \S+/downloads/[^/]*航海\.csv \(3 bytes\)`)
			for _, name := range []string{"Aside", "Made"} {
				harness.Match(t, p.Click(name), `Downloaded \S+/downloads/\S+ \([34] bytes\)`)
			}
			harness.Match(t, p.Click("Huge"), `'huge.bin' was stopped`)
			if saved, _ := filepath.Glob(filepath.Join(p.LastRun().Dir, "downloads", "*")); len(saved) != 3 {
				t.Errorf("the run's downloads are %v, want three", saved)
			}
		}},
		{"uploads", `<input type=file aria-label=Chart onchange="files[0].text().then(say)"><button onclick="h.click()">Browse</button>
			<input id=h type=file hidden onchange="say(files[0].name)">`, func(t *testing.T, p *onPage) {
			p.Call("upload", p.on("Chart", "files", []string{"chart.txt"}))
			p.Call("wait_for", harness.Args{"description": "'north'"})
			harness.Match(t, p.Click("Browse"), `use upload`)
			harness.Match(t, p.Call("upload", p.on("Browse", "files", []string{filepath.Join(uploads, "chart.txt")})), `north;chart.txt`)
			for _, name := range []string{outside, "link.txt", "../" + filepath.Base(filepath.Dir(outside)) + "/private.txt"} {
				p.Fail("upload", p.on("Chart", "files", []string{name}), `inside THESEUS_UPLOAD_DIR`)
			}
		}},
	}, "THESEUS_UPLOAD_DIR="+uploads)
}

func TestAStuckPageCostsOneError(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a loop":               `for (;;);`,
		"a loop that restarts": `setInterval(() => { for (;;); })`,
	} {
		t.Run(name, func(t *testing.T) {
			testPages(t, nil, []pageTest{{"page", `<button onclick="` + script + `">Jam</button>` + says("Usable"), func(t *testing.T, p *onPage) {
				p.Fail("click", named("Jam"), `stuck`)
				harness.Match(t, p.Click("Usable"), `Usable ran`)
			}}})
		})
	}
}

func TestAStuckFrameLeavesItsPageUsable(t *testing.T) {
	testPages(t, harness.Routes{"/loop": `<script>onload = () => setTimeout(() => { for (;;); })</script>`}, []pageTest{
		{"page", says("Usable") + `<iframe src="{{other}}/loop"></iframe>`, func(t *testing.T, p *onPage) {
			harness.Match(t, p.Click("Usable"), `Usable ran`)
			harness.Match(t, p.Read(), `-- unreadable frame`)
		}},
	})
}

func TestADialogOnTheStartPageHidesNoCaveat(t *testing.T) {
	t.Parallel()
	client, _ := harness.Open(t, harness.Routes{"/": `<script>alert('Hello')</script><h1>Welcome</h1>`}, "Welcome")
	client.Call("dialog", harness.Args{"accept": true})
	harness.Match(t, client.Call("assert_state", nil), `true_at_start`)
}
