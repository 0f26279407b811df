package secrets

import (
	"encoding/base64"
	"slices"
	"strings"
)

// minBase64Bytes keeps the encoding of a very short value from matching ordinary words.
const minBase64Bytes = 5

// base64Forms returns the ways in which value reads in Base64, with either alphabet. Base64 takes
// three bytes at a time, so inside other data, as in "user:password", a value has three alignments.
func base64Forms(value string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), value...))
			// A character at either edge may also hold bits of the neighbouring data.
			start, end := (8*before+5)/6, 8*(before+len(value))/6
			if end-start >= minBase64Bytes {
				last := encoded[start:]
				forms = append(forms, encoded[start:end], last, strings.TrimRight(last, "="))
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}
