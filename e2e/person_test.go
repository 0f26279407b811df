package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// A personTab is a tab in the Chromium that plays the person's own browser.
type personTab struct {
	t   testing.TB
	ctx context.Context
	// socket and endpoint are the two ways to write THESEUS_CDP_URL.
	socket, endpoint string
}

func hostChromium(t testing.TB) string {
	t.Helper()
	names := []string{"/usr/lib/chromium/chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("this test needs Chromium on the host: run scripts/setup")
	return ""
}

// startPersonBrowser starts a Chromium with a debugging port, and opens url in it.
func startPersonBrowser(t testing.TB, url string) *personTab {
	t.Helper()
	// Not t.TempDir: Chromium's helpers may still write there as it is removed.
	profile, err := os.MkdirTemp("", "theseus-person-")
	harness.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	// It opens only this test's pages, and its sandbox cannot start as root or in most CI jobs.
	flags := []string{
		"--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--no-proxy-server",
		"--disable-background-networking", "--disable-component-update", "--remote-debugging-port=0",
		"--window-size=1440,900", "--user-data-dir=" + filepath.Clean(profile), "about:blank",
	}
	chromium := harness.Start(t, exec.Command(hostChromium(t), flags...))
	found := chromium.AwaitOutput(`ws://([\d.:]+)/devtools/browser/\S+\n`)
	socket := found[0][:len(found[0])-1]
	browser, cancel := remote.NewAllocator(context.Background(), socket, remote.NoModifyURL)
	t.Cleanup(cancel)
	return (&personTab{t, browser, socket, "http://" + found[1]}).newTab(url)
}

func (p *personTab) newTab(url string) *personTab {
	p.t.Helper()
	tab := *p
	var cancel context.CancelFunc
	tab.ctx, cancel = chromedp.NewContext(p.ctx)
	p.t.Cleanup(cancel)
	harness.Check(p.t, chromedp.Do(tab.ctx))
	tab.do(chromedp.Navigate(url))
	return &tab
}

func (p *personTab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, harness.Patience)
	defer cancel()
	harness.Check(p.t, chromedp.Do(ctx, steps...))
}

// await waits until a JavaScript expression is truthy, across navigations.
func (p *personTab) await(expression string) {
	p.t.Helper()
	defer p.logIfFailed()
	harness.Eventually(p.t, expression, func() bool {
		ctx, cancel := context.WithTimeout(p.ctx, harness.Patience)
		defer cancel()
		met, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return met
	})
}

func (p *personTab) logIfFailed() {
	if !p.t.Failed() {
		return
	}
	ctx, cancel := context.WithTimeout(p.ctx, harness.Patience)
	defer cancel()
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
	p.t.Logf("the tab shows (%v):\n%s", err, text)
}

func (p *personTab) awaitText(text string) {
	p.t.Helper()
	p.await("document.body.innerText.includes(" + strconv.Quote(text) + ")")
}
