package harness

import (
	"regexp"
	"testing"
	"time"
)

// Patience is how long a test waits for something that should come at once. It is long
// because the machine may be busy; speed is measured in benchmarks.
const Patience = 60 * time.Second

// Check stops the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Match fails the test unless text matches every regular expression.
func Match(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no match for %#q in:\n%.4000s", pattern, text)
		}
	}
}

// NoMatch fails the test if text matches any of the regular expressions.
func NoMatch(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if at := regexp.MustCompile(pattern).FindStringIndex(text); at != nil {
			t.Errorf("unwanted match for %#q in:\n%.1000s", pattern, text[max(0, at[0]-300):])
		}
	}
}

// Eventually waits until done returns true, and stops the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
