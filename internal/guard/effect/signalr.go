package effect

import (
	"bytes"
	"path"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/text/lazy"
)

// This file follows ASP.NET Core's HubProtocol.md and TransportProtocols.md. The client speaks first.

var signalRGreeting = lazy.Compile(`^\{("minorVersion":\d+)?\}\x1e`)

// signalRBinaryPing is a length of 2, then the list [6] in MessagePack.
const signalRBinaryPing = "\x02\x91\x06"

func signalRMessage(server peer, message Message) (Result, bool) {
	if !signalRGreeting.MatchString(server.greeting) {
		record, isEnded := bytes.CutSuffix(message.Data, []byte(recordSeparator))
		return found(Upkeep, "signalr", ""), isEnded && isSignalRHandshake(record)
	}
	if message.Binary && string(message.Data) == signalRBinaryPing {
		return found(Upkeep, "signalr", ""), true
	}
	return signalRRecords(message.Data), true
}

// signalRRequest knows the negotiation, and the POST by which a client with no socket sends its messages.
func signalRRequest(r *Request) (Result, bool) {
	if path.Base(r.URL.Path) == "negotiate" && r.Query.Value("negotiateVersion") != "" && len(r.Body) == 0 {
		return found(Upkeep, "signalr", ""), true
	}
	if r.Query.Value("id") == "" || !r.isBodySeen() || !bytes.HasSuffix(r.Body, []byte("}"+recordSeparator)) {
		return Result{}, false
	}
	return signalRRecords(r.Body), true
}

func signalRRecords(data []byte) Result {
	records, isEnded := bytes.CutSuffix(data, []byte(recordSeparator))
	if !isEnded {
		return found(Unknown, "signalr", "") // the server would join it to the next message
	}
	pack := func(kept [][]byte) []byte { return append(joinWith(recordSeparator)(kept), recordSeparator...) }
	return packed(bytes.Split(records, []byte(recordSeparator)), signalRRecord, pack)
}

func signalRRecord(record []byte) Result {
	const ping, closing, acknowledge, sequence = "6", "7", "8", "9"
	members := form.Object(record, "type", "sequenceId")
	switch members["type"] {
	case ping, closing, acknowledge, sequence:
		return found(Upkeep, "signalr", "")
	}
	if isSignalRHandshake(record) {
		return found(Upkeep, "signalr", "")
	}
	return found(Unknown, "signalr", form.JSON(record).Value("target"))
}

func isSignalRHandshake(record []byte) bool {
	members := form.Object(record, "protocol", "version")
	return len(members) == 2
}
