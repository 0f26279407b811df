package gate

import (
	"bufio"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icholy/digest"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

// rawServer answers every request with the same bytes, and keeps the connection unless they end in "EOF".
// It sends the heads that it gets on the channel.
func rawServer(t *testing.T, response string) (url string, heads <-chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	received := make(chan string, 10)
	response, hangsUp := strings.CutSuffix(response, "EOF")
	serve := func(conn net.Conn) {
		defer conn.Close()
		var head strings.Builder
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if lines.Text() != "" {
				head.WriteString(lines.Text() + "\n")
				continue
			}
			received <- head.String()
			if _, _ = io.WriteString(conn, response); hangsUp {
				return
			}
		}
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(conn)
		}
	}()
	return "http://" + listener.Addr().String(), received
}

func TestServersThatChromiumLoadsAreLoaded(t *testing.T) {
	const (
		ok     = "HTTP/1.1 200 OK\r\n"
		sized  = "Content-Length: 5\r\n\r\nhello"
		chunks = "\r\n2\r\nhe\r\n3;x=y\r\nllo\r\n0\r\n\r\n"
	)
	r := newRig(t, false, nil)
	for name, response := range map[string]string{
		"a control byte in a cookie": ok + "Set-Cookie: bad=\x01\r\nSet-Cookie: good=1\r\n" + sized,
		"a control byte elsewhere":   ok + "X-Note: a\x7fb\r\n" + sized,
		"a line with no colon":       ok + "oops\r\nbad name: 1\r\n" + sized,
		"a space before the colon":   ok + "Content-Length : 5\r\n\r\nhello",
		"a folded line":              ok + " X: 1\r\nContent-Length:\r\n 5\r\n\r\nhello",
		"bare line feeds":            "http/1.1 200\nContent-Length: 5\n\nhello",
		"a length said twice":        ok + "Content-Length: 5, 5\r\n" + sized,
		"a length that is no number": ok + "Content-Length: five\r\n\r\nhelloEOF",
		"a doubled coding":           ok + "Transfer-Encoding: chunked\r\nTransfer-Encoding: Chunked\r\n" + chunks,
		"a coding that is none":      ok + "Transfer-Encoding: identity\r\n" + sized,
		"chunks and a length":        ok + "Content-Length: 99\r\nTransfer-Encoding: chunked\r\n" + chunks,
		"chunks with line feeds":     ok + "Transfer-Encoding: chunked\r\n\r\n2 \nhe\n3\nllo\n0\nbad trailer\n\n",
		"an interim response":        "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok + "oops\r\n" + sized,
		"no chunks in HTTP/1.0":      "HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nhelloEOF",
	} {
		url, _ := rawServer(t, response)
		for range 2 { // the second may use the same connection
			got, err := r.try("GET", url, "")
			if err != nil || got.body != "hello" || len(got.header["Set-Cookie"]) != strings.Count(response, "good=1") {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
}

func TestWhatCannotBeMendedIsNamed(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	r := newRig(t, false, nil)
	for want, response := range map[string]string{
		"two different lengths":      ok + "Content-Length: 5\r\nContent-Length: 6\r\n\r\nhello!",
		"no valid HTTP response":     "<html>secret</html>\n",
		"no valid size":              ok + "Transfer-Encoding: chunked\r\n\r\nsecret\r\n",
		"longer than it said":        ok + "Transfer-Encoding: chunked\r\n\r\n1\r\nsecret\r\n",
		"the middle of its response": ok + "Content-Length: 50\r\n\r\nsecretEOF",
	} {
		url, _ := rawServer(t, response)
		_, _ = r.try("GET", url, "", asDocument...)
		_, _, failures := r.seen()
		last := failures[len(failures)-1]
		if !strings.Contains(last.Message, want) || strings.Contains(last.Message, "secret") || last.Partial == last.Document {
			t.Errorf("%s: got %+v", want, last)
		}
	}
}

func TestARequestLooksLikeABrowsers(t *testing.T) {
	r := newRig(t, false, nil)
	url, heads := rawServer(t, "HTTP/1.1 204 No Content\r\n\r\n")
	r.do("GET", url, "", "Sec-Ch-Ua-Mobile", "?0", "Soapaction", "urn:a", "Priority", "u=0, i")
	head := <-heads
	if strings.Contains(head, "Priority") {
		t.Errorf("an HTTP/1 server got %s", head)
	}
	for _, line := range []string{"\nConnection: keep-alive\n", "\nsec-ch-ua-mobile: ?0\n", "\nSOAPAction: urn:a\n"} {
		if !strings.Contains(head, line) {
			t.Errorf("no %q in %s", line, head)
		}
	}
}

// oldCertificate returns a certificate for loopback with an RSA key and a negative serial number.
func oldCertificate(t *testing.T) tls.Certificate {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	serial := []byte{0x7a, 0x7b, 0x7c, 0x7d, 0x7e}
	template := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	// Go makes no negative one. The signature of a certificate that is itself trusted is not checked.
	der[strings.Index(string(der), string(serial))] = 0xfa
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

func TestAnOldTLSServerIsLoaded(t *testing.T) {
	certificate := oldCertificate(t)
	old := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	old.TLS = &tls.Config{
		Certificates: []tls.Certificate{certificate},
		MaxVersion:   tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256},
	}
	old.StartTLS()
	defer old.Close()
	roots := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}), 0o600))
	start, _ := weburl.OriginOf(old.URL)
	trusting, err := dialer.New(t.Context(), dialer.Config{Settings: settings.Settings{CAFile: roots}, Start: start})
	must(t, err)
	r := newRig(t, false, nil)
	trusting.Serve(r.host)
	if got := r.do("GET", old.URL, "", asDocument...); got.body != "hello" {
		t.Errorf("got %s", got.body)
	}
}

