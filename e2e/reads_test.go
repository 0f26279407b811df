package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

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
	if (!navigator.serviceWorker.controller) {
		await new Promise((done) => { navigator.serviceWorker.oncontrollerchange = done });
	}
	got.push(await text('/offline'));
	// The name is never looked up: a held write and its preflight go nowhere.
	const write = {method: 'PUT', credentials: 'include', headers: {'X-App': '1'}};
	got.push(await text('https://api.localhost/items', write));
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
				goodbye := ws.NewCloseFrame(ws.NewCloseFrameBody(4002, ""))
				frames := []ws.Frame{ws.NewBinaryFrame([]byte("a")), ws.NewTextFrame([]byte("b")), goodbye}
				for _, frame := range frames {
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
	fetched := slices.DeleteFunc(site.Log(), func(line string) bool { return line != "GET /cached" })
	if len(fetched) != 1 {
		t.Errorf("a cacheable file was fetched %d times", len(fetched))
	}
}

// protocolsPage sends a read and a write in each protocol. Every write holds the word "launch".
const protocolsPage = `<p id="out"></p><script type="module">
	const send = (path, body, method = 'POST') => fetch(path, {method, body}).then((r) => r.text());
	const graphql = (request) => send('/echo', JSON.stringify(request));
	// The page waits for the server to speak, as a real client does.
	const talk = (path, protocols, ...messages) => new Promise((done) => {
		const socket = new WebSocket(location.origin.replace('http', 'ws') + path, protocols);
		socket.onclose = done;
		socket.onmessage = () => {
			socket.onmessage = null;
			messages.forEach((message) => socket.send(message));
			socket.close();
		};
	});
	const subscribe = (query) => JSON.stringify({type: 'subscribe', id: '1', payload: {query}});

	await graphql({query: '{orders}'});
	await graphql([{query: '{orders}'}, {query: 'mutation {launch}'}]);
	const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode('{stored}'));
	const sha256Hash = [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
	const extensions = {persistedQuery: {version: 1, sha256Hash}};
	if ((await graphql({extensions})).includes('PersistedQueryNotFound')) {
		await graphql({extensions, query: '{stored}'});
	}
	await send('/echo', '<allprop/>', 'PROPFIND');
	await send('/echo?EIO=4&transport=polling&sid=x', '42["launch"]\x1e40/polled,');
	await send('/echo', '{"method":"orders.list"}');
	await send('/echo', '{"method":"orders.launch"}');
	await talk('/live', 'graphql-transport-ws', subscribe('mutation {launch}'), subscribe('subscription {tide}'));
	await talk('/live?greet', [], '42["launch"]', '40/socket,');
	await talk('/live', [], '40/launch,');
	out.textContent = 'All tried';
</script>`

// An earshot is a server that notes every body and message that reaches it.
type earshot struct {
	mu     sync.Mutex
	heard  strings.Builder
	closed int
}

func (e *earshot) note(data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.heard.Write(data)
}

func (e *earshot) state() (heard string, closedSockets int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.heard.String(), e.closed
}

func (e *earshot) serveRequest(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	e.note(body)
}

func (e *earshot) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, _, _, err := ws.HTTPUpgrader{Protocol: func(string) bool { return true }}.Upgrade(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	greeting := "Welcome"
	if r.URL.Query().Has("greet") {
		greeting = `0{"sid":"x","pingInterval":25000}`
	}
	err = wsutil.WriteServerText(conn, []byte(greeting))
	for err == nil {
		var message []byte
		message, err = wsutil.ReadClientText(conn)
		e.note(message)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed++
}

func TestEachModeSendsItsReadsAndNoWrite(t *testing.T) {
	t.Parallel()
	proved := []string{"{orders}", "{stored}", "<allprop/>", "40/polled,", "subscription {tide}", "40/socket,"}
	named := append([]string{"orders.list"}, proved...)
	for mode, want := range map[string][]string{"none": nil, "proved": proved, "named": named} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			server := &earshot{}
			routes := harness.Routes{"/": protocolsPage, "/echo": server.serveRequest, "/live": server.serveSocket}
			c, _ := harness.Open(t, routes, "never shown", "THESEUS_READS="+mode)
			policyAwait(c, "All tried")
			harness.Eventually(t, "the server has seen each socket close", func() bool {
				_, closed := server.state()
				return closed == 3
			})
			heard, _ := server.state()
			for _, text := range append([]string{"launch"}, named...) {
				if strings.Contains(heard, text) != slices.Contains(want, text) {
					t.Errorf("%s: the server heard %q", text, heard)
				}
			}
			if !c.End().DryRun {
				t.Error("the run is no dry run")
			}
		})
	}
}
