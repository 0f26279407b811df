package profiles

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
)

func planAtApex(t *testing.T, files map[string]string) Plan {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "sites")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	plan, err := NewPlan(settings.Settings{ProfilesDir: dir}, Start{URL: "https://shop.test"})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func wantBlocked(t *testing.T, plan Plan, want map[string]bool) {
	t.Helper()
	for address, blocked := range want {
		got := plan.Policy.Judge(policy.Request{Method: http.MethodGet, URL: address, Header: http.Header{}})
		if got.Blocked != blocked {
			t.Errorf("%s: blocked is %v", address, got.Blocked)
		}
	}
}

func TestABlockListFollowsTheStartURLsRedirect(t *testing.T) {
	plan := planAtApex(t, map[string]string{"a.yaml": "origins: [https://shop.test]\nblock: [https://shop.test/cron/**]"})
	www, _ := weburl.OriginOf("https://www.shop.test")
	plan, changed, err := plan.Visit(www)
	if !changed || err != nil {
		t.Fatalf("changed %v, %v", changed, err)
	}
	plan.Boundary.Origins = []weburl.Origin{www}
	later, _ := weburl.OriginOf("https://later.test")
	plan, _, _ = plan.Visit(later)
	wantBlocked(t, plan, map[string]bool{
		"https://www.shop.test/cron/x": true, "https://www.shop.test/x": false, "https://later.test/cron/x": false,
	})
}

func TestAnotherSitesBlockListHoldsAtThatSiteWithNoVisit(t *testing.T) {
	const other = "origins: [https://b.test]\nblock: [https://b.test/cron/**, '**/job', https://shop.test/x]"
	wantBlocked(t, planAtApex(t, map[string]string{"b.yaml": other}), map[string]bool{
		"https://b.test/cron/x": true, "https://b.test/job": true, "https://b.test/a/job": true,
		"https://shop.test/job": false, "https://shop.test/x": false,
	})
}

func TestAProfileUnderAnotherNameKeepsItsGuardsAndIsNamed(t *testing.T) {
	const text = `{"origins": ["https://shop.test"], "block": ["**/cron"]}`
	for _, name := range []string{"site", "site.txt", "shop.test.json"} {
		plan := planAtApex(t, map[string]string{name: text, "README.txt": "Our profiles: one a site"})
		wantBlocked(t, plan, map[string]bool{"https://shop.test/cron": true})
		if len(plan.Ignored) != 1 || plan.Ignored[0].File != name {
			t.Errorf("%s: the plan names %v", name, plan.Ignored)
		}
	}
}
