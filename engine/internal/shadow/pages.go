package shadow

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// These clients want a page or a part of one, which only the server can make. Each gets the answer that leaves
// its page standing.

// fakeInertia sends the client back to the page it is on, as a server does after a write.
func fakeInertia(r Request) (Answer, bool) {
	if r.Header.Get("X-Inertia") == "" {
		return Answer{}, false
	}
	location := "/"
	page, err := url.Parse(r.Header.Get("Referer"))
	if err == nil && page.Host == r.URL.Host {
		location = page.String()
	}
	return Answer{Status: http.StatusSeeOther, Header: http.Header{"Location": {location}}}, true
}

var swapHeaders = []string{"HX-Request", "X-Up-Version", "X-PJAX", "Turbo-Frame"}

// fakeSwap answers a client that would put the answer into the page. 204 tells them all to swap nothing.
func fakeSwap(r Request) (Answer, bool) {
	const turboStream = "text/vnd.turbo-stream.html"
	accept := r.Header.Get("Accept")
	if strings.Contains(accept, turboStream) {
		return AnswerWith(http.StatusOK, turboStream, ""), true // Turbo wants a redirect or a stream after a form
	}
	swaps := slices.ContainsFunc(swapHeaders, func(name string) bool { return r.Header.Get(name) != "" })
	wantsHTML := strings.HasPrefix(accept, "text/html") && !strings.Contains(accept, "json")
	return answerEmpty(), swaps || wantsHTML
}

// fakeServerAction answers in React's Flight format: a result, and no new page.
func fakeServerAction(r Request) (Answer, bool) {
	if r.Header.Get("Next-Action") == "" {
		return Answer{}, false
	}
	rows := `0:{"a":"$@1","f":"","b":""}` + "\n1:" + string(tree.Encode(actionResult(r))) + "\n"
	return AnswerWith(http.StatusOK, "text/x-component", rows), true
}

// fakeFormAction answers a form that SvelteKit sends by script.
func fakeFormAction(r Request) (Answer, bool) {
	success := tree.Of("type", "success", "status", tree.Number(http.StatusNoContent))
	return answerJSON(http.StatusOK, success), r.Header.Get("X-Sveltekit-Action") != ""
}

// actionResult returns a form's state as it was, which useActionState sends just before the form's data. For any
// other action it is an empty list: a page can read its fields, loop over it or show it, and not fail.
func actionResult(r Request) any {
	parsed, _ := tree.Parse([]byte(formOf(r).Text("0")))
	arguments, _ := parsed.([]any)
	if len(arguments) < 2 || !strings.HasPrefix(tree.Text(arguments[len(arguments)-1]), "$K") {
		return []any{}
	}
	return arguments[len(arguments)-2]
}

// fakeTransport answers the protocols that have one way to say "received".
func fakeTransport(r Request) (Answer, bool) {
	const (
		emptyMessage = "\x00\x00\x00\x00\x00"
		emptyObject  = "\x00\x00\x00\x00\x02{}"
		trailers     = "\x80\x00\x00\x00\x0fgrpc-status:0\r\n"
	)
	media := content.Type(r.Header)
	switch {
	case r.URL.Query().Has("EIO"):
		return AnswerWith(http.StatusOK, "text/plain", "ok"), true
	case media == "application/grpc-web", media == "application/grpc-web+proto":
		return AnswerWith(http.StatusOK, media, emptyMessage+trailers), true
	case media == "application/grpc-web+json":
		return AnswerWith(http.StatusOK, media, emptyObject+trailers), true
	case media == "application/grpc-web-text", media == "application/grpc-web-text+proto":
		return AnswerWith(http.StatusOK, media, base64.StdEncoding.EncodeToString([]byte(emptyMessage+trailers))), true
	case media == "application/proto", media == "application/protobuf":
		return AnswerWith(http.StatusOK, media, ""), true
	case r.Header.Get("Connect-Protocol-Version") != "":
		return answerJSON(http.StatusOK, tree.Of()), true // a field that the message lacks would be an error
	}
	return Answer{}, false
}
