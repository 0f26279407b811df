package profiles

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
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

func tryPlan(t *testing.T, files map[string]string, start Start, env ...string) (Plan, error) {
	t.Helper()
	settings, err := settingsOf(append([]string{"PROFILES_DIR=" + dirWith(t, files)}, env...)...)
	must(t, err)
	start.URL = cmp.Or(start.URL, site+"/start")
	return NewPlan(settings, start)
}

func planFor(t *testing.T, files map[string]string, env ...string) Plan {
	t.Helper()
	plan, err := tryPlan(t, files, Start{}, env...)
	must(t, err)
	return plan
}

func says(err error, parts ...string) bool {
	isMissing := func(part string) bool { return !strings.Contains(err.Error(), part) }
	return err != nil && !slices.ContainsFunc(parts, isMissing)
}

func fateOf(plan Plan, method, url string) policy.Fate {
	return plan.Policy.Judge(policy.Request{Method: method, URL: url}).Fate
}

func TestWriteModes(t *testing.T) {
	const hold, send = policy.Hold, policy.Send
	allow := head + "allow: [" + site + "/ping]\n"
	for _, c := range []struct {
		name, profile, env string
		start              Start
		order, ping        policy.Fate
		overruled          []Overruled
	}{
		{"default", head, "", Start{}, hold, hold, nil},
		{"allow", allow, "", Start{}, hold, send, nil},
		{"allow by variable", head, "WRITE_ALLOW=**/ping", Start{}, hold, send, nil},
		{"all live", head, "ALLOW_WRITES=1", Start{}, send, send, nil},
		{"live profile", live, "", Start{}, send, send, nil},
		{"signing in", head + "block: ['**']", "", Start{Writes: WritesLive}, send, send, nil},
		{"blocked, live profile", live, "BLOCK_WRITES=1", Start{}, hold, hold, []Overruled{{ProfileLive, BlockWrites}}},
		{"blocked, allow", allow, "BLOCK_WRITES=1", Start{}, hold, hold, []Overruled{{ProfileAllow, BlockWrites}}},
		{"blocked, variables", head, "BLOCK_WRITES=oops ALLOW_WRITES=1 WRITE_ALLOW=**", Start{}, hold, hold,
			[]Overruled{{AllowWrites, BlockWrites}, {WriteAllow, BlockWrites}}},
		{"read-only, live profile", live, "", Start{ReadOnly: true}, hold, hold, []Overruled{{ProfileLive, ReadOnly}}},
		{"read-only, allow", allow, "", Start{ReadOnly: true}, hold, hold, []Overruled{{ProfileAllow, ReadOnly}}},
		{"held", allow, "ALLOW_WRITES=1", Start{Writes: WritesHeld}, hold, hold,
			[]Overruled{{ProfileAllow, KindOfRun}, {AllowWrites, KindOfRun}}},
		{"held but allowed", allow, "ALLOW_WRITES=1", Start{Writes: WritesHeldButAllowed}, hold, send,
			[]Overruled{{AllowWrites, KindOfRun}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan, err := tryPlan(t, map[string]string{"p.yaml": c.profile}, c.start, strings.Fields(c.env)...)
			must(t, err)
			order, ping := fateOf(plan, "POST", site+"/order"), fateOf(plan, "POST", site+"/ping")
			if order != c.order || ping != c.ping || !slices.Equal(plan.Overruled, c.overruled) {
				t.Errorf("order %v, ping %v, overruled %v", order, ping, plan.Overruled)
			}
			isSealed := c.ping == hold && c.overruled != nil
			if plan.Policy.Sealed != isSealed || (plan.Profile.Writes == "live") != (c.order == send) {
				t.Errorf("policy %+v, profile %+v", plan.Policy, plan.Profile)
			}
			if c.ping == hold && len(plan.Profile.Changes) > 0 {
				t.Errorf("it claims %q", plan.Profile.Changes)
			}
		})
	}
}

