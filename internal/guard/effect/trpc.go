package effect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/text/lazy"
)

// This file follows tRPC's WebSocket messages. The client speaks first, and
// the server runs a procedure only if it is of the kind that the message names.

var (
	tRPCGreeting  = lazy.Compile(`^\{"id":[^,]+,("jsonrpc":"2\.0",)?"result":\{"type":"(started|data)"`)
	tRPCProcedure = lazy.Compile(`^[\w$-]+(\.[\w$-]+)*$`)
)

func tRPCMessage(server peer, message Message) (Result, bool) {
	isShown := tRPCGreeting.MatchString(server.greeting) || strings.Contains(server.path, "trpc")
	if text := string(message.Data); text == "PING" || text == "PONG" {
		return found(Upkeep, "trpc", ""), isShown || text == "PONG" && server.greeting == "PING"
	}
	classify := func(call []byte) Result { return tRPCCall(server, call) }
	pack := func(kept [][]byte) []byte {
		return slices.Concat([]byte("["), bytes.Join(kept, []byte(",")), []byte("]"))
	}
	result := packed(form.Entries(message.Data), classify, pack)
	return result, result.Protocol != ""
}

// tRPCCall returns the zero result for what is not exactly a message of tRPC.
func tRPCCall(server peer, call []byte) Result {
	opening := form.Object(call, "method", "data")
	if opening["method"] == "connectionParams" && server.query.Value("connectionParams") == "1" {
		return found(Upkeep, "trpc", "connectionParams")
	}
	members := form.Object(call, "id", "jsonrpc", "method", "params")
	params := form.Object([]byte(members["params"]), "path", "input", "lastEventId")
	method, procedure := members["method"], params["path"]
	switch {
	case method == "subscription.stop" && members["params"] == "":
		return found(Upkeep, "trpc", method)
	case !tRPCProcedure.MatchString(procedure):
		return Result{}
	case method == "query", method == "subscription":
		return found(Read, "trpc", procedure)
	case method == "mutation":
		return found(Write, "trpc", procedure).write(InOperation, "it is a tRPC mutation")
	}
	return Result{}
}
