package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/chromedp/chromedp/remote"
)

// maxVersionBytes caps the answer to /json/version.
const maxVersionBytes = 64 << 10

// parseEndpoint accepts a DevTools address on this machine. Its errors do not
// repeat the address, which may hold a password.
func parseEndpoint(address string) (*url.URL, error) {
	endpoint, err := url.Parse(address)
	switch {
	case err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "ws":
		return nil, errors.New("is not an http:// or ws:// address")
	case endpoint.User != nil:
		return nil, errors.New("may not hold a user name or password")
	}
	if host := hostOf(address); host != "127.0.0.1" && host != "localhost" && host != "::1" {
		return nil, errors.New("is not on this machine (127.0.0.1, localhost or [::1])")
	}
	return endpoint, nil
}

// dialDevTools opens the WebSocket of the browser behind endpoint. It uses no proxy and follows no redirect.
// With remote debugging switched on in Chrome's settings, it returns only once the person has answered Chrome.
func dialDevTools(ctx context.Context, endpoint *url.URL) (*remote.Conn, error) {
	socket := url.URL{Scheme: "ws", Host: loopbackHost(ctx, endpoint), Path: endpoint.Path}
	if endpoint.Scheme != "ws" || socket.Path == "" || socket.Path == "/" {
		path, err := findSocketPath(ctx, socket.Host, portOf(endpoint))
		if err != nil {
			return nil, err
		}
		socket.Path = path
	}
	conn, err := remote.DialContext(ctx, socket.String())
	if _, unreachable := errors.AsType[*net.OpError](err); err != nil && !unreachable {
		return nil, errors.New("it is no DevTools endpoint, or it turned the connection down; " + pressAllow)
	}
	return conn, err
}

// loopbackHost returns the endpoint's address and port. The name localhost is
// never resolved, since a resolver could answer with another machine.
func loopbackHost(ctx context.Context, endpoint *url.URL) string {
	host, port := hostOf(endpoint.String()), portOf(endpoint)
	if host != "localhost" {
		return net.JoinHostPort(host, port)
	}
	probe, err := (&net.Dialer{}).DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return net.JoinHostPort("::1", port)
	}
	defer probe.Close()
	return probe.RemoteAddr().String()
}

func portOf(address *url.URL) string {
	if port := address.Port(); port != "" {
		return port
	}
	return "80"
}

// findSocketPath asks the browser where its WebSocket is.
func findSocketPath(ctx context.Context, host, port string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/version", nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound:
		// So answers Chrome 144 and later, when remote debugging is switched on in its settings.
		return "/devtools/browser", nil
	case response.StatusCode/100 == 3:
		return "", errors.New("it answered with a redirect, which is not followed")
	}
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxVersionBytes)).Decode(&version)
	if err != nil || version.Socket == "" {
		return "", fmt.Errorf("what answered (HTTP %d) is no DevTools endpoint", response.StatusCode)
	}
	socket, err := parseEndpoint(version.Socket)
	if err != nil {
		return "", fmt.Errorf("the WebSocket address it named %w", err)
	}
	// Only the configured port is kept out of the session's reach.
	if portOf(socket) != port {
		return "", errors.New("the WebSocket address it named is on another port: set THESEUS_CDP_URL to that address")
	}
	return socket.Path, nil
}
