package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/theseus/theseus/internal/explore"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
)

const hostile = "</title></pre></style><script>alert(1)</script><iframe src=x onload=alert(1)>\"'&amp;\x1b[2J\u202e\x00"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func smallPNG(t *testing.T) []byte {
	t.Helper()
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	return picture.Bytes()
}

// newRun records a pass whose every text ends in suffix.
func newRun(t *testing.T, suffix string) string {
	t.Helper()
	run, err := record.Create(t.TempDir())
	check(t, err)
	check(t, run.Update(func(s *record.Summary) {
		s.StartURL, s.Goal, s.Criterion = "http://shop.test/"+suffix, "Order"+suffix, "'Order placed'"+suffix
		s.Profile, s.WriteBlockGaps = &record.Profile{File: "shop.yaml" + suffix}, []string{"a gap" + suffix}
	}))
	screenshot, err := run.SaveScreenshot(smallPNG(t), "image/png")
	check(t, err)
	write := traffic.Write{Method: "POST", Host: "shop.test", Path: "/orders" + suffix, Fields: []string{"name" + suffix}}
	check(t, run.AddWrite(record.Write{Call: 0, Write: write}))
	check(t, run.AddCall(record.Call{
		Tool: "click", Control: &record.Control{Role: "button", Name: "Place order" + suffix}, Screenshot: screenshot,
		Result: "Clicked" + suffix + "\nMore" + suffix + "\n[theseus] call 1 of 30, 899 s of browser time left",
	}))
	run.AddRefusal("forbidden", "button 'Delete'"+suffix)
	check(t, run.AddCall(record.Call{Tool: "click", Args: map[string]any{"target": suffix}, Failed: true,
		Fault: "forbidden"}))
	check(t, run.AddCall(record.Call{Tool: "fill", Failed: true, Result: "No such field" + suffix, Screenshot: suffix}))
	check(t, run.AddSuspectedWrite(record.Write{Write: traffic.Write{Method: "GET", Path: "/flip" + suffix, Why: suffix}}))
	check(t, run.AddNamedRead(record.Write{Write: traffic.Write{Method: "POST", Path: "/search" + suffix}}))
	check(t, run.AddAnswer(record.Answer{Request: "POST /pay" + suffix, Control: "Pay" + suffix, Answer: "no"}))
	check(t, run.Update(func(s *record.Summary) {
		s.Matched, s.CausedWrites = []string{"Thanks. Order placed" + suffix}, []string{"POST /orders, held" + suffix}
		s.ExpectedWrites = []record.ExpectedWrite{{Method: "POST", Path: "/orders", Values: map[string]string{"qty": "3"}}}
		s.Picture, s.DroppedLimits = screenshot, []string{"memory" + suffix}
	}))
	_, err = run.Finish(record.OutcomePassed, suffix, record.CaveatSimulated)
	check(t, err)
	return run.Dir()
}

type document struct{ *html.Node }

func written(t *testing.T, runDir string) document {
	t.Helper()
	path, err := Write(runDir)
	check(t, err)
	data, err := os.ReadFile(path)
	check(t, err)
	root, err := html.Parse(bytes.NewReader(data))
	check(t, err)
	return document{root}
}

func (d document) all(tag string) []document {
	var found []document
	for node := range d.Descendants() {
		if node.Type == html.ElementNode && node.Data == tag {
			found = append(found, document{node})
		}
	}
	return found
}

func (d document) text() string {
	var text strings.Builder
	for node := range d.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}

func (d document) mustSay(t *testing.T, inOrder ...string) {
	t.Helper()
	text := d.all("body")[0].text()
	for _, phrase := range inOrder {
		var found bool
		if _, text, found = strings.Cut(text, phrase); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", phrase, d.all("body")[0].text())
		}
	}
}

// addExploration stores the format's fixture, with suffix after every text that comes from a site.
func addExploration(t *testing.T, runDir, suffix string) {
	t.Helper()
	data, err := os.ReadFile("../../explore/testdata/format-1.json")
	check(t, err)
	quoted, err := json.Marshal(suffix)
	check(t, err)
	data = regexp.MustCompile(`"(message|name|title|url|page|template|parent|role)": "[^"]*"`).ReplaceAllFunc(data,
		func(pair []byte) []byte {
			return slices.Concat(pair[:len(pair)-1], quoted[1:])
		})
	check(t, os.WriteFile(filepath.Join(runDir, explore.ReportFile), data, 0o600))
}

func TestAnAgentsRun(t *testing.T) {
	page := written(t, newRun(t, ""))
	page.mustSay(t, "Passed, with caveats", "Thanks. Order placed", "the server never confirmed it", "a gap", "memory",
		"may have changed the site", "'Order placed'", "POST /orders with qty", "POST /orders, held",
		"Suspected writes", "GET /flip", "A person's answers", "no POST /pay", "'Pay'",
		"Timeline", "button 'Place order'", "held POST /orders", "refused", "failed",
		"Writes", "shop.test/orders", "name", "Sent as reads", "POST /search",
		"Refusals", "button 'Delete'", "Errors", "No such field")
	if n := len(page.all("img")); n != 2 || strings.Contains(page.text(), "browser time left") {
		t.Errorf("%d pictures in:\n%s", n, page.text())
	}
}

