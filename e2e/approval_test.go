package e2e

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

const helpDeskPage = `<p id=out></p><label>Title <input id=title></label><label>Key <input id=key type=password></label>
<script>const post = (url, body) => fetch(url, {method: 'POST', headers: {'Content-Type': 'application/json'}, body})
	.then((reply) => reply.json()).then((reply) => out.append(reply.said ?? 'Faked'))</script>
<button onclick="post('/api/tickets/search', '{ &quot;text&quot; : &quot;vpn&quot; }')">Search</button>
<button onclick="post('/api/tickets', JSON.stringify({title: document.all.title.value, password: key.value}))">File</button>`

// A helpDesk keeps the path and body of each POST that reaches it.
type helpDesk struct {
	*harness.Site
	mu    sync.Mutex
	posts []string
}

func serveHelpDesk(t *testing.T) *helpDesk {
	desk := &helpDesk{}
	answer := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		desk.mu.Lock()
		defer desk.mu.Unlock()
		desk.posts = append(desk.posts, r.URL.Path+" "+string(body))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"said":"From the server "}`)
	}
	desk.Site = harness.Serve(t, harness.Routes{
		"/": helpDeskPage, "/api/tickets": answer, "/api/tickets/search": answer, "/api/tags/list": answer,
		"/busy": `<script>for (const url of ['/api/tickets/search', '/api/tags/list']) fetch(url, {method: 'POST'})</script>`,
	})
	return desk
}

func (desk *helpDesk) wantPosts(t *testing.T, want ...string) {
	t.Helper()
	desk.mu.Lock()
	defer desk.mu.Unlock()
	if got := slices.Sorted(slices.Values(desk.posts)); !slices.Equal(got, want) {
		t.Errorf("the site got %q, want %q", got, want)
	}
}

func wantQuestions(t *testing.T, c *harness.Client, count int) string {
	t.Helper()
	asked := c.Questions()
	if len(asked) != count {
		t.Errorf("%d questions, want %d: %q", len(asked), count, asked)
	}
	return strings.Join(asked, "\n")
}

const searchAsSent = `/api/tickets/search { "text" : "vpn" }`

func TestAnApprovedReadGoesOutByteForByte(t *testing.T) {
	t.Parallel()
	for _, protocol := range harness.Protocols {
		desk, h := serveHelpDesk(t), harness.New(t)
		h.Person, h.Protocol = harness.Answering("once"), protocol
		c := h.Connect()
		c.Start(desk.URL, "From the server")
		harness.Match(t, c.Click("Search"), "From the server")
		c.Click("File")
		harness.Match(t, wantQuestions(t, c, 1), `POST \S+/api/tickets/search`, `button "Search"`, `"vpn"`)
		desk.wantPosts(t, searchAsSent)
		if !c.End().DryRun {
			t.Errorf("%s: an approved read ended the dry run", protocol)
		}
	}
}

func TestADeclinedOperationIsHeldAndNotAskedAboutAgain(t *testing.T) {
	t.Parallel()
	desk, h := serveHelpDesk(t), harness.New(t)
	h.Person = harness.Answering("")
	c := h.Connect()
	c.Start(desk.URL, "Never")
	c.Click("Search")
	c.Click("Search")
	wantQuestions(t, c, 1)
	desk.wantPosts(t)
}

func TestReadsAtALoadMakeOneQuestionAndAlwaysIsKept(t *testing.T) {
	t.Parallel()
	desk, h := serveHelpDesk(t), harness.New(t)
	h.Person = harness.Answering("always")
	c := h.Connect()
	c.Start(desk.URL+"/busy", "Never")
	c.End()
	harness.Match(t, wantQuestions(t, c, 1), "/api/tickets/search", "/api/tags/list")

	h.Person = nil
	c = h.Connect()
	harness.Match(t, c.Start(desk.URL+"/busy", "Never"), "/api/tags/list")
	c.End()
	desk.wantPosts(t, "/api/tags/list ", "/api/tags/list ", "/api/tickets/search ", "/api/tickets/search ")
}

func TestAnApprovedWriteIsReal(t *testing.T) {
	t.Parallel()
	desk, h := serveHelpDesk(t), harness.New(t, "THESEUS_ASK=writes")
	h.Person = harness.Answering("once")
	c := h.Connect()
	c.Start(desk.URL, "From the server")
	c.Fill("Title", "Leak")
	c.Fill("Key", "zq-hunter")
	c.Click("File")
	harness.NoMatch(t, c.Call("assert_state", nil), "simulated")
	question := wantQuestions(t, c, 1)
	harness.Match(t, question, `"title" = "Leak"`)
	harness.NoMatch(t, question, "zq-hunter")
	desk.wantPosts(t, `/api/tickets {"title":"Leak","password":"zq-hunter"}`)
	if c.End().DryRun {
		t.Error("a run that sent a write is called a dry run")
	}
}

func TestNoWriteIsAskedAboutWhereWritesAreBlocked(t *testing.T) {
	t.Parallel()
	desk, h := serveHelpDesk(t), harness.New(t, "THESEUS_ASK=writes", "THESEUS_BLOCK_WRITES=1")
	h.Person = harness.Answering("once")
	c := h.Connect()
	c.Start(desk.URL, "Never")
	c.Click("File")
	wantQuestions(t, c, 0)
	desk.wantPosts(t)
}

func TestAnAnswerOnASharedServerChangesNoProfile(t *testing.T) {
	t.Parallel()
	desk := serveHelpDesk(t)
	s := startLabServer(harness.New(t, "THESEUS_START_ALLOW="+desk.URL+"/**"))
	s.Person = harness.Answering("always")
	for _, withSessionID := range []bool{true, false} {
		c := s.connect("one", withSessionID)
		c.Start(desk.URL, "Never")
		c.Click("Search")
		c.Click("Search")
		c.End()
		wantQuestions(t, c, 1)
	}
	desk.wantPosts(t, slices.Repeat([]string{searchAsSent}, 4)...)
}
