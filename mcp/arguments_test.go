package mcp

import (
	"encoding/json"
	"strings"
	"testing"
)

func toolNamed(t testing.TB, name string) tool {
	t.Helper()
	for _, candidate := range catalog {
		if candidate.call.Tool() == name {
			return candidate
		}
	}
	t.Fatalf("no tool %q", name)
	return tool{}
}

func TestArgumentsWithOneMeaningAreTaken(t *testing.T) {
	for _, tt := range []struct{ tool, given, want string }{
		{"read_page", ``, `{}`},
		{"read_page", `null`, `{}`},
		{"read_page", `{"find": null, "offset": "", "other": null}`, `{}`},
		{"click_index", `{"index": "3", "double": "True", "x": "1.5", "y": 0}`, `{"index":3,"double":true,"x":1.5,"y":0}`},
		{"click_index", `{"index": "[3]"}`, `{"index":3}`},
		{"click_index", `{"index": 3.0, "right": 0}`, `{"index":3}`},
		{"fill", `{"label": "Wrap", "value": true}`, `{"label":"Wrap","value":"true"}`},
		{"fill", `{"index": 2, "value": 12345678901234567890.10}`, `{"index":2,"value":"12345678901234567890.10"}`},
		{"fill", `{"index": 2, "value": ""}`, `{"index":2,"value":""}`},
		{"fill", `{"index": 2, "value": " [1] "}`, `{"index":2,"value":" [1] "}`},
		{"fill", `{"fields": "[{\"index\": \"4\", \"value\": 7}]"}`, `{"fields":[{"index":4,"value":"7"}]}`},
		{"fill", `{"index": 2, "value": ["Red", 7]}`, `{"index":2,"value":"[\"Red\",\"7\"]"}`},
		{"upload", `{"index": 1, "files": "[draft] a.png"}`, `{"index":1,"files":["[draft] a.png"]}`},
		{"dialog", `{"accept": "false"}`, `{"accept":false}`},
		{
			"session_start", `{"start_url": "/", "expected_writes": ["POST /a", {"method": "PUT", "path": "/b", "values": {"n": 3}}]}`,
			`{"start_url":"/","expected_writes":[{"method":"POST","path":"/a"},{"method":"PUT","path":"/b","values":{"n":"3"}}]}`,
		},
	} {
		call, _, err := toolNamed(t, tt.tool).decode(json.RawMessage(tt.given))
		if got, _ := json.Marshal(call); err != nil || string(got) != tt.want {
			t.Errorf("%s %s: got %s, %v; want %s", tt.tool, tt.given, got, err, tt.want)
		}
	}
}

func TestBadArgumentsAreExplained(t *testing.T) {
	for _, tt := range []struct{ tool, given, want string }{
		{"click", `{"index": 3}`, `click: unknown argument "index"; it takes target`},
		{"session_start", `{"start_url": "/", "expected_writes": [{"value": "secret"}]}`, "expected_writes[0]: an expected write has"},
		{"click", `{}`, "target is required"},
		{"click", `["secret"]`, "must be an object"},
		{"assert_state", `{"criterion": "secret"}`, "it takes no arguments"},
		{"click_index", `{"index": "secret"}`, "index must be a number"},
		{"click_index", `{"index": 1.5}`, "whole number"},
		{"click_index", `{"index": -1}`, "not negative"},
		{"click_index", `{"index": 1e40}`, "index must be a number"},
		{"click_index", `{"index": 1, "x": "NaN"}`, "x must be a number"},
		{"click_index", `{"index": true}`, "index must be a number"},
		{"dialog", `{"accept": "secret"}`, "true or false"},
		{"dialog", `{"text": "secret"}`, "accept is required"},
		{"fill", `{"label": "a", "value": {"secret": 1}}`, "value must be one string"},
		{"fill", `{"fields": [{"name": "a"}]}`, `unknown argument "fields[0].name"; it takes label, index, value`},
		{"fill", `{"fields": ["secret"]}`, "fields[0] must be an object"},
	} {
		_, _, err := toolNamed(t, tt.tool).decode(json.RawMessage(tt.given))
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s %s: err = %v, want %q", tt.tool, tt.given, err, tt.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"fields": "[{\"index\": \"4\", \"value\": 7}]", "index": 1}`)
	f.Add(`{"index": "[3]", "files": [null, 1]}`)
	f.Fuzz(func(t *testing.T, given string) {
		for _, tool := range catalog {
			call, _, err := tool.decode(json.RawMessage(given))
			if err != nil {
				continue
			}
			first, _ := json.Marshal(call)
			again, _, err := tool.decode(first)
			if second, _ := json.Marshal(again); err != nil || string(first) != string(second) {
				t.Errorf("%s became %s, then %s, %v", given, first, second, err)
			}
		}
	})
}
