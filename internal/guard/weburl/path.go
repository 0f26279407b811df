package weburl

import (
	"encoding/hex"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

// Unescape decodes every valid %XX and leaves the rest, as most servers do.
func Unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(out, []byte(text[i+1:i+3])); err == nil {
				out = decoded
				i += 2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

var (
	encodedSyntax = lazy.Compile(`(?i)%(2f|2e|u[0-9a-f]{4})`)
	slipperyPath  = lazy.Compile(`[;\\\x00-\x1f]|//|%[0-9a-fA-F]{2}|/\.[. ]*(/|$)`)
	pathParameter = lazy.Compile(`;[^/]*`)
)

// IsAmbiguous reports whether some server might route the path as another one.
func IsAmbiguous(rawPath string) bool {
	decoded := Unescape(rawPath)
	return encodedSyntax.MatchString(rawPath) || slipperyPath.MatchString(decoded) || !utf8.ValidString(decoded)
}

// Loosen returns the path as the most forgiving server would route it.
func Loosen(rawPath string) string {
	decoded := strings.ReplaceAll(Unescape(Unescape(rawPath)), `\`, "/")
	if strings.Contains(decoded, ";") {
		decoded = pathParameter.ReplaceAllString(decoded, "")
	}
	return path.Clean("/" + decoded)
}
