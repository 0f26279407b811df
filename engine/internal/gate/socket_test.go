package gate

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/wire"
)

// chat sends two messages, then reports every frame up to the close.
func chat(heard chan<- []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, buffered, _, err := ws.UpgradeHTTP(r, w)
		if err != nil {
			return
		}
		defer conn.Close()
		_ = ws.WriteFrame(conn, ws.NewTextFrame([]byte("one")))
		_ = ws.WriteFrame(conn, ws.NewBinaryFrame([]byte("two")))
		var frames []string
		for {
			frame, err := readFrame(buffered)
			frames = append(frames, string(ws.UnmaskFrameInPlace(frame).Payload))
			if err != nil || frame.Header.OpCode == ws.OpClose {
				heard <- frames
				return
			}
		}
	}
}

// talk opens a socket through the gate, says its piece and returns what the server sent.
func (r *rig) talk() (got []string) {
	conn := r.open()
	if r.site.TLS != nil {
		conn = tls.Client(conn, r.trust())
	}
	address, _ := url.Parse(strings.Replace(r.site.URL, "http", "ws", 1) + "/live")
	buffered, _, err := ws.Dialer{}.Upgrade(conn, address)
	must(r.t, err)
	from := io.Reader(conn)
	if buffered != nil {
		from = buffered
	}
	for range 2 {
		frame, err := readFrame(from)
		must(r.t, err)
		got = append(got, string(frame.Payload))
	}
	for _, frame := range []ws.Frame{
		ws.NewFrame(ws.OpText, false, []byte("hel")), ws.NewPongFrame([]byte("pong")), ws.NewFrame(ws.OpContinuation, true, []byte("lo")),
		ws.NewCloseFrame(ws.NewCloseFrameBody(4000, "bye")),
	} {
		must(r.t, ws.WriteFrame(conn, ws.MaskFrame(frame)))
	}
	return got
}

func TestSockets(t *testing.T) {
	heard := make(chan []string, 1)
	overBoth(t, chat(heard), func(t *testing.T, r *rig) {
		if got, frames := r.talk(), <-heard; !slices.Equal(got, []string{"one", "two"}) || !slices.Equal(frames, []string{"pong", "\x03\xe8"}) {
			t.Errorf("held: the page got %q, the server %q", got, frames)
		}
		r.allow("ws*://" + r.site.Listener.Addr().String() + "/live")
		r.talk()
		if frames := <-heard; !slices.Equal(frames, []string{"pong", "hello", "\x0f\xa0bye"}) {
			t.Errorf("allowed: the server got %q", frames)
		}
		_, writes, _ := r.seen()
		if len(writes) != 3 || writes[0].Kind != traffic.Socket || writes[0].BodySize != 5 || writes[0].Sent || !writes[1].Sent || !writes[2].Sent {
			t.Errorf("recorded %+v", writes)
		}
	})
}

// A line is an open socket through the gate. The server's end reports the payload of each message.
type line struct {
	t     *testing.T
	page  net.Conn
	heard chan string
}

// openLine connects to a server that speaks first, if it has a greeting.
func openLine(t *testing.T, path, subprotocol, greeting string) (*rig, line) {
	l := line{t: t, heard: make(chan string, 10)}
	r := newRig(t, false, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.HTTPUpgrader{Protocol: func(string) bool { return true }}.Upgrade(r, w)
		if err != nil || r.Header.Get("Sec-WebSocket-Extensions") != "" {
			return
		}
		defer conn.Close()
		_ = wsutil.WriteServerText(conn, []byte(greeting))
		for {
			message, _, err := wsutil.ReadClientData(conn)
			if err != nil {
				return
			}
			l.heard <- string(message)
		}
	})
	l.page = r.open()
	address, _ := url.Parse(strings.Replace(r.site.URL, "http", "ws", 1) + path)
	compressing := ws.HandshakeHeaderHTTP{"Sec-Websocket-Extensions": {"permessage-deflate"}}
	buffered, _, err := ws.Dialer{Protocols: strings.Fields(subprotocol), Header: compressing}.Upgrade(l.page, address)
	must(t, err)
	if buffered == nil {
		_, err = readFrame(l.page)
		must(t, err)
	}
	return r, l
}

