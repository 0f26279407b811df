package shadow

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"iter"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

const (
	// MaxSeenBytes is how much of the session's latest answers is kept to learn from.
	MaxSeenBytes = 16 << 20
	// MaxAnswerBytes is the longest answer that is learned from or patched, once unpacked.
	MaxAnswerBytes = 4 << 20

	maxSeenAnswers = 1000
	// maxRecalled bounds the parsing that one write can cause.
	maxRecalled = 24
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
	// asked is the query and the body, which tell the reads of one address apart.
	asked    string
	document bool
	header   http.Header
	body     []byte
}

func (a seenAnswer) size() int { return len(a.asked) + len(a.body) }

func (m *memory) add(answer seenAnswer) {
	m.answers = slices.DeleteFunc(m.answers, func(old seenAnswer) bool {
		replaced := old.document == answer.document && old.asked == answer.asked && old.at.key() == answer.at.key()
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

// recall yields the JSON answers from the wanted addresses, newest first. Each is the caller's own to change.
func (m *memory) recall(wanted func(address) bool) iter.Seq2[seenAnswer, any] {
	return func(yield func(seenAnswer, any) bool) {
		left := maxRecalled
		for _, answer := range slices.Backward(m.answers) {
			if answer.document || !wanted(answer.at) {
				continue
			}
			value, ok := tree.Parse(unpack(answer.header, answer.body))
			left--
			if ok && !yield(answer, value) || left == 0 {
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

func mediaType(header http.Header) string {
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return media
}

func isJSON(header http.Header) bool {
	media := mediaType(header)
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json")
}

// isCacheable reports whether a browser may use the response again without asking the server (RFC 9111, 4.2).
func isCacheable(header http.Header) bool {
	control := strings.ToLower(strings.Join(header.Values("Cache-Control"), ","))
	if strings.Contains(control, "no-store") || strings.Contains(control, "no-cache") {
		return false
	}
	return strings.Contains(control, "max-age") || header.Get("Expires") != "" || header.Get("Last-Modified") != ""
}

// unpack undoes a body's Content-Encoding. It returns nil for one that is broken, unknown or too long.
func unpack(header http.Header, body []byte) []byte {
	var (
		packed = bytes.NewReader(body)
		plain  io.Reader
		err    error
	)
	switch strings.ToLower(header.Get("Content-Encoding")) {
	case "", "identity":
		return body
	case "gzip":
		plain, err = gzip.NewReader(packed)
	case "deflate":
		plain, err = zlib.NewReader(packed)
	case "br":
		plain = brotli.NewReader(packed)
	case "zstd":
		// With no concurrency the decoder starts no goroutine, and needs no closing. The window is RFC 9659's.
		plain, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	text, err := io.ReadAll(io.LimitReader(plain, MaxAnswerBytes+1))
	if err != nil || len(text) > MaxAnswerBytes {
		return nil
	}
	return text
}
