package upstream

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
)

// maxChunkLineBytes is Chromium's own limit.
const maxChunkLineBytes = 16 << 10

// A flawError is a flaw in a response that cannot be mended. It completes "the server sent".
type flawError string

func (f flawError) Error() string { return string(f) }

// A part is the part of a response that comes next.
type part int

const (
	// plainBytes are passed as they are: a body that is not in chunks, or a socket's frames.
	plainBytes part = iota
	headLines
	chunkSize
	chunkData
	chunkEnd
	trailerLines
)

// A mendingConn rewrites the HTTP/1 responses that it reads into the strict form that Go's transport wants.
// Chromium is far more forgiving, and old servers and devices rely on that. Requests are not touched.
type mendingConn struct {
	net.Conn
	in *bufio.Reader
	// requested is set when a request takes the connection, which is after the last response has been read.
	requested atomic.Bool

	next part
	// mended is waiting to be read, and chunkLeft is what is to come of the present chunk.
	mended    []byte
	chunkLeft int64
}

func newMendingConn(conn net.Conn) *mendingConn {
	return &mendingConn{Conn: conn, in: bufio.NewReader(conn)}
}

func (c *mendingConn) expectResponse() { c.requested.Store(true) }

func (c *mendingConn) Read(p []byte) (int, error) {
	for len(c.mended) == 0 {
		if _, err := c.in.Peek(1); err != nil {
			return 0, err
		}
		if c.requested.Swap(false) {
			c.next = headLines
		}
		var err error
		switch c.next {
		case plainBytes:
			return c.in.Read(p)
		case chunkData:
			return c.readChunkData(p)
		case headLines:
			err = c.mendHead()
		case chunkSize:
			err = c.mendChunkSize()
		case chunkEnd:
			err = c.mendChunkEnd()
		case trailerLines:
			err = c.dropTrailer()
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, c.mended)
	c.mended = c.mended[n:]
	return n, nil
}

func (c *mendingConn) mendHead() error {
	h, err := readHead(c.in)
	if err != nil {
		return err
	}
	c.mended = h.encode()
	switch {
	case h.isInterim():
		c.next = headLines
	case h.chunked:
		c.next = chunkSize
	default:
		c.next = plainBytes
	}
	return nil
}

func (c *mendingConn) mendChunkSize() error {
	line, err := readLine(c.in, maxChunkLineBytes)
	if err != nil {
		return err
	}
	digits, _, _ := strings.Cut(line, ";")
	size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 63)
	if err != nil {
		return flawError("a chunk of its response with no valid size")
	}
	if size == 0 {
		c.next = trailerLines
		return nil
	}
	c.mended = fmt.Appendf(nil, "%x\r\n", size)
	c.chunkLeft = int64(size)
	c.next = chunkData
	return nil
}

func (c *mendingConn) readChunkData(p []byte) (int, error) {
	n, err := c.in.Read(p[:min(int64(len(p)), c.chunkLeft)])
	c.chunkLeft -= int64(n)
	if c.chunkLeft == 0 {
		// The transport keeps a chunk back until it has ended, and some servers end one only as the next begins.
		c.mended = []byte("\r\n")
		c.next = chunkEnd
	}
	return n, err
}

func (c *mendingConn) mendChunkEnd() error {
	line, err := readLine(c.in, maxChunkLineBytes)
	if err != nil {
		return err
	}
	if line != "" {
		return flawError("a chunk of its response that is longer than it said")
	}
	c.next = chunkSize
	return nil
}

// dropTrailer skips one line after the last chunk, since a browser ignores trailers.
func (c *mendingConn) dropTrailer() error {
	line, err := readLine(c.in, maxChunkLineBytes)
	if err == nil && line == "" {
		c.mended = []byte("0\r\n\r\n")
		c.next = plainBytes
	}
	return err
}

// readLine returns a line without its end, which may be a bare line feed. With an error it returns what came.
func readLine(in *bufio.Reader, limit int) (string, error) {
	var line []byte
	for {
		piece, err := in.ReadSlice('\n')
		line = append(line, piece...)
		if len(line) > limit {
			return "", flawError("a response whose headers are too long")
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
		return strings.TrimRight(string(line), "\r\n"), err
	}
}