func TestNamedReadsYieldToTheEnvironment(t *testing.T) {
	files := map[string]string{"p.yaml": head + "named_reads: true"}
	for value, want := range map[string]policy.ReadMode{"": policy.ReadsNamed, "none": policy.ReadsNone} {
		if got := planFor(t, files, "READS="+value).Policy.Reads; got != want {
			t.Errorf("THESEUS_READS=%s: got %q", value, got)
		}
	}
}

func TestTheStartIsChecked(t *testing.T) {
	for _, c := range []struct{ env, url, want string }{
		{"START_ALLOW=" + site + "/app/**", site + "/admin?token=hunter2", "THESEUS_START_ALLOW limits"},
		{"START_ALLOW=" + site + "/app/**", "https://ada:hunter2@shop.test/", "THESEUS_START_ALLOW limits"},
		{"START_ALLOW=" + site, site, "THESEUS_START_ALLOW, entry 1"},
		{"WRITE_ALLOW=**/a,shop.test", site, "THESEUS_WRITE_ALLOW, entry 2"},
		{"PROFILES_DIR=" + filepath.Join(t.TempDir(), "misspelt"), site, "THESEUS_PROFILES_DIR"},
		{"", "file:///etc/hosts", "http://"},
		{"", "https://ada:hunter2/@shop.test/", "port"},
	} {
		if _, err := tryPlan(t, nil, Start{URL: c.url}, c.env); !says(err, c.want) || says(err, "hunter2") {
			t.Errorf("%s on %s: got %v", c.env, c.url, err)
		}
	}
	plan := planFor(t, nil, "START_ALLOW="+site+"/**")
	if plan.CheckLanding("https://other.test/") == nil {
		t.Error("landed outside THESEUS_START_ALLOW")
	}
}

func TestOnlyTheStartOriginsProfileAppliesAndTheEnvironmentWins(t *testing.T) {
	plan := planFor(t, map[string]string{
		"other.yaml": strings.Replace(live, "shop.test", "shop.test:8443", 1),
		"shop.yml":   head + "caps: {max_turns: 60, max_wall_clock_sec: 1200}",
		"notes.txt":  "not a profile",
	}, "MAX_TURNS=5")
	if plan.Profile.File != "shop.yml" || len(plan.Ignored)+len(plan.Policy.LiveOrigins) != 0 {
		t.Errorf("got %+v", plan)
	}
	if plan.Limits.Turns != 5 || plan.Limits.BrowserTime != 20*time.Minute {
		t.Errorf("got %+v", plan.Limits)
	}
}

func TestASessionsDeviceWinsOverTheSettings(t *testing.T) {
	plan, err := tryPlan(t, nil, Start{Device: "Phone"}, "DEVICE=tablet", "VIEWPORT=800x600")
	if err != nil || plan.Emulation.Device != "phone" || plan.Viewport != (settings.Size{}) {
		t.Errorf("got %+v, %v", plan, err)
	}
	if _, err := tryPlan(t, nil, Start{Device: "fridge"}); !says(err, "tablet") {
		t.Errorf("got %v", err)
	}
}

func TestABrokenFileStopsOnlyTheSitesItMayBeFor(t *testing.T) {
	const broken = "block: [\n"
	for text, stops := range map[string]bool{
		head + broken:           true,
		"origin: [SHOP.test]\n": true,
		"origins:\r\n- https://a.test\r\n\r\n- https://shop.test\r\n" + broken: true,
		"origins: [https://a.test, shop.test]":                                 true,
		"origins: [https://a.test, '${SITE}']":                                 true,
		"block: ['https://a.test/**']":                                         true,
		"origins: [https://a.test]\n" + broken:                                 false,
		"origins: [https://shop.test:8443]\n" + broken:                         false,
		"origins:\n  - http://wiki\n" + broken:                                 false,
		"origins: [a.test] # not shop.test":                                    false,
		"origins: [https://a.test]\nalow: []":                                  false,
		"# nothing yet\n":                                                      false,
	} {
		plan, err := tryPlan(t, map[string]string{"p.yaml": text}, Start{})
		if (err != nil) != stops || !stops && len(plan.Ignored) != 1 {
			t.Errorf("%q: got %v, ignored %v", text, err, plan.Ignored)
		}
	}
	for _, mode := range []WriteMode{WritesByPolicy, WritesHeld, WritesHeldButAllowed, WritesLive} {
		twice := map[string]string{"a.yaml": head, "b.yml": "origins: [https://SHOP.test/]"}
		if _, err := tryPlan(t, twice, Start{Writes: mode}); !says(err, "a.yaml", "line 1", "b.yml") {
			t.Errorf("two files for one origin: got %v", err)
		}
	}
}

