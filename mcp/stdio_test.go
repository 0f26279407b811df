package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
)

// noteTaker repeats a note, and panics on any other call.
type noteTaker struct{}

func (noteTaker) Do(_ context.Context, call tools.Call, progress func(string)) session.Result {
	progress("noting")
	return session.Result{Text: call.(tools.Note).Text}
}

func (noteTaker) Refuse(err error) session.Result {
	return session.Result{Text: err.Error(), Failed: true}
}

var quiet = Config{Logger: slog.New(slog.DiscardHandler)}

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func callLine(tool, arguments, id string) string {
	return `{"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `,"_meta":{"progressToken":1}},"jsonrpc":"2.0","id":` + id + "}"
}

func TestABadLineIsAnsweredAndTheServerGoesOn(t *testing.T) {
	huge := `{"text":"` + strings.Repeat("x", maxMessageBytes) + `"}`
	for _, tt := range []struct{ name, line, want string }{
		{"not JSON", `{"jsonrpc": oops`, `"id":null,"error":{"code":-32700`},
		{"not UTF-8", "\xff\xfe", `"id":null,"error":{"code":-32700`},
		{"no version", `{"id":7,"method":"ping"}`, `"id":7,"error":{"code":-32600`},
		{"no object", `42`, `"id":null,"error":{"code":-32600`},
		{"a batch", `[]`, "batches are not supported"},
		{"too long, id last", callLine("note", huge, `"a-7"`), `"id":"a-7","error":{"code":-32600,"message":"the message is over the limit of 4 MB"`},
		{"too long, id first", `{"jsonrpc":"2.0","id":7,"method":"ping","params":` + huge + `}`, `"id":7,"error"`},
		{"no such method", `{"jsonrpc":"2.0","id":7,"method":"nope"}`, `"id":7,"error":{"code":-32601`},
		{"no such tool", callLine("nope", "{}", "7"), `"id":7,"error":{"code":-32602`},
		{"no params", `{"jsonrpc":"2.0","id":7,"method":"tools/call"}`, `"id":7,"error"`},
		{"a panic", callLine("read_page", "{}", "7"), "read_page hit a bug in Theseus"},
		{"bad arguments", callLine("note", "{}", "7"), `text is required"}],"isError":true`},
		{"an answer to nothing", `{"jsonrpc":"2.0","id":7,"result":{}}`, `"message":"noting"`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var out bytes.Buffer
			in := strings.NewReader("\ufeff" + handshake + tt.line + "\r\n\n" + callLine("note", `{"text":"still here"}`, "8"))
			if err := serveLines(t.Context(), quiet, &caller{conversation: noteTaker{}, questions: newQuestions()}, in, &out); err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(out.String()) {
				if !json.Valid([]byte(line)) {
					t.Errorf("not JSON: %s", line)
				}
			}
			if !strings.Contains(out.String(), tt.want) || !strings.Contains(out.String(), "still here") {
				t.Errorf("want %s and a last answer in:\n%s", tt.want, &out)
			}
		})
	}
}

// sleeper returns only when its call is cancelled.
type sleeper struct{ noteTaker }

func (sleeper) Do(ctx context.Context, _ tools.Call, _ func(string)) session.Result {
	<-ctx.Done()
	return session.Result{Text: "woken"}
}

func TestACancelledCallIsNotAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, client := io.Pipe()
		var out bytes.Buffer
		go func() {
			for _, line := range []string{
				handshake + callLine("read_page", "{}", "7"),
				`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`,
				`{"jsonrpc":"2.0","id":8,"method":"ping"}`,
			} {
				fmt.Fprintln(client, line)
				time.Sleep(time.Second)
			}
			client.Close()
		}()
		c := &caller{conversation: sleeper{}, questions: newQuestions()}
		if err := serveLines(t.Context(), quiet, c, in, &out); err != nil {
			t.Fatal(err)
		}
		if got := out.String(); strings.Contains(got, `"id":7`) || !strings.Contains(got, `"id":8`) {
			t.Errorf("want an answer to 8 and none to 7 in:\n%s", got)
		}
	})
}
