package export

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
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
	order := wire.Write{Method: "POST", Host: "localhost:3000", Path: "/orders/:param", Fields: []string{"name", "gift"}}
	check(t, run.AddWrite(record.Write{Write: order}))
	check(t, run.AddWrite(record.Write{Call: 1, Write: wire.Write{Method: "POST", Host: "localhost:3000", Path: "/on-load"}}))
	_, err = run.Finish(record.OutcomePassed, "")
	check(t, err)
	stored, err := record.Open("", run.Dir())
	check(t, err)
	return stored
}

func order(t *testing.T) *Draft {
	t.Helper()
	type args = map[string]any
	draft, err := FromRun(storedRun(t, "shows 'Order placed'",
		record.Call{Tool: "read_page"},
		record.Call{Tool: "navigate", Args: args{"url": "http://localhost:3000/cart"}},
		record.Call{Tool: "click_index", Control: &record.Control{Role: "button", Name: "Change", Rank: 1, Equals: 3}},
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
