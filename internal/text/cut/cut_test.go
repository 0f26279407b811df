package cut

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
)

func TestACutIsTheLongestWholeStart(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("aé€😀"))).Draw(t, "text")
		limit := rapid.IntRange(-1, 20).Draw(t, "limit")

		want := ""
		for _, r := range text {
			if len(want)+utf8.RuneLen(r) > limit {
				break
			}
			want += string(r)
		}
		if got := Bytes(text, limit); got != want {
			t.Fatalf("Bytes: got %q, want %q", got, want)
		}

		got := Chars(text, limit)
		count := min(max(limit, 0), utf8.RuneCountInString(text))
		if !strings.HasPrefix(text, got) || utf8.RuneCountInString(got) != count {
			t.Fatalf("Chars: got %q", got)
		}
	})
}
