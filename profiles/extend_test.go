package profiles

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
)

func readOf(t *testing.T, path string) Addition {
	t.Helper()
	pattern, err := weburl.ParsePattern(site + path)
	must(t, err)
	return Addition{Reads: []policy.Allowance{{URL: pattern, Methods: []string{"POST"}}}}
}

func textOf(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

func TestExtendKeepsWhatTheUserWrote(t *testing.T) {
	const (
		entry = `{url: "https://shop.test/find", methods: [POST]}`
		old   = site + "/old"
		named = "named_reads: true\n"
	)
	add := readOf(t, "/find")
	add.NamedReads = true
	for before, want := range map[string]string{
		"# Ours\n\norigins:   " + site + " # only": "# Ours\n\norigins:   " + site + " # only\n" +
			"reads:\n  - " + entry + "\n" + named,
		head + "reads:\n  # - later\n\n# Why\nnamed_reads: no # yet\n": head +
			"reads:\n  # - later\n  - " + entry + "\n\n# Why\nnamed_reads: true # yet\n",
		"---\n" + head + "reads:\n- " + old + "\n...\n": "---\n" + head +
			"reads:\n- " + old + "\n- " + entry + "\n" + named + "...\n",
		head + "reads:\n    - url: " + old + "\n      methods: [PUT]\n": head +
			"reads:\n    - url: " + old + "\n      methods: [PUT]\n    - " + entry + "\n" + named,
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			if newline != "\n" && !strings.Contains(before, "\n") {
				continue
			}
			dir := dirWith(t, map[string]string{"p.yml": strings.ReplaceAll(before, "\n", newline)})
			for range 2 {
				_, err := Extend(dir, originOf(t, site), add)
				must(t, err)
			}
			if got := textOf(t, dir, "p.yml"); got != strings.ReplaceAll(want, "\n", newline) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
	for _, before := range []string{
		"# Ours\n\n" + head + "reads: [" + old + "]\n",
		head + "reads: " + old + " # Ours\n",
		head + "named_reads: 'false' # Ours\nreads: {url: " + old + "}\n",
		"# Ours\n" + `{"origins": ["` + site + `"], "reads": ["` + old + `"]}`,
	} {
		dir := dirWith(t, map[string]string{"p.yml": before})
		_, err := Extend(dir, originOf(t, site), add)
		must(t, err)
		got := textOf(t, dir, "p.yml")
		if effects := ReadDir(dir)[0].Effects(); !strings.Contains(got, "# Ours") || len(effects) != 2 ||
			!strings.Contains(effects[0], "/old, POST "+site+"/find") {
			t.Errorf("%q became %q", before, got)
		}
	}
}

func TestExtendLeavesAloneWhatItCannotChangeRightly(t *testing.T) {
	for _, c := range []struct {
		before string
		add    Addition
		want   string
	}{
		{head + "alow: []\n", readOf(t, "/find"), "line 2"},
		{head, readOf(t, "/**"), "wildcard"},
		{head + "reads: &r\n  - " + site + "/a\nallow: *r\n", readOf(t, "/find"), "by hand"},
		{live, Addition{Allow: readOf(t, "/find").Reads}, "cannot be combined"},
	} {
		dir := dirWith(t, map[string]string{"p.yaml": c.before})
		if _, err := Extend(dir, originOf(t, site), c.add); !says(err, c.want) || textOf(t, dir, "p.yaml") != c.before {
			t.Errorf("%q: got %v", c.before, err)
		}
	}
}

func TestSessionsThatAnswerAtOnceLoseNothing(t *testing.T) {
	const sessions = 12
	dir := filepath.Join(t.TempDir(), "sites")
	var all sync.WaitGroup
	for i := range sessions {
		add := readOf(t, fmt.Sprint("/find", i))
		all.Go(func() {
			if name, err := Extend(dir, originOf(t, site), add); err != nil || name != "shop.test.yaml" {
				t.Errorf("got %q, %v", name, err)
			}
		})
	}
	all.Wait()
	if plan := planFor(t, nil, "PROFILES_DIR="+dir); len(plan.Policy.ReadEntries) != sessions {
		t.Errorf("got %v", plan.Policy.ReadEntries)
	}
}

func TestANewProfileTakesNoOtherSitesName(t *testing.T) {
	const other = "origins: [http://shop.test]\n"
	dir := dirWith(t, map[string]string{"shop.test.yaml": other})
	name, err := Extend(dir, originOf(t, site), Addition{NamedReads: true})
	if err != nil || name != "shop.test-2.yaml" || textOf(t, dir, "shop.test.yaml") != other {
		t.Errorf("got %q, %v", name, err)
	}
}