func (r *rig) lend(user, password string) {
	origin, _ := weburl.OriginOf(r.site.URL)
	_, err := wire.SetCredentials.Call(r.t.Context(), r.host, []wire.Credential{{Origin: origin, User: user, Password: password}})
	must(r.t, err)
}

func TestACredentialGoesOnlyToItsOrigin(t *testing.T) {
	other, heads := rawServer(t, "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"staging\"\r\nContent-Length: 0\r\n\r\n")
	var tries atomic.Int32
	r := newRig(t, false, func(w http.ResponseWriter, r *http.Request) {
		_, password, given := r.BasicAuth()
		switch {
		case password != "right":
			if given {
				tries.Add(1)
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(w, r, other, http.StatusFound)
		default:
			echo(w, r)
		}
	})
	r.do("GET", "/", "", asDocument...)
	r.lend("ann", "wrong")
	r.do("GET", "/", "", asDocument...)
	r.do("GET", "/a.css", "")
	_, _, failures := r.seen()
	if tries.Load() != 1 || len(failures) != 2 || failures[0].Challenge.Refused || !failures[1].Challenge.Refused || failures[1].Challenge.Realm != "staging" {
		t.Errorf("a wrong password was tried %d times; failures %+v", tries.Load(), failures)
	}

	r.lend("ann", "right")
	r.SetPolicy(policy.Policy{Live: true})
	if got := r.do("POST", "/a", "body"); got.body != "body" {
		t.Errorf("got %+v", got)
	}
	if got, head := r.do("GET", "/away", ""), <-heads; got.status != http.StatusUnauthorized || strings.Contains(head, "Authorization") || len(heads) > 0 {
		t.Errorf("another origin got %s", head)
	}
}

func TestDigestAuthenticationIsAnswered(t *testing.T) {
	challenge := &digest.Challenge{Realm: "cam", Nonce: "n1", QOP: []string{"auth"}, Algorithm: "SHA-256"}
	overBoth(t, func(w http.ResponseWriter, r *http.Request) {
		if given, err := digest.ParseCredentials(r.Header.Get("Authorization")); err == nil {
			want, _ := digest.Digest(challenge, digest.Options{
				Method: r.Method, URI: r.RequestURI, Count: given.Nc, Cnonce: given.Cnonce, Username: "ann", Password: "right",
			})
			if given.Response == want.Response {
				fmt.Fprint(w, given.Nc)
				return
			}
		}
		w.Header().Set("WWW-Authenticate", challenge.String())
		w.WriteHeader(http.StatusUnauthorized)
	}, func(t *testing.T, r *rig) {
		r.lend("ann", "right")
		got := []string{r.do("GET", "/a%2Fb?x=1", "").body, r.do("GET", "/c", "").body}
		if !slices.Equal(got, []string{"1", "2"}) {
			t.Errorf("got %q", got)
		}
	})
}
