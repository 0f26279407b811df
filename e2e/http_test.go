package e2e

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// A labServer is "theseus mcp --http" for the users one and two.
type labServer struct {
	*harness.Home
	*harness.Process
	url, tokensFile string
	transport       http.RoundTripper
}

func labToken(user string) string { return "zq-a-long-enough-token-" + user }

func startLabServer(h *harness.Home, flags ...string) *labServer {
	s := &labServer{Home: h, transport: http.DefaultTransport}
	s.tokensFile = h.WriteFile("tokens", "one "+labToken("one")+"\ntwo "+labToken("two")+"\n")
	s.Process = h.Spawn(append([]string{"mcp", "--http", "127.0.0.1:0", "--tokens", s.tokensFile, "--verbose", "--drain", "0s"}, flags...)...)
	s.url = s.AwaitOutput(`url=(\S+)/mcp`)[1]
	return s
}

type labUser struct {
	server *labServer
	name   string
	// oldProtocol makes the client fall back to the handshake that has session ids.
	oldProtocol bool
}

func (u labUser) RoundTrip(r *http.Request) (*http.Response, error) {
	if u.oldProtocol && r.Header.Get("Mcp-Method") == "server/discover" {
		return &http.Response{StatusCode: http.StatusBadRequest, Body: http.NoBody, Header: http.Header{}}, nil
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+labToken(u.name))
	return u.server.transport.RoundTrip(r)
}

func (s *labServer) connect(user string, withSessionID bool) *harness.Client {
	home := *s.Home
	home.RunsDir = filepath.Join(s.RunsDir, "users", user)
	c := home.ConnectOver(&mcp.StreamableClientTransport{
		Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: labUser{s, user, withSessionID}}, MaxRetries: -1,
	})
	if (c.Session.ID() != "") != withSessionID {
		s.T.Fatalf("session id %q under protocol %s", c.Session.ID(), c.Session.InitializeResult().ProtocolVersion)
	}
	return c
}

