package profiles

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"
)

const newerKeys = head + `named_reads: true
http_auth: {username: STAGING_USER, password: STAGING_PASSWORD}
reads:
  - https://shop.test/search
  - {url: https://shop.test/rpc, methods: POST, operation: [a-get, b-get], headers: {X-Tenant: [a, b]}}
  - {url: "https://shop.test/items/:id", fields: {action: [show, 7]}, only: []}
`

func TestNewerKeys(t *testing.T) {
	want := []string{
		"passes as reads GET/POST https://shop.test/search, " +
			"POST https://shop.test/rpc with the operation a-get or b-get and X-Tenant: a or b, " +
			"GET/POST https://shop.test/items/:id with action=show or 7 and no other field",
		"sends every request that is named as a read",
		"answers HTTP authentication",
	}
	plan := planFor(t, map[string]string{"p.yaml": newerKeys})
	if got := plan.Profile.Changes; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	listed := parseFile([]byte(head + "http_auth: [STAGING_USER, STAGING_PASSWORD]")).profile.httpAuth
	if listed.PasswordSecret != "STAGING_PASSWORD" || !reflect.DeepEqual(plan.HTTPAuth, listed) {
		t.Errorf("got %+v and %+v", plan.HTTPAuth, listed)
	}
}

func TestOrdinaryFilesReadAlike(t *testing.T) {
	plain := head + "allow:\n  - " + site + "/search\n"
	want := planFor(t, map[string]string{"p.yaml": plain}).Policy
	for _, text := range []string{
		"\ufeff" + plain,
		strings.ReplaceAll(plain, "\n", "\r\n"),
		"---\n" + plain + "...\n",
		"# A note\n%YAML 1.2\n---\n" + plain,
		plain + "block:\n",
		strings.Replace(plain, site+"]", "HTTPS://Shop.Test:443/]", 1),
		"origins: " + site + "\nallow: " + site + "/search",
		head + "allow: [{<<: {url: " + site + "/other}, url: " + site + "/search}]",
		"<<: [{origins: " + site + "}, {allow: " + site + "/search, origins: https://other.test}]",
		"{\n\t" + `"origins": ["https:\/\/shop.test"], "allow": ["https:\/\/shop.test\/search"]}`,
	} {
		if plan := planFor(t, map[string]string{"P.YML": text}); !reflect.DeepEqual(plan.Policy, want) {
			t.Errorf("%q: got %+v", text, plan)
		}
	}
}

// badProfiles maps a file to what its problem must say. The schema can see those marked with a final !.
var badProfiles = map[string]string{
	"- a":                         "key: value",
	"allow: []":                   "origins is missing!",
	"origins: [shop.test]":        "line 1: the address must start with!",
	"origins: [" + site + "/a]":   "write " + site + "!",
	"origins: ['https://*.test']": "no wildcard!",

	head + "alow: []":                                          `line 2: unknown key "alow"; did you mean "allow"?!`,
	head + "allow: []\nallow: []":                              "line 3: \"allow\" is written twice",
	head + "caps: {max_turn: 3}":                               "max_turns\"?!",
	head + "caps: {max_turns: 0}":                              "whole number!",
	head + "format: 2\nnovelty: 1":                             "upgrade Theseus!",
	head + "writes: live":                                      "needs authorized_by!",
	head + "writes: yes":                                       "blocked or live!",
	live + "allow: [" + site + "/a]":                           "cannot be combined!",
	head + "allow: ['https://*/**']":                           "written out",
	head + "allow: ['**/search']":                              "written out",
	head + "graphql: ['https://shop.test:*/g']":                "written out",
	head + "allow: [" + site + "]":                             "no path",
	head + "allow: [{methods: [POST]}]":                        "needs a url!",
	head + "allow: [{url: " + site + "/a, fields: {}}]":        "fields is empty!",
	head + "allow: [{url: " + site + "/a, methods: }]":         "methods is empty!",
	head + "allow: [{url: " + site + "/a, fields: {a: }}]":     "under present!",
	head + "allow: [{url: " + site + "/a, status: 200}]":       "unknown key!",
	head + "replies: [{url: " + site + "/a, status: 302}]":     "location",
	head + "replies: [{url: " + site + "/a, type: 'json'}]":    "media type",
	head + "boundary: ['https://*/**']":                        "name an http or https site",
	head + "egress: {deny: ['https://a.test']}":                "no scheme",
	head + "forbidden_text: Buy now, Pay":                      "around a list",
	head + "secrets: ['hunter2!']":                             "by its name!",
	head + "reads: ['**/search']":                              "written out",
	head + "reads: [{url: " + site + "/a, operation: []}]":     "operation is empty!",
	head + "reads: [{url: " + site + "/a, operation: 'get*'}]": "each name whole",
	head + "reads: [{url: " + site + "/a, fields: {a: []}}]":   "needs a value!",
	head + "reads: [{url: " + site + "/a, headers: {a b: c}}]": "header's name",
	head + "named_reads: always":                               "true or false!",
	head + "http_auth: 'ada:hunter2'":                          "names of two secrets!",
	head + "http_auth: {user: A, username: B}":                 "names of two secrets!",
	head + "http_auth: [A, 'hunter2!']":                        "by its name!",
	head + "---\nwrites: live":                                 "second document",
	head + "#" + strings.Repeat("x", 64<<10):                   "larger than 64 KB",
}

func TestAnUnusableProfileStopsTheStartAndNamesItsFault(t *testing.T) {
	for text, want := range badProfiles {
		_, err := tryPlan(t, map[string]string{"p.yaml": text}, Start{})
		if !says(err, "p.yaml", strings.TrimSuffix(want, "!")) || says(err, "hunter2") {
			t.Errorf("%.90q: got %v, want %q", text, err, want)
		}
	}
}

func TestFormat1StillReads(t *testing.T) {
	text, err := os.ReadFile("testdata/format1.yaml")
	must(t, err)
	file := parseFile(text)
	secrets := file.profile.secrets
	if len(file.Problems) > 0 || len(file.Effects()) != 15 {
		t.Fatalf("problems %v, effects %q", file.Problems, file.Effects())
	}
	if !secrets[1].AnyField || secrets[0].AnyField || len(secrets[0].Origins) != 2 {
		t.Errorf("got %+v", secrets)
	}
}

func TestEveryKeyIsInTheSchemaAndTheManual(t *testing.T) {
	for name, form := range map[string]string{"profile.schema.json": `"KEY": {`, "profiles.md": "`KEY`"} {
		text, err := os.ReadFile("../docs/" + name)
		must(t, err)
		for _, key := range keys {
			if !strings.Contains(string(text), strings.Replace(form, "KEY", key.name, 1)) {
				t.Errorf("docs/%s lacks %s", name, key.name)
			}
		}
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	source, err := os.ReadFile("../docs/profile.schema.json")
	must(t, err)
	var schema jsonschema.Schema
	must(t, json.Unmarshal(source, &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	validate := func(text string) error {
		var value any
		must(t, yaml.Unmarshal([]byte(text), &value))
		return resolved.Validate(value)
	}
	fixture, err := os.ReadFile("testdata/format1.yaml")
	must(t, err)
	for _, text := range []string{string(fixture), head, live, newerKeys, head + "allow:\ngraphql:\n"} {
		must(t, validate(text))
	}
	for text, problem := range badProfiles {
		if strings.HasSuffix(problem, "!") && validate(text) == nil {
			t.Errorf("the schema takes %q", text)
		}
	}
}
