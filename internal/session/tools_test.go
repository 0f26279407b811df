package session

import (
	"context"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

func TestEachToolAsksTheEngineForItsAction(t *testing.T) {
	r := newRig(t)
	r.env["THESEUS_UPLOAD_DIR"] = filepath.Dir(r.file("uploads/a.txt", "text"))
	r.start()
	one, two := new(1.0), new(2.0)
	for _, c := range []struct {
		call tools.Call
		want wire.Action
	}{
		{tools.Click{Target: "save", Double: true}, wire.Action{Kind: wire.ActClick, Index: saveButton, Double: true}},
		{tools.Click{Target: "Save", Right: true}, wire.Action{Kind: wire.ActClick, Index: saveButton, Right: true}},
		{tools.ClickIndex{Index: 3, X: one, Y: two}, wire.Action{Kind: wire.ActClick, Index: 3, Offset: &wire.Point{X: 1, Y: 2}}},
		{tools.Drag{From: 1, To: 3}, wire.Action{Kind: wire.ActDrag, Index: 1, To: 3}},
		{
			tools.Drag{From: 1, FromX: one, FromY: one, ToX: two, ToY: one},
			wire.Action{Kind: wire.ActDrag, Index: 1, To: 1, Offset: &wire.Point{X: 1, Y: 1}, ToOffset: &wire.Point{X: 2, Y: 1}},
		},
		{tools.Fill{Field: tools.Field{Label: "Name", Value: new("Ada")}}, wire.Action{Kind: wire.ActFill, Index: 1, Text: "Ada"}},
		{tools.Submit{}, wire.Action{Kind: wire.ActClick, Index: saveButton}},
		{tools.PressKey{Key: "Enter"}, wire.Action{Kind: wire.ActPress, Text: "Enter"}},
		{tools.Scroll{}, wire.Action{Kind: wire.ActScroll, Text: "down"}},
		{tools.Dialog{Accept: true, Text: "yes"}, wire.Action{Kind: wire.ActAnswer, Accept: true, Text: "yes"}},
		{tools.Navigate{URL: "cart?page=2"}, wire.Action{Kind: wire.ActNavigate, Text: site + "/cart?page=2"}},
		{tools.History{Action: "Back"}, wire.Action{Kind: wire.ActHistory, Text: "back"}},
		{tools.Tabs{Action: "switch", Index: 2}, wire.Action{Kind: wire.ActSwitchTab, Index: 2}},
		{
			tools.Upload{Index: 1, Files: []string{"a.txt"}},
			wire.Action{Kind: wire.ActUpload, Index: 1, Files: []wire.File{{Name: "a.txt", Data: []byte("text")}}},
		},
	} {
		result := r.do(c.call)
		actions := r.State().Actions
		got := actions[len(actions)-1]
		got.Call = 0
		if result.Failed || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%+v did %+v: %s", c.call, got, result.Text)
		}
	}
}

func TestBadArgumentsReachNoPage(t *testing.T) {
	r := newRig(t)
	r.env["THESEUS_UPLOAD_DIR"] = filepath.Dir(r.file("uploads/a.txt", "text"))
	r.file("private.txt", "text")
	r.start()
	for want, call := range map[string]tools.Call{
		`target is empty`:                    tools.Click{Target: " "},
		`no control is named 'Sav x'.*read_`: tools.Click{Target: "Sav x"},
		`both x and y`:                       tools.ClickIndex{Index: 3, X: new(1.0)},
		`both to_x and to_y`:                 tools.Drag{From: 1, ToX: new(1.0)},
		`the same control`:                   tools.Drag{From: 1},
		`needs a value`:                      tools.Fill{Field: tools.Field{Index: 1}},
		`no control \[9\]`:                   tools.Submit{Index: 9},
		`direction must be`:                  tools.Scroll{Direction: "in"},
		`only http and https`:                tools.Navigate{URL: "javascript:alert(1)"},
		`back, forward or reload`:            tools.History{},
		`list, switch or close`:              tools.Tabs{Action: "open"},
		`not a readable file inside`:         tools.Upload{Index: 1, Files: []string{"../private.txt"}},
		`console, network or writes`:         tools.InspectLogs{},
		`ms must be`:                         tools.WaitFor{MS: -1},
		`cannot be called`:                   tools.SessionStart{},
	} {
		r.match(r.do(call).Text, `^Error: .*`+want)
	}
	if actions := r.State().Actions; len(actions) != 1 {
		t.Errorf("after the start it did %+v", actions[1:])
	}
}

func TestAFillSaysHowFarItCame(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(_ context.Context, action wire.Action) error {
		if action.Index == passwordField {
			return wire.Faultf(wire.FaultTarget, "it is disabled")
		}
		return nil
	})
	fields := []tools.Field{{Index: 1, Value: new("a")}, {Index: 2, Value: new("b")}, {Index: 1, Value: new("c")}}
	r.match(r.do(tools.Fill{Fields: fields}).Text, `^Error: field 2 of 3: it is disabled; those before it were filled`)
	if actions := r.State().Actions; len(actions) != 3 || !actions[1].Brisk {
		t.Errorf("it did %+v", actions)
	}
}
