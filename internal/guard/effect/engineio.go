package effect

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
)

// This file follows the Engine.IO protocol, version 4, and the Socket.IO protocol, version 5.

// recordSeparator parts the packets of a poll, and ends each message of SignalR.
const recordSeparator = "\x1e"

var (
	engineIOGreeting = lazy.Compile(`^(3probe$|0\{.*"sid":.*"pingInterval":)`)
	// engineIOUpkeep is close, ping, pong, upgrade and noop.
	engineIOUpkeep = lazy.Compile(`^([12356]|[23]probe)$`)
	// socketIOUpkeep joins or leaves a namespace. Joining may bring credentials.
	socketIOUpkeep = lazy.Compile(`(?s)^4[01](/[^,\x1e]*,?)?(\{.*\})?$`)
	socketIOEvent  = lazy.Compile(`^4(?:2|5\d+-)(?:/[^,]*,)?\d*\["([^"\\]*)"`)
)

func engineIOMessage(server peer, message Message) (Result, bool) {
	// A socket that takes over from polling is silent until it is probed.
	isProbe := string(message.Data) == "2probe" && isEngineIOSession(server, "websocket")
	switch {
	case !isProbe && !engineIOGreeting.MatchString(server.greeting):
		return Result{}, false
	case message.Binary:
		return found(Unknown, "engine.io", ""), true
	}
	return engineIOPacket(server.path, message.Data), true
}

// engineIOPoll knows the POST by which a polling client sends its packets.
func engineIOPoll(r *Request) (Result, bool) {
	if !r.isBodySeen() || !isEngineIOSession(r.peer(), "polling") {
		return Result{}, false
	}
	classify := func(packet []byte) Result { return engineIOPacket(r.URL.Path, packet) }
	return packed(bytes.Split(r.Body, []byte(recordSeparator)), classify, joinWith(recordSeparator)), true
}

// isEngineIOSession reports whether the address names a session, whose id only such a server gives out.
func isEngineIOSession(server peer, transport string) bool {
	return server.query.Value("EIO") != "" && server.query.Value("transport") == transport &&
		server.query.Value("sid") != ""
}

func engineIOPacket(path string, packet []byte) Result {
	if engineIOUpkeep.Match(packet) {
		return found(Upkeep, "engine.io", "")
	}
	// Without Socket.IO on top, "40" is the application's own message "0".
	if strings.Contains(path, "engine.io") {
		return found(Unknown, "engine.io", "")
	}
	if parts := socketIOUpkeep.FindSubmatch(packet); parts != nil && (parts[2] == nil || json.Valid(parts[2])) {
		return found(Upkeep, "socket.io", "")
	}
	if parts := socketIOEvent.FindSubmatch(packet); parts != nil {
		return found(Unknown, "socket.io", string(parts[1]))
	}
	return found(Unknown, "socket.io", "")
}
