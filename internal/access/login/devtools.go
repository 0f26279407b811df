package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"syscall"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
)

// Size caps on what the DevTools endpoint may send.
const (
	maxVersionBytes = 64 << 10
	maxReplyBytes   = 32 << 20
)

var errHungUp = errors.New("the DevTools connection was closed")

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

// dialLoopback never uses a proxy, and refuses a "localhost" that resolves to another machine.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(resolved); err != nil || !target.Addr().IsLoopback() {
			return errors.New("the address is not on this machine")
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, address)
}

// browserSocket finds the WebSocket address of the browser behind endpoint.
func browserSocket(ctx context.Context, endpoint *url.URL) (*url.URL, error) {
	if endpoint.Scheme == "ws" && endpoint.Path != "" && endpoint.Path != "/" {
		return endpoint, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+endpoint.Host+"/json/version", nil)
	if err != nil {
		return nil, err
	}
	// A bare transport follows no redirect.
	response, err := (&http.Transport{DialContext: dialLoopback, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 3 {
		return nil, errors.New("it answered with a redirect, which is not followed")
	}
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxVersionBytes)).Decode(&version) != nil || version.Socket == "" {
		return nil, fmt.Errorf("what answered (HTTP %d) is no DevTools endpoint", response.StatusCode)
	}
	socket, err := parseEndpoint(version.Socket)
	if err != nil {
		return nil, fmt.Errorf("the WebSocket address it named %w", err)
	}
	// Only the configured port is kept out of the session's reach.
	if socket.Port() != endpoint.Port() {
		return nil, errors.New("the WebSocket address it named is on another port: set THESEUS_CDP_URL to that address")
	}
	return socket, nil
}

// devTools is a short connection to a browser. Calls may run concurrently.
type devTools struct {
	conn   net.Conn
	closed chan struct{}

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan devToolsReply
}

type devToolsReply struct {
	ID     int             `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Code int `json:"code"`
	} `json:"error"`
}

// connect opens a connection that lasts until ctx ends.
func connect(ctx context.Context, endpoint *url.URL) (*devTools, error) {
	socket, err := browserSocket(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	conn, early, _, err := ws.Dialer{NetDial: dialLoopback}.Dial(ctx, socket.String())
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var source io.Reader = conn
	if early != nil {
		source = early
	}
	d := &devTools{conn: conn, closed: make(chan struct{}), waiting: map[int]chan devToolsReply{}}
	go d.receive(wsutil.NewClientSideReader(source))
	return d, nil
}

func (d *devTools) receive(frames *wsutil.Reader) {
	defer close(d.closed)
	for {
		header, err := frames.NextFrame()
		if err != nil || header.OpCode == ws.OpClose {
			return
		}
		message, err := io.ReadAll(io.LimitReader(frames, maxReplyBytes+1))
		if err != nil || len(message) > maxReplyBytes {
			return
		}
		var reply devToolsReply
		if json.Unmarshal(message, &reply) != nil {
			continue
		}
		d.mu.Lock()
		if answer := d.waiting[reply.ID]; answer != nil {
			delete(d.waiting, reply.ID)
			answer <- reply
		}
		d.mu.Unlock()
	}
}

type params map[string]any

// call runs a command in the browser, or in a tab if session is set.
func (d *devTools) call(ctx context.Context, session, method string, in params, out any) error {
	answer := make(chan devToolsReply, 1)
	if err := d.send(session, method, in, answer); err != nil {
		return err
	}
	select {
	case reply := <-answer:
		if reply.Error != nil {
			return fmt.Errorf("%s was refused with code %d", method, reply.Error.Code)
		}
		if json.Unmarshal(reply.Result, out) != nil {
			return fmt.Errorf("the answer to %s is malformed", method)
		}
		return nil
	case <-d.closed:
		return errHungUp
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *devTools) send(session, method string, in params, answer chan devToolsReply) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastID++
	d.waiting[d.lastID] = answer
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{d.lastID, session, method, in})
	if err != nil {
		return err
	}
	return wsutil.WriteClientText(d.conn, command)
}
