package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

const token = "0123456789abcdefghij"

func TestTokensFile(t *testing.T) {
	users, plain, err := parseTokens(fmt.Sprintf("# lab\r\n\r\nci\t%s # builds\r\nqa@lab sha256:%X", token, sha256.Sum256([]byte("other"))))
	if err != nil || !plain || len(users) != 2 || users[sha256.Sum256([]byte(token))] != "ci" || users[sha256.Sum256([]byte("other"))] != "qa@lab" {
		t.Errorf("got %v, %v, %v", users, plain, err)
	}
	for text, want := range map[string]string{
		"# nobody":                             "names no user",
		token:                                  "line 1: it has 1 words",
		"ci " + token[1:]:                      "at least 20",
		`ci "` + token + `"`:                   "no quotes",
		"../ci " + token:                       "user's name",
		"ci sha256:" + token:                   "64 hexadecimal",
		"ci " + token + "\nqa " + token:        "line 2: it repeats",
		"ci " + token + "\n\nCI x" + token:     "line 3: it repeats",
		"ci " + token + " and something after": "5 words",
	} {
		if _, _, err := parseTokens(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token[1:]) {
			t.Errorf("%q: err = %v, want %q", text, err, want)
		}
	}
}

func TestSeats(t *testing.T) {
	s := newSeats(1, 2)
	take := func(user, refusal string) func() {
		t.Helper()
		release, err := s.take(user)
		if (err != nil) != (refusal != "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Fatalf("%s: err = %v, want %q", user, err, refusal)
		}
		return release
	}
	first := take("a", "")
	take("a", "for each user")
	take("b", "")
	take("c", "in all")
	first()
	first()
	take("c", "")
	take("a", "in all")
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if got := s.drain(over); got != 2 {
		t.Errorf("drain began with %d seats taken", got)
	}
	take("a", "shutting down")
}
