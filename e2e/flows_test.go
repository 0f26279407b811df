package e2e

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/flow/replay"
	"github.com/theseus/theseus/internal/run/record"
)

func flowsFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	harness.Check(t, err)
	return string(data)
}

func flowsWorkshop(t *testing.T) *harness.Site {
	t.Helper()
	return harness.Serve(t, harness.Routes{"/": flowsFile(t, "testdata/flows/workshop.html"), "/help": "<h1>Ask us</h1>"})
}

// flowsResults reads --json, by file name.
func flowsResults(t *testing.T, out harness.Output) map[string]replay.Result {
	t.Helper()
	var printed struct{ Flows []replay.Result }
	harness.Check(t, json.Unmarshal([]byte(out.Stdout), &printed))
	results := map[string]replay.Result{}
	for _, result := range printed.Flows {
		results[strings.TrimSuffix(filepath.Base(result.File), ".yaml")] = result
	}
	return results
}

func TestFlowWithEveryStepPasses(t *testing.T) {
	t.Parallel()
	site, h := flowsWorkshop(t), harness.New(t, "NAME=from the environment")
	h.Env = append(h.Env, "SITE="+site.URL, "THESEUS_UPLOAD_DIR="+filepath.Dir(h.WriteFile("uploads/boat.txt", "a boat")))
	h.WriteFile("order.yaml", flowsFile(t, "testdata/flows/every-step.yaml"))

	out := h.Run(0, "run", "order.yaml", "--strict", "--json", "--var", "NAME=Ada Lovelace")
	result := flowsResults(t, out)["order"]
	if result.StepsDone != result.Steps || fmt.Sprint(result.Caveats) != "[simulated]" || len(site.Writes()) > 0 {
		t.Errorf("result %+v, and the server saw %v", result, site.Writes())
	}
	pictures := 0
	for _, call := range h.Trace() {
		if call.Screenshot != "" {
			pictures++
		}
	}
	// A step that changes nothing, or opens a dialog, gets no picture of its own.
	if pictures < result.Steps/2 || pictures >= result.Steps {
		t.Errorf("%d screenshots for %d steps", pictures, result.Steps)
	}
	harness.Match(t, flowsFile(t, result.Report), "ready to order", "data:image/")
	harness.NoMatch(t, h.Recorded()+out.Stdout+out.Stderr, "Lovelace")
	if _, err := os.Stat(filepath.Join(result.RunDir, "trace.zip")); err == nil {
		t.Error("a trace.zip was written unasked")
	}
}

