package dialer

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

// TestThroughAProxy uses a proxy on loopback that answers for every site itself.
func TestThroughAProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic dTpodW50ZXIy" || r.Host == "closed.test:443":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			inner, _ := http.ReadRequest(buffered.Reader)
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\ntunnel %s %s", r.Host, inner.Header.Get("Proxy-Authorization"))
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s", r.RequestURI, body)
		}
	}))
	defer proxy.Close()
	via := strings.Replace(proxy.URL, "//", "//u:hunter2@", 1)
	d, err := New(t.Context(), Config{Settings: settings.Settings{HTTPProxy: via, HTTPSProxy: via}, Start: origin(t, "http://site.test"), Resolve: newWorld().resolve})
	if err != nil || d.Gap() == "" {
		t.Fatalf("gap %q, %v", d.Gap(), err)
	}
	for to, want := range map[wire.Destination]string{
		{Origin: origin(t, "http://site.test")}:               "http://site.test/a?b;c=100% x",
		{Origin: origin(t, "http://site.test"), Socket: true}: "tunnel site.test:80 ",
		{Origin: origin(t, "https://site.test")}:              "tunnel site.test:443 ",
	} {
		engine, host := net.Pipe()
		go func() { _ = d.carry(t.Context(), to, func() net.Conn { return host }) }()
		fmt.Fprint(engine, "POST /a?b;c=100% HTTP/1.1\r\nHost: elsewhere.test\r\nContent-Length: 1\r\n\r\nx")
		response, err := http.ReadResponse(bufio.NewReader(engine), nil)
		if err != nil {
			t.Fatal(err)
		}
		if body, _ := io.ReadAll(response.Body); string(body) != want {
			t.Errorf("%+v: got %q", to, body)
		}
		_, _ = response.Body.Close(), engine.Close()
	}
	if _, _, err := d.dial(t.Context(), wire.Destination{Origin: origin(t, "https://closed.test")}); err == nil || !strings.Contains(err.Error(), "407") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
