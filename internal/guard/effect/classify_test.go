package effect_test

import (
	"cmp"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
)

// classify goes through a policy, which reads a request's parts as the gate does.
func classify(method, address, body string, header http.Header) policy.Decision {
	request := policy.Request{Method: method, URL: "https://shop.test" + address, Header: header, Body: []byte(body)}
	return policy.Policy{}.Judge(request)
}

var (
	headerLine = regexp.MustCompile(`^([A-Z][\w-]+): (.*)$`)
	escapes    = strings.NewReplacer(`\x1e`, "\x1e", `\x00`, "\x00")
)

// matches compares a finding with "effect" or "effect:operation".
func matches(finding effect.Finding, want string) bool {
	kind, operation, isNamed := strings.Cut(want, ":")
	return kind == cmp.Or(string(finding.Effect), "unknown") && (!isNamed || operation == finding.Operation)
}

func TestRequests(t *testing.T) {
	table, err := os.ReadFile("testdata/requests.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		start := strings.Fields(parts[0])
		if len(start) == 0 || start[0] == "#" {
			continue
		}
		header, body := http.Header{}, ""
		for _, part := range parts[1:] {
			if field := headerLine.FindStringSubmatch(part); field != nil {
				header.Set(field[1], field[2])
			} else {
				body = escapes.Replace(part)
			}
		}
		isJSON := strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[")
		if header.Get("Content-Type") == "" && !isJSON {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		decision := classify(start[1], start[2], body, header)
		if !matches(decision.Finding, start[0]) {
			t.Errorf("%s\tgot %+v", line, decision.Finding)
		}
		if passes := decision.Fate == policy.Pass; passes != decision.Finding.IsProved() {
			t.Errorf("%s\tpasses = %v", line, passes)
		}
	}
}

func TestABodyThatIsCutProvesNothing(t *testing.T) {
	for _, request := range []policy.Request{
		{Method: "POST", URL: "https://shop.test/api", Body: []byte(`{"query":"{a}"}`)},
		{Method: "POST", URL: "https://shop.test/search", Body: []byte(`{}`)},
		{Method: "POST", URL: "https://shop.test/socket.io/?EIO=4&transport=polling&sid=x", Body: []byte(`3`)},
		{Method: "QUERY", URL: "https://shop.test/orders", Body: []byte(`a=1`)},
	} {
		request.BodyCut = true
		if finding := (policy.Policy{}).Judge(request).Finding; finding.Effect != effect.Unknown {
			t.Errorf("%s: got %+v", request.URL, finding)
		}
	}
}
