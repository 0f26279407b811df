package login

import (
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxLossesNamed and maxLossLetters keep a start message short, whatever a file or a site holds.
	maxLossesNamed = 5
	maxLossLetters = 80

	neverCopied = "it is never copied"
)

// Describe counts what a login holds, as in "2 cookies and 1 localStorage item".
func Describe(login wire.Login, credentials ...wire.Credential) string {
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, phrase.Count(n, noun))
		}
	}
	count(len(login.Cookies), "cookie")
	count(login.Items(), "localStorage item")
	count(login.Databases(), "IndexedDB database")
	count(len(credentials), "HTTP password")
	switch last := len(parts) - 1; last {
	case -1:
		return "nothing"
	case 0:
		return parts[0]
	default:
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
}

// DescribeLosses says in one sentence what a login lacks and why, or nothing if it is whole.
func DescribeLosses(losses []wire.Loss) string {
	if len(losses) == 0 {
		return ""
	}
	clip := func(text string) string { return phrase.Fold(cut.Chars(text, maxLossLetters)) }
	var parts []string
	for _, loss := range losses[:min(len(losses), maxLossesNamed)] {
		what := clip(string(loss.Kind))
		if loss.Name != "" {
			what += fmt.Sprintf(" %q", clip(loss.Name))
		}
		parts = append(parts, fmt.Sprintf("the %s of %s (%s)", what, clip(loss.Place), clip(loss.Why)))
	}
	if more := len(losses) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return "The login lacks " + strings.Join(parts, "; ") + "."
}

func joinSentences(first, second string) string {
	return strings.TrimSpace(first + " " + second)
}
