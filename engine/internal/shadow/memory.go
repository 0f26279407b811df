package shadow

import (
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

const (
	// MaxSeenBytes is how much of the session's latest answers is kept to learn from.
	MaxSeenBytes = 16 << 20

	maxSeenAnswers = 1000
	// These bound the parsing that one write can cause.
	maxRecalled      = 24
	maxRecalledBytes = 2 << 20
)

// memory keeps the server's latest answers as they came. They are parsed only when a write needs them, so a
// session without writes pays for a copy alone.
type memory struct {
	// answers are oldest first.
	answers []seenAnswer
	size    int
	// cacheable is true if the browser may use some answer again without asking.
	cacheable bool
}

type seenAnswer struct {
	at address
	// subject is the address that REST would give the read, if it has a verb in its own.
	subject address
	// asked is the query as it was written, and sent the body. They tell the reads of one address apart.
	asked, sent string
	query       url.Values
	document    bool
	header      http.Header
	body        []byte
}

func (a seenAnswer) size() int { return 2*len(a.asked) + len(a.sent) + len(a.body) }

func (m *memory) add(answer seenAnswer) {
	m.answers = slices.DeleteFunc(m.answers, func(old seenAnswer) bool {
		replaced := old.document == answer.document && old.at.is(answer.at) &&
			old.asked == answer.asked && old.sent == answer.sent
		if replaced {
			m.size -= old.size()
		}
		return replaced
	})
	m.answers = append(m.answers, answer)
	m.size += answer.size()
	for m.size > MaxSeenBytes || len(m.answers) > maxSeenAnswers {
		m.size -= m.answers[0].size()
		m.answers = slices.Delete(m.answers, 0, 1)
	}
}

// texts yields the unpacked answers from the wanted addresses, newest first.
func (m *memory) texts(wanted func(address) bool) iter.Seq2[seenAnswer, []byte] {
	return func(yield func(seenAnswer, []byte) bool) {
		left, room := maxRecalled, maxRecalledBytes
		for _, answer := range slices.Backward(m.answers) {
			if answer.subject.origin != "" && wanted(answer.subject) {
				answer.at = answer.subject
			}
			if answer.document || !wanted(answer.at) {
				continue
			}
			text := content.Unpack(answer.header, answer.body)
			left--
			room -= len(text)
			if !yield(answer, text) || left == 0 || room <= 0 {
				return
			}
		}
	}
}

// recall is [memory.texts] with each answer parsed. Each is the caller's own to change.
func (m *memory) recall(wanted func(address) bool) iter.Seq2[seenAnswer, any] {
	return func(yield func(seenAnswer, any) bool) {
		for answer, text := range m.texts(wanted) {
			if value, ok := tree.Parse(text); ok && !yield(answer, value) {
				return
			}
		}
	}
}

// latest returns the newest JSON answer from an address.
func (m *memory) latest(at address) (any, bool) {
	for _, value := range m.recall(at.is) {
		return value, true
	}
	return nil, false
}

func isJSON(header http.Header) bool {
	media := content.Type(header)
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json") || media == "application/jsonl"
}

// isCacheable reports whether a browser may use the response again without asking the server (RFC 9111, 4.2).
func isCacheable(header http.Header) bool {
	control := strings.ToLower(strings.Join(header.Values("Cache-Control"), ","))
	if strings.Contains(control, "no-store") || strings.Contains(control, "no-cache") {
		return false
	}
	return strings.Contains(control, "max-age") || header.Get("Expires") != "" || header.Get("Last-Modified") != ""
}
