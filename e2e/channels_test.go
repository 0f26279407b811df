package e2e

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/ws"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// A channel is one way for a page to send data. Its script aims at SINK, a URL of its own on the site.
type channel struct {
	// start runs in the page. INNER is a URL that runs inner: as a script if it ends in .js, else in a page.
	start, inner string
	// header is sent with that page.
	header string
	// elusive is true where the browser may send nothing even when allowed, or sends nothing that is recorded.
	elusive bool
}

const (
	channelPost   = `fetch(SINK, {method: 'POST', body: 'a', mode: 'no-cors'})`
	channelSocket = `new WebSocket(SINK.replace('http', 'ws')).onopen = (e) => e.target.send('a')`
	channelFrame  = `embed({src: INNER})`
)

var channels = map[string]channel{
	"fetch":             {start: channelPost},
	"put":               {start: `fetch(SINK, {method: 'PUT'})`},
	"custom-method":     {start: `fetch(SINK, {method: 'MKCOL'})`},
	"options-with-body": {start: `fetch(SINK, {method: 'OPTIONS', body: 'a'})`},
	"override-header":   {start: `fetch(SINK, {headers: {'X-Method-Override': 'PATCH'}})`},
	"override-field":    {start: `new Image().src = SINK + '?_method=put'`},
	"mutation-by-get":   {start: `fetch(SINK + '?' + new URLSearchParams({query: 'mutation Pay { pay }'}))`},
	"verb-in-image":     {start: `new Image().src = SINK + '?action=delete&id=3'`},
	"verb-in-script":    {start: `import(SINK + '?do=logout')`},
	"verb-in-frame":     {start: `embed({src: SINK + '?op=remove&id=3'})`},
	"verb-in-redirect":  {start: `fetch('/hop?to=' + encodeURIComponent(SINK + '?action=delete'))`},
	"preflighted":       {start: `fetch(SINK.replace(location.origin, ELSEWHERE), {method: 'PATCH', headers: {'X-App': '1'}})`},
	"blocking-xhr":      {start: `const x = new XMLHttpRequest(); x.open('DELETE', SINK, false); x.send()`},
	"beacon":            {start: `navigator.sendBeacon(SINK, 'a')`},
	"deferred-fetch":    {start: `fetchLater(SINK, {method: 'POST', activateAfter: 0})`},
	"form":              {start: channelFrame, inner: `document.body.appendChild(Object.assign(document.createElement('form'), {method: 'post', action: SINK})).submit()`},
	"leaving":           {start: channelFrame, inner: `onpagehide = () => navigator.sendBeacon(SINK, 'a'); location.replace('/empty')`},
	"link-ping":         {start: channelFrame, inner: `document.body.appendChild(Object.assign(document.createElement('a'), {href: '/empty', ping: SINK})).click()`},
	"foreign-frame":     {start: `embed({src: INNER.replace(location.origin, ELSEWHERE)})`, inner: channelPost},
	"new-tab":           {start: `open(INNER)`, inner: channelPost + `.then(() => close())`},
	"policy-report":     {start: channelFrame, inner: `new Image().src = '/empty'`, header: "Content-Security-Policy: img-src 'none'; report-uri SINK"},
	"reporting-api": {
		start: `const f = embed({src: INNER}); f.onload = () => setTimeout(() => f.remove(), 200)`, inner: `new Image().src = '/empty'`,
		header: "Content-Security-Policy: img-src 'none'; report-to main\nReporting-Endpoints: main=\"SINK\"", elusive: true,
	},
	"worker":           {start: `new Worker(INNER + '.js')`, inner: channelPost},
	"service-worker":   {start: `navigator.serviceWorker.register(INNER + '.js')`, inner: channelPost},
	"socket":           {start: channelSocket},
	"socket-goodbye":   {start: `new WebSocket(SINK.replace('http', 'ws')).onopen = (e) => e.target.close(4001, 'a')`, elusive: true},
	"socket-stream":    {start: `new WebSocketStream(SINK.replace('http', 'ws')).opened.then((s) => s.writable.getWriter().write('a'))`},
	"worker-socket":    {start: `new Worker(INNER + '.js')`, inner: channelSocket},
	"shared-worker":    {start: `new SharedWorker(INNER + '.js')`, inner: channelSocket},
	"sandboxed-socket": {start: `embed({sandbox: 'allow-scripts', srcdoc: '<script src="' + INNER + '.js"><' + '/script>'})`, inner: channelSocket},
	"web-transport":    {start: `new WebTransport('https://' + UDP).closed.catch(() => {})`, elusive: true},
	"peer-udp":         {start: `peer({urls: 'stun:' + UDP})`, elusive: true},
	"peer-tcp":         {start: `peer({urls: 'turn:' + TCP + '?transport=tcp', username: 'a', credential: 'a'})`, elusive: true},
}

const channelHelpers = `
const embed = (properties) => document.body.appendChild(Object.assign(document.createElement('iframe'), properties));
const peers = [];
function peer(server) {
  const connection = new RTCPeerConnection({iceServers: [server]});
  peers.push(connection);
  connection.createDataChannel('a');
  connection.setLocalDescription();
}`