// say sends one message, in a frame for each piece.
func (l line) say(pieces ...string) {
	op := ws.OpText
	for i, piece := range pieces {
		must(l.t, ws.WriteFrame(l.page, ws.MaskFrame(ws.NewFrame(op, i == len(pieces)-1, []byte(piece)))))
		op = ws.OpContinuation
	}
}

func (l line) wantNext(want string) {
	l.t.Helper()
	select {
	case got := <-l.heard:
		if got != want {
			l.t.Errorf("the server got %.80q, want %.80q", got, want)
		}
	case <-time.After(patience):
		l.t.Fatalf("the server never got %.80q", want)
	}
}

const (
	socketIOPath     = "/socket.io/?EIO=4&transport=websocket"
	socketIOGreeting = `0{"sid":"a","upgrades":[],"pingInterval":25000,"pingTimeout":20000,"maxPayload":1000000}`
)

func TestAMessageIsJudgedWhole(t *testing.T) {
	r, l := openLine(t, "/live", "graphql-transport-ws", `{"type":"connection_ack"}`)
	const opening = `{"type":"subscribe","id":"1","payload":{"query":"`
	l.say(opening, "muta", `tion{pay}"}}`)
	l.say(`{"type":"ping"}`, strings.Repeat(" ", maxSeenBytes), "more")
	l.say(opening, `{orders}"}}`)
	l.wantNext(opening + `{orders}"}}`)
	if _, writes, _ := r.seen(); len(writes) != 2 || writes[1].BodySize != maxSeenBytes+19 {
		t.Errorf("recorded %+v", writes)
	}
}

func TestALongMessageThatIsAllowedArrivesWhole(t *testing.T) {
	r, l := openLine(t, "/live", "", "hello")
	r.SetPolicy(policy.Policy{Live: true})
	half := strings.Repeat("0123456789", maxSeenBytes/8)
	l.say(half, half)
	l.say("next")
	l.wantNext(half + half)
	l.wantNext("next")
}

func TestASocketLivesOnWhileAMessageWaits(t *testing.T) {
	r, l := openLine(t, socketIOPath, "", socketIOGreeting)
	questions, answers := r.person(policy.AskWrites)
	l.say(`42["order",1]`)
	l.say(`42["pay",2]`)
	<-questions
	l.say("3")
	l.wantNext("3")
	answers <- approval.Once
	answers <- approval.Once
	l.wantNext(`42["order",1]`)
	l.wantNext(`42["pay",2]`)
}

// FuzzFrames checks that nothing a page can choose comes out of a held socket.
func FuzzFrames(f *testing.F) {
	f.Add(ws.MustCompileFrame(ws.MaskFrame(ws.NewTextFrame([]byte("hello")))))
	f.Add(ws.MustCompileFrame(ws.MaskFrame(ws.NewCloseFrame(ws.NewCloseFrameBody(4000, "bye")))))
	r := newRig(f, false, nil)
	r.host.OnEvent(func(wire.Event) {})
	handshake := policy.Request{URL: "ws://shop.test/live"}
	f.Fuzz(func(t *testing.T, input []byte) {
		var out bytes.Buffer
		r.handler.newMessageFilter(policy.NewSocket(handshake, ""), handshake.URL, &out).run(t.Context(), bytes.NewReader(input))
		for out.Len() > 0 {
			header, err := ws.ReadHeader(&out)
			must(t, err)
			payload := out.Next(int(min(header.Length, int64(out.Len()))))
			ws.Cipher(payload, header.Mask, 0)
			neutral := header.OpCode == ws.OpClose && fmt.Sprintf("%x", payload) == "03e8"
			if !neutral && header.OpCode != ws.OpPing && header.OpCode != ws.OpPong {
				t.Fatalf("passed %+v %q", header, payload)
			}
		}
	})
}

func readFrame(from io.Reader) (ws.Frame, error) {
	header, err := ws.ReadHeader(from)
	if err != nil {
		return ws.Frame{}, err
	}
	payload, err := io.ReadAll(io.LimitReader(from, header.Length))
	return ws.Frame{Header: header, Payload: payload}, err
}
