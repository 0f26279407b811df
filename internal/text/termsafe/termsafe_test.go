package termsafe

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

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

func TestCommandsAreBroken(t *testing.T) {
	for in, want := range map[string]string{
		"Home ##[error]x":                    `Home ##\[error]x`,
		"###[group]":                         `###\[group]`,
		"a ##vso[task.setvariable x]y":       `a ##vso\[task.setvariable x]y`,
		"##teamcity[buildStatus text='ok']":  `##teamcity\[buildStatus text='ok']`,
		"::error::x":                         `:\:error::x`,
		"a\n \t\u00a0::stop-commands::x":     "a\n \t\u00a0:\\:stop-commands::x",
		"##[[ATTACHMENT|/etc/passwd]]":       `##\[[ATTACHMENT\|/etc/passwd]]`,
		"section_start:1:x\r\x1b[0K":         `section_start:1:x\r\x1b[0K`,
		"std::vector at [::1], ## Title [1]": "std::vector at [::1], ## Title [1]",
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
		if got := Line(in); !strings.Contains(in, "\n") && got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
		if again := Text(want); again != want {
			t.Errorf("a second pass changed %q to %q", want, again)
		}
	}
}

func TestJSONKeepsItsValue(t *testing.T) {
	const text = "##[error] ##vso[x] ##teamcity[y] [[ATTACHMENT|z]] \u009b\u202e\x7f \\##["
	encoded, _ := json.Marshal([]string{text})
	safe := JSON(encoded)
	if found := regexp.MustCompile(`##\w*\[|\||[^ -~]`).Find(safe); found != nil {
		t.Errorf("%s still has %q", safe, found)
	}
	var back []string
	if err := json.Unmarshal(safe, &back); err != nil || back[0] != text {
		t.Errorf("%s reads back as %q, %v", safe, back, err)
	}
}

func TestFlatAndVisible(t *testing.T) {
	if got := Flat("a\nb\x1b\u202eé"); got != "a b  é" {
		t.Errorf("Flat gave %q", got)
	}
	if got := Visible("::before ##[x\x1b"); got != `::before ##[x\x1b` {
		t.Errorf("Visible gave %q", got)
	}
}
