package upstream

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/theseus/theseus/internal/text/lazy"
)

// statusLine allows what Chromium does: four bytes of junk, any case, and no minor version or reason.
var statusLine = lazy.Compile(`(?i)^.{0,4}HTTP/(\d)(?:\.(\d))?[ \t]+([1-9]\d\d)(?:\D|$)`)

// A head is the status and headers of an HTTP/1 response, as Chromium would understand them.
type head struct {
	// isOld is true for HTTP/1.0, which has no chunks.
	isOld   bool
	status  int
	header  http.Header
	chunked bool
}

func readHead(in *bufio.Reader) (head, error) {
	first, err := readLine(in, maxHeadBytes)
	if first == "" && err == nil {
		first, err = readLine(in, maxHeadBytes) // the last response had a line end too many
	}
	match := statusLine.FindStringSubmatch(first)
	if match == nil && first != "" {
		return head{}, flawError("no valid HTTP response; check the server, and whether it wants https://")
	}
	if match == nil {
		return head{}, errors.Join(err, io.ErrUnexpectedEOF)
	}
	h := head{isOld: match[1]+match[2] < "11", header: http.Header{}}
	h.status, _ = strconv.Atoi(match[3]) // three digits
	lines, err := readHeaderLines(in)
	if err != nil {
		return head{}, err
	}
	for _, line := range lines {
		h.add(line)
	}
	return h, h.settleLength()
}

// readHeaderLines joins a folded line to the one before it.
func readHeaderLines(in *bufio.Reader) ([]string, error) {
	var lines [][]string
	for room := maxHeadBytes; ; {
		line, err := readLine(in, room)
		if err != nil {
			return nil, err
		}
		if line == "" {
			break
		}
		room -= len(line) + 1
		isFolded := line[0] == ' ' || line[0] == '\t'
		if isFolded && len(lines) > 0 {
			lines[len(lines)-1] = append(lines[len(lines)-1], strings.TrimSpace(line))
		} else {
			lines = append(lines, []string{line})
		}
	}
	joined := make([]string, len(lines))
	for i, pieces := range lines {
		joined[i] = strings.Join(pieces, " ")
	}
	return joined, nil
}

// add leaves out a line that is no header, and a cookie that Chromium would not keep.
func (h *head) add(line string) {
	name, value, hasColon := strings.Cut(line, ":")
	name = strings.TrimRight(name, " \t")
	if !hasColon || !httpguts.ValidHeaderFieldName(name) {
		return
	}
	if !httpguts.ValidHeaderFieldValue(value) && strings.EqualFold(name, "Set-Cookie") {
		return
	}
	cleaned := []byte(value)
	for i, b := range cleaned {
		if b < ' ' && b != '\t' || b == 0x7f {
			cleaned[i] = ' '
		}
	}
	h.header.Add(name, strings.Trim(string(cleaned), " \t"))
}

// settleLength leaves at most one header that says where the body ends.
func (h *head) settleLength() error {
	codings := h.takeList("Transfer-Encoding")
	lengths := slices.Compact(h.takeList("Content-Length"))
	h.header.Del("Trailer")
	hasBody := h.status >= http.StatusOK && h.status != http.StatusNoContent && h.status != http.StatusNotModified
	h.chunked = hasBody && !h.isOld && slices.Contains(codings, "chunked")
	switch {
	case h.chunked:
		h.header.Set("Transfer-Encoding", "chunked")
		if len(codings)+len(lengths) > 1 {
			// A proxy on the way may have seen another end, and must not mix this response with the next.
			h.header.Set("Connection", "close")
		}
	case len(lengths) > 1:
		return flawError("a response with two different lengths, which Chromium refuses too")
	case len(lengths) == 1:
		if _, err := strconv.ParseUint(lengths[0], 10, 63); err == nil {
			h.header.Set("Content-Length", lengths[0])
		}
	}
	return nil
}

// takeList removes a header, and returns its comma-separated items in lower case.
func (h *head) takeList(name string) []string {
	list := strings.ToLower(strings.Join(h.header.Values(name), ","))
	h.header.Del(name)
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
}

// isInterim reports whether another head follows.
func (h *head) isInterim() bool {
	return h.status < http.StatusOK && h.status != http.StatusSwitchingProtocols
}

func (h *head) encode() []byte {
	version := "HTTP/1.1"
	if h.isOld {
		version = "HTTP/1.0"
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s %d %s\r\n", version, h.status, http.StatusText(h.status))
	_ = h.header.Write(&text) // a buffer cannot fail
	text.WriteString("\r\n")
	return text.Bytes()
}
