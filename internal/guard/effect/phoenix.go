package effect

import (
	"bytes"
	"encoding/json"
	"path"

	"github.com/theseus/theseus/internal/guard/form"
)

// This file follows the two JSON serializers of Phoenix Channels. The client speaks first.

func phoenixMessage(server peer, message Message) (Result, bool) {
	if !isPhoenix(server, "websocket") || message.Binary {
		return Result{}, false
	}
	return phoenixEvent(message.Data), true
}

// phoenixPoll knows the POST of a client that has fallen back to long polling, with a message a line.
func phoenixPoll(r *Request) (Result, bool) {
	if !r.isBodySeen() || !isPhoenix(r.peer(), "longpoll") {
		return Result{}, false
	}
	return packed(bytes.Split(r.Body, []byte("\n")), phoenixEvent, joinWith("\n")), true
}

func isPhoenix(server peer, transport string) bool {
	return path.Base(server.path) == transport && server.query.Value("vsn") != ""
}

func phoenixEvent(data []byte) Result {
	members := form.Object(data, "join_ref", "ref", "topic", "event", "payload")
	topic, event, payload := members["topic"], members["event"], members["payload"]
	var list []json.RawMessage // join_ref, ref, topic, event, payload
	if json.Unmarshal(data, &list) == nil && len(list) == 5 {
		_, _ = json.Unmarshal(list[2], &topic), json.Unmarshal(list[3], &event) // what is no string stays ""
		payload = string(list[4])
	}
	switch {
	case event == "heartbeat" && topic == "phoenix", event == "phx_join", event == "phx_leave":
		return found(Upkeep, "phoenix", event)
	case event == "event": // LiveView names its own events inside
		return found(Unknown, "phoenix", form.JSON([]byte(payload)).Value("event"))
	}
	return found(Unknown, "phoenix", event)
}
