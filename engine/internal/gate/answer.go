package gate

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/wire"
)

const (
	htmlType = "text/html; charset=utf-8"

	pageLayout = `<!doctype html><html lang="en"><meta charset="utf-8"><title>%[1]s</title>` +
		`<link rel="icon" href="data:,">` +
		`<body style="font:16px/1.5 system-ui,sans-serif;max-width:40em;margin:4em auto;padding:0 1em">` +
		`<h1>%[1]s</h1><p>%[2]s</p></html>`
	emptyPicture = `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`
)

func page(title, text string) string { return fmt.Sprintf(pageLayout, title, html.EscapeString(text)) }

func answerOf(reply *policy.Reply) shadow.Answer {
	given := shadow.AnswerWith(reply.Status, reply.Type, reply.Body)
	if reply.Location != "" {
		given.Header.Set("Location", reply.Location)
	}
	return given
}

// plainAnswer is the profile's reply to a held request, or else a success of the type that the page expects.
func plainAnswer(x *exchange, write traffic.Write) shadow.Answer {
	accept := x.Header.Get("Accept")
	switch {
	case x.decision.Reply != nil:
		return answerOf(x.decision.Reply)
	case x.IsDocument():
		text := fmt.Sprintf("%v was recorded and not sent: %s.", write, cmp.Or(write.Why, "it could change data"))
		return shadow.AnswerWith(http.StatusOK, htmlType, page("Blocked by Theseus", text))
	case strings.HasPrefix(accept, "image/"):
		return shadow.AnswerWith(http.StatusOK, "image/svg+xml", emptyPicture)
	case strings.HasPrefix(accept, "text/") && !strings.Contains(accept, "json"):
		// The page will show or run what it gets, and {} would look like its own bug.
		wanted, _, _ := strings.Cut(accept, ",")
		return shadow.AnswerWith(http.StatusOK, wanted, "")
	}
	return shadow.AnswerWith(http.StatusOK, "application/json", "{}")
}

// answer sends a response of our own, which no cache may keep.
func answer(w http.ResponseWriter, mark string, ours shadow.Answer) {
	maps.Copy(w.Header(), ours.Header)
	w.Header().Set(wire.OurPageHeader, mark)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(ours.Status)
	_, _ = w.Write(ours.Body)
}

func refuse(w http.ResponseWriter, status int) {
	answer(w, wire.OurPageFailure, shadow.AnswerWith(status, "text/plain; charset=utf-8", ""))
}

// fake sends an answer that the page which made the request may read.
func fake(w http.ResponseWriter, request http.Header, faked shadow.Answer) {
	allowOrigin(faked.Header, request)
	answer(w, wire.OurPageFaked, faked)
}

// allowOrigin lets a page of another origin read a response of ours, and the headers that it has so far.
func allowOrigin(response, request http.Header) {
	origin := cmp.Or(request.Get("Origin"), "*")
	if origin == "null" && request.Get("Cookie") == "" {
		origin = "*" // after a redirect Chromium sends null, yet checks the answer against the page's origin
	}
	response.Set("Access-Control-Expose-Headers", strings.Join(slices.Sorted(maps.Keys(response)), ", "))
	response.Set("Access-Control-Allow-Origin", origin)
	response.Set("Access-Control-Allow-Credentials", "true")
	response.Set("Cross-Origin-Resource-Policy", "cross-origin")
}

func grantPreflight(w http.ResponseWriter, request http.Header) {
	w.Header().Set("Access-Control-Allow-Methods", request.Get("Access-Control-Request-Method"))
	w.Header().Set("Access-Control-Allow-Headers", request.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Allow-Private-Network", "true")
	w.Header().Set("Access-Control-Max-Age", "0") // the grant must not cover a later request that is really sent
	fake(w, request, shadow.AnswerWith(http.StatusNoContent, "text/plain", ""))
}
