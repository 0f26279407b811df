// Package content looks at the body of a response without changing or delaying it.
package content

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// MaxBytes is the longest body that [Unpack] gives.
const MaxBytes = 4 << 20

// maxZstdWindow is the limit that RFC 9659 sets for HTTP.
const maxZstdWindow = 8 << 20

// Type returns the Content-Type in lower case, without its parameters.
func Type(header http.Header) string {
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return media
}

// Unpack undoes a body's Content-Encoding. It returns nil for one that is broken, unknown or too long.
func Unpack(header http.Header, body []byte) []byte {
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
		// With no concurrency the decoder starts no goroutine, and needs no closing.
		plain, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	text, err := io.ReadAll(io.LimitReader(plain, MaxBytes+1))
	if err != nil || len(text) > MaxBytes {
		return nil
	}
	return text
}

// Copy lets a response's body stream as it comes, and hands a copy to done if it ends within limit bytes.
// It calls done before the reader gets the last bytes of a body whose length is known.
func Copy(response *http.Response, limit int, done func(body []byte)) {
	if response.ContentLength > int64(limit) {
		return
	}
	response.Body = &copier{ReadCloser: response.Body, length: response.ContentLength, limit: limit, done: done}
}

type copier struct {
	io.ReadCloser
	// length is -1 when it is not known.
	length int64
	limit  int
	copy   []byte
	done   func([]byte)
}

func (c *copier) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if c.done == nil {
		return n, err
	}
	c.copy = append(c.copy, p[:n]...)
	switch {
	case len(c.copy) > c.limit:
		c.copy, c.done = nil, nil
	case err == io.EOF, int64(len(c.copy)) == c.length:
		c.done(c.copy)
		c.copy, c.done = nil, nil
	}
	return n, err
}
