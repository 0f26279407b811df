package profiles

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/settings"
)

const (
	site = "https://shop.test"
	head = "origins: [" + site + "]\n"
	live = head + "writes: live\nauthorized_by: ticket 7\n"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func settingsOf(env ...string) (settings.Settings, error) {
	values := map[string]string{"HOME": "/home/u"}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		values["THESEUS_"+name] = value
	}
	return settings.Load(func(name string) string { return values[name] })
}

func dirWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o700))
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func planFor(t *testing.T, files map[string]string, mode WriteMode, env ...string) Plan {
	t.Helper()
	settings, err := settingsOf(append(env, "PROFILES_DIR="+dirWith(t, files))...)
	must(t, err)
	plan, err := NewPlan(settings, Start{URL: site + "/start", Writes: mode})
	must(t, err)
	return plan
}

func TestSettings(t *testing.T) {
	s, err := settingsOf("ALLOW_WRITES=ture", "BLOCK_WRITES=ture", "TRACE= Enabled ", "NO_SANDBOX=F", "VIEWPORT=800X600", "RECORD_FIELDS=a, b,", "CA_FILE=~/ca.pem")
	must(t, err)
	if s.AllowWrites || !s.BlockWrites || !s.Trace || s.NoSandbox || len(s.Warnings) != 2 || s.ViewportHeight != 600 || len(s.RecordFields) != 2 ||
		s.CAFile != filepath.Join("/home/u", "ca.pem") || s.Timeout != 30*time.Second || s.Runtime != "docker" {
		t.Errorf("got %+v", s)
	}
	for _, bad := range []string{"MAX_TURNS=0", "MAX_TOKENS=many", "SETTLE_MS=-1", "IDLE_TIMEOUT_SEC=99999999999", "VIEWPORT=800", "RUNTIME=podman", "LINK=pipe"} {
		name, _, _ := strings.Cut(bad, "=")
		if _, err := settingsOf(bad); err == nil || !strings.Contains(err.Error(), "THESEUS_"+name) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestWriteModes(t *testing.T) {
	allow := head + "allow: [" + site + "/search]\n"
	for _, c := range []struct {
		name, profile string
		mode          WriteMode
		env           []string
		order, search policy.Action
		note          string
	}{
		{"default", head, WritesByPolicy, nil, policy.Hold, policy.Hold, "Writes are blocked"},
		{"allow", allow, WritesByPolicy, nil, policy.Hold, policy.Send, "sends " + site + "/search"},
		{"allow by variable", head, WritesByPolicy, []string{"WRITE_ALLOW=**/search"}, policy.Hold, policy.Send, "THESEUS_WRITE_ALLOW"},
		{"all live", head, WritesByPolicy, []string{"ALLOW_WRITES=1"}, policy.Send, policy.Send, "LIVE"},
		{"live profile", live, WritesByPolicy, nil, policy.Send, policy.Send, "authorized by ticket 7"},
		{"block wins over a profile", live, WritesByPolicy, []string{"BLOCK_WRITES=1"}, policy.Hold, policy.Hold, "THESEUS_BLOCK_WRITES keeps"},
		{"block wins over a variable", head, WritesByPolicy, []string{"BLOCK_WRITES=oops", "ALLOW_WRITES=1"}, policy.Hold, policy.Hold, "THESEUS_BLOCK_WRITES wins"},
		{"held", allow, WritesHeld, []string{"ALLOW_WRITES=1", "WRITE_ALLOW=**"}, policy.Hold, policy.Hold, "not honoured"},
		{"held, live profile", live, WritesHeld, nil, policy.Hold, policy.Hold, "never has live writes"},
		{"held but allowed", allow, WritesHeldButAllowed, []string{"ALLOW_WRITES=1"}, policy.Hold, policy.Send, "never has live writes"},
		{"signing in", head + "block: ['**']", WritesLive, nil, policy.Send, policy.Send, "LIVE"},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := planFor(t, map[string]string{"p.yaml": c.profile}, c.mode, c.env...)
			for path, want := range map[string]policy.Action{"/order": c.order, "/search": c.search} {
				if got := plan.Policy.Judge(policy.Request{Method: "POST", URL: site + path}); got.Action != want {
					t.Errorf("POST %s: got %+v, want action %d", path, got, want)
				}
			}
			notes := strings.Join(plan.Notes, " ")
			if !strings.Contains(notes, c.note) || (plan.Profile.Writes == "live") != (c.order == policy.Send) || c.order == policy.Hold && strings.Contains(notes, "writes are live") {
				t.Errorf("notes %q, profile %+v", notes, plan.Profile)
			}
		})
	}
}

func TestTheStartIsChecked(t *testing.T) {
	for _, c := range []struct{ env, url, want string }{
		{"START_ALLOW=" + site + "/app/**", site + "/app/home", ""},
		{"START_ALLOW=" + site + "/app/**", site + "/admin?token=hunter2", "THESEUS_START_ALLOW limits"},
		{"START_ALLOW=" + site, site, "THESEUS_START_ALLOW, entry 1"},
		{"WRITE_ALLOW=**/a,shop.test", site, "THESEUS_WRITE_ALLOW, entry 2"},
		{"", "file:///etc/hosts", "http://"},
	} {
		settings, _ := settingsOf(c.env, "PROFILES_DIR="+t.TempDir())
		_, err := NewPlan(settings, Start{URL: c.url})
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s on %s: got %v", c.env, c.url, err)
		}
	}
	plan := planFor(t, nil, WritesByPolicy, "START_ALLOW="+site+"/**")
	if plan.CheckLanding("https://other.test/") == nil {
		t.Error("landed outside THESEUS_START_ALLOW")
	}
}

