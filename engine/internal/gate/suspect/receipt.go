package suspect

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/internal/guard/words"
)

const (
	// A receipt is a short answer that only says what was done.
	maxReceiptBytes = 300
	maxReceiptWords = 8
)

var (
	doneWords = words.NewSet(`deleted removed saved updated created added moved renamed archived restored toggled
		activated deactivated cleared`)
	denialWords = words.NewSet(`no not never nothing cannot failed error last`)
	// receiptKeys hold a message or a flag of success, and no item's data.
	receiptKeys = words.NewSet(`message msg success ok code error`)
)

// observeReceipt accuses a GET whose own response speaks of a change.
func observeReceipt(get GET, response *http.Response) {
	isJSON := strings.HasSuffix(content.Type(response.Header), "json")
	switch {
	case response.StatusCode == http.StatusCreated:
		get.Accuse(created)
	case !get.Prompted:
	case response.StatusCode == http.StatusNoContent && get.Document:
		get.Accuse(noContent)
	case response.StatusCode == http.StatusOK && !get.Document && isJSON:
		header := response.Header.Clone()
		content.Copy(response, maxReceiptBytes, func(body []byte) {
			if isReceipt(content.Unpack(header, body)) {
				get.Accuse(confirmed)
			}
		})
	}
}

// isReceipt is true for {"success":true,"message":"Rule deleted"} and {"deleted":true}, and for nothing with data.
func isReceipt(body []byte) bool {
	var members map[string]any
	if json.Unmarshal(body, &members) != nil {
		return false
	}
	var said []string
	for key, value := range members {
		text, isText := value.(string)
		switch {
		case doneWords[key] && value == true:
			said = append(said, key)
		case key == "status" && (!isText || text == "ok" || text == "success"):
		case !receiptKeys[key]:
			return false
		case isText:
			said = append(said, words.Split(text)...)
		}
	}
	return len(said) <= maxReceiptWords && doneWords.HasAny(said) && !denialWords.HasAny(said)
}
