package record

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
)

func fill(name, input, value string) Call {
	return Call{Tool: "fill", Args: map[string]any{"label": name, "value": value},
		Fields: []Control{{Name: name, Input: input}}}
}

// wantNowhere looks at the folder as it would stay if the process were killed now.
func wantNowhere(t *testing.T, run *Run, text string) {
	t.Helper()
	for _, name := range []string{SummaryFile, TraceFile, WritesFile} {
		data, err := os.ReadFile(filepath.Join(run.Dir(), name))
		check(t, err)
		if strings.Contains(strings.ToLower(string(data)), strings.ToLower(text)) {
			t.Errorf("%s holds %q: %s", name, text, data)
		}
	}
}

func TestAPasswordIsRemovedFromWhatWasStoredBeforeItWasTyped(t *testing.T) {
	for _, password := range []string{"zqpw", `zq-Tr0ub"4dor&much-longer-than-its-placeholder`} {
		run := newRun(t)
		check(t, run.Update(func(s *Summary) { s.Goal, s.Criterion = "Sign in with "+password, "'"+password+" works'" }))
		check(t, run.AddCall(Call{Tool: "note", Args: map[string]any{"text": "I will try " + password}}))
		check(t, run.AddCall(Call{Tool: "click", Result: "Hint: " + password, Control: &Control{Name: "Rope"}}))
		check(t, run.AddWrite(Write{Call: 1, Write: traffic.Write{Path: "/rope", Cause: policy.Cause{Name: password}}}))
		run.AddRefusal("forbidden", "'Delete "+password+"' was not pressed")
		check(t, run.AddCall(fill("Search", "search", "rope")))
		check(t, run.AddCall(fill("Password", "password", password)))
		check(t, run.AddCall(Call{Tool: "read_page"}))
		wantNowhere(t, run, "zq")

		stored := reopen(t, run)
		calls, err := stored.Calls()
		check(t, err)
		writes, err := stored.Writes()
		check(t, err)
		if !stored.Live || len(calls) != 5 || stored.Summary.Goal != "Sign in with {{typed:2}}" {
			t.Fatalf("got %+v with %+v", stored, calls)
		}
		if calls[1].Result != "Hint: {{typed:2}}" || calls[1].Control.Name != "Rope" || writes[0].Path != "/rope" {
			t.Errorf("got %+v and %+v", calls[1], writes)
		}
	}
}

func TestAWordOfTheGoalLeavesTheFirstCallOnceItIsTyped(t *testing.T) {
	const goal = "Rename it to Zqplan"
	run := newRun(t)
	check(t, run.Update(func(s *Summary) { s.Goal = goal }))
	check(t, run.AddCall(Call{Tool: "session_start", Args: map[string]any{"goal": goal}, Result: "Goal: " + goal}))
	check(t, run.AddCall(fill("Name", "text", "Zqplan")))
	wantNowhere(t, run, "zq")
}

func TestWhatAPersonTypedLeavesTheirWrites(t *testing.T) {
	run := newRun(t)
	write := Write{Write: traffic.Write{Method: "PUT", Path: "/tags/zqplan"}}
	check(t, run.AddWrite(write))
	check(t, run.LearnTyped("zqplan"))
	check(t, run.AddWrite(write))
	wantNowhere(t, run, "zq")
}

func TestExpectedValuesAreNeverStored(t *testing.T) {
	run := newRun(t)
	values := map[string]string{"title": "zq typed", "kind": "zq chosen", "key": "{{secret:KEY}}"}
	expected := []ExpectedWrite{{Method: "POST", Path: "/notes", Values: values}}
	check(t, run.Update(func(s *Summary) { s.ExpectedWrites = expected }))
	check(t, run.AddCall(Call{Tool: "session_start", Args: map[string]any{"expected_writes": expected}}))
	wantNowhere(t, run, "zq")
	check(t, run.AddCall(fill("Title", "text", "zq typed")))
	want := map[string]string{"title": "{{typed:1}}", "kind": "{{typed}}", "key": "{{secret:KEY}}"}
	if got := reopen(t, run).Summary.ExpectedWrites[0].Values; !maps.Equal(got, want) || values["kind"] != "zq chosen" {
		t.Errorf("stored %v, and the caller has %v", got, values)
	}
}

