// Package liveview serves the page on which a person watches a session, or
// works its browser by hand. Start at [Listen]; access.go decides who gets in.
package liveview

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// headerTimeout drops a connection that never finishes its request.
	headerTimeout = 10 * time.Second
	// farewellTimeout is how long open pages get to receive the last message.
	farewellTimeout = time.Second
)

// A Mode says what the person is there for.
type Mode string

// The modes of a view. Only a watcher cannot touch the page.
const (
	Watching  Mode = "watch"
	SigningIn Mode = "login"
	Recording Mode = "record"
)

// A Subject is the session that a view shows.
type Subject struct {
	Mode Mode `json:"mode"`
	// Site is the origin the session is about.
	Site      string `json:"site"`
	Goal      string `json:"goal"`
	Criterion string `json:"criterion"`
	// Live is true when writes reach the site.
	Live bool `json:"live"`

	// Watch reports the screen until ctx ends. It runs only while a page is open on the view.
	Watch func(ctx context.Context, report func(wire.Screen)) error `json:"-"`
	// Perform passes on what the person did. Nil makes the view read-only.
	Perform func(context.Context, wire.Gesture) (*wire.Menu, error) `json:"-"`
	// Finish keeps the person's work. If it fails they see why, and can go on.
	Finish func(ctx context.Context, criterion string) error `json:"-"`
	// Refused, if set, is told that the session stopped what the person last did.
	Refused func() `json:"-"`
	// Stop ends the session. It must not wait for the view to close.
	Stop func() `json:"-"`
}

// A View is a listener on loopback for one session. It is safe for concurrent use.
type View struct {
	listener net.Listener
	server   *http.Server
	// base is a random path, so that the cookie is not sent to other servers on this machine.
	base       string
	token, key string
	tokenSpent atomic.Bool
	subject    Subject
	feed       feed
}

// Listen reserves the view's address. Nothing is answered until [View.Serve].
func Listen() (*View, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the live view: %w", err)
	}
	v := &View{listener: listener, base: "/" + rand.Text() + "/", token: rand.Text(), key: rand.Text()}
	v.feed.changed = make(chan struct{})
	v.server = &http.Server{Handler: v.routes(), ReadHeaderTimeout: headerTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	return v, nil
}

// Serve starts to show subject. Call it once.
func (v *View) Serve(subject Subject) {
	v.subject = subject
	go func() { _ = v.server.Serve(v.listener) }() // it returns once the view is closed
}

// Address is the listener's host and port, which no session may reach.
func (v *View) Address() net.Addr { return v.listener.Addr() }

// link lets one browser in, once. It must reach the person, and never a model or a record.
func (v *View) link() string { return "http://" + v.Address().String() + v.base + "?token=" + v.token }

// Close tells open pages how the session ended, and stops listening. It is safe to repeat.
func (v *View) Close(farewell string) {
	v.feed.update(func() {
		if v.feed.farewell == nil {
			v.feed.farewell = &farewell
		}
	})
	ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
	defer cancel()
	_ = v.server.Shutdown(ctx) // a page that does not read is cut off below
	_ = v.server.Close()
	_ = v.listener.Close()
}
