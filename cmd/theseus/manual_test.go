package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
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

// pluginDigests has a line for each version of the plugin. Claude Code offers an update
// only when the version changes, so changed files need a new one.
var pluginDigests = map[string]string{
	"0.1.0": "3543a9e606c0",
}

func TestPluginVersionFollowsItsFiles(t *testing.T) {
	files := filesEnding(t, ".md")
	maps.Copy(files, filesEnding(t, ".json"))
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, "plugin/") {
			fmt.Fprintln(digest, name, strings.ReplaceAll(files[name], "\r", ""))
		}
	}
	var plugin struct{ Name, Version string }
	var marketplace struct {
		Plugins []struct{ Name, Source string }
	}
	if err := json.Unmarshal([]byte(files[".claude-plugin/marketplace.json"]), &marketplace); err != nil {
		t.Fatal(err)
	}
	listed := marketplace.Plugins[0]
	if err := json.Unmarshal([]byte(files[path.Join(listed.Source, ".claude-plugin/plugin.json")]), &plugin); err != nil || plugin.Name != listed.Name {
		t.Fatalf("the marketplace lists %+v and finds %+v: %v", listed, plugin, err)
	}
	if got := fmt.Sprintf("%.6x", digest.Sum(nil)); got != pluginDigests[plugin.Version] {
		t.Errorf("plugin/ changed: raise its version, and add that to pluginDigests; the digest is now %s", got)
	}
}