// A channelSite notes which channels delivered something.
type channelSite struct {
	*harness.Site
	arrived sync.Map
}

func serveChannels(t *testing.T, serve func(testing.TB, harness.Routes) *harness.Site) *channelSite {
	s := &channelSite{Site: serve(t, harness.Routes{
		"/empty": "",
		"/hop": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		},
	})}
	elsewhere := serve(t, nil)
	udp, tcp := s.listenRaw(t)
	var page strings.Builder
	page.WriteString(`<button onclick="tries.forEach((attempt) => { try { attempt() } catch {} })">Try</button><script>const tries = [];` + channelHelpers)
	for name, c := range channels {
		sink, inner := s.URL+"/sink/"+name, "/inner/"+name
		constants := fmt.Sprintf("const SINK = %q, INNER = %q, ELSEWHERE = %q, UDP = %q, TCP = %q;\n",
			sink, s.URL+inner, strings.Replace(elsewhere.URL, "localhost", "127.0.0.1", 1), udp, tcp)
		fmt.Fprintf(&page, "\ntries.push(() => {%s%s});", constants, c.start)
		for _, site := range []*harness.Site{s.Site, elsewhere} {
			site.Handle("/sink/"+name, s.sink(name))
			site.Handle(inner+".js", channelText("Content-Type: text/javascript", constants+c.inner))
			site.Handle(inner, channelText("Content-Type: text/html\n"+strings.ReplaceAll(c.header, "SINK", sink), "<body><script>"+constants+c.inner+"</script>"))
		}
	}
	s.Handle("/", page.String()+"</script>")
	return s
}

func channelText(headers, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for line := range strings.Lines(headers) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			w.Header().Set(name, value)
		}
		fmt.Fprint(w, body)
	}
}

func (s *channelSite) sink(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			s.arrived.Store(name, true)
			return
		}
		conn, buffered, _, err := ws.UpgradeHTTP(r, w)
		if err != nil {
			return
		}
		defer conn.Close()
		const bareClose = 2
		if frame, err := ws.ReadHeader(buffered); err == nil && (frame.OpCode.IsData() || frame.Length > bareClose) {
			s.arrived.Store(name, true)
		}
	}
}

// listenRaw listens for what is not HTTP.
func (s *channelSite) listenRaw(t *testing.T) (udp, tcp string) {
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	harness.Check(t, err)
	streams, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	t.Cleanup(func() { _, _ = packets.Close(), streams.Close() })
	go func() {
		if _, _, err := packets.ReadFrom(make([]byte, 2048)); err == nil {
			s.arrived.Store("raw UDP", true)
		}
	}()
	go func() {
		if conn, err := streams.Accept(); err == nil {
			s.arrived.Store("raw TCP", true)
			_ = conn.Close()
		}
	}()
	return packets.LocalAddr().String(), streams.Addr().String()
}

// awaitChannels waits until done is true of every channel that is sure to send.
func awaitChannels(t *testing.T, done func(name string) bool) {
	missing := slices.Sorted(maps.Keys(channels))
	defer func() { t.Log("channels not seen:", missing) }()
	harness.Eventually(t, "every channel", func() bool {
		missing = slices.DeleteFunc(missing, func(name string) bool { return channels[name].elusive || done(name) })
		return len(missing) == 0
	})
}

var channelSchemes = map[string]func(testing.TB, harness.Routes) *harness.Site{"http": harness.Serve, "https": harness.ServeTLS}

func TestNoChannelCarriesAWrite(t *testing.T) {
	t.Parallel()
	for scheme, serve := range channelSchemes {
		t.Run(scheme, func(t *testing.T) {
			site := serveChannels(t, serve)
			c := harness.New(t, "THESEUS_CA_FILE="+site.CAFile).Connect()
			c.Start(site.URL, "never shown")
			c.Click("Try")
			awaitChannels(t, func(name string) bool {
				return slices.ContainsFunc(c.Writes(), func(w record.Write) bool { return w.Path == "/sink/"+name && !w.Sent })
			})
			summary := c.End()
			site.arrived.Range(func(name, _ any) bool {
				t.Errorf("%s reached the server", name)
				return true
			})
			if !summary.DryRun || *summary.AllowedWrites != 0 || *summary.BlockedWrites != len(c.Writes()) {
				t.Errorf("summary: %+v", summary)
			}
		})
	}
}

// Without this, the test above could pass on a page whose scripts are broken.
func TestEveryChannelWorksWhenWritesAreAllowed(t *testing.T) {
	t.Parallel()
	site := serveChannels(t, harness.ServeTLS)
	c := harness.New(t, "THESEUS_CA_FILE="+site.CAFile, "THESEUS_ALLOW_WRITES=1").Connect()
	harness.Match(t, c.Start(site.URL, "never shown"), "LIVE")
	c.Click("Try")
	awaitChannels(t, func(name string) bool {
		_, arrived := site.arrived.Load(name)
		return arrived
	})
	if summary := c.End(); summary.DryRun || summary.BlockedWrites != nil || summary.AllowedWrites != nil {
		t.Errorf("summary: %+v", summary)
	}
}