// status sends body, or else a ping, with these names and values as headers.
func (s *labServer) status(method, path, body string, headers ...string) int {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(cmp.Or(body, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)))
	harness.Check(s.T, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.transport.RoundTrip(request)
	harness.Check(s.T, err)
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

func TestHTTPLetsInOnlyTokensAndAllowedOrigins(t *testing.T) {
	t.Parallel()
	s := startLabServer(harness.New(t), "--allow-origin", "https://console.example")
	one, two := "Bearer "+labToken("one"), "Bearer "+labToken("two")
	for _, tt := range []struct {
		want               int
		method, path, body string
		headers            []string
	}{
		{200, "GET", "/healthz", "", nil},
		{401, "POST", "/mcp", "", nil},
		{401, "POST", "/mcp", "", []string{"Authorization", one + "x"}},
		{401, "POST", "/mcp", "", []string{"Authorization", "Basic " + labToken("one")}},
		{200, "POST", "/mcp", "", []string{"Authorization", one}},
		{200, "POST", "/mcp", "", []string{"Authorization", one, "Origin", s.url}},
		{200, "POST", "/mcp", "", []string{"Authorization", one, "Origin", "https://console.example"}},
		{204, "OPTIONS", "/mcp", "", []string{"Origin", "https://console.example"}},
		{403, "POST", "/mcp", "", []string{"Authorization", one, "Origin", "https://other.example"}},
		{403, "POST", "/mcp", "", []string{"Authorization", one, "Origin", "null"}},
		{400, "POST", "/mcp", "not JSON", []string{"Authorization", one}},
		{413, "POST", "/mcp", strings.Repeat(" ", 4<<20+1), []string{"Authorization", one}},
		{404, "POST", "/mcp", "", []string{"Authorization", two, "Mcp-Session-Id", s.connect("one", true).Session.ID()}},
	} {
		if got := s.status(tt.method, tt.path, tt.body, tt.headers...); got != tt.want {
			t.Errorf("%s %s %v: %d, want %d", tt.method, tt.path, tt.headers, got, tt.want)
		}
	}
	s.WriteFile("tokens", fmt.Sprintf("one sha256:%x", sha256.Sum256([]byte("short"))))
	if got := s.status("POST", "/mcp", "", "Authorization", "Bearer short"); got != 401 {
		t.Errorf("a short token with a listed digest got %d", got)
	}
	s.WriteFile("tokens", "two "+labToken("two"))
	removed, kept := s.status("POST", "/mcp", "", "Authorization", one), s.status("POST", "/mcp", "", "Authorization", two)
	harness.Check(t, os.Chmod(s.tokensFile, 0o666))
	if exposed := s.status("POST", "/mcp", "", "Authorization", two); removed != 401 || kept != 200 || exposed != 503 {
		t.Errorf("a removed token got %d, a kept one %d, and one from a writable file %d", removed, kept, exposed)
	}
	harness.NoMatch(t, s.Stderr(), "zq-")
}

func TestHTTPKeepsUsersApart(t *testing.T) {
	t.Parallel()
	site, private := harness.Serve(t, harness.Routes{"/": orderPage}), harness.Serve(t, nil)
	h := harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/**")
	state := `{"cookies":[{"name":"sid","value":"zq-operator","domain":"localhost","path":"/","expires":-1}],"origins":[]}`
	h.Env = append(h.Env, "THESEUS_STORAGE_STATE="+h.WriteFile("state.json", state))
	site.Handle("/me", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "Cookie: "+r.Header.Get("Cookie"))
	})
	flags, trusting := labCertificate(h)
	s := startLabServer(h, flags...)
	s.transport = trusting
	one, two := s.connect("one", true), s.connect("two", false)

	one.Fail("session_start", harness.StartArgs(private.URL, "Never"), "THESEUS_START_ALLOW")
	said := one.Start(site.URL, "Order placed")
	two.Fail("read_page", nil, "session_start")
	s.connect("one", true).Fail("read_page", nil, "session_start")
	said += two.Start(site.URL+"/me", "Never")
	harness.Match(t, s.connect("two", false).Read(), "Cookie:") // the user's only session needs no handle
	said += one.Click("Place order") + one.Call("screenshot", nil) + one.Call("assert_state", nil) + one.Call("session_end", nil)
	harness.NoMatch(t, said, regexp.QuoteMeta(h.Dir), "zq-operator")
	if summary := one.Summary(); summary.Outcome != record.OutcomePassed || summary.User != "one" {
		t.Errorf("summary: %+v", summary)
	}

	site.Handle("/paths", "Kept in "+h.RunsDir)
	harness.Match(t, two.Call("navigate", harness.Args{"url": "/paths"}), "Kept in "+regexp.QuoteMeta(h.RunsDir)) // a page's text is not rewritten

	run := one.Summary().ID
	screenshot := regexp.MustCompile(`theseus://runs/\S+\.(png|jpg)`).FindString(said)
	read := func(c *harness.Client, uri string) (*mcp.ReadResourceResult, error) {
		return c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	}
	if got, err := read(one, screenshot); err != nil || len(got.Contents[0].Blob) == 0 {
		t.Errorf("read %q: %v", screenshot, err)
	}
	if got, err := read(one, "theseus://runs/"+run+"/summary.json"); err != nil || !strings.Contains(got.Contents[0].Text, `"passed"`) {
		t.Errorf("read the summary: %v", err)
	}
	for _, uri := range []string{screenshot, "theseus://runs/../one/" + run + "/summary.json", "theseus://runs/%2E%2E/one%2F" + run + "/summary.json"} {
		if _, err := read(two, uri); err == nil || strings.Contains(err.Error(), h.Dir) {
			t.Errorf("another user read %s: %v", uri, err)
		}
	}
	listed, err := two.Session.ListResources(t.Context(), nil)
	harness.Check(t, err)
	if len(listed.Resources) != 3 || !strings.Contains(listed.Resources[0].URI, two.Summary().ID) {
		t.Errorf("listed %+v", listed.Resources)
	}

	harness.Check(t, os.RemoveAll(one.RunsDir))
	h.WriteFile("runs/users/one", "not a folder")
	harness.NoMatch(t, one.Fail("session_start", harness.StartArgs(site.URL, "Never"), "run folder"), regexp.QuoteMeta(h.Dir))
}

// labCertificate borrows the test server's key pair, and returns a transport that trusts it.
func labCertificate(h *harness.Home) (flags []string, trusting http.RoundTripper) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	harness.Check(h.T, err)
	write := func(kind string, der []byte) string {
		return h.WriteFile(kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	return []string{"--tls-cert", write("CERTIFICATE", donor.Certificate().Raw), "--tls-key", write("PRIVATE KEY", key)},
		&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
}

func TestHTTPCapsAndLockout(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "<button>Delete</button>"})
	s := startLabServer(harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/**"), "--max-sessions", "1", "--max-sessions-per-user", "1", "--lockout", "5s")
	start := harness.StartArgs(site.URL, "Never")
	one, two := s.connect("one", true), s.connect("two", true)
	one.Call("session_start", start)
	s.connect("one", true).Fail("session_start", start, "for each user")
	two.Fail("session_start", start, "in all")
	for range 3 {
		one.Fail("click", harness.Args{"target": "Delete"}, `(?i)forbidden`)
	}
	s.connect("one", true).Fail("session_start", start, `(?i)guard`)
	s.connect("one", false).Fail("session_start", start, `(?i)guard`)

	two.Call("session_start", start)
	harness.Check(t, two.Session.Close())
	harness.Eventually(t, "the run of a client that left to end", func() bool { return !two.LastRun().Live })
	harness.Eventually(t, "the lock-out to end", func() bool { return !one.Try("session_start", start).Failed })
}

func TestHTTPDrains(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": orderPage})
	h := harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/**")
	s := startLabServer(h, "--drain", "10m")
	one, two := s.connect("one", true), s.connect("two", true)
	one.Start(site.URL, "Order placed")
	s.Signal(syscall.SIGTERM)
	harness.Eventually(t, "the drain", func() bool { return s.status("GET", "/healthz", "") == http.StatusServiceUnavailable })
	two.Fail("session_start", harness.StartArgs(site.URL, "Never"), "shutting down")
	one.Click("Place order")
	one.Call("assert_state", nil)
	one.Try("session_end", nil)
	if out := s.Wait(); out.Code != 0 {
		t.Errorf("got %+v", out)
	}
	wantOutcome(t, one.Summary(), record.OutcomePassed)

	s = startLabServer(h, "--drain", "100ms")
	one = s.connect("one", true)
	one.Start(site.URL, "Never")
	s.Signal(syscall.SIGTERM)
	s.Wait()
	wantOutcome(t, one.Summary(), record.OutcomeInterrupted)
	awaitNoContainer(t, s.PID)
}
