package mcp

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"
)

var update = flag.Bool("update", false, "rewrite the tool snapshots and docs/tools.md")

func compareWithFile(t *testing.T, path string, want []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
		t.Errorf("%s is out of date: run `go test ./mcp -update` and review the change", path)
	}
}

func TestToolSnapshots(t *testing.T) {
	for _, tool := range catalog {
		snapshot, err := json.MarshalIndent(tool.definition(), "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		compareWithFile(t, "testdata/tools/"+tool.call.Tool()+".json", append(snapshot, '\n'))
	}
	if snapshots, _ := os.ReadDir("testdata/tools"); len(snapshots) != len(catalog) {
		t.Errorf("%d snapshots for %d tools: a released tool cannot be taken away", len(snapshots), len(catalog))
	}
}

func TestToolReference(t *testing.T) {
	var rows strings.Builder
	for _, tool := range catalog {
		schema := tool.schema()
		var arguments []string
		for _, name := range schema.PropertyOrder {
			property := schema.Properties[name]
			kind := property.Type
			if choices := tool.choices[name]; choices != nil {
				kind = "`" + strings.Join(choices, "`, `") + "`"
			} else if items := property.Items; items != nil && items.Type == "object" {
				kind = "list of `{" + strings.Join(items.PropertyOrder, ", ") + "}`"
			} else if items != nil {
				kind = "list of " + items.Type + "s"
			}
			if name = "`" + name + "`"; slices.Contains(schema.Required, strings.Trim(name, "`")) {
				name = "**" + name + "**"
			}
			arguments = append(arguments, name+": "+kind)
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s |\n", tool.call.Tool(), strings.Join(arguments, "<br>"), tool.description)
	}
	var page bytes.Buffer
	if err := template.Must(template.ParseFiles("testdata/tools.md.tmpl")).Execute(&page, rows.String()); err != nil {
		t.Fatal(err)
	}
	compareWithFile(t, "../docs/tools.md", page.Bytes())
}

// Clients cut instructions at 2 KB. The definitions are sent with every turn, and JSON
// like theirs takes over four bytes a token, so the second limit is under 2,000 tokens.
func TestDefinitionsStaySmall(t *testing.T) {
	size := 0
	for _, tool := range catalog {
		definition, _ := json.Marshal(map[string]any{"name": tool.call.Tool(), "description": tool.description, "inputSchema": tool.schema()})
		size += len(definition)
	}
	if len(instructions) > 2000 || size > 8000 {
		t.Errorf("%d bytes of instructions and %d of definitions", len(instructions), size)
	}
}
