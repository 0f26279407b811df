package gate

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/wire"
)

var asDocument = []string{"Upgrade-Insecure-Requests", "1"}

func TestWritesAreFakedAndRecorded(t *testing.T) {
	overBoth(t, nil, func(t *testing.T, r *rig) {
		got := r.do("POST", "/orders/1042/pay", `{"qty":2}`, "Content-Type", "application/json", "Origin", "https://app.test")
		if got.status != 200 || got.body != "{}" || got.header.Get("Access-Control-Allow-Origin") != "https://app.test" || got.header.Get(wire.OurPageHeader) != wire.OurPageFaked {
			t.Errorf("got %+v", got)
		}
		if got := r.do("OPTIONS", "/a", "", "Access-Control-Request-Method", "PUT"); got.header.Get("Access-Control-Allow-Methods") != "PUT" {
			t.Errorf("preflight: got %+v", got)
		}
		if got := r.do("GET", "/items/3/delete", "", asDocument...); !strings.Contains(got.body, "Blocked by Theseus") || !strings.Contains(got.body, "/items/:param/delete") {
			t.Errorf("document: got %s", got.body)
		}
		if got := r.do("POST", "/a", "", "Accept", "text/html, */*"); got.body != "" {
			t.Errorf("a fragment of HTML: got %q", got.body)
		}
		r.do("GET", "/a", "x")
		r.do("POST", "/a", "{}", "Content-Type", "application/csp-report")
		arrived, writes, _ := r.seen()
		if len(arrived) > 0 || len(writes) != 5 {
			t.Fatalf("arrived %v, recorded %v", arrived, writes)
		}
		if w := writes[0]; w.Path != "/orders/:param/pay" || w.BodySize != 9 || !slices.Equal(w.Fields, []string{"qty"}) || writes[1].Kind != traffic.Document || writes[4].Kind != traffic.Report {
			t.Errorf("recorded %+v", writes)
		}
	})
}

func TestReadsPassUnchanged(t *testing.T) {
	overBoth(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Content-Type"] = nil
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		w.Header().Set("Content-Encoding", "br")
		w.Header().Set(wire.OurPageHeader, wire.OurPageFaked)
		fmt.Fprintf(w, "<html>%v %s %s [%s]", r.ProtoMajor == 2 == (r.TLS != nil), r.Header.Get("Forwarded"), r.Header.Get("Accept-Encoding"), r.Header.Get("X-Forwarded-For"))
	}, func(t *testing.T, r *rig) {
		targets := []string{"/a%2Fb/%7e?a;b&c=100%&z=1&y=2", "//double", "/empty?"}
		for _, target := range targets {
			got := r.do("GET", target, "", "Forwarded", "for=x", "Accept-Encoding", "br")
			if got.body != "<html>true for=x br []" || len(got.header["Set-Cookie"]) != 2 || got.header.Get("Content-Type")+got.header.Get(wire.OurPageHeader) != "" {
				t.Errorf("%s: got %+v", target, got)
			}
		}
		if arrived, writes, _ := r.seen(); strings.Join(arrived, " ") != "GET "+strings.Join(targets, " GET ") || len(writes) > 0 {
			t.Errorf("arrived %v, recorded %v", arrived, writes)
		}
	})
}

func TestAnEventStreamIsNotBufferedAndEndsWithItsReader(t *testing.T) {
	left := make(chan struct{}, 1)
	overBoth(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "data: first\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		left <- struct{}{}
	}, func(t *testing.T, r *rig) {
		response, err := r.client.Get(r.site.URL)
		must(t, err)
		line, err := bufio.NewReader(response.Body).ReadString('\n')
		if must(t, response.Body.Close()); line != "data: first\n" {
			t.Fatalf("got %q, %v", line, err)
		}
		select {
		case <-left:
		case <-time.After(patience):
			t.Error("the site's connection outlived the browser's")
		}
	})
}

func TestAnAllowedWriteArrivesWholeAndEachHopIsJudged(t *testing.T) {
	overBoth(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/orders", http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprintf(w, "%x", sha256.Sum256(body))
	}, func(t *testing.T, r *rig) {
		r.allow("**/upload", "**/moved")
		body := strings.Repeat("0123456789", 300_000)
		if got := r.do("POST", "/upload", body); got.body != fmt.Sprintf("%x", sha256.Sum256([]byte(body))) {
			t.Error("the body changed on its way")
		}
		r.do("POST", "/moved", "x")
		arrived, writes, _ := r.seen()
		if !slices.Equal(arrived, []string{"POST /upload", "POST /moved"}) || len(writes) != 3 || !writes[1].Sent || writes[2].Sent || writes[0].BodySize != int64(len(body)) {
			t.Errorf("arrived %v, recorded %+v", arrived, writes)
		}
	})
}

