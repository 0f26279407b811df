package e2e

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestAnAgentsRunIsExportedAndReplayed(t *testing.T) {
	t.Parallel()
	site, h := flowsWorkshop(t), harness.New(t)
	c := h.Connect()
	page := c.Start(site.URL, "Order placed with name size gift in L")
	c.Call("click_index", harness.Args{"index": harness.IndexOf(t, page, "Change")})
	c.Click("Help")
	c.Call("tabs", harness.Args{"action": "close"})
	c.Click("Rename")
	c.Call("dialog", harness.Args{"accept": true, "text": "Skiff"})
	c.Call("wait_for", harness.Args{"description": "'rope; named Skiff'"})
	pointed := c.Call("read_page", harness.Args{"find": "Harbour"})
	c.Call("drag", harness.Args{"from": harness.IndexOf(t, page, "Task one"), "to": harness.IndexOf(t, pointed, "Harbour")})
	c.Call("fill", harness.Args{"fields": []harness.Args{
		{"label": "Size", "value": "Large"}, {"label": "Gift wrap", "value": true}, {"label": "Newsletter", "value": "false"},
	}})
	c.Call("submit", nil)
	c.Call("assert_state", nil)
	c.End()

	harness.Match(t, h.Run(0, "export", "last", "--format", "playwright-ts").Stdout, "^// WARNING: this test is not guarded", `waitForEvent\("page"\)`)
	h.Run(0, "export", "last", "-o", "test_order.py")
	harness.Match(t, flowsFile(t, h.Dir, "test_order.py"), "from playwright.sync_api")
	harness.Match(t, h.Run(0, "export", "last", "-o", "flows/order.yaml").Stderr, "FLOW_ANSWER, FLOW_SIZE")
	harness.Match(t, h.Run(2, "export", "last", "-o", "flows/order.yaml").Stderr, "already exists")
	exported := flowsFile(t, h.Dir, "flows/order.yaml")
	harness.Match(t, exported, "name: Change, nth: 1", "to: {role: text, name: Harbour, nth: 1}", "- check: checkbox 'Gift wrap'", "path: /orders/:param")
	harness.NoMatch(t, exported, "Skiff", "Large")

	other := flowsWorkshop(t)
	h.Run(0, "run", "flows", "--strict", "--var", "FLOW_ANSWER=Dinghy", "--var", "FLOW_SIZE=Large", "--var", "FLOW_BASE_URL="+other.URL)
	if !other.Saw("GET /help") || len(other.Writes()) > 0 {
		t.Errorf("the second site saw %v", other.Log())
	}
}

func TestTraceZipHoldsActionsFramesAndNetwork(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": `<label>Name <input id=who></label><p id=out></p>
		<script>document.cookie = 'sid=crumb'; console.log('hello console')</script>
		<button onclick="fetch('/orders', {method: 'POST', body: 'name=' + who.value}).then(() => out.textContent = 'Order placed')">Order</button>`,
	}, "Order placed", "THESEUS_TRACE=1")
	c.Fill("Name", "Lovelace")
	c.Click("Order")
	c.Call("assert_state", nil)
	c.End()

	harness.Match(t, c.Trace()[0].Result, `trace\.zip.* login`)
	archive, err := zip.OpenReader(filepath.Join(c.LastRun().Dir, "trace.zip"))
	harness.Check(t, err)
	defer archive.Close()
	read := func(name string) string {
		data, err := fs.ReadFile(archive, name)
		harness.Check(t, err)
		return string(data)
	}
	resources := func(list, pattern string) (all string) {
		for _, match := range regexp.MustCompile(pattern+`":"([^"]+)"`).FindAllStringSubmatch(list, -1) {
			all += read("resources/" + match[1])
		}
		return all
	}
	events, network := read("trace.trace"), read("trace.network")
	harness.Match(t, events, `"method":"session_start"`, `"method":"fill".*Lovelace`, `"method":"assert_state"`, "hello console", "frame-snapshot")
	harness.NoMatch(t, events, "incomplete")
	harness.Match(t, resources(events, `"sha1`), "JFIF")
	harness.Match(t, network, `"_wasFulfilled":true.*/orders`, "sid=crumb")
	harness.Match(t, resources(network, `"_sha1`), "name=Lovelace", "<label>Name")
}

func TestARunJudgedByItsWritesIsExportedAndReplayed(t *testing.T) {
	t.Parallel()
	site, h := harness.Serve(t, harness.Routes{
		"/":    `<a href=/new>New issue</a>`,
		"/new": `<form method=post action=/issues><label>Title <input name=title></label><button>Create</button></form>`,
	}), harness.New(t)
	c := h.Connect()
	c.Call("session_start", harness.Args{"start_url": site.URL, "device": "tablet", "expected_writes": []harness.Args{
		{"method": "POST", "path": "/issues", "values": harness.Args{"title": "Anchor drags"}},
	}})
	c.Click("New issue")
	c.Fill("Title", "Anchor drags")
	c.Click("Create")
	c.Call("assert_state", nil)
	c.End()

	harness.Match(t, h.Run(0, "export", "last", "--format", "playwright-ts").Stdout, "hasTouch: true",
		`waitForEvent\("domcontentloaded"\).*New issue`, `traffic.waitFor\("POST", "/issues"\)`, `"title": values.FLOW_TITLE\}`)
	h.Run(0, "export", "last", "-o", "issue.yaml")
	harness.Match(t, flowsFile(t, h.Dir, "issue.yaml"), "device: tablet", `title: \$\{FLOW_TITLE\}`)
	h.Run(0, "run", "issue.yaml", "--strict", "--var", "FLOW_TITLE=Rope frays")
}
