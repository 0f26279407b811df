package export

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

const hostileName = "\"); steal(`${HOME}`) // \\ '''\u202e\x1b[2J </script> #{x}: é"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func only(role, name, input string) record.Control {
	return record.Control{Role: role, Name: name, Input: input, Rank: 1, Equals: 1}
}

// storedRun records calls as a session does, so that the export sees only what redaction leaves.
func storedRun(t *testing.T, criterion string, calls ...record.Call) *record.Stored {
	t.Helper()
	run, err := record.Create(t.TempDir())
	check(t, err)
	check(t, run.Update(func(s *record.Summary) {
		s.StartURL, s.Criterion, s.Goal = "http://localhost:3000/shop?token=opensesame", criterion, "Place an order"
	}))
	for _, call := range calls {
		check(t, run.AddCall(call))
	}
	order := traffic.Write{Method: "POST", Host: "localhost:3000", Path: "/orders/:param", Fields: []string{"name", "gift"}}
	order.Cause.Timing = policy.OnAction
	check(t, run.AddWrite(record.Write{Call: len(calls) - 2, Write: order}))
	check(t, run.AddWrite(record.Write{Call: 1, Write: traffic.Write{Method: "POST", Host: "localhost:3000", Path: "/on-load"}}))
	_, err = run.Finish(record.OutcomePassed, "")
	check(t, err)
	stored, err := record.Open("", run.Dir())
	check(t, err)
	return stored
}

func order(t *testing.T) *Draft {
	t.Helper()
	type args = map[string]any
	draft, err := FromRun(storedRun(t, "shows 'Order placed' or 'Thanks', and does not show 'Error'",
		record.Call{Tool: "session_start", Args: args{"device": "phone"}},
		record.Call{Tool: "navigate", Args: args{"url": "http://localhost:3000/cart"}},
		record.Call{Tool: "click_index", Control: &record.Control{Role: "button", Name: "Change", Rank: 1, Equals: 3}, Loaded: true},
		record.Call{Tool: "click", Failed: true, Control: new(only("button", "Delete", ""))},
		record.Call{
			Tool: "fill", Args: args{"fields": []args{{"value": "Ada Lovelace"}, {"value": "Large"}, {"value": "yes"}, {"value": "false"}, {"value": ""}}},
			Fields: []record.Control{
				only("textbox", "Name", "text"), only("combobox", "Size", "select"), only("checkbox", "Gift wrap", "checkbox"),
				only("switch", "News", "checkbox"), only("textbox", "Coupon", "text"),
			},
		},
		record.Call{Tool: "fill", Args: args{"value": "{{secret:PIN}}"}, Fields: []record.Control{{Role: "textbox", Name: "PIN", Input: "password", Frame: "Pay", Rank: 1, Equals: 1}}},
		record.Call{Tool: "wait_for", Args: args{"description": "'Hello, Ada Lovelace'", "ms": 20000}},
		record.Call{Tool: "click", Control: new(only("link", hostileName, "")), OpenedTab: true},
		record.Call{Tool: "tabs", Args: args{"action": "close"}},
		record.Call{Tool: "submit", Control: new(only("button", "Order for Ada Lovelace", ""))},
		record.Call{Tool: "dialog", Args: args{"accept": true, "text": "Ring twice"}},
		record.Call{Tool: "assert_state"},
	))
	check(t, err)
	return draft
}

func TestExportsMatchTheirFiles(t *testing.T) {
	draft := order(t)
	for format, name := range map[string]string{"flow": "order.yaml", "playwright-ts": "order.spec.ts", "playwright-python": "test_order.py"} {
		got, err := draft.Render(format)
		check(t, err)
		file := filepath.Join("testdata", name)
		if *update {
			check(t, os.WriteFile(file, got, 0o600))
		}
		want, err := os.ReadFile(file)
		check(t, err)
		if string(got) != string(want) {
			t.Errorf("%s differs from %s:\n%s", format, file, got)
		}
	}
	if got := strings.Join(draft.Warnings, "\n"); !strings.Contains(got, "call 3 (click) failed") || !strings.Contains(got, "FLOW_TOKEN, FLOW_NAME, FLOW_SIZE, FLOW_ANSWER") {
		t.Errorf("warnings:\n%s", got)
	}
}

func TestPageTextNamesNoVariable(t *testing.T) {
	data, err := order(t).Render("flow")
	check(t, err)
	f, err := flow.Parse("order.yaml", data)
	check(t, err)
	for _, variable := range f.Used() {
		if !strings.HasPrefix(variable.Name, "FLOW_") {
			t.Errorf("the flow reads %s", variable.Name)
		}
	}
}

