package secrets

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
)

func TestBase64IsMaskedAtEachAlignment(t *testing.T) {
	const value = "Zq7>>>???~~~ pässword"
	masker := NewMasker(map[string]string{"PW": value})
	encodings := []*base64.Encoding{base64.StdEncoding, base64.URLEncoding, base64.RawStdEncoding, base64.RawURLEncoding}
	for _, encoding := range encodings {
		if got := masker.Mask(encoding.EncodeToString([]byte(value))); got != "{{secret:PW}}" {
			t.Errorf("alone it became %q", got)
		}
		for _, before := range []string{"", "a", "a:", "ad:"} {
			for _, after := range []string{"", "!", `"}`} {
				encoded := encoding.EncodeToString([]byte(before + value + after))
				for _, shown := range []string{encoded, url.QueryEscape(encoded), encoded[:15] + "\r\n" + encoded[15:]} {
					head, tail, found := strings.Cut(masker.Mask(shown), "{{secret:PW}}")
					tail = strings.TrimRight(strings.ReplaceAll(tail, "%3D", ""), "=")
					if !found || len(head) > 2*len(before) || len(tail) > 2*len(after) {
						t.Errorf("%q became %q", shown, masker.Mask(shown))
					}
				}
			}
		}
	}
}

func TestShortValuesMaskNoOrdinaryWord(t *testing.T) {
	const text = "the word, in a sentence" // "word" is these three bytes in Base64
	if got := NewMasker(map[string]string{"S": "\xc2\x8a\xdd"}).Mask(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestANumberIsMaskedInGroups(t *testing.T) {
	masker := NewMasker(map[string]string{"CARD": "4000056655665556"})
	if got := masker.Mask("4000 0566 5566 5556, 4000-0566-5566-5556"); got != "{{secret:CARD}}, {{secret:CARD}}" {
		t.Errorf("got %q", got)
	}
}
