// Package termsafe makes text from a page, a file or a user safe to print: it
// cannot move the cursor, set the title, write the clipboard or reorder a line.
package termsafe

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text escapes control characters other than newline and tab, and mends invalid UTF-8.
func Text(text string) string {
	return escape(text, "\n\t")
}

// Line is [Text] for something that must stay on one line, such as a table's cell.
func Line(text string) string {
	return escape(text, "")
}

func escape(text, keep string) string {
	var safe strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
