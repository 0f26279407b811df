package effect

import "github.com/theseus/theseus/internal/guard/form"

// actionCableMessage follows Rails's Action Cable, whose client has three commands: "message" performs an action.
func actionCableMessage(server peer, message Message) (Result, bool) {
	if server.subprotocol != "actioncable-v1-json" {
		return Result{}, false
	}
	members := form.Object(message.Data, "command", "identifier", "data")
	command := members["command"]
	if (command == "subscribe" || command == "unsubscribe") && members["data"] == "" {
		return found(Upkeep, "actioncable", command), true
	}
	return found(Unknown, "actioncable", form.JSON([]byte(members["data"])).Value("action")), true
}
