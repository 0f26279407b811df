package secrets

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	masker := NewMasker(map[string]string{"PW": "Tr0ub &4/dör😀", "LEFT": "abc-123", "RIGHT": "123-xyz",
		"WORD": "secret", "NONE": " "})
	for text, want := range map[string]string{
		"nothing here, 100% {sure}":           "nothing here, 100% {sure}",
		"<TR0UB &4/DÖR😀>":                     "<{{secret:PW}}>",
		"Tr0ub\u00a0\n &4/dör😀":               "{{secret:PW}}",
		`Tr0ub \u00264\/d\u00f6r\ud83d\ude00`: "{{secret:PW}}",
		"Tr0ub&nbsp;&#38;4&#x2F;d&ouml;r😀":    "{{secret:PW}}",
		"value='Tr0ub &4/…' required":         "value='{{secret:PW}}…' required",
		"Tr0… and Tr0ub &4":                   "Tr0… and Tr0ub &4",
		"abc-123-xyz.":                        "{{secret:LEFT}}{{secret:RIGHT}}.",
		"a secret, {{secret:PW}}":             "a {{secret:WORD}}, {{secret:PW}}",
	} {
		if got := masker.Mask(text); got != want || masker.Mask(got) != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
	if got := (*Masker)(nil).Mask("text"); got != "text" {
		t.Errorf("a nil masker gave %q", got)
	}
}

func TestMaskFindsEveryEncoding(t *testing.T) {
	asJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}
	encodings := []func(string) string{
		strings.Clone, strings.ToUpper, url.QueryEscape, url.PathEscape, html.EscapeString, asJSON,
		func(text string) string { return url.QueryEscape(url.QueryEscape(text)) },
		func(text string) string { return html.EscapeString(html.EscapeString(text)) },
		func(text string) string { return asJSON(asJSON(text)) },
		func(text string) string { return strings.Join(strings.Fields(text), " ") },
	}
	alphabet := []rune("ab25Z%&;#+\\\"'<>/= \t\né漢😀")
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		middle := make([]rune, 1+random.IntN(16))
		for i := range middle {
			middle[i] = alphabet[random.IntN(len(alphabet))]
		}
		value := "q" + string(middle) + "k"
		masker := NewMasker(map[string]string{"S": value})
		for i, encode := range encodings {
			if got := masker.Mask("(" + encode(value) + ")"); got != "({{secret:S}})" {
				t.Fatalf("encoding %d of %q gave %q", i, value, got)
			}
		}
	}
}

func TestExpand(t *testing.T) {
	got := Expand("{{secret:A}}-{{ secret: B }}", map[string]string{"A": "{{secret:B}}", "B": "$1"})
	if got != "{{secret:B}}-$1" {
		t.Errorf("got %q", got)
	}
}

func TestEachLongLineOfAValueIsMasked(t *testing.T) {
	masker := NewMasker(map[string]string{"KEY": "{\nfirst long line\nsecond long line\n}"})
	if got := masker.Mask("{ second long line }"); got != "{ {{secret:KEY}} }" {
		t.Errorf("got %q", got)
	}
}