func TestAnswersAndNamedReadsPassTheDoorAndKeepADryRun(t *testing.T) {
	run := newRun(t)
	check(t, run.AddCall(fill("Tag", "text", "zqplan")))
	read := Write{Call: 1, Write: traffic.Write{Method: "POST", Host: "shop.test", Path: "/zqplan/search"}}
	check(t, run.AddNamedRead(read))
	check(t, run.AddNamedRead(read))
	check(t, run.AddAnswer(Answer{Request: read.String(), Control: "Find zqplan", Answer: "once", Sent: true}))
	wantNowhere(t, run, "zq")
	got := reopen(t, run).Summary
	want := []NamedRead{{Request: "POST shop.test/:param/search", Call: 1, Count: 2}}
	if !got.DryRun || *got.AllowedWrites != 0 || !slices.Equal(got.NamedReads, want) || len(got.Answers) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestATypedWordLeavesAWrite(t *testing.T) {
	run := newRun(t)
	write := traffic.Write{
		Method: "PUT", Path: "/tags/zq-plan/items", Fields: []string{"name", "tags[zqPlan]"}, Query: []string{"zq_plan"},
		Action: "zqplan", ActionField: "do", Cause: policy.Cause{Name: "Keep Zq plan"},
	}
	check(t, run.AddWrite(Write{Call: 0, Write: write})) // the page saves as it is typed into
	check(t, run.AddCall(fill("Tag", "text", "Zq plan")))
	check(t, run.AddWrite(Write{Call: 1, Write: write}))
	check(t, run.AddSuspectedWrite(Write{Call: 1, Write: write}))
	check(t, run.Update(func(s *Summary) {
		s.Matched, s.CausedWrites = []string{"Saved Zq plan"},
			[]string{write.String()}
	}))
	wantNowhere(t, run, "zq")

	writes, err := reopen(t, run).Writes()
	check(t, err)
	for _, w := range append(writes, run.Summary().SuspectedWrites[0]) {
		if w.Path != "/tags/:param/items" || !slices.Equal(w.Fields, []string{"name"}) || w.UnnamedFields != 1 {
			t.Errorf("got %+v", w)
		}
	}
	if len(writes) != 2 || write.Fields[1] != "tags[zqPlan]" {
		t.Errorf("stored %+v, and the caller has %+v", writes, write)
	}
}

func TestATokenOfAnAddressIsRemovedWhereAPageRepeatsIt(t *testing.T) {
	const token = "9fKq2LxT7vBn4RzW8cYd"
	run := newRun(t)
	check(t, run.AddCall(Call{Tool: "click", URL: "https://shop.example/invite/" + token,
		Result: "Your code is " + token}))
	check(t, run.Update(func(s *Summary) { s.Matched = []string{"Welcome, " + token} }))
	wantNowhere(t, run, token)
}

func TestATokenThatALinkShowedLeavesOnceItsAddressIsOpened(t *testing.T) {
	const token = "9fKq2LxT7vBn4RzW8cYd"
	for _, address := range []string{"/invite/" + token, "/join?api_key=" + token} {
		run := newRun(t)
		check(t, run.AddCall(Call{Tool: "read_page", Result: "[1] link '" + token + "'"}))
		check(t, run.AddCall(Call{Tool: "click", URL: "https://shop.example" + address, Control: &Control{Name: token}}))
		wantNowhere(t, run, token)
	}
}

func TestASentWriteIsListedPastTheCapOrFails(t *testing.T) {
	run := newRun(t)
	run.listed = MaxListedWrites
	sent := Write{Write: traffic.Write{Method: "POST", Sent: true}}
	check(t, run.AddWrite(sent))
	if writes, err := reopen(t, run).Writes(); err != nil || len(writes) != 1 {
		t.Errorf("got %+v, %v", writes, err)
	}
	check(t, run.writes.close())
	if run.AddWrite(sent) == nil {
		t.Error("a write that was not stored gave no error")
	}
}