func TestTheGateFailsClosed(t *testing.T) {
	overBoth(t, nil, func(t *testing.T, r *rig) {
		r.decider.rules.merged.Store(nil)
		if got := r.do("GET", "/early", ""); got.status != http.StatusServiceUnavailable {
			t.Errorf("with no policy: got %d", got.status)
		}
		r.SetPolicy(policy.Policy{Live: true})
		r.do("GET", "/prefetched", "", "Sec-Purpose", "prefetch")
		for _, bytes := range []string{
			"\x00\x01not HTTP\r\n\r\n",
			"POST /other-host HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n\r\n",
			"CONNECT " + r.site.Listener.Addr().String() + " HTTP/1.1\r\nConnection: close\r\n\r\n",
		} {
			conn := r.open()
			_, _ = io.WriteString(conn, bytes)
			if answer, _ := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 400") {
				t.Errorf("%q: got %q", bytes, answer)
			}
		}
		must(t, r.host.Close())
		if got, err := r.try("POST", "/unrecorded", "x"); err == nil {
			t.Errorf("a write that could not be recorded got %+v", got)
		}
		if arrived, _, _ := r.seen(); len(arrived) > 0 {
			t.Errorf("arrived %v", arrived)
		}
	})
}

func TestEachFailureHasItsOwnMessage(t *testing.T) {
	r := newRig(t, false, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = silent
	untrusted.StartTLS()
	defer untrusted.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	r.SetPolicy(policy.Policy{Egress: egress.Rules{Deny: []string{"denied.localhost"}}})
	for target, want := range map[string]string{
		untrusted.URL: "THESEUS_CA_FILE",
		strings.Replace(untrusted.URL, "127.0.0.1", "localhost", 1): "for another name",
		closed.URL: "connection refused",
		strings.Replace(r.site.URL, "http", "https", 1):                 "does not speak TLS",
		strings.Replace(r.site.URL, "127.0.0.1", "denied.localhost", 1): "egress.deny",
		r.site.URL: "closed the connection",
	} {
		got := r.do("GET", target+"/?token=hunter2", "", asDocument...)
		_, _, failures := r.seen()
		last := failures[len(failures)-1]
		if got.status != http.StatusBadGateway || !strings.Contains(got.body, want) || !strings.Contains(last.Message, want) || strings.Contains(last.Message, "hunter2") ||
			(last.Kind == wire.FaultEgress) != (want == "egress.deny") {
			t.Errorf("%s: got %d, %+v", target, got.status, last)
		}
		if _, err := r.try("GET", target, ""); err == nil {
			t.Errorf("%s: a script's request got an answer", target)
		}
	}
}

func TestUnreadResponsesDoNotStallTheirOrigin(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 16<<20)
	r := newRig(t, true, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sized" {
			w.Header().Set("Content-Length", fmt.Sprint(len(large)))
		}
		_, _ = w.Write(large)
	})
	for path, read := range map[string]int64{"/sized": 1 << 20, "/streamed": retireAfterBytes + 1<<20} {
		for range 4 {
			response, err := r.client.Get(r.site.URL + path)
			must(t, err)
			defer response.Body.Close()
			_, err = io.CopyN(io.Discard, response.Body, read)
			must(t, err)
		}
		if got := r.do("GET", path, ""); len(got.body) != len(large) {
			t.Errorf("%s: got %d bytes", path, len(got.body))
		}
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAHeldUploadIsNotKeptInMemory(t *testing.T) {
	const size = 256 << 20
	r := newRig(t, false, nil)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	response, err := r.client.Post(r.site.URL, "application/json", io.LimitReader(zeros{}, size))
	must(t, err)
	must(t, response.Body.Close())
	runtime.ReadMemStats(&after)
	if arrived, writes, _ := r.seen(); len(arrived) > 0 || writes[0].BodySize != size || after.TotalAlloc-before.TotalAlloc > size/16 {
		t.Errorf("allocated %d MB, arrived %v, recorded %+v", (after.TotalAlloc-before.TotalAlloc)>>20, arrived, writes)
	}
}

func TestAClosedGateLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	overBoth(t, nil, func(_ *testing.T, r *rig) {
		r.do("GET", "/", "")
		r.open()
	})
	for deadline := time.Now().Add(patience); runtime.NumGoroutine() > before; time.Sleep(10 * time.Millisecond) {
		if stacks := make([]byte, 1<<20); time.Now().After(deadline) {
			t.Fatalf("%s", stacks[:runtime.Stack(stacks, true)])
		}
	}
}

func TestAPreconnectDialsNothing(t *testing.T) {
	r := newRig(t, false, nil)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	conn, err := net.Dial("tcp", r.Addr())
	must(t, err)
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: x\r\n\r\nraw bytes\r\n\r\n", listener.Addr())
	_, _ = io.ReadAll(conn)
	must(t, listener.(*net.TCPListener).SetDeadline(time.Now().Add(50*time.Millisecond)))
	if _, err := listener.Accept(); err == nil {
		t.Error("a tunnel with no request reached its destination")
	}
}

// BenchmarkRead gives the gate's cost for one resource, beside the same request sent directly.
func BenchmarkRead(b *testing.B) {
	body := bytes.Repeat([]byte("x"), 32<<10)
	for _, scheme := range []string{"http", "https"} {
		r := newRig(b, scheme == "https", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) })
		for name, client := range map[string]*http.Client{"gate": r.client, "direct": r.site.Client()} {
			b.Run(scheme+"/"+name, func(b *testing.B) {
				for r.client = client; b.Loop(); {
					r.do("GET", "/assets/js/editor.min.js?ver=6.1", "")
				}
			})
		}
	}
}
