package login

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/cdp"
)

const (
	// promptDelay is how long a connection may take before Chrome is taken to be asking the person.
	promptDelay = 500 * time.Millisecond
	// allowTimeout is how long a session's start waits for the person. An MCP client cuts a call at 60 s.
	allowTimeout = 40 * time.Second
	// connectionLife is how long a connection is kept, or waited for, after it was last wanted.
	connectionLife = 15 * time.Minute

	pressAllow = "if Chrome asks whether to allow remote debugging, press Allow"
)

var errNotAllowedYet = errors.New("it has not let Theseus in yet; " + pressAllow + " and try again")

// connections has the process's one connection to each endpoint. Chrome can ask
// the person about every new connection, so all origins and all sessions share one.
var connections = struct {
	sync.Mutex
	byEndpoint map[string]*connection
}{byEndpoint: map[string]*connection{}}

// A connection to a browser. It goes on being dialled after its caller has given up,
// so that an Allow pressed late serves the next caller.
type connection struct {
	// dialled is closed once conn or err is set.
	dialled chan struct{}
	conn    *cdp.Conn
	err     error
	expiry  *time.Timer
}

// connect returns the browser at endpoint. progress, if set, is told when the person has to act.
func connect(ctx context.Context, endpoint *url.URL, progress func(string)) (*cdp.Conn, error) {
	c := connectionTo(endpoint)
	ctx, cancel := context.WithTimeout(ctx, allowTimeout)
	defer cancel()
	prompt := time.After(promptDelay)
	for {
		select {
		case <-c.dialled:
			return c.conn, c.err
		case <-prompt:
			if progress != nil {
				progress("waiting for your Chrome; " + pressAllow)
			}
		case <-ctx.Done():
			return nil, errNotAllowedYet
		}
	}
}

func connectionTo(endpoint *url.URL) *connection {
	connections.Lock()
	defer connections.Unlock()
	if c := connections.byEndpoint[endpoint.String()]; c != nil && c.expiry.Reset(connectionLife) {
		return c
	}
	life, hangUp := context.WithCancel(context.Background())
	c := &connection{dialled: make(chan struct{}), expiry: time.AfterFunc(connectionLife, hangUp)}
	connections.byEndpoint[endpoint.String()] = c
	go func() {
		defer hangUp()
		c.run(life, endpoint)
	}()
	return c
}

// run dials, and then reads until life ends or the browser hangs up.
func (c *connection) run(life context.Context, endpoint *url.URL) {
	socket, err := dialDevTools(life, endpoint)
	if err != nil {
		c.forget(endpoint)
		c.err = err
		close(c.dialled)
		return
	}
	defer c.forget(endpoint)
	context.AfterFunc(life, func() { _ = socket.Close() })
	c.conn = cdp.New(socket)
	close(c.dialled)
	c.conn.Run(func(cdp.Event) {})
}

// forget has the next caller dial again.
func (c *connection) forget(endpoint *url.URL) {
	connections.Lock()
	defer connections.Unlock()
	c.expiry.Stop()
	if connections.byEndpoint[endpoint.String()] == c {
		delete(connections.byEndpoint, endpoint.String())
	}
}
