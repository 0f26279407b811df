package effect_test

import (
	"testing"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// A server is what the far end of a socket has shown of itself.
type server struct{ address, subprotocol, greeting string }

var (
	plain         = server{address: "/bid"}
	graphQL       = server{address: "/live", subprotocol: "graphql-transport-ws"}
	legacyGraphQL = server{address: "/live", subprotocol: "graphql-ws"}
	socketIO      = server{address: "/socket.io/?EIO=4&transport=websocket", greeting: `0{"sid":"x","pingInterval":1}`}
	upgrading     = server{address: "/socket.io/?EIO=4&transport=websocket&sid=x"}
	upgraded      = server{address: upgrading.address, greeting: "3probe"}
	phoenix       = server{address: "/live/websocket?vsn=2.0.0"}
	actionCable   = server{address: "/cable", subprotocol: "actioncable-v1-json"}
	signalR       = server{address: "/hub?id=x", greeting: "{}\x1e"}
	tRPC          = server{address: "/", greeting: `{"id":1,"result":{"type":"started"}}`}
)

func (s server) classify(message string) effect.Result {
	address, err := weburl.Parse("wss://shop.test" + s.address)
	if err != nil {
		panic(err)
	}
	socket := effect.NewSocket(address, s.subprotocol)
	if s.greeting != "" {
		socket.Hear([]byte(s.greeting))
	}
	return socket.Classify(effect.Message{Data: []byte(message), Binary: message != "" && message[0] < ' '})
}

func TestMessages(t *testing.T) {
	for _, c := range []struct {
		server        server
		message, want string
	}{
		{graphQL, `{"type":"connection_init","payload":{"token":"a"}}`, "upkeep"},
		{graphQL, `{"type":"pong"}`, "upkeep"},
		{graphQL, `{"type":"complete","id":"1"}`, "upkeep"},
		{graphQL, `{"type":"subscribe","id":"1","payload":{"query":"subscription Tide {a}"}}`, "read:Tide"},
		{graphQL, `{"type":"subscribe","id":"1","payload":{"query":"mutation {b}"}}`, "write:b"},
		{graphQL, `{"type":"ping","type":"subscribe","id":"1","payload":{"query":"mutation {b}"}}`, "unknown"},
		{graphQL, `{"type":"ping","Type":"subscribe","id":"1","payload":{"query":"mutation {b}"}}`, "unknown"},
		{graphQL, `{"type":"stop","id":"1"}`, "unknown"},
		{legacyGraphQL, `{"type":"stop","id":"1"}`, "upkeep"},
		{legacyGraphQL, `{"type":"start","id":"1","payload":{"query":"{a}","variables":{}}}`, "read:a"},
		{legacyGraphQL, `{"type":"start","id":"1","payload":{"query":"mutation B {b}"}}`, "write:B"},

		{socketIO, `3`, "upkeep"},
		{socketIO, `40`, "upkeep"},
		{socketIO, `40/admin,{"token":"a"}`, "upkeep"},
		{socketIO, `41/admin,`, "upkeep"},
		{socketIO, `42/admin,7["order",1]`, "unknown:order"},
		{socketIO, `437["yes"]`, "unknown"},
		{socketIO, `451-["upload",{"_placeholder":true,"num":0}]`, "unknown:upload"},
		{socketIO, "\x03", "unknown"},
		{socketIO, "40{}\x1e42[\"order\",{}]{}", "unknown"},
		{upgrading, `2probe`, "upkeep"},
		{upgrading, `3`, "unknown"},
		{upgraded, `5`, "upkeep"},

		{phoenix, `[null,"1","phoenix","heartbeat",{}]`, "upkeep"},
		{phoenix, `["1","1","room:1","phx_join",{}]`, "upkeep"},
		{phoenix, `{"topic":"room:1","event":"phx_leave","payload":{},"ref":"2"}`, "upkeep"},
		{phoenix, `["1","2","room:1","heartbeat",{}]`, "unknown"},
		{phoenix, `["1","2","lv:a","event",{"type":"click","event":"save"}]`, "unknown:save"},

		{actionCable, `{"command":"subscribe","identifier":"{\"channel\":\"Room\"}"}`, "upkeep"},
		{actionCable, `{"command":"message","identifier":"{}","data":"{\"action\":\"speak\"}"}`, "unknown:speak"},

		{plain, "{\"protocol\":\"json\",\"version\":1}\x1e", "upkeep"},
		{signalR, "{\"type\":6}\x1e", "upkeep"},
		{signalR, "\x02\x91\x06", "upkeep"},
		{signalR, "\x02\x91\x06\x03\x95\x01\x80", "unknown"},
		{signalR, "{\"type\":1,\"target\":\"GetOrders\",\"arguments\":[]}\x1e", "unknown:GetOrders"},
		{signalR, `{"type":6}`, "unknown"},

		{plain, `{"id":1,"method":"subscription","params":{"path":"tide.onChange"}}`, "read:tide.onChange"},
		{tRPC, `[{"id":1,"method":"query","params":{"path":"a","input":3}}]`, "read:a"},
		{tRPC, `{"id":1,"method":"subscription.stop"}`, "upkeep"},
		{tRPC, `{"id":1,"method":"mutation","params":{"path":"getAll"}}`, "write:getAll"},
		{tRPC, `PING`, "upkeep"},

		{plain, `{"jsonrpc":"2.0","id":1,"method":"printer.objects.list"}`, "likely_read:printer.objects.list"},
		{plain, `{"jsonrpc":"2.0","id":1,"method":"query","params":{"sql":"DROP TABLE t"}}`, "write"},
		{plain, `{"id":1,"method":"query","params":{"path":"a","sql":"x"}}`, "unknown"},
	} {
		if got := c.server.classify(c.message); !matches(got.Finding, c.want) {
			t.Errorf("%+v %q: got %+v, want %s", c.server, c.message, got.Finding, c.want)
		}
	}
}

func TestAMessageMeansNothingUntilTheServerHasShownItsProtocol(t *testing.T) {
	unshown := []server{plain, {address: socketIO.address}, {address: "/bid", greeting: "Welcome"}}
	for _, message := range []string{
		"", "3", "40", "2probe", "PING", "{\"type\":6}\x1e", `{"type":"complete","id":"7"}`,
		`{"type":"subscribe","payload":{"query":"{a}"}}`, `[null,"1","phoenix","heartbeat",{}]`,
		`{"command":"subscribe","identifier":"{}"}`,
	} {
		for _, server := range unshown {
			if got := server.classify(message); got.Effect != effect.Unknown {
				t.Errorf("%+v %q: got %+v", server, message, got.Finding)
			}
		}
	}
}

func TestOnlyTheFirstMessageOfTheServerCounts(t *testing.T) {
	socket := effect.NewSocket(weburl.URL{}, "")
	socket.Hear([]byte("Welcome"))
	socket.Hear([]byte(socketIO.greeting)) // a chat may echo whatever a visitor types
	if got := socket.Classify(effect.Message{Data: []byte("3")}); got.IsProved() {
		t.Errorf("got %+v", got.Finding)
	}
}
