package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// hangupGrace lets requests that came just before the end of input be answered, as when
// a script pipes them in. Clients wait 2 s before they send a signal.
const hangupGrace = time.Second

// A lineConn carries a JSON-RPC message on each line. Unlike the SDK's own stdio
// transport, it answers a bad line with an error and reads on.
type lineConn struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	// ended is done when the input is, or the connection is closed.
	ended context.Context
	end   context.CancelFunc

	writeMu sync.Mutex
	out     io.Writer

	unanswered sync.Map // of jsonrpc.ID
	answered   chan struct{}
}

func newLineConn(ctx context.Context, in io.Reader, out io.Writer) *lineConn {
	c := &lineConn{in: bufio.NewReader(in), out: out, messages: make(chan jsonrpc.Message), answered: make(chan struct{}, 1)}
	c.ended, c.end = context.WithCancel(ctx)
	return c
}

func (c *lineConn) Connect(context.Context) (sdk.Connection, error) {
	go c.readAll()
	return c, nil
}

func (c *lineConn) readAll() {
	defer c.end()
	for {
		line, tooLong, err := c.readLine()
		if message := c.parse(bytes.TrimSpace(line), tooLong); message != nil {
			if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
				c.unanswered.Store(req.ID, nil)
			}
			select {
			case c.messages <- message:
			case <-c.ended.Done():
				return
			}
		}
		if err != nil {
			c.awaitAnswers()
			return
		}
	}
}

// readLine keeps only the two ends of a line that is too long, where its id will be.
func (c *lineConn) readLine() (line []byte, tooLong bool, err error) {
	const endBytes = 256
	for {
		part, err := c.in.ReadSlice('\n')
		line = append(line, part...)
		if tooLong = tooLong || len(line) > maxMessageBytes; tooLong {
			line = append(line[:endBytes], line[len(line)-endBytes:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

func (c *lineConn) parse(line []byte, tooLong bool) jsonrpc.Message {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	switch {
	case tooLong:
		c.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d MB", maxMessageBytes>>20))
	case len(line) == 0:
	case !json.Valid(line):
		c.reject(nil, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message on each line")
	case line[0] == '[':
		c.reject(nil, jsonrpc.CodeInvalidRequest, "batches are not supported; send one message on each line")
	default:
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message
		}
		c.reject(line, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
	}
	return nil
}

const idMember = `"id"\s*:\s*(0|[1-9]\d{0,14}|"[\w.:-]{1,100}")\s*`

var idAtEitherEnd = regexp.MustCompile(`^\{\s*(?:"\w+"\s*:\s*"[\w./]*"\s*,\s*)*` + idMember + `[,}]|` + idMember + `(?:,\s*"\w+"\s*:\s*"[\w./]*"\s*)*\}$`)

// reject names the request's id where it can be found, so that the client stops waiting.
func (c *lineConn) reject(line []byte, code int, why string) {
	id := "null"
	if match := idAtEitherEnd.FindSubmatch(line); match != nil {
		id = string(match[1]) + string(match[2])
	}
	if c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, why)) != nil {
		c.end()
	}
}

func (c *lineConn) awaitAnswers() {
	deadline := time.After(hangupGrace)
	for id := range c.unanswered.Range {
		for _, waiting := c.unanswered.Load(id); waiting; _, waiting = c.unanswered.Load(id) {
			select {
			case <-c.answered:
			case <-deadline:
				return
			}
		}
	}
}

func (c *lineConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.ended.Done():
		return nil, io.EOF
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	err = c.writeLine(line)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.unanswered.Delete(response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *lineConn) writeLine(line []byte) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *lineConn) Close() error {
	c.end()
	return nil
}

func (c *lineConn) SessionID() string { return "" }
