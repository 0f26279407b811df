package words

// Forbidden are the words that forbid a control whose label holds one, in every session.
var Forbidden = []string{
	"delete", "archive", "publish", "unpublish", "approve", "send request", "trash", "destroy",
	"erase", "purge", "revoke", "deactivate", "terminate", "close account", "cancel subscription",
}
