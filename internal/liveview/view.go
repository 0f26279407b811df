// Package liveview serves the page on which a person watches a session, answers its questions, or
// works its browser by hand. Start at [Listen]; access.go decides who gets in.
package liveview

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// headerTimeout drops a connection that never finishes its request.
	headerTimeout = 10 * time.Second
	// shutdownTimeout is how long open pages get to receive the last message.
	shutdownTimeout = time.Second
)

// A Mode says what the person is there for.
type Mode string

// The modes of a view. Only a watcher cannot touch the page.
const (
	Watching  Mode = "watch"
	SigningIn Mode = "login"
	Recording Mode = "record"
)

// A Subject is the session that a view shows. A request for a function that is nil is refused.
type Subject struct {
	Mode Mode `json:"mode"`
	// Site is the origin the session is about.
	Site      string `json:"site"`
	Goal      string `json:"goal"`
	Criterion string `json:"criterion"`

	// Watch reports the screen until ctx ends. It runs only while a page of the view is visible.
	Watch func(ctx context.Context, report func(wire.Screen)) error `json:"-"`
	// Stop ends the session. It must not wait for the view to close.
	Stop func() `json:"-"`

	// Perform passes on what the person did.
	Perform func(context.Context, wire.Gesture) (*wire.Menu, error) `json:"-"`
	// Authenticate takes the person's answer to a site's demand for HTTP authentication.
	Authenticate func(context.Context, wire.Credential) error `json:"-"`
	// RemoveStep takes the [Step] with this ID out of a recording.
	RemoveStep func(id int) `json:"-"`
	// ExpectedWrites names the writes that a recording could expect.
	ExpectedWrites func() []string `json:"-"`
	// Save keeps the person's work. If it fails they see why, and can go on.
	Save func(context.Context, Submission) error `json:"-"`
}

// A Submission is what a person entered before they pressed Save.
type Submission struct {
	Criterion string `json:"criterion"`
	// Unexpected are those of [Subject.ExpectedWrites] that they unticked.
	Unexpected []string `json:"unexpected"`
	// Anyway is true when they have seen a [Doubt] and overrule it.
	Anyway bool `json:"anyway"`
}

// A Doubt is an error of [Subject.Save] that the person may overrule.
type Doubt string

func (d Doubt) Error() string { return string(d) }

// A View is a listener on loopback for one session. It is safe for concurrent use.
type View struct {
	listener net.Listener
	server   *http.Server
	door     *door
	subject  Subject
	feed     *feed
	launcher launcher
}

// Listen reserves the view's address. Nothing is answered until [View.Serve].
func Listen() (*View, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the live view: %w", err)
	}
	v := &View{listener: listener, door: newDoor(), feed: newFeed()}
	v.server = &http.Server{
		Handler:           v.door.guard(v.routes()),
		ReadHeaderTimeout: headerTimeout,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	return v, nil
}

// Serve starts to show subject. Call it once.
func (v *View) Serve(subject Subject) {
	v.subject = subject
	go func() { _ = v.server.Serve(v.listener) }() // it returns once the view is shut down
}

// Address is the listener's host and port, which no session may reach.
func (v *View) Address() net.Addr { return v.listener.Addr() }

// Shutdown lets open pages receive the session's ending, and stops listening. It is safe to repeat.
func (v *View) Shutdown() {
	v.launcher.remove()
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	_ = v.server.Shutdown(ctx) // a page that does not read is cut off below
	_ = v.server.Close()
	_ = v.listener.Close()
}
