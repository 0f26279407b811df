package gate

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/theseus/theseus/engine/internal/shadow"
)

// pollPatience is how long an Engine.IO poll stays unanswered for a question. Its client sends nothing meanwhile,
// not even the pong that a server by default wants within 20 s. It is past the 10 s after which a server gives up
// a move to a socket, so the session is still polling when the request is sent later.
const pollPatience = 15 * time.Second

// isPoll reports whether the request is how an Engine.IO client without a socket sends its messages.
func (x *exchange) isPoll() bool {
	return x.Method == http.MethodPost && !x.BodyCut && x.in.URL.Query().Has("EIO")
}

// askBesidePoll keeps the page connected through a long question: the page gets the protocol's "ok" while its
// request goes on waiting.
func (h *handler) askBesidePoll(w http.ResponseWriter, x *exchange) {
	header := x.Header.Clone()
	x.in = x.in.Clone(h.ctx)
	x.Header, x.rest = x.in.Header, http.NoBody
	answered := make(chan *httptest.ResponseRecorder, 1)
	go func() {
		recorder := httptest.NewRecorder()
		defer func() {
			if recover() != nil { // as the server does for a handler that aborts
				recorder.Code = http.StatusBadGateway
			}
			answered <- recorder
		}()
		h.carryOut(recorder, x)
	}()
	select {
	case recorder := <-answered:
		maps.Copy(w.Header(), recorder.Header())
		w.WriteHeader(recorder.Code)
		_, _ = io.Copy(w, recorder.Body)
	case <-time.After(pollPatience):
		fake(w, header, shadow.AnswerWith(http.StatusOK, "text/plain", "ok"))
	}
}
