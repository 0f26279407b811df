package phrase

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][]string{
		`the page shows 'Order placed'`:          {"Order placed"},
		`shows “Order  placed” and ‘Thanks’.`:    {"Order placed", "Thanks"},
		`the user's page shows 'Ada's order'`:    {"Ada's order"},
		`shows 'the users' list' and 'Done'`:     {"the users' list", "Done"},
		`shows ’Saved’ and ”Sent”`:               {"Saved", "Sent"},
		`shows ‘We’ve saved it’`:                 {"We’ve saved it"},
		`shows "It's 'done'" and 'a "b" c'`:      {"It's 'done'", `a "b" c`},
		`shows 'Saved!', '12 EUR' or 'a'/'b'`:    {"Saved!", "12 EUR", "a", "b"},
		`页面显示'已下单'即可`:                            {"已下单"},
		`the user's order isn't in the sellers'`: nil,
		`shows '' and " "`:                       nil,
		`shows "half`:                            nil,
	} {
		if got := Parse(text); !slices.Equal(got, want) {
			t.Errorf("Parse(%s) = %q, want %q", text, got, want)
		}
	}
}

func TestQuoteIsUndoneByParse(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		one := rapid.OneOf(rapid.StringMatching(`[a-c][a-c "“”.]{0,6}`), rapid.StringMatching(`[a-c][a-c '‘’.]{0,6}`))
		want := rapid.SliceOfN(rapid.Map(one, strings.TrimSpace), 1, 3).Draw(t, "phrases")
		for i := range want {
			want[i] = Fold(want[i])
		}
		if got := Parse(Quote(want...)); !slices.Equal(got, want) {
			t.Fatalf("Parse(%s) = %q, want %q", Quote(want...), got, want)
		}
	})
}
