package shadow

import (
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// successFlags are the members by which some APIs say in every answer that all went well, and the values that do.
var successFlags = map[string][]string{
	"success": {"true"}, "ok": {"true"},
	"code": {"0", "200"}, "errcode": {"0"}, "errno": {"0"},
	"status": {"ok", "success", "true", "200"}, "result": {"ok", "success"},
}

// flagsAt returns the flags of success that the reads of an address or of its collection have, or else those that
// most of its site's latest answers have. It is nil if there are none.
func (s *Shadow) flagsAt(at address) *tree.Object {
	if flags := s.usualFlags(func(other address) bool { return other.is(at) || other.is(at.parent()) }); flags != nil {
		return flags
	}
	return s.usualFlags(func(other address) bool { return other.origin == at.origin })
}

func (s *Shadow) usualFlags(wanted func(address) bool) *tree.Object {
	var flags *tree.Object
	balance := 0
	for _, answer := range s.seen.recall(wanted) {
		own := flagsIn(tree.AsObject(answer))
		if own.Len() == 0 {
			balance--
			continue
		}
		balance++
		if flags == nil {
			flags = own
		}
	}
	if balance < 0 {
		return nil
	}
	return flags
}

func flagsIn(answer *tree.Object) *tree.Object {
	flags := &tree.Object{}
	if answer.Has("id") {
		return flags // an item's own status
	}
	for name, value := range answer.All() {
		if slices.Contains(successFlags[strings.ToLower(name)], strings.ToLower(tree.Text(value))) {
			flags.Set(name, value)
		}
	}
	return flags
}

// flagged returns a success with the flags that its site's clients check, and the 200 that goes with them.
func flagged(answer Answer, flags *tree.Object) Answer {
	if flags.Len() == 0 || answer.Status >= http.StatusMultipleChoices {
		return answer
	}
	parsed, _ := tree.Parse(answer.Body)
	body := tree.AsObject(parsed)
	if body == nil {
		return answer
	}
	for name, value := range flags.All() {
		if !body.Has(name) {
			body.Set(name, value)
		}
	}
	answer.Status, answer.Body = http.StatusOK, tree.Encode(body)
	return answer
}
