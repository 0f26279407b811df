package policy_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
)

func caused(by, address, label string) policy.Request {
	request := policy.Request{Method: http.MethodGet, URL: site + address, Header: http.Header{}}
	request.Cause = policy.Cause{Timing: policy.OnAction, Name: label}
	switch by {
	case "link":
		request.Header.Set("Sec-Fetch-Mode", "navigate")
		request.Cause.Own = true
	case "code":
		request.Header.Set("Sec-Fetch-Dest", "script")
	case "load":
		request.Cause.Timing = policy.OnLoad
	}
	return request
}

func TestAGETIsJudgedWithItsCause(t *testing.T) {
	text, err := os.ReadFile("testdata/gets_caused.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		row := strings.Fields(line)
		if len(row) == 0 || row[0] == "#" {
			continue
		}
		request := caused(row[1], row[2], strings.Join(row[3:], " "))
		usual, wary := policy.Policy{}.Judge(request), policy.Policy{Wary: true}.Judge(request)
		got := "reads"
		switch {
		case usual.Fate == policy.Hold:
			got = "command"
		case wary.Fate == policy.Hold:
			got = "unsure"
		}
		if got != row[0] || wary.Guess != (got != "reads") {
			t.Errorf("%v: got %s (%s), guess %v", row, got, wary.Why, wary.Guess)
		}
	}
}

func TestALabelNeverFreesARequest(t *testing.T) {
	for address, hold := range getCases(t) {
		for _, label := range []string{"View", "Search", "Cancel", "How to delete"} {
			request := opened(address)
			request.Cause = policy.Cause{Timing: policy.OnAction, Name: label, Own: true}
			if hold && (policy.Policy{}).Judge(request).Fate != policy.Hold {
				t.Errorf("%q freed %s", label, address)
			}
		}
	}
}

func TestAnIDMakesNoGraphQLOfALink(t *testing.T) {
	d := policy.Policy{}.Judge(opened("/flip.php?id=1&active=0&token=ab12"))
	if d.Finding.Protocol != "http" || d.OperationType != "" || !d.Guess {
		t.Errorf("got %+v", d)
	}
}

func TestOnlyTheGETRuleGuesses(t *testing.T) {
	for _, request := range []policy.Request{
		{Method: http.MethodPost, URL: site + "/items/3/delete"},
		opened("/items/3?_method=DELETE"),
	} {
		if d := (policy.Policy{}).Judge(request); d.Fate != policy.Hold || d.Guess {
			t.Errorf("%s %s: action %v, guess %v", request.Method, request.URL, d.Fate, d.Guess)
		}
	}
}

func TestAnOperationIsTheSameForEveryItem(t *testing.T) {
	of := func(address string) policy.Operation { return policy.Policy{}.Judge(opened(address)).Operation }
	first := of("/rows/3/x.php?action=view&id=1")
	if first.Route != "/rows/*/x.php" || !slices.Equal(first.Actions, []policy.Field{{Name: "action", Value: "view"}}) {
		t.Errorf("got %+v", first)
	}
	for address, same := range map[string]bool{
		"/rows/4/x.php?id=2&action=view":        true,
		"/rows/3/x.php?action=list&id=1":        false,
		"/rows/3/x.php?action=view&id=1&flip=1": false,
	} {
		if (of(address).Key == first.Key) != same {
			t.Errorf("%s: same key should be %v", address, same)
		}
	}
}
