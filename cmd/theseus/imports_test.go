package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/theseus/theseus/"

// checkout is read through the os package, so that "go test" notices when it changes.
var checkout = os.DirFS("../..")

// An importRule forbids packages that match from to import those that match to, save
// for importers that match unlessFrom and imports that match unlessTo. Each pattern
// matches a package and those below it. Our own packages begin with "./".
type importRule struct {
	from, to, unlessFrom, unlessTo, why string
}

var importRules = []importRule{
	{from: `\.`, to: `\./engine`, unlessFrom: `\./(engine|cmd)`, why: "the host reaches the engine only over the link"},
	{
		from: `\./engine`, to: `\.`, unlessTo: `\./(engine|internal/(wire|guard|text|page/(outline|device)|approval|cdp))`,
		why: "the engine shares only the link's messages, the page model and the guards with the host",
	},
	{
		from: `\./internal/wire`, to: `\.`, unlessTo: `\./internal/(guard|text|page/(outline|device)|version|approval)`,
		why: "both sides of the link import it",
	},
	{from: `\./internal/guard`, to: `\.`, unlessTo: `\./internal/(guard|text)`, why: "a guard depends on nothing that it governs"},
	{from: `\./internal/guard`, to: `os`, why: "a guard decides without I/O"},
	{
		from: `\./profiles`, to: `\.`, unlessTo: `\./(profiles|internal/(guard|text|settings|page/device|host/atomicfile))`,
		why: "a profile depends on nothing that it governs",
	},
	{from: `\.`, to: `\./mcp`, unlessFrom: `\./cmd`, why: "MCP is one front end among several"},
	{
		from: `\./(sandbox|image|internal/(run/record|page|host|access))`, to: `\./internal/session`,
		why: "imports point from the session down to its parts",
	},
	{from: `\./(image|internal/host)`, to: `\./sandbox`, why: "imports point from the sandbox down to its image"},
	{
		from: `\./internal/(flow|explore|run)`, to: `\./sandbox`,
		why: "the session is the only door to a browser, so that no front end can go around a guard",
	},
	{
		from: `\.`, to: `github\.com/(docker/docker|moby/moby)`, unlessFrom: `\./internal/host/docker`,
		why: "Docker's client stays replaceable",
	},
	{
		from: `\.`, to: `github\.com/chromedp`, unlessFrom: `\./(engine|internal/(cdp|access/login))`,
		why: "only the engine drives a browser, and login reads the user's",
	},
	{from: `\.`, to: `github\.com/modelcontextprotocol`, unlessFrom: `\./(mcp|e2e|internal/demo)`, why: "guards must not depend on the protocol"},
	{from: `\.`, to: `github\.com/spf13`, unlessFrom: `\./cmd`, why: "flags are read in one place"},
	{from: `\.`, to: `C`, why: "releases are static and cross-compiled"},
}

func (r importRule) forbids(importer, imported string) bool {
	matches := func(pattern, name string) bool {
		return pattern != "" && regexp.MustCompile(`^(`+pattern+`)(/|$)`).MatchString(name)
	}
	return matches(r.from, importer) && matches(r.to, imported) && !matches(r.unlessFrom, importer) && !matches(r.unlessTo, imported)
}

// filesEnding returns the checkout's own files with this suffix, and their text.
func filesEnding(t *testing.T, suffix string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(name, suffix) {
			var text []byte
			text, err = fs.ReadFile(checkout, name)
			files[name] = string(text)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func TestImportsPointOneWay(t *testing.T) {
	for name, text := range filesEnding(t, ".go") {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			for _, rule := range importRules {
				if rule.forbids("./"+path.Dir(name), strings.Replace(imported, module, "./", 1)) {
					t.Errorf("%s may not import %s: %s", name, imported, rule.why)
				}
			}
		}
	}
}

func TestImportRulesBite(t *testing.T) {
	rule := importRules[1]
	if !rule.forbids("./engine/internal/gate", "./internal/run/record") || rule.forbids("./engine/internal/gate", "./internal/guard/policy") {
		t.Errorf("the rule %+v misjudges the gate", rule)
	}
}
