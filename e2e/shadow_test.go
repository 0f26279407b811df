package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// notebook is a single-page application whose API is on another origin.
const notebook = `<title>Notes</title><main></main><script>
const api = (path, init) => fetch(API + path, {credentials: 'include', ...init});
const show = async () => {
  const main = document.querySelector('main');
  if (location.pathname !== '/') {
    main.textContent = 'Showing ' + (await (await api(location.pathname)).json()).title;
    return;
  }
  const reply = await api('/notes');
  const titles = (await reply.json()).map((note) => note.title);
  main.innerHTML = '<p>' + reply.headers.get('X-Total-Count') + ' notes: ' + titles.join(' and ') + '</p><button>New</button>';
  main.querySelector('button').onclick = async () => {
    const made = await api('/notes', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{"title":"Charts"}'});
    location.href = new URL(made.headers.get('Location')).pathname;
  };
};
show()</script>`

func TestAHeldItemCanBeOpenedAndIsInItsCachedList(t *testing.T) {
	t.Parallel()
	api := harness.Serve(t, harness.Routes{"/notes": func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Access-Control-Allow-Credentials", "true")
		w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
		w.Header().Set("Access-Control-Expose-Headers", "X-Total-Count")
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "max-age=3600")
		w.Header().Set("X-Total-Count", "1")
		fmt.Fprint(w, `[{"id":1,"title":"Tides"}]`)
	}})
	page := strings.Replace(notebook, "API", fmt.Sprintf("%q", api.URL), 1)
	c, site := harness.Open(t, harness.Routes{"/": page}, "2 notes: Tides and Charts")

	c.Click("New")
	c.Call("wait_for", harness.Args{"description": "'Showing Charts'"})
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/"}), "shadow")
	harness.Match(t, c.Call("assert_state", nil), "simulated")
	for _, line := range slices.Concat(site.Log(), api.Log()) {
		if strings.Contains(line, "/notes/") || strings.HasPrefix(line, "POST") {
			t.Errorf("the server got %s", line)
		}
	}
}

func TestAGetThatWasAnsweredAsAWriteIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	var changes atomic.Int32
	c, _ := harness.Open(t, harness.Routes{
		"/": harness.Redirect("/people"),
		"/people": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><p>Tier %d</p><a href="/tier?id=1">Ann</a> <a href="/tier?id=2">Bob</a>`, changes.Load())
		},
		"/tier": func(w http.ResponseWriter, r *http.Request) {
			changes.Add(1)
			http.Redirect(w, r, "/people", http.StatusFound)
		},
	}, "never shown")

	harness.Match(t, c.Click("Ann"), `(?m)^! .*GET \S+/tier`)
	c.Click("Bob")
	if summary := c.End(); changes.Load() != 1 || len(summary.SuspectedWrites) != 1 {
		t.Errorf("%d changes, and suspected: %+v", changes.Load(), summary.SuspectedWrites)
	}
}
