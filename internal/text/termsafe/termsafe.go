// Package termsafe makes text from a page, a file or a user safe to print: it
// cannot move the cursor, set the title, write the clipboard, reorder a line,
// or be a command to the CI system that reads the log.
package termsafe

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

// Text escapes control characters other than newline and tab, mends invalid
// UTF-8, and breaks each CI command with a backslash.
func Text(text string) string {
	return breakCommands(Visible(text))
}

// Line is [Text] for something that must stay on one line, such as a table's cell.
func Line(text string) string {
	return breakCommands(escape(text, ""))
}

// Visible is [Text] for a document that no CI system reads as a log, such as an HTML report.
func Visible(text string) string {
	return escape(text, "\n\t")
}

// Flat turns each character that cannot be printed into a space. It is for text
// that is kept or passed on; what prints it still calls [Line].
func Flat(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// JSON makes encoded JSON as safe as [Text] does, with escapes that leave its value the same.
func JSON(data []byte) []byte {
	return unsafeInJSON.ReplaceAllFunc(data, func(found []byte) []byte {
		last, size := utf8.DecodeLastRune(found)
		return fmt.Appendf(nil, `%s\u%04x`, found[:len(found)-size], last)
	})
}

// bracketCommand matches how a command starts that counts anywhere in a line: ##[ of GitHub and
// Azure, ##vso[, ##teamcity[, and [[ATTACHMENT| of GitLab and Jenkins. GitLab's sections need
// a carriage return and an escape character, and neither is ever printed.
const bracketCommand = `##\w*\[|(?i:ATTACHMENT)\|`

var (
	// GitHub also takes :: for a command, after any white space at the start of a line.
	commandStart = lazy.Compile(bracketCommand + `|(?m:^)[\s\pZ\x{feff}]*::`)
	unsafeInJSON = lazy.Compile(bracketCommand +
		`|[\x7f-\x{9f}\x{61c}\x{200e}\x{200f}\x{2028}-\x{202e}\x{2066}-\x{2069}]`)
)

func breakCommands(text string) string {
	return commandStart.ReplaceAllStringFunc(text, func(found string) string {
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}

func escape(text, keep string) string {
	var safe strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		acts := unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if acts && !strings.ContainsRune(keep, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
