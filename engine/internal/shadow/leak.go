package shadow

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// This file keeps made-up ids from reaching a server.

// maxIDBytes is more than any made-up id is long.
const maxIDBytes = 128

var errMadeUp = errors.New("the body names a made-up id")

// Mentions reports whether an address or a body holds an id that the shadow made up. Neither may then be sent.
func (s *Shadow) Mentions(address string, body []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ids.Any() && (s.ids.In(address) || s.ids.In(string(body)))
}

// Guard is for a body too long to look at before it is sent. It returns rest, which follows beginning, as a reader
// that fails in place of completing a made-up id.
func (s *Shadow) Guard(beginning []byte, rest io.Reader) io.Reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ids.Any() {
		return rest
	}
	return &guardedReader{shadow: s, rest: rest, tail: append([]byte(nil), tailOf(beginning)...)}
}

type guardedReader struct {
	shadow *Shadow
	rest   io.Reader
	// tail is the end of what was read, since an id may lie across two reads.
	tail []byte
}

func (g *guardedReader) Read(p []byte) (int, error) {
	n, err := g.rest.Read(p)
	g.tail = append(g.tail, p[:n]...)
	if g.shadow.Mentions("", g.tail) {
		return 0, errMadeUp
	}
	g.tail = append(g.tail[:0], tailOf(g.tail)...)
	return n, err
}

func tailOf(text []byte) []byte { return text[max(0, len(text)-maxIDBytes):] }

// Scrub takes made-up ids out of the headers of a request that is to be sent, such as a Referer that names one.
func (s *Shadow) Scrub(header http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ids.Any() {
		return
	}
	for name, values := range header {
		if !s.ids.In(strings.Join(values, "\n")) {
			continue
		}
		header.Del(name)
		switch name {
		case "Referer":
			if page, err := url.Parse(values[0]); err == nil {
				header.Set(name, page.Scheme+"://"+page.Host+"/")
			}
		case "Cookie":
			header.Set(name, s.cookiesWithoutIDs(strings.Join(values, "; ")))
		}
	}
}

func (s *Shadow) cookiesWithoutIDs(cookies string) string {
	var kept []string
	for cookie := range strings.SplitSeq(cookies, "; ") {
		if !s.ids.In(cookie) {
			kept = append(kept, cookie)
		}
	}
	return strings.Join(kept, "; ")
}
