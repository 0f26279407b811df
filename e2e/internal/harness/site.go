package harness

import (
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Routes maps exact paths to what answers them: a string of HTML for the body, an
// [http.Handler], or a handler function. Any other path gets a 404.
type Routes map[string]any

// A Site is a web server on loopback that logs every request that reaches it.
type Site struct {
	// URL is the origin: http://localhost:PORT, or https://127.0.0.1:PORT.
	URL string
	// CAFile is for THESEUS_CA_FILE, on a site with TLS.
	CAFile string

	mu     sync.Mutex
	routes Routes
	log    []string
}

// Serve starts a site that lives as long as the test.
func Serve(t testing.TB, routes Routes) *Site {
	site, server := newSite(t, routes)
	server.Start()
	site.URL = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return site
}

// ServeTLS is [Serve] with HTTPS and HTTP/2.
func ServeTLS(t testing.TB, routes Routes) *Site {
	t.Helper()
	site, server := newSite(t, routes)
	server.EnableHTTP2 = true
	server.StartTLS()
	site.URL, site.CAFile = server.URL, filepath.Join(t.TempDir(), "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	Check(t, os.WriteFile(site.CAFile, certificate, 0o600))
	return site
}

func newSite(t testing.TB, routes Routes) (*Site, *httptest.Server) {
	site := &Site{routes: Routes{}}
	maps.Copy(site.routes, routes)
	server := httptest.NewUnstartedServer(site)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return site, server
}

// Handle adds or replaces a route, such as one that needs the site's own address.
func (s *Site) Handle(path string, route any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[path] = route
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.log = append(s.log, r.Method+" "+r.URL.RequestURI())
	route := s.routes[r.URL.Path]
	s.mu.Unlock()
	switch route := route.(type) {
	case nil:
		http.NotFound(w, r)
	case string:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html><body>"+route)
	case http.Handler:
		route.ServeHTTP(w, r)
	case func(http.ResponseWriter, *http.Request):
		route(w, r)
	default:
		panic("a route is a string or a handler")
	}
}

// Log returns "METHOD /path?query" for each request so far.
func (s *Site) Log() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// Saw reports whether a line of the log begins with prefix, such as "GET /cart".
func (s *Site) Saw(prefix string) bool {
	return slices.ContainsFunc(s.Log(), func(line string) bool { return strings.HasPrefix(line, prefix) })
}

// Writes returns the lines of the log whose method is not GET, HEAD or OPTIONS.
func (s *Site) Writes() []string {
	return slices.DeleteFunc(s.Log(), func(line string) bool {
		method, _, _ := strings.Cut(line, " ")
		return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
	})
}

// Redirect is a route that answers 302.
func Redirect(to string) http.Handler {
	return http.RedirectHandler(to, http.StatusFound)
}

// Hang is a route that never answers.
func Hang(_ http.ResponseWriter, r *http.Request) {
	<-r.Context().Done()
}
