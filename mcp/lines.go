package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/encoding/unicode"
)

// hangupGrace lets requests that came just before the end of input be answered, as when
// a script pipes them in. Clients wait 2 s before they send a signal.
const hangupGrace = time.Second

// maxLineBytes is how much of a line is kept, so that one over the limit can still be refused by its id.
const maxLineBytes = 64 << 20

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

	unanswered sync.Map // a request's method, by its jsonrpc.ID
	answered   chan struct{}
}

func newLineConn(ctx context.Context, in io.Reader, out io.Writer) *lineConn {
	c := &lineConn{
		in:       bufio.NewReader(unicode.UTF8BOM.NewDecoder().Reader(in)),
		out:      out,
		messages: make(chan jsonrpc.Message),
		answered: make(chan struct{}, 1),
	}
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
		line, err := c.readLine()
		if message := c.parse(line); message != nil {
			c.track(message)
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

// readLine drops what a line has beyond maxLineBytes.
func (c *lineConn) readLine() (line []byte, err error) {
	for {
		part, err := c.in.ReadSlice('\n')
		if len(line) < maxLineBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(line), err
		}
	}
}

func (c *lineConn) parse(line []byte) jsonrpc.Message {
	switch {
	case len(line) > maxMessageBytes:
		c.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d MB", maxMessageBytes>>20))
	case len(line) == 0:
	case !json.Valid(line):
		c.reject(line, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message on each line")
	case line[0] == '[':
		c.reject(line, jsonrpc.CodeInvalidRequest, "batches are not supported; send one message on each line")
	default:
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message
		}
		c.reject(line, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
	}
	return nil
}

// reject names the request's id where it has one, so that the client stops waiting.
func (c *lineConn) reject(line []byte, code int, why string) {
	var request struct{ ID any }
	_ = json.Unmarshal(line, &request) // a line with no id is answered with null
	id, _ := json.Marshal(request.ID)
	if c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, why)) != nil {
		c.end()
	}
}

// track notes which requests are owed an answer. One that the client has cancelled must get none.
func (c *lineConn) track(message jsonrpc.Message) {
	req, ok := message.(*jsonrpc.Request)
	switch {
	case !ok:
	case req.IsCall():
		c.unanswered.Store(req.ID, req.Method)
	case req.Method == "notifications/cancelled":
		var cancelled sdk.CancelledParams
		if json.Unmarshal(req.Params, &cancelled) != nil {
			return
		}
		if id, err := jsonrpc.MakeID(cancelled.RequestID); err == nil {
			c.unanswered.Delete(id)
		}
	}
}

func (c *lineConn) awaitAnswers() {
	deadline := time.After(hangupGrace)
	for id, method := range c.unanswered.Range {
		if method == "subscriptions/listen" { // it is answered only when it ends
			continue
		}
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
	if response, ok := message.(*jsonrpc.Response); ok {
		if _, owed := c.unanswered.Load(response.ID); !owed {
			return nil
		}
		defer c.noteAnswered(response.ID)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *lineConn) noteAnswered(id jsonrpc.ID) {
	c.unanswered.Delete(id)
	select {
	case c.answered <- struct{}{}:
	default:
	}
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