func TestRunsThatCannotBeExported(t *testing.T) {
	for want, run := range map[string]*record.Stored{
		"has no success criterion":   storedRun(t, ""),
		"does not say which control": storedRun(t, "'Done'", record.Call{Tool: "click"}),
	} {
		if _, err := FromRun(run); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// runOnDisk writes a run's files as they are given, as an earlier version might have.
func runOnDisk(t *testing.T, summary record.Summary, calls []record.Call, writes ...record.Write) *record.Stored {
	t.Helper()
	run := &record.Stored{Dir: t.TempDir(), Summary: summary}
	var trace, captured strings.Builder
	for i, call := range calls {
		call.Number = i
		check(t, json.NewEncoder(&trace).Encode(call))
	}
	for _, write := range writes {
		check(t, json.NewEncoder(&captured).Encode(write))
	}
	check(t, os.WriteFile(filepath.Join(run.Dir, record.TraceFile), []byte(trace.String()), 0o600))
	check(t, os.WriteFile(filepath.Join(run.Dir, record.WritesFile), []byte(captured.String()), 0o600))
	return run
}

func render(t *testing.T, run *record.Stored, format string) string {
	t.Helper()
	draft, err := FromRun(run)
	check(t, err)
	data, err := draft.Render(format)
	check(t, err)
	return string(data)
}

func TestNoExportHoldsATokenThatAnOldRunKept(t *testing.T) {
	const token = "Zk3j9Qw8Lm2Xp7Rt5Vb1Nc4Yd6Hs0Ga"
	address := "http://a.test/invite/" + token
	run := runOnDisk(t, record.Summary{StartURL: address, Criterion: "'Code " + token + "'", Goal: "Use " + token}, []record.Call{
		{Tool: "session_start", URL: address},
		{Tool: "navigate", Args: map[string]any{"url": address}},
		{Tool: "click", Control: new(only("button", "Join "+token, ""))},
		{Tool: "fill", Args: map[string]any{"value_length": 3, "value_typed": 1}, Fields: []record.Control{only("textbox", token, "text")}},
	}, record.Write{Call: 2, Write: traffic.Write{Method: "POST", Host: "a.test", Path: "/invite/" + token}})
	for _, format := range Formats {
		got := render(t, run, format)
		if strings.Contains(strings.ToUpper(got), strings.ToUpper(token)) || !strings.Contains(got, "POST /invite/:param") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestExpectedWritesAreCarriedOver(t *testing.T) {
	order := traffic.Write{Method: "POST", Host: "a.test", Path: "/pay", Cause: policy.Cause{Timing: policy.OnAction}}
	run := runOnDisk(t, record.Summary{StartURL: "http://a.test/", ExpectedWrites: []record.ExpectedWrite{
		{Method: "POST", Path: "/pay/REDACTED", Values: map[string]string{"name": "{{typed:1}}", "qty": "{{typed}}"}},
	}}, []record.Call{
		{Tool: "fill", Args: map[string]any{"value_length": 3, "value_typed": 1}, Fields: []record.Control{only("textbox", "Name", "text")}},
		{Tool: "click", Control: new(only("button", "Pay", "")), Failed: true, Fault: "boundary"},
	}, record.Write{Call: 1, Write: order})
	const want = "  - click: button 'Pay'\n\nwrites:\n  - method: POST\n    path: /pay/*\n    values:\n      name: ${FLOW_NAME}\n      qty: ${FLOW_QTY}\n"
	if got := render(t, run, "flow"); !strings.HasSuffix(got, want) || strings.Contains(got, "criterion") {
		t.Errorf("the flow is\n%s", got)
	}
	if got := render(t, run, "playwright-ts"); !strings.Contains(got, `values: {"name": values.FLOW_NAME, "qty": values.FLOW_QTY}`) ||
		!strings.Contains(got, `test("POST /pay/*"`) {
		t.Errorf("the test is\n%s", got)
	}
}

func TestARunOfTooManyStepsIsRefusedAtTheLimit(t *testing.T) {
	calls := make([]record.Call, 10_000)
	for i := range calls {
		calls[i] = record.Call{
			Tool: "fill", Args: map[string]any{"value_length": 3, "value_typed": i + 1},
			Fields: []record.Control{only("textbox", "Name", "text")},
		}
	}
	// A refusal that came only after all the calls would be this one's.
	calls[flow.MaxSteps+1] = record.Call{Tool: "click"}
	_, err := FromRun(runOnDisk(t, record.Summary{StartURL: "http://a.test/", Criterion: "'Done'"}, calls))
	if err == nil || !strings.Contains(err.Error(), "more than the 1000 steps") {
		t.Errorf("got %v", err)
	}
}

func TestEveryActionIsWritten(t *testing.T) {
	for _, action := range flow.Actions() {
		step := flow.Step{Action: action, Target: flow.Target{Name: "A"}, To: flow.Target{Name: "B"}, Text: "down", Tab: 1}
		for _, format := range Formats[1:] {
			with, err := (&Draft{Flow: &flow.Flow{Steps: []flow.Step{step}}}).Render(format)
			check(t, err)
			without, err := (&Draft{Flow: &flow.Flow{}}).Render(format)
			check(t, err)
			if string(with) == string(without) {
				t.Errorf("%s leaves out %s", format, action)
			}
		}
	}
}

func TestPageTextInAnExportIsNoCICommand(t *testing.T) {
	const name = "a##[error]b"
	run := runOnDisk(t, record.Summary{StartURL: "http://a.test/", Criterion: "'" + name + "'"}, []record.Call{
		{Tool: "fill", Args: map[string]any{"value_length": 3, "value_typed": 1}, Fields: []record.Control{only("textbox", name, "text")}},
	})
	for _, format := range Formats {
		if got := render(t, run, format); strings.Contains(got, "##[") || !strings.Contains(got, `a##\u005berror]b`) {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}
