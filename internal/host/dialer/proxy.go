package dialer

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/proxy"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

// maxProxyAnswer caps the head of a proxy's answer to CONNECT.
const maxProxyAnswer = 64 << 10

var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// proxy returns the user's proxy for a destination, or nil. No error quotes its URL, which may hold a password.
func (d *Dialer) proxy(to weburl.Origin) (*url.URL, error) {
	if isLocalName(to.Host) {
		return nil, nil
	}
	via, err := d.proxyFor(&url.URL{Scheme: to.Scheme, Host: to.Authority()})
	if err != nil || via != nil && proxyPorts[via.Scheme] == "" {
		return nil, failure("%s_PROXY cannot be used; write it as http://, https:// or socks5://host:port",
			strings.ToUpper(to.Scheme))
	}
	return via, nil
}

func (d *Dialer) throughProxy(ctx context.Context, via *url.URL, to wire.Destination) (net.Conn, sender, error) {
	conn, err := d.connectProxy(ctx, via)
	if err != nil {
		return nil, nil, failure("the proxy in %s_PROXY cannot be used: %v", strings.ToUpper(to.Origin.Scheme), err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	target := net.JoinHostPort(to.Origin.Host, strconv.Itoa(to.Origin.Port))
	switch {
	case strings.HasPrefix(via.Scheme, "socks"):
		err = askSOCKS(conn, via, target)
	case to.Origin.Scheme == "http" && !to.Socket:
		// Many proxies refuse a tunnel to port 80, so plain requests go in the form they expect.
		return conn, func(proxy io.Writer, engine io.Reader) { readdress(proxy, engine, via, to.Origin) }, nil
	default:
		err = askTunnel(conn, via, target)
	}
	if err != nil {
		_ = conn.Close()
		return nil, nil, failure("the proxy did not connect to %s: %v; "+
			"check its credentials, or list the host in NO_PROXY", to.Origin.Authority(), err)
	}
	return conn, copyBytes, nil
}

// connectProxy skips the egress rules: the user chose this address, not the page.
func (d *Dialer) connectProxy(ctx context.Context, via *url.URL) (net.Conn, error) {
	at, err := weburl.OriginOf("http://" + net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), proxyPorts[via.Scheme])))
	if err != nil {
		return nil, err
	}
	addrs, err := d.resolve(ctx, at.Host)
	if err != nil {
		return nil, err
	}
	conn, err := d.connect(ctx, at, addrs)
	if err != nil || via.Scheme != "https" {
		return conn, err
	}
	secured := tls.Client(conn, &tls.Config{
		ServerName:         at.Host,
		InsecureSkipVerify: true, // VerifyConnection does it, with THESEUS_CA_FILE too
		VerifyConnection: func(state tls.ConnectionState) error {
			return d.verifyParsed(at.Host, state.PeerCertificates)
		},
	})
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secured, nil
}

func authorize(header http.Header, via *url.URL) {
	if via.User != nil {
		password, _ := via.User.Password()
		pair := via.User.Username() + ":" + password
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(pair)))
	}
}

func askTunnel(conn net.Conn, via *url.URL, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target}
	request.Header = http.Header{}
	authorize(request.Header, via)
	if err := request.Write(conn); err != nil {
		return err
	}
	// Reading ahead loses nothing: in TLS and HTTP alike, the client speaks first.
	answer := bufio.NewReader(io.LimitReader(conn, maxProxyAnswer))
	response, err := http.ReadResponse(answer, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return failure("its answer was not HTTP")
	}
	if response.StatusCode/100 != 2 {
		return failure("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// dialled is a connection in the role of a dialer.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

func askSOCKS(conn net.Conn, via *url.URL, target string) error {
	socks, err := proxy.FromURL(via, dialled{conn})
	if err == nil {
		_, err = socks.Dial("tcp", target)
	}
	return err
}

// readdress rewrites each request for a proxy. It names the judged origin whatever the
// engine wrote, and adds the credentials here, so that they never enter the container.
func readdress(proxy io.Writer, engine io.Reader, via *url.URL, to weburl.Origin) {
	const maxHead = 4 << 20
	limited := &io.LimitedReader{R: engine}
	requests := bufio.NewReader(limited)
	for {
		limited.N = maxHead
		request, err := http.ReadRequest(requests)
		if err != nil || !strings.HasPrefix(request.RequestURI, "/") {
			return
		}
		limited.N = 1 << 62
		request.Host = to.Authority()
		request.URL = &url.URL{Scheme: "http", Opaque: "//" + request.Host + request.RequestURI}
		authorize(request.Header, via)
		if request.Write(proxy) != nil {
			return
		}
	}
}
