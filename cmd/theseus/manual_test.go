package main

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/settings"
)

var variableName = regexp.MustCompile(`THESEUS_[A-Z_]*[A-Z]\b`)

func TestEveryVariableIsDocumentedAndTested(t *testing.T) {
	pages := filesEnding(t, ".md")
	var tests strings.Builder
	for name, text := range filesEnding(t, "_test.go") {
		// That a variable is parsed says nothing about its effect.
		if name != "profiles/settings_test.go" && !strings.HasPrefix(name, "internal/doctor/") {
			tests.WriteString(text)
		}
	}
	tested := variableName.FindAllString(tests.String(), -1)
	for _, name := range settings.Variables() {
		if !strings.Contains(pages["docs/settings.md"], "\n| `"+name+"` |") {
			t.Errorf("docs/settings.md has no row for %s", name)
		}
		if !slices.Contains(tested, name) {
			t.Errorf("no test sets %s", name)
		}
	}
	for page, text := range pages {
		for _, name := range variableName.FindAllString(text, -1) {
			if !slices.Contains(settings.Variables(), name) {
				t.Errorf("%s names %s, which is no setting", page, name)
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	for page, text := range filesEnding(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := fs.Stat(checkout, path.Join(path.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestTheArchitectureHasALineForEachPackage(t *testing.T) {
	inTree := map[string]bool{}
	for name := range filesEnding(t, ".go") {
		inTree[path.Dir(name)] = true
	}
	row := regexp.MustCompile("(?m)^\\| `([a-z0-9/]+)` \\|")
	for _, match := range row.FindAllStringSubmatch(filesEnding(t, ".md")["docs/architecture.md"], -1) {
		if !inTree[match[1]] {
			t.Errorf("docs/architecture.md lists %s twice, or there is no such package", match[1])
		}
		delete(inTree, match[1])
	}
	for name := range inTree {
		t.Errorf("docs/architecture.md has no line for %s", name)
	}
}

// Claude Code updates a plugin only when its version changes. With none, each commit is a version.
func TestThePluginHasNoFixedVersion(t *testing.T) {
	files := filesEnding(t, ".json")
	type plugin struct{ Name, Source, Version string }
	var marketplace struct{ Plugins []plugin }
	if err := json.Unmarshal([]byte(files[".claude-plugin/marketplace.json"]), &marketplace); err != nil {
		t.Fatal(err)
	}
	listed := marketplace.Plugins[0]
	var found plugin
	if err := json.Unmarshal([]byte(files[path.Join(listed.Source, ".claude-plugin/plugin.json")]), &found); err != nil {
		t.Fatal(err)
	}
	if found.Name != listed.Name || found.Version != "" || listed.Version != "" {
		t.Errorf("the marketplace lists %+v and finds %+v", listed, found)
	}
}

// Codex drops each variable that its set-up does not name, a guard's among them.
func TestTheCodexSetUpPassesOnEverySetting(t *testing.T) {
	page := filesEnding(t, ".md")["docs/clients.md"]
	for _, name := range settings.Variables() {
		if !strings.Contains(page, `"`+name+`",`) {
			t.Errorf("env_vars in docs/clients.md lacks %s", name)
		}
	}
}