func TestOnlyAPlainPassOrASavedFileIsGreen(t *testing.T) {
	simulated := []record.Caveat{record.CaveatSimulated}
	for _, c := range []struct {
		summary    record.Summary
		tone, says string
	}{
		{record.Summary{Outcome: record.OutcomePassed}, toneGood, "met its criterion"},
		{record.Summary{Outcome: record.OutcomePassed, Caveats: simulated}, toneWarn, "never confirmed"},
		{record.Summary{Outcome: record.OutcomePassed, Caveats: simulated, WritesOnly: true}, toneWarn, "never saw"},
		{record.Summary{Outcome: record.OutcomeGaveUp}, toneBad, "given up"},
		{record.Summary{Kind: "login", Outcome: record.OutcomeSaved}, toneGood, "The sign-in was saved."},
		{record.Summary{Kind: "record", Outcome: record.OutcomeEnded}, tonePlain, "The recording has ended."},
	} {
		run, err := record.Create(t.TempDir())
		check(t, err)
		check(t, run.Update(func(s *record.Summary) { s.Kind, s.WritesOnly = c.summary.Kind, c.summary.WritesOnly }))
		_, err = run.Finish(c.summary.Outcome, "", c.summary.Caveats...)
		check(t, err)
		card := written(t, run.Dir()).all("section")[0]
		if !strings.HasSuffix(card.Attr[0].Val, c.tone) || !strings.Contains(card.text(), c.says) {
			t.Errorf("%+v has the class %q and says %s", c.summary, card.Attr[0].Val, card.text())
		}
	}
}

func TestAFlowsVerdictOverridesItsSessions(t *testing.T) {
	dir := newRun(t, "")
	check(t, SaveFlowResult(dir, FlowResult{File: "order.yaml", Problem: "order.yaml:9: no POST /pay"}))
	written(t, dir).mustSay(t, "Failed", "order.yaml:9: no POST /pay", "Timeline")
}

func TestAnExploration(t *testing.T) {
	dir := newRun(t, "")
	addExploration(t, dir, "")
	written(t, dir).mustSay(t, "Failed", "2 errors, in 3 pages", "/item/1 answered 500", "open /",
		"click link 'Anchor rope'",
		"POST /order", "button 'Order'", "fill in 'Name'", "Site map", "/item/:id", "10 pages, 2 opened", "Sign out",
		"Timeline")
}

func TestARunThatIsGoingOrLive(t *testing.T) {
	run, err := record.Create(t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, run.Discard()) })
	check(t, run.WritesAreLive())
	written(t, run.Dir()).mustSay(t, "Running", "may have changed the site", "No call was made")
}

func TestHostileTextStaysText(t *testing.T) {
	agent, flow, exploration := newRun(t, hostile), newRun(t, hostile), newRun(t, hostile)
	check(t, SaveFlowResult(flow, FlowResult{File: hostile, Problem: hostile, Screenshot: hostile}))
	addExploration(t, exploration, hostile)
	for _, dir := range []string{agent, flow, exploration} {
		page := written(t, dir)
		page.mustSay(t, `<script>alert(1)</script><iframe src=x onload=alert(1)>"'&amp;\x1b[2J\u202e`)
		if len(page.all("script"))+len(page.all("iframe")) > 0 || strings.ContainsAny(page.text(), "\x1b\u202e\x00") {
			t.Errorf("markup or a control character got into the report")
		}
		for node := range page.Descendants() {
			for _, a := range node.Attr {
				leadsOut := a.Key == "href" && !strings.HasPrefix(a.Val, "#") || a.Key == "src" &&
					!strings.HasPrefix(a.Val, "data:image/png;")
				if leadsOut || a.Key == "style" || strings.HasPrefix(a.Key, "on") {
					t.Errorf("<%s %s=%q>", node.Data, a.Key, a.Val)
				}
			}
		}
	}
}

func TestThePolicyAllowsOnlyTheStyleSheetAndPictures(t *testing.T) {
	page := written(t, newRun(t, ""))
	sum := sha256.Sum256([]byte(page.all("style")[0].text()))
	want := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'sha256-" +
		base64.StdEncoding.EncodeToString(sum[:]) + "'"
	if got := page.all("meta")[1].Attr[1].Val; got != want {
		t.Errorf("the policy is %q, want %q", got, want)
	}
}

func TestOnlyPicturesInsideTheRunAreEmbedded(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "run")
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.WriteFile(filepath.Join(outside, "private.png"), smallPNG(t), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "good.png"), smallPNG(t), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "text.png"), []byte("<svg onload=alert(1)>"), 0o600))
	check(t, os.Symlink(filepath.Join(outside, "private.png"), filepath.Join(dir, "link.png")))
	pictures := &album{dir: dir, used: maxPicturesBytes - len(smallPNG(t))}
	for _, name := range []string{"../private.png", filepath.Join(outside, "private.png"), "link.png", "text.png",
		"missing.png"} {
		if pictures.take(name).Source != "" {
			t.Errorf("%s was embedded", name)
		}
	}
	if pictures.take("good.png").Source == "" || pictures.take("good.png").Source != "" {
		t.Error("there is room for exactly one picture")
	}
}

func TestANewerFormatLeavesTheOldReport(t *testing.T) {
	for _, name := range []string{flowFile, explore.ReportFile} {
		dir := newRun(t, "")
		written(t, dir)
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(`{"format": 2, "passed": "yes"}`), 0o600))
		if _, err := Write(dir); err == nil || !strings.Contains(err.Error(), "upgrade Theseus") {
			t.Errorf("%s: got %v", name, err)
		}
		if info, err := os.Stat(filepath.Join(dir, File)); err != nil || info.Size() == 0 {
			t.Errorf("%s: the earlier report is gone: %v", name, err)
		}
	}
}
