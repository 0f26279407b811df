package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// Each line of names.html is a sample whose first control has the class "t".
// Theseus reads them in its container; a second Chromium says what its own accessibility tree has.
func TestRolesAndNamesAgreeWithChromium(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile("testdata/names.html")
	harness.Check(t, err)
	samples := strings.Split(strings.TrimSpace(string(file)), "\n")
	var page strings.Builder
	for i, sample := range samples {
		fmt.Fprintf(&page, "<h2>Sample %d</h2><div>%s</div>", i, sample)
	}
	client, site := harness.Open(t, harness.Routes{"/": page.String()}, "Never shown")
	listing := client.Read()
	oracle := startPersonBrowser(t, site.URL)

	for i, sample := range samples {
		ours := regexp.MustCompile(fmt.Sprintf(`(?s)## Sample %d\n.*?\[\d+\] (\S+) '([^']*)'`, i)).FindStringSubmatch(listing)
		if ours == nil {
			t.Fatalf("sample %d is not in the listing:\n%s", i, listing)
		}
		element, err := chromedp.Call(oracle.ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: fmt.Sprintf(`document.querySelectorAll('.t')[%d]`, i)})
		harness.Check(t, err)
		tree, err := chromedp.Call(oracle.ctx, accessibility.GetPartialAXTree, accessibility.GetPartialAXTreeParams{ObjectID: element.Result.ObjectID, FetchRelatives: new(false)})
		harness.Check(t, err)
		var role, name string
		harness.Check(t, json.Unmarshal(tree.Nodes[0].Role.Value, &role))
		harness.Check(t, json.Unmarshal(tree.Nodes[0].Name.Value, &name))
		if name = strings.Join(strings.Fields(name), " "); ours[1] != role || ours[2] != name {
			t.Errorf("%s\n\twe read %s %q, and Chromium %s %q", sample, ours[1], ours[2], role, name)
		}
	}
}
