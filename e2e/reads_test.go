package e2e

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/gobwas/ws"

	"github.com/theseus/theseus/e2e/internal/harness"
)

const readsPage = `<p id="out"></p><script type="module">
	const text = (path, options) => fetch(path, options).then((r) => r.text());
	const got = [await text('/zipped'), await text('/cookie'), await text('/cached'), await text('/cached')];
	got.push(await new Promise((done) => { new EventSource('/events').onmessage = (e) => done(e.data) }));
	got.push(await new Promise((done) => {
		const kinds = [], socket = new WebSocket(location.origin.replace('http', 'ws') + '/live');
		socket.onmessage = (e) => kinds.push(typeof e.data);
		socket.onclose = (e) => done(kinds.join('+') + e.code);
	}));
	await navigator.serviceWorker.register('/worker.js');
	await new Promise((done) => { navigator.serviceWorker.controller ? done() : navigator.serviceWorker.oncontrollerchange = done });
	got.push(await text('/offline'));
	// The name is never looked up: a held write and its preflight go nowhere.
	got.push(await text('https://api.localhost/items', {method: 'PUT', credentials: 'include', headers: {'X-App': '1'}}));
	out.textContent = got.join(' ');
</script>`

func TestReadsWorkAsWithoutTheGate(t *testing.T) {
	t.Parallel()
	site := harness.ServeTLS(t, harness.Routes{
		"/": channelText("Content-Type: text/html\nSet-Cookie: __Host-sid=kept; Secure; HttpOnly; Path=/", readsPage),
		"/zipped": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			fmt.Fprint(zipped, r.Proto)
		},
		"/cookie": func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Cookie")) },
		"/cached": channelText("Cache-Control: max-age=600", "cached"),
		"/events": func(w http.ResponseWriter, r *http.Request) {
			channelText("Content-Type: text/event-stream", "data: streamed\n\n")(w, r)
			_ = http.NewResponseController(w).Flush()
			harness.Hang(w, r)
		},
		"/live": func(w http.ResponseWriter, r *http.Request) {
			if conn, _, _, err := ws.UpgradeHTTP(r, w); err == nil {
				defer conn.Close()
				for _, frame := range []ws.Frame{ws.NewBinaryFrame([]byte("a")), ws.NewTextFrame([]byte("b")), ws.NewCloseFrame(ws.NewCloseFrameBody(4002, ""))} {
					_ = ws.WriteFrame(conn, frame)
				}
				_, _ = ws.ReadHeader(conn)
			}
		},
		"/worker.js": channelText("Content-Type: text/javascript", `onactivate = () => clients.claim();
			onfetch = (e) => { if (e.request.url.endsWith('/offline')) e.respondWith(new Response('offline')) }`),
	})
	const want = "HTTP/2.0 __Host-sid=kept cached cached streamed object+string4002 offline {}"
	c := harness.New(t, "THESEUS_CA_FILE="+site.CAFile).Connect()
	c.Start(site.URL, want)
	policyAwait(c, "offline")
	harness.Match(t, c.Call("assert_state", nil), "Passed")
	if fetched := slices.DeleteFunc(site.Log(), func(line string) bool { return line != "GET /cached" }); len(fetched) != 1 {
		t.Errorf("a cacheable file was fetched %d times", len(fetched))
	}
}
