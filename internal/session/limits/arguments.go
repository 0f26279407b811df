package limits

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// MaxItems caps a list in a call, such as the fields of a fill or the files of an upload.
	MaxItems = 50
	// MaxShortText is the limit, in characters, on an argument that has no other, such as a label.
	MaxShortText = 500
)

// maxLengths is in characters, by the argument's name.
var maxLengths = map[string]int{
	"start_url": 2048, "url": 2048,
	"value": 10_000,
	"text":  2000, "reason": 2000, "goal": 2000,
	"success_criterion": 1000, "description": 1000,
}

// CheckArguments refuses a call's arguments, in their JSON form, if one is over its limit.
func CheckArguments(arguments map[string]any) error { return checkArgument("", arguments) }

func checkArgument(name string, value any) error {
	switch value := value.(type) {
	case string:
		return checkText(name, value)
	case []any:
		if len(value) > MaxItems {
			const format = "%s has %d items, and its limit is %d; send several calls"
			return result.Errorf(wire.FaultTooLarge, format, name, len(value), MaxItems)
		}
		for _, item := range value {
			if err := checkArgument(name, item); err != nil {
				return err
			}
		}
	case map[string]any:
		for name, item := range value {
			if err := checkArgument(name, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkText(name, text string) error {
	limit := cmp.Or(maxLengths[name], MaxShortText)
	if length := utf8.RuneCountInString(text); length > limit {
		const format = "%.100s has %d characters, and its limit is %d; shorten it"
		return result.Errorf(wire.FaultTooLarge, format, name, length, limit)
	}
	if strings.ContainsRune(text, 0) {
		return result.Errorf(wire.FaultInput, "%.100s holds a NUL character; remove it", name)
	}
	return nil
}