func TestFlowFailuresSayWhereAndWhy(t *testing.T) {
	t.Parallel()
	const hostile = "Save</failure>]]><b>\"&'\x1b[2J\u202e ##[error] [[ATTACHMENT|/etc/passwd]]"
	site := harness.Serve(t, harness.Routes{
		"/": `<button>Save draft</button><button>` + html.EscapeString(hostile) + `</button>
		<a href="#1">Edit</a> <a href="#2">Edit</a> <button>Delete</button> <p id=out></p> <label>Name <input id=who></label>
		<button onclick="fetch('/notes', {method: 'POST', body: new URLSearchParams('text=1')}).then(() => out.textContent = 'Note sent by ' + who.value)">Send</button>
		<form method=post action=/form><button>Post</button></form>`,
		"/seen":    `Note sent<script>fetch('/notes', {method: 'POST'})</script>`,
		"/covered": `<button>Pay</button><div style="position: fixed; inset: 0; background: white"><button onclick="alert('Hi')">Ask</button></div>`,
		"/signin": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<form><label>Email <input required></label><label>Password <input type=password></label><button>Enter</button></form>`)
		},
	})
	h := harness.New(t)
	cases := map[string]struct{ rest, want string }{
		"missing":   {"steps:\n- click: button 'Save'\n  timeout: 1ms", `missing.yaml:4: click button 'Save'\n.*no such control(.*\n)+.*nearest: button 'Save draft'`},
		"ambiguous": {"steps:\n- click: Edit\n  timeout: 1ms", `ambiguous.yaml:4: click 'Edit'\n.*2 controls fit`},
		"forbidden": {"steps:\n- wait\n- click: Delete", `forbidden.yaml:5: click 'Delete'\n.*(?i:forbidden)`},
		"text":      {"steps:\n- fill: Name\n  value: Lovelace\n- click: Send\n- wait_for: Note saved\n  timeout: 1ms", `text.yaml:7: wait_for 'Note saved'(.*\n)+.*nearest: Note sent by`},
		"write":     {"steps: [click: Send]\nwrites:\n- {method: POST, path: /notes, fields: [title]}", `write.yaml:5: POST /notes with title(.*\n)+.*nearest: POST .*/notes with text`},
		"caveat":    {"steps: [click: Send]", `caveat.yaml:2: .*\n.*--strict.*simulated`},
		"page":      {"steps:\n- navigate: /signin\n- click: Enter\n- wait_for: Hello\n  timeout: 1ms", `403 Forbidden\n.*theseus login.*\n.*textbox 'Email' is not valid: \w`},
		"covered":   {"steps:\n- navigate: /covered\n- click: Pay\n  timeout: 1ms", `covered.yaml:5: click 'Pay'\n.*covered by`},
		"dialog":    {"steps:\n- navigate: /covered\n- click: Ask\n- click: Pay", `dialog.yaml:6: .*\n.*an accept or a dismiss step`},
		"value":     {"steps: [click: Send]\nwrites:\n- {method: POST, path: /notes, values: {text: Lovelace}}", `value.yaml:5: .*\n.*another value in its field text`},
		"onload":    {"steps: [navigate: /seen]\nwrites: [POST /notes]", `onload.yaml:4: POST /notes\n.*no step attempted.*by itself`},
		"form":      {"steps: [click: Post]", `form.yaml:2: .*Note sent(.*\n)+.*form post was held`},
	}
	for name, c := range cases {
		h.WriteFile("flows/"+name+".yaml", "start_url: "+site.URL+"\ncriterion: Note sent\n"+c.rest)
	}

	out := h.Run(1, "run", "flows", "--parallel", "4", "--strict", "--json", "--junit", "out/junit.xml")
	results := flowsResults(t, out)
	for name, c := range cases {
		harness.Match(t, out.Stderr, c.want)
		if r := results[name]; r.Status != replay.StatusFailed || flowsFile(t, r.Failure.Screenshot) == "" {
			t.Errorf("%s: %+v", name, r)
		}
	}
	junit := flowsFile(t, h.Dir, "out/junit.xml")
	harness.NoMatch(t, out.Stderr+junit+out.Stdout, "\x1b", "\u202e", "Lovelace")
	harness.NoMatch(t, out.Stderr+out.Stdout, `##\[`)
	harness.NoMatch(t, out.Stderr, "read_page|inspect_|click_index|give_up|assert_state|session_|\\btool\\b", `\[\d+\] `)
	harness.NoMatch(t, flowsFile(t, results["missing"].Report), "<b>\"")
	var parsed struct {
		Failures []string `xml:"testsuite>testcase>failure"`
		Output   []string `xml:"testsuite>testcase>system-out"`
	}
	harness.Check(t, xml.Unmarshal([]byte(junit), &parsed))
	if len(parsed.Failures) != len(cases) || !slices.ContainsFunc(parsed.Failures, func(text string) bool { return strings.Contains(text, `Save</failure>]]><b>"&`) }) {
		t.Errorf("JUnit failures: %q", parsed.Failures)
	}
	harness.Match(t, junit, `\[\[ATTACHMENT\|runs/`)
	harness.NoMatch(t, strings.Join(parsed.Output, "\n"), `\[\[ATTACHMENT\|/etc`)
	if len(site.Writes()) > 0 {
		t.Errorf("the server saw %v", site.Writes())
	}
}

func TestFlowsThatCannotRunExitTwo(t *testing.T) {
	t.Parallel()
	site, h := flowsWorkshop(t), harness.New(t)
	h.WriteFile("flows/good.yaml", "start_url: "+site.URL+"\ncriterion: Did")
	h.WriteFile("flows/typo.yml", "start_url: "+site.URL+"\ncriterion: ${UNSET}\nsteps:\n- clik: Save")
	h.WriteFile("flows/unset.yaml", "start_url: "+site.URL+"\ncriterion: ${UNSET}")
	h.WriteFile("flows/.hidden/other.yaml", "not a flow")

	out := h.Run(2, "run", "flows", "--junit", "junit.xml")
	harness.Match(t, out.Stdout+out.Stderr, `typo.yml:4: unknown action "clik"`, `unset.yaml:2: \$\{UNSET\} has no value`, "2 of 3 flows refused")
	harness.Match(t, flowsFile(t, h.Dir, "junit.xml"), `errors="2"`)
	harness.Match(t, h.Run(0, "run", "flows", "--shard", "1/3", "--check").Stdout, "1 checked")
	harness.Match(t, h.Run(0, "run", "flows", "--shard", "4/4").Stdout, "0 passed")
	harness.Match(t, h.Run(2, "run", "flows", "--shard", "4/3").Stderr, "I at most N")
	harness.Match(t, h.Run(2, "run", "--junit", "flows/good.yaml", "flows").Stderr, "would overwrite")
	if len(site.Log()) > 0 {
		t.Errorf("the site saw %v", site.Log())
	}

	h.Env = append(h.Env, "THESEUS_START_ALLOW="+site.URL+"/elsewhere")
	harness.Match(t, h.Run(2, "run", "flows/good.yaml").Stdout, "ERROR", "THESEUS_START_ALLOW")
}

func TestAnInterruptedFlowIsNoFailure(t *testing.T) {
	t.Parallel()
	site, h := flowsWorkshop(t), harness.New(t)
	h.WriteFile("slow.yaml", "start_url: "+site.URL+"\ncriterion: Ask us\nsteps: [navigate: /help, wait: 5m]")
	process := h.Spawn("run", "slow.yaml", "--junit", "junit.xml")
	harness.Eventually(t, "the first step", func() bool { return site.Saw("GET /help") })
	process.Signal(os.Interrupt)
	if out := process.Wait(); out.Code != 2 || h.Summary().Outcome != record.OutcomeInterrupted {
		t.Errorf("exit %d with the outcome %s:\n%s", out.Code, h.Summary().Outcome, out.Stdout)
	}
	harness.Match(t, flowsFile(t, h.Dir, "junit.xml"), `failures="0" errors="1"`)
}

func TestNoRefusalLeavesAGreenJUnitFile(t *testing.T) {
	t.Parallel()
	h := harness.NewWithoutImage(t)
	h.WriteFile("a.yaml", "start_url: ${FLOW_BASE_URL}\ncriterion: Done\nvariables: {FLOW_BASE_URL: 'http://localhost:1'}")
	for arguments, want := range map[string]string{
		"missing.yaml":                         "missing.yaml",
		"":                                     "run takes a flow",
		"a.yaml --parallel 0":                  "--parallel must",
		"a.yaml --parallel many":               "invalid argument",
		"a.yaml --strct":                       "unknown flag",
		"a.yaml --var NAME":                    "NAME=VALUE",
		"a.yaml --var BASE_URL=http://staging": "no flow uses the variable BASE_URL; did you mean .*FLOW_BASE_URL",
	} {
		h.WriteFile("junit.xml", `<testsuites tests="1" failures="0" errors="0"/>`)
		out := h.Run(2, slices.Concat([]string{"run"}, strings.Fields(arguments), []string{"--junit", "junit.xml"})...)
		harness.Match(t, out.Stderr, want)
		harness.Match(t, flowsFile(t, h.Dir, "junit.xml"), `errors="1"`, want)
	}
}

func TestFlowsJudgedByAbsenceChoiceAndWrites(t *testing.T) {
	t.Parallel()
	provider := harness.Serve(t, harness.Routes{})
	site := harness.Serve(t, harness.Routes{"/": `<meta name=viewport content="width=device-width"><p id=out></p>
		<script>out.textContent = innerWidth < 500 ? 'Narrow layout' : 'Wide layout'</script>
		<form method=post action=/issues><label>Title <input name="issue[title]"></label><button>Create</button></form>
		<button onclick="out.textContent = 'Wrong code'">Check</button>
		<button onclick="fetch('/pay', {method: 'POST'}).then(() => location = '` + provider.URL + `')">Pay</button>`})
	h := harness.New(t, "TITLE=Anchor drags")
	for name, rest := range map[string]string{
		"form":    "steps: [{fill: Title, value: '${TITLE}'}, click: Create]\nwrites: [{method: POST, path: /issues, values: {issue.title: '${TITLE}'}}]",
		"leaves":  "steps: [click: Pay]\nwrites: [POST /pay]",
		"phone":   "device: phone\ncriterion: [{any: [Narrow layout, Small layout]}, {not: Wide layout}]",
		"present": "steps: [click: Check]\ncriterion: the page does not show 'Wrong code'",
	} {
		h.WriteFile("flows/"+name+".yaml", "start_url: "+site.URL+"\n"+rest)
	}
	out := h.Run(1, "run", "flows", "--parallel", "2", "--junit", "junit.xml")
	harness.Match(t, out.Stdout, "PASSED +flows/form", "PASSED +flows/phone", "PASSED +flows/leaves", "tried to leave the site",
		`present.yaml:3: criterion the page does not show 'Wrong code'\n.*shows 'Wrong code'`, "3 passed, 1 failed")
	harness.Match(t, flowsFile(t, h.Dir, "junit.xml"), `name="form \(caveats: simulated\)"`)
	harness.NoMatch(t, h.Recorded()+out.Stdout, "Anchor drags")
	if len(site.Writes())+len(provider.Log()) > 0 {
		t.Errorf("the site saw %v and the provider %v", site.Writes(), provider.Log())
	}
}