func TestAMisnamedFileGuardsAndAllowsNothing(t *testing.T) {
	plan := planFor(t, map[string]string{"p.yaml.txt": live + "block: ['**/cron']", "p.yaml.bak": "["})
	if fateOf(plan, "GET", site+"/cron") != policy.Hold || fateOf(plan, "POST", site+"/order") != policy.Hold {
		t.Errorf("got %+v", plan.Policy)
	}
	if len(plan.Ignored) != 1 || !strings.Contains(plan.Ignored[0].Reason, "must end in .yaml") {
		t.Errorf("got %+v", plan.Ignored)
	}
}

func TestARemoteUserLearnsNothingOfOtherSites(t *testing.T) {
	anothers := map[string]string{"merger.yaml": "origins: [https://a.test]\nalow: []"}
	plan, err := tryPlan(t, anothers, Start{Remote: true})
	if err != nil || len(plan.Ignored) > 0 {
		t.Errorf("got %v, %v", plan.Ignored, err)
	}
	_, err = tryPlan(t, map[string]string{"merger.yaml": "merger: []"}, Start{Remote: true})
	if !says(err, "operator") || says(err, "merger") {
		t.Errorf("got %v", err)
	}
	_, err = tryPlan(t, nil, Start{Remote: true}, "PROFILES_DIR="+filepath.Join(t.TempDir(), "merger"))
	if !says(err, "operator") || says(err, "merger") {
		t.Errorf("got %v", err)
	}
}

func TestAVisitGainsGuardsAndNothingElse(t *testing.T) {
	const alias = "http://shop.test"
	start, err := tryPlan(t, map[string]string{
		"shop.yaml": live + `block: ["**/cron"]
reads: [https://shop.test/ping]
named_reads: true
boundary: ["https://pay.test/**"]
egress: {allow: [cdn.test], default: deny}
forbidden_text: [Buy now]
secrets: [PASSWORD]`,
		"broken.yaml": "origins: [https://wiki.test]\nalow: []",
	}, Start{URL: alias})
	must(t, err)
	plan, changed, err := start.Visit(originOf(t, site))
	must(t, err)

	before, after := fateOf(start, "GET", alias+"/cron"), fateOf(plan, "GET", alias+"/cron")
	if !changed || before != policy.Pass || after != policy.Hold {
		t.Errorf("the block list: got %+v, from %+v", plan.Policy, start.Policy)
	}
	hosts := map[string]bool{site: true, alias: true, "https://cdn.test": true, "https://ads.test": false}
	for url, reachable := range hosts {
		if err := plan.Policy.Egress.CheckName(originOf(t, url)); (err == nil) != reachable {
			t.Errorf("%s: got %v", url, err)
		}
	}
	if _, again, _ := plan.Visit(originOf(t, site)); again || !slices.Equal(plan.Verbs.Extra, []string{"Buy now"}) {
		t.Errorf("got %+v", plan)
	}
	if _, _, err := plan.Visit(originOf(t, "https://wiki.test")); !says(err, "broken.yaml", "line 2") {
		t.Errorf("a broken profile: got %v", err)
	}

	plan.Policy.Block, plan.Policy.Egress.Also, plan.Verbs.Extra, plan.Guards = start.Policy.Block, nil, nil, nil
	if !reflect.DeepEqual(plan, start) {
		t.Errorf("more than the guards changed: %+v", plan)
	}
}

func originOf(t *testing.T, url string) weburl.Origin {
	t.Helper()
	origin, err := weburl.OriginOf(url)
	must(t, err)
	return origin
}
