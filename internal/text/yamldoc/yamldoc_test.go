package yamldoc

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatTheLibraryLacksIsRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "x\/y \ud83d\ude00"}`:             "x/y 😀",
		`a: "x\/y\\/z"`:                          `x/y\/z`,
		`a: 'x\/y'`:                              `x\/y`,
		`a: x\/y`:                                `x\/y`,
		"%YAML 1.2\n---\na: one":                 "one",
		"b: &b {a: one}\n<<: *b":                 "one",
		"b: &b {a: one}\n<<: *b\na: own":         "own",
		"b: &b {a: one}\n<<: [{a: first}, *b]":   "first",
		"b: &b {<<: {a: nested}}\n<<: [{}, *b ]": "nested",
	} {
		doc := Parse([]byte(text))
		if got := doc.Root.Fields("a", "b")["a"].Text(); got != want || len(doc.Problems()) > 0 {
			t.Errorf("%q: got %q, %v", text, got, doc.Problems())
		}
	}
}

func TestAliasesCannotMakeASmallFileLarge(t *testing.T) {
	doubling := []string{"a0: &a0 [x, x]"}
	for i := 1; i < 80; i++ {
		doubling = append(doubling, fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]", i, i-1))
	}
	for _, text := range []string{strings.Join(doubling, "\n"), "a: &a {<<: *a}"} {
		doc := Parse([]byte(text))
		if doc.Root.Present() || !strings.Contains(fmt.Sprint(doc.Problems()), "larger than 4 MB") {
			t.Errorf("%.40q: got %v", text, doc.Problems())
		}
	}
}
