package termsafe

import "testing"

func TestEscapes(t *testing.T) {
	for _, tt := range []struct{ in, text, line string }{
		{"Caf\u00e9 'x' \\ 日本", "Caf\u00e9 'x' \\ 日本", "Caf\u00e9 'x' \\ 日本"},
		{"a\n\tb", "a\n\tb", `a\n\tb`},
		{"\x1b]0;title\a", `\x1b]0;title\a`, `\x1b]0;title\a`},
		{"over\rwritten", `over\rwritten`, `over\rwritten`},
		{"\u009b31m\u202eabc", `\u009b31m\u202eabc`, `\u009b31m\u202eabc`},
		{"\x9b", "\ufffd", "\ufffd"},
	} {
		if got := Text(tt.in); got != tt.text {
			t.Errorf("Text(%q) = %q, want %q", tt.in, got, tt.text)
		}
		if got := Line(tt.in); got != tt.line {
			t.Errorf("Line(%q) = %q, want %q", tt.in, got, tt.line)
		}
	}
}