func TestOnlyTheStartOriginsProfileAppliesAndTheEnvironmentWins(t *testing.T) {
	plan := planFor(t, map[string]string{
		"other.yaml": strings.Replace(live, "shop.test", "shop.test:8443", 1),
		"shop.yml":   head + "caps: {max_turns: 60, max_wall_clock_sec: 1200}",
		"notes.txt":  "not a profile",
	}, WritesByPolicy, "MAX_TURNS=5")
	if plan.Profile.File != "shop.yml" || len(plan.Ignored)+len(plan.Policy.LiveOrigins) != 0 || plan.Limits.Turns != 5 || plan.Limits.BrowserTime != 20*time.Minute {
		t.Errorf("got %+v", plan)
	}
}

func TestOrdinaryFilesReadAlike(t *testing.T) {
	plain := head + "allow:\n  - " + site + "/search\n"
	want := planFor(t, map[string]string{"p.yaml": plain}, WritesByPolicy).Policy
	for _, text := range []string{
		"\ufeff" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), "---\n" + plain + "...\n", plain + "block:\n",
		strings.Replace(plain, site+"]", "HTTPS://Shop.Test:443/]", 1), "origins: " + site + "\nallow: " + site + "/search",
	} {
		if plan := planFor(t, map[string]string{"P.YML": text}, WritesByPolicy); !reflect.DeepEqual(plan.Policy, want) {
			t.Errorf("%q: got %+v", text, plan)
		}
	}
}

// badProfiles maps a file to what its problem must say. The schema can see those marked with a final !.
var badProfiles = map[string]string{
	"":                           "empty",
	"allow: []":                  "origins is missing!",
	"origins: [shop.test]":       "line 1: the address must start with!",
	"origins: [" + site + "/a]":  "write " + site + "!",
	"origins: ['https://*.a.b']": "no wildcard!",

	head + "alow: []":                                       `line 2: unknown key "alow"; did you mean "allow"?!`,
	head + "allow: []\nallow: []":                           "line 3: \"allow\" is written twice",
	head + "caps: {max_turn: 3}":                            "max_turns\"?!",
	head + "caps: {max_turns: 0}":                           "whole number!",
	head + "format: 2\nnovelty: 1":                          "upgrade Theseus!",
	head + "writes: live":                                   "needs authorized_by!",
	head + "writes: yes":                                    "blocked or live!",
	live + "allow: [" + site + "/a]":                        "cannot be combined!",
	head + "allow: ['https://*/**']":                        "written out",
	head + "allow: ['**/search']":                           "written out",
	head + "graphql: ['https://shop.test:*/g']":             "written out",
	head + "allow: [" + site + "]":                          "no path",
	head + "allow: [{methods: [POST]}]":                     "needs a url!",
	head + "allow: [{url: " + site + "/a, fields: {}}]":     "fields is empty!",
	head + "allow: [{url: " + site + "/a, methods: }]":      "methods is empty!",
	head + "allow: [{url: " + site + "/a, fields: {a: }}]":  "under present!",
	head + "allow: [{url: " + site + "/a, status: 200}]":    "unknown key!",
	head + "replies: [{url: " + site + "/a, status: 302}]":  "location",
	head + "replies: [{url: " + site + "/a, type: 'json'}]": "media type",
	head + "boundary: ['https://*/**']":                     "name an http or https site",
	head + "egress: {deny: ['https://a.test']}":             "no scheme",
	head + "forbidden_text: Buy now, Pay":                   "around a list",
	head + "secrets: ['hunter2!']":                          "by its name!",
	head + "---\nwrites: live":                              "second document",
	head + "#" + strings.Repeat("x", 64<<10):                "larger than 64 KB",
}

func TestAnUnusableProfileIsIgnoredWholeAndLoudly(t *testing.T) {
	for text, want := range badProfiles {
		plan := planFor(t, map[string]string{"p.yaml": text}, WritesByPolicy)
		notes := strings.Join(plan.Notes, " ")
		if plan.Profile != nil || !reflect.DeepEqual(plan.Policy, policy.Policy{}) || len(plan.Ignored) != 1 ||
			!strings.Contains(notes, strings.TrimSuffix(want, "!")) || strings.Contains(notes, "hunter2") {
			t.Errorf("%.90q: got %q, want %q", text, notes, want)
		}
	}
	plan := planFor(t, map[string]string{"a.yaml": live, "b.yml": "origins: [https://SHOP.test/]"}, WritesByPolicy)
	if plan.Profile != nil || len(plan.Ignored) != 2 || !strings.Contains(plan.Ignored[0].Reason, "b.yml") {
		t.Errorf("two files for one origin: got %+v", plan)
	}
}

func TestFormat1StillReads(t *testing.T) {
	text, err := os.ReadFile("testdata/format1.yaml")
	must(t, err)
	p, problems := parseProfile(text)
	if len(problems) > 0 || len(p.effects()) != 15 || !p.secrets[1].AnyField || p.secrets[0].AnyField || len(p.secrets[0].Origins) != 2 {
		t.Errorf("problems %v, effects %q", problems, p.effects())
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
	for _, text := range []string{string(fixture), head, live, head + "allow:\ngraphql:\n"} {
		must(t, validate(text))
	}
	for text, problem := range badProfiles {
		if strings.HasSuffix(problem, "!") && validate(text) == nil {
			t.Errorf("the schema takes %q", text)
		}
	}
}
