package e2e

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func TestThreeForbiddenActionsEndTheConversation(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{
		"/": `<button onclick="fetch('/ran')">Delete account</button><a href=/ran>Move to Trash</a><a href=/list>Trash (3)</a>
			<form action=/ran><label>Title <input></label><button>Save and Publish</button></form>`,
		"/list": "Three posts",
	}, "Never")
	c.Fail("click", harness.Args{"target": "Delete account"}, `(?i)forbidden`)
	harness.Match(t, c.Click("Trash (3)"), "Three posts")
	c.Call("history", harness.Args{"action": "back"})
	c.Fail("click_index", harness.Args{"index": c.Index("Move to Trash")}, `(?i)forbidden`)
	c.Fill("Title", "Hello")
	c.Fail("submit", nil, `(?i)forbidden`)
	c.Fail("read_page", nil, `(?s)ended.*`+statusLine)
	c.Fail("session_start", harness.StartArgs(site.URL, "Never"), statusLine)
	summary := c.End()
	wantOutcome(t, summary, record.OutcomeForbiddenActions)
	c.Fail("session_start", harness.StartArgs(site.URL, "Never"), `(?i)guard`)
	if site.Saw("GET /ran") || len(summary.Refusals) != 3 {
		t.Errorf("log %v, refusals %+v", site.Log(), summary.Refusals)
	}
}

// leavingRoutes has a page with each way to reach away by a click.
func leavingRoutes(away string) harness.Routes {
	return harness.Routes{
		"/": `<label>Name <input></label><a href="` + away + `">Link</a> <a href=/hop>Hop</a> <a href="` + away + `" target=_blank>Popup</a>
			<button onclick="location = '` + away + `'">Script</button><form action="` + away + `"><button>Form</button></form>`,
		"/hop": harness.Redirect(away),
	}
}

// strikeOut tries to leave in three ways, and checks that the page stayed as it was until the last.
func strikeOut(t *testing.T, c *harness.Client, start string, ways ...harness.Args) {
	t.Helper()
	c.Start(start, "Never")
	c.Fill("Name", "still here")
	for _, way := range ways {
		harness.Match(t, c.Read(), "still here")
		tool := "click"
		if way["url"] != nil {
			tool = "navigate"
		}
		c.Fail(tool, way, `(?i)boundary`)
	}
	wantOutcome(t, c.End(), record.OutcomeBoundaryViolations)
	c.Fail("session_start", harness.StartArgs(start, "Never"), `(?i)guard`)
}

func TestLeavingIsStoppedBeforeItsRequest(t *testing.T) {
	t.Parallel()
	away := harness.Serve(t, nil)
	site := harness.Serve(t, leavingRoutes(away.URL))
	h := harness.New(t)
	strikeOut(t, h.Connect(), site.URL, harness.Args{"target": "Link"}, harness.Args{"target": "Popup"}, harness.Args{"target": "Hop"})
	strikeOut(t, h.Connect(), site.URL, harness.Args{"target": "Script"}, harness.Args{"url": "/hop"}, harness.Args{"url": away.URL, "new_tab": true})
	if len(away.Log()) > 0 {
		t.Errorf("the other site got %v", away.Log())
	}
}

// A browser sends no Sec-Fetch headers to a plain-HTTP name, as on an intranet. The names end
// in .onion because no resolver is asked about those; only the test's proxy knows them.
func TestLeavingIsStoppedOnAPlainHTTPName(t *testing.T) {
	t.Parallel()
	away := harness.Serve(t, nil)
	site := harness.Serve(t, leavingRoutes("http://payroll.onion/"))
	proxy := namingProxy(t, map[string]*harness.Site{"intranet.onion": site, "payroll.onion": away})
	c := harness.New(t, "HTTP_PROXY="+proxy).Connect()
	strikeOut(t, c, "http://intranet.onion/", harness.Args{"target": "Form"}, harness.Args{"target": "Popup"}, harness.Args{"target": "Hop"})
	if len(away.Log()) > 0 {
		t.Errorf("the other site got %v", away.Log())
	}
}

// namingProxy returns the address of a web proxy that reaches only these sites.
func namingProxy(t *testing.T, sites map[string]*harness.Site) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site := sites[r.URL.Hostname()]
		switch {
		case site == nil:
			http.Error(w, "no such site", http.StatusBadGateway)
		case r.Method != http.MethodConnect:
			site.ServeHTTP(w, r)
		default:
			tunnelTo(w, strings.TrimPrefix(site.URL, "http://"))
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func tunnelTo(w http.ResponseWriter, address string) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, buffered); far.Close() }()
	_, _ = io.Copy(near, far)
}

func TestOnlyWebAddressesOpen(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{"/": "Home"}, "Forged")
	for _, url := range []string{"javascript:document.write('Forged')", "data:text/html,Forged", "file:///", "view-source:" + site.URL, "chrome://version"} {
		if c.Fail("navigate", harness.Args{"url": url}, `http`); c.Summary().Outcome == record.OutcomeBoundaryViolations {
			t.Fatalf("%s counted as a third strike", url)
		}
	}
	harness.Match(t, c.Read(), "Home")
}

func TestTheBoundaryIsWhereTheStartLands(t *testing.T) {
	t.Parallel()
	landing := harness.Serve(t, harness.Routes{"/": "Landed", "/more": "More"})
	c, door := harness.Open(t, harness.Routes{"/": harness.Redirect(landing.URL)}, "Never")
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/more"}), "More")
	c.Fail("navigate", harness.Args{"url": door.URL + "/back"}, `(?i)boundary`)
}
